"""When a request may go: a limit for each provider, and a head start for the request that fills its cache.

Every review on the same event loop shares both.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from anyio import CapacityLimiter

from jurat.providers.base import ProviderError, Request, count_tokens
from jurat.providers.targets import Target

MAX_WAIT = 120
"""Seconds. A server that asks for a longer wait has in effect said no."""
STREAK = 3
"""So many throttled calls in a row mean that the provider is full. Fewer may be chance, and delay only themselves."""
HEAD_START_SECONDS, TOKENS_PER_SECOND = 0.5, 10_000
"""The least wait, and the pace at which a provider reads a request, after which its cache has it."""
FEWEST_CACHED_TOKENS = 1_100


class Limit:
    """On the calls in flight. It narrows when the provider pushes back."""

    def __init__(self, concurrency: int) -> None:
        self.size = float(concurrency)
        self._most, self._streak, self._places = concurrency, 0, CapacityLimiter(concurrency)
        self._narrowed_at = self._resume_at = 0.0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """Hold a place for one attempt."""
        async with self._places:
            while (pause := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            started = time.monotonic()
            try:
                yield
                self._streak, self.size = 0, min(self.size + 1 / self.size, self._most)
            except ProviderError as error:
                if error.kind == "throttled":
                    self._throttled(started, error.retry_after or 0)
                raise
            finally:
                self._places.total_tokens = int(self.size)

    def _throttled(self, started: float, wait: float) -> None:
        self._streak += 1
        if self._streak >= STREAK and wait <= MAX_WAIT:
            now = time.monotonic()
            self._resume_at = max(self._resume_at, now + wait)
            if started >= self._narrowed_at:  # calls that were already on their way say nothing about the new size
                self.size, self._narrowed_at = max(self.size / 2, 1), now


_limits: WeakValueDictionary[tuple[int, str], Limit] = WeakValueDictionary()


def limit_for(target: Target) -> Limit:
    key = (id(asyncio.get_running_loop()), target.base_url)
    return _limits.get(key) or _limits.setdefault(key, Limit(target.endpoint.concurrency))


_first_is_cached: WeakValueDictionary[object, asyncio.Event] = WeakValueDictionary()


@asynccontextmanager
async def head_start(target: Target, request: Request) -> AsyncIterator[None]:
    """Requests that arrive together all miss the provider's cache. So of those that begin alike, one goes first."""
    # Many reviews share the system text and the rubric. The calls of a lone one share the artifact too.
    beginning = (request.system, *(request.prefix[:1] if request.cache_head else request.prefix))
    if target.decides or sum(count_tokens(part) for part in beginning if isinstance(part, str)) < FEWEST_CACHED_TOKENS:
        yield
        return
    loop = asyncio.get_running_loop()
    key = (id(loop), target.name, target.base_url, beginning)
    if cached := _first_is_cached.get(key):
        await cached.wait()
        yield
        return
    cached = _first_is_cached[key] = asyncio.Event()
    timer = loop.call_later(HEAD_START_SECONDS + request.tokens / TOKENS_PER_SECOND, cached.set)
    try:
        yield
    finally:
        timer.cancel()
        cached.set()
