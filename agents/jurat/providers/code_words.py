"""Whether a server that counts no tokens reads a long prompt whole: its model must repeat words strewn through it."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import replace
from importlib.resources import files

from jurat.common.base import digest
from jurat.providers import prices
from jurat.providers.base import ProviderError, Reply, Request, closed
from jurat.providers.targets import Target

FITS_ANYWHERE = 3_500
"""Tokens. The smallest context that servers have by default is 4,096."""
ORDINARY = 8_000
"""Up to this, it takes a sign of a cut to refuse a request. Past it, it takes proof to accept one."""
WORDS = 5
MARGIN = 1.15
"""The test is this much longer than the request, so that one test serves the review's later calls too."""


def is_needed(target: Target, request: Request) -> bool:
    """For a reply with no count of tokens."""
    if not target.may_cut or target.api.function or request.tokens <= FITS_ANYWHERE:
        return False
    return not prices.context_is_known(target)


class ReadingTest:
    """What one server has shown in this run."""

    def __init__(self) -> None:
        self._passed, self._failed = 0.0, math.inf
        self._one_at_a_time = asyncio.Lock()

    async def check(self, target: Target, request: Request, send: Callable[[Request], Awaitable[Reply]]) -> None:
        async with self._one_at_a_time:
            if self._passed < request.tokens < self._failed:
                await self._run(request, send)
        if request.tokens > self._passed:
            raise ProviderError(
                "rejected",
                f"the server counts no tokens, and did not show that it reads all of about {request.tokens:,}. "
                f"Set `context` {target.section} to its real size",
            )

    async def _run(self, request: Request, send: Callable[[Request], Awaitable[Reply]]) -> None:
        words = [digest([request.text, number])[:6] for number in range(WORDS)]
        try:
            reply = await send(_strewn_with(words, request))
        except ProviderError as error:
            if error.kind != "too_long":
                raise
            self._passed = math.inf  # a server that refuses a long prompt cuts none
            return
        repeated = sum(word in reply.text.lower() for word in words)
        if repeated == WORDS:
            self._passed = request.tokens * MARGIN
        elif not repeated and request.tokens <= ORDINARY:  # a cut leaves one end, so this model just can't do the test
            self._passed = min(request.tokens * MARGIN, ORDINARY)
        else:
            self._failed = request.tokens


def _strewn_with(words: list[str], request: Request) -> Request:
    """Its own text, with a word at each end and the rest evenly between."""
    text = request.text + request.text[: int(len(request.text) * (MARGIN - 1))]
    step = math.ceil(len(text) / (len(words) - 1))
    marked = "".join(f"\nCODE WORD: {word}\n{text[step * n : step * (n + 1)]}" for n, word in enumerate(words))
    ask = files("jurat.prompts").joinpath("doctor_code_words.j2").read_text("utf-8").strip()
    schema = closed({"words": {"type": "array", "items": {"type": "string"}}})
    return replace(
        request, system=ask, prefix=(marked, *request.images), task=ask, schema=schema, cache=False, cache_head=False
    )
