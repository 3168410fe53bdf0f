"""Some servers, Ollama among them, cut a long prompt and answer regardless. Such an answer must not count.

The server's count of the prompt's tokens shows a cut, but no estimate of that count holds for every script and
tokenizer. So one that looks wrong is put to a test: the request is sent again with more text, and if the count stays
the same, it is the server's limit. Where a server counts no tokens, its model must repeat words strewn through it.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import replace

from jurat.common.base import digest
from jurat.providers import prices
from jurat.providers.base import ProviderError, Reply, Request, closed
from jurat.providers.prompts import render
from jurat.providers.targets import Target

Send = Callable[[Request], Awaitable[Reply]]

BYTES_PER_TOKEN = 5.4
"""More than this is rare in a prompt that was read whole, and usual in one that was cut to half."""
SLACK = 6
"""A server's limit may be this far from a round number, for the tokens that it keeps or adds."""
FITS_ANYWHERE = 3_500
"""Tokens. The smallest context that servers have by default is 4,096."""
ORDINARY = 8_000
"""With no count, it takes a sign of a cut to refuse a request up to this size. Past it, proof to accept one."""
CODE_WORDS = 5
MARGIN = 1.15
"""The test with code words is this much longer than the request, so that it serves the review's later calls too."""
_MORE_TEXT = "\n" + " ." * 48


class TruncationCheck:
    """Remembers what one server has shown in this run, so that no test is paid for twice."""

    def __init__(self) -> None:
        self._read_whole: list[tuple[int, int]] = []
        """The tokens and bytes of each request whose count looked like a cut, and proved to be none."""
        self._passed, self._failed = 0.0, math.inf
        """The sizes at which code words came back, and did not."""
        self._one_at_a_time = asyncio.Lock()

    async def check(self, target: Target, request: Request, reply: Reply, send: Send | None) -> None:
        """Raises `ProviderError` unless the request was read whole. With no way to `send` a test, the count decides."""
        read = reply.usage.input if reply.usage else 0
        if _was_surely_cut(request, read):
            raise _cut_error(target, request, read)
        if send and _looks_cut(target, request, read) and await self._count_is_stuck(request, read, send):
            raise _cut_error(target, request, read)
        if send and not read and _needs_code_words(target, request):
            await self._require_code_words(target, request, send)

    async def _count_is_stuck(self, request: Request, read: int, send: Send) -> bool:
        size = len(request.text.encode())
        # Bytes too, since a server that cuts to half its context gives the same count for a longer request.
        if any(
            abs(read - count) <= 2 * SLACK and abs(size - known) <= known / 100 for count, known in self._read_whole
        ):
            return False
        # Only its count is wanted, so the reply may be as short as the APIs allow.
        longer = await _unless_refused(send, replace(request, task=request.task + _MORE_TEXT, max_output=16))
        if not longer:
            return False
        if not longer.usage or abs(longer.usage.input - read) <= SLACK:
            return True
        self._read_whole.append((read, size))
        return False

    async def _require_code_words(self, target: Target, request: Request, send: Send) -> None:
        async with self._one_at_a_time:
            if self._passed < request.tokens < self._failed:
                await self._try_code_words(request, send)
        if request.tokens > self._passed:
            raise ProviderError(
                "rejected",
                f"the server counts no tokens, and did not show that it reads all of about {request.tokens:,}. "
                f"Set `context` {target.section} to its real size",
            )

    async def _try_code_words(self, request: Request, send: Send) -> None:
        words = [digest([request.text, number])[:6] for number in range(CODE_WORDS)]
        if not (reply := await _unless_refused(send, _strewn_with(words, request))):
            self._passed = math.inf
            return
        repeated = sum(word in reply.text.lower() for word in words)
        if repeated == CODE_WORDS:
            self._passed = request.tokens * MARGIN
        elif not repeated and request.tokens <= ORDINARY:  # a cut leaves one end, so this model just can't do the test
            self._passed = min(request.tokens * MARGIN, ORDINARY)
        else:
            self._failed = request.tokens


async def _unless_refused(send: Send, test: Request) -> Reply | None:
    """A server that refuses a long prompt cuts none."""
    try:
        return await send(test)
    except ProviderError as error:
        if error.kind == "too_long":
            return None
        raise


def _was_surely_cut(request: Request, read: int) -> bool:
    """No tokenizer does better than 0.9 tokens a word, or 12 letters a token."""
    if read < 2_000:
        return False
    words = request.text.split()
    return read < len(words) * 0.9 or (
        read * 12 < len(request.text) and read * 12 < sum(min(len(word), 200) for word in words)
    )


def _looks_cut(target: Target, request: Request, read: int) -> bool:
    if not target.may_cut or read < 250:
        return False
    too_few = read * BYTES_PER_TOKEN < len(request.text.encode())
    if target.api.cuts_prompts:
        return too_few or _near_a_multiple(read, 256) or _near_a_multiple(read, 500)
    at_a_power_of_two = abs(read - (1 << (read + SLACK).bit_length() - 1)) <= SLACK
    return read > 500 and (at_a_power_of_two or (too_few and read > 1_000))


def _cut_error(target: Target, request: Request, read: int) -> ProviderError:
    """Ollama keeps half of its context. If the request would have fitted that, the server kept all of it."""
    if_half = target.with_settings(context=2 * read)
    context = 2 * read if request.tokens > prices.room_for_input(if_half) else read
    return ProviderError("too_long", f"the server read only {read:,} tokens of the request", context=context)


def filled_the_context(target: Target, reply: Reply) -> int:
    """The context, if a reply that hit a limit ended just where one would. Otherwise 0."""
    total = reply.usage.input + reply.usage.output if reply.usage else 0
    own_server = target.may_cut or target.api.served_here
    return total if own_server and total > 500 and _near_a_multiple(total, 512) else 0


def _near_a_multiple(number: int, of: int) -> bool:
    return (number + SLACK) % of <= 2 * SLACK


def _needs_code_words(target: Target, request: Request) -> bool:
    if not target.may_cut or target.api.function or request.tokens <= FITS_ANYWHERE:
        return False
    return not prices.context_is_known(target)


def _strewn_with(words: list[str], request: Request) -> Request:
    """Its own text, with a word at each end and the rest evenly between."""
    text = request.text + request.text[: int(len(request.text) * (MARGIN - 1))]
    step = math.ceil(len(text) / (len(words) - 1))
    marked = "".join(f"\nCODE WORD: {word}\n{text[step * n : step * (n + 1)]}" for n, word in enumerate(words))
    ask = render("doctor_code_words")
    schema = closed({"words": {"type": "array", "items": {"type": "string"}}})
    return replace(
        request, system=ask, prefix=(marked, *request.images), task=ask, schema=schema, cache=False, cache_head=False
    )
