"""Requests that arrive together all miss the provider's cache. So of those that begin alike, one goes first."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from jurat.engine.passes.reviewer import Case
from jurat.providers.base import Request, count_tokens
from jurat.providers.targets import Target

SECONDS, TOKENS_PER_SECOND = 0.5, 10_000
"""The least wait, and the pace at which a provider reads a request, after which its cache has it."""
FEWEST_TOKENS = 1_100
"""A shorter beginning is not cached."""

_gone: WeakValueDictionary[object, asyncio.Event] = WeakValueDictionary()


@asynccontextmanager
async def head_start(target: Target, request: Request, case: Case) -> AsyncIterator[None]:
    """Many reviews share the schema, the system text and the rubric. The calls of a lone one share the artifact too."""
    beginning = (request.system, *(request.prefix if case.alone else request.prefix[:1]))
    tokens = sum(count_tokens(part) for part in beginning if isinstance(part, str))
    if tokens < FEWEST_TOKENS or target.name in case.cached_by:
        yield
        return
    loop = asyncio.get_running_loop()
    key = (id(loop), target.name, target.base_url, beginning)
    if gone := _gone.get(key):
        await gone.wait()
        yield
        return
    gone = _gone[key] = asyncio.Event()
    timer = loop.call_later(SECONDS + request.tokens / TOKENS_PER_SECOND, gone.set)
    try:
        yield
    finally:
        timer.cancel()
        gone.set()
