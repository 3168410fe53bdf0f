"""Requests that arrive together all miss the provider's cache. So of those that begin alike, one goes first."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from jurat.providers.base import Request, count_tokens
from jurat.providers.targets import Target

SECONDS, TOKENS_PER_SECOND = 2, 10_000
"""The least wait, and the pace at which a provider reads a request, after which its cache has it."""
FEWEST_TOKENS = 1_500
"""A shorter beginning is not cached, or saves too little to wait for."""

_gone: WeakValueDictionary[tuple[int, str, str, str], asyncio.Event] = WeakValueDictionary()


@asynccontextmanager
async def head_start(target: Target, request: Request) -> AsyncIterator[None]:
    """The beginning is the schema, the system text and the rubric, which reviews of different artifacts share."""
    beginning = f"{request.schema}{request.system}{request.prefix[0]}"
    if count_tokens(beginning) < FEWEST_TOKENS:
        yield
        return
    loop = asyncio.get_running_loop()
    key = (id(loop), target.name, target.base_url, beginning)
    if gone := _gone.get(key):
        await gone.wait()
        yield
        return
    gone = _gone[key] = asyncio.Event()
    timer = loop.call_later(max(SECONDS, request.tokens / TOKENS_PER_SECOND), gone.set)
    try:
        yield
    finally:
        timer.cancel()
        gone.set()
