"""One limit per provider, shared by every review on the same event loop."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from jurat.providers.base import ProviderError
from jurat.providers.targets import Target

MAX_WAIT = 120
"""Seconds. A server that asks for a longer wait has in effect said no."""


class Limit:
    def __init__(self, concurrency: int) -> None:
        self._slots = asyncio.Semaphore(concurrency)
        self._resume_at = 0.0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """Hold a place for one attempt. When one is told to wait, all wait."""
        async with self._slots:
            while (pause := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            try:
                yield
            except ProviderError as error:
                if error.retry_after and error.retry_after <= MAX_WAIT:
                    self._resume_at = max(self._resume_at, time.monotonic() + error.retry_after)
                raise


_limits: WeakValueDictionary[tuple[int, str], Limit] = WeakValueDictionary()


def limit_for(target: Target) -> Limit:
    key = (id(asyncio.get_running_loop()), target.base_url)
    return _limits.setdefault(key, Limit(target.endpoint.concurrency))
