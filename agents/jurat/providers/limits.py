"""One limit per provider, shared by every review on the same event loop. It narrows when the provider pushes back."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from jurat.providers.base import ProviderError
from jurat.providers.targets import Target

MAX_WAIT = 120
"""Seconds. A server that asks for a longer wait has in effect said no."""
STREAK = 3
"""So many throttled calls in a row mean that the provider is full. Fewer may be chance, and delay only themselves."""


class Limit:
    def __init__(self, concurrency: int) -> None:
        self.size = float(concurrency)
        self._most, self._held, self._streak = concurrency, 0, 0
        self._narrowed_at = self._resume_at = 0.0
        self._waiting: deque[asyncio.Future[None]] = deque()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """Hold a place for one attempt."""
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._admit()
        try:
            await turn
            while (pause := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            started = time.monotonic()
            yield
            self._streak, self.size = 0, min(self.size + 1 / self.size, self._most)
        except ProviderError as error:
            if error.kind == "throttled":
                self._throttled(started, error.retry_after or 0)
            raise
        finally:
            self._held -= not turn.cancelled()
            self._admit()

    def _admit(self) -> None:
        while self._waiting and self._held < int(self.size):
            if not (turn := self._waiting.popleft()).cancelled():
                self._held += 1
                turn.set_result(None)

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
