"""One seat's calls to its model: the store, bounded retries, the author check and the bill, written once."""

import asyncio
import random
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from jurat.common.base import Json
from jurat.common.errors import CallError
from jurat.providers import prices
from jurat.providers.adapter import Adapter
from jurat.providers.answers import InvalidReply, answer_in
from jurat.providers.base import ProviderError, Reply, Request, Role, Usage
from jurat.providers.budget import Account, OverBudget
from jurat.providers.cache import Cache, JobQueue
from jurat.providers.identity import is_author
from jurat.providers.jobs import DISCOUNT
from jurat.providers.ledger import Call, total_usd
from jurat.providers.limits import MAX_WAIT
from jurat.providers.session import Session
from jurat.providers.targets import Target

T = TypeVar("T")

# How many attempts may end in each way. Whatever is not listed gets one.
ATTEMPTS = {"invalid": 3, "transient": 4, "throttled": 11, "timeout": 2, "schema": 2}
BACKOFF: Callable[[int], float] = lambda failures: min(2**failures / 4, 8) + random.uniform(0, 0.5)  # noqa: E731
"""Seconds to wait after so many failures."""
REPLY_ROOM = 8_000
MAX_IMAGES, MAX_IMAGE_BYTES = 100, 20_000_000
KEPT_OF_BAD_REPLY = 20_000


class TooLong(CallError):
    """The request is past the model's context. A smaller one may do."""

    tokens = 0
    reply_too_long = False
    """It was the reply that hit its limit, so ask for less rather than show less."""


class TooComplex(CallError):
    """The server can't enforce a schema this large. One with fewer keys may do."""


@dataclass(frozen=True)
class Question(Generic[T]):
    role: Role
    request: Request
    parse: Callable[[Json], T]
    """Raises `InvalidReply`."""
    again: Callable[[str], Request]
    """The request to send after a reply that had this fault."""


@dataclass(frozen=True)
class Caller:
    target: Target
    session: Session
    cache: Cache | None
    authors: tuple[str, ...]
    on_call: Callable[[Call], None]
    seat: int = 0
    repeat: int = 0
    account: Account | None = None
    """Its review's share of a spend cap."""

    async def ask(self, question: Question[T]) -> T:
        """The parsed answer. Raises `CallError`, with the cause."""
        request = replace(question.request, role=question.role, seat=self.seat, repeat=self.repeat)
        _check_fit(self.target, request)
        async with self.cache.claim(self.target, request) if self.cache else nullcontext() as kept:
            if not kept:
                return await self._call(question, request)
        answer = self._accept(question, kept)
        self.on_call(Call(role=request.role, model=self.target.name, reported=(kept.model,), reused=True))
        return answer

    async def _call(self, question: Question[T], request: Request) -> T:
        adapter = await self.session.connect(self.target)
        _check_fit(adapter.target, request)  # a local server tells its context once it runs
        attempts: list[Reply | ProviderError] = []
        try:
            answer, reply = await self.session.unless_halted(self._retrying(adapter, question, request, attempts))
        except (ProviderError, CallError) as cause:
            error = self._failure(adapter.target, request, cause, attempts)
            self.on_call(self._bill(adapter, request, attempts, error))
            raise error from None
        if self.cache:
            self.cache.keep(self.target, request, reply)
        self.on_call(self._bill(adapter, request, attempts, None))
        return answer

    async def _retrying(
        self, adapter: Adapter, question: Question[T], request: Request, attempts: list[Reply | ProviderError]
    ) -> tuple[T, Reply]:
        failures = Counter[str]()
        while True:
            try:
                reply = await self._attempt(adapter, request, attempts)
                _check_all_was_read(request, reply)
                return self._accept(question, reply), reply
            except (ProviderError, InvalidReply) as error:
                kind, asked_wait = _kind(error), getattr(error, "retry_after", None) or 0
                failures[kind] += 1
                if failures[kind] >= ATTEMPTS.get(kind, 1) or asked_wait > MAX_WAIT:
                    raise
                if kind in ("invalid", "schema"):
                    request = question.again(str(error) if kind == "invalid" else "")
                elif not self._queue:
                    await asyncio.sleep(max(BACKOFF(failures.total()), asked_wait))

    @property
    def _queue(self) -> JobQueue | None:
        return self.cache.queue if self.cache else None

    async def _attempt(self, adapter: Adapter, request: Request, attempts: list[Reply | ProviderError]) -> Reply:
        """Send once, and note the outcome in `attempts`."""
        if self._queue:
            with _noted(attempts):
                response = self._queue.response(adapter, request, [self.seat, len(attempts)], self.account)
                attempts[-1] = reply = _read(adapter, response)
        else:
            paying = self.account.paying(adapter.target, request, attempts) if self.account else nullcontext(request)
            async with paying as affordable, self.session.limits[self.target.name].slot():
                with _noted(attempts):
                    # The SDK's own timeout restarts with each byte received.
                    async with asyncio.timeout(adapter.target.endpoint.timeout):
                        response = await adapter.send(adapter.body(affordable))
                    attempts[-1] = reply = _read(adapter, response)
        if self.account and self.account.cut_short(adapter.target, reply):
            raise ProviderError("transient", "the spend cap cut the reply short")
        return reply

    def _accept(self, question: Question[T], reply: Reply) -> T:
        if is_author(reply.model, self.authors):
            raise CallError(f"the reply came from {reply.model}, which wrote the artifact and may not review it")
        return question.parse(answer_in(reply))

    def _failure(
        self, target: Target, request: Request, cause: Exception, attempts: list[Reply | ProviderError]
    ) -> CallError:
        message = " ".join(target.redact(str(cause)).split())[:400]
        if isinstance(cause, ProviderError) and (cause.retry_after or 0) > MAX_WAIT:
            message += f" (the server asks for a wait of {cause.retry_after:.0f} s)"
        if len(attempts) > 1:
            message += f", after {len(attempts)} attempts"
        if _kind(cause) == "fatal":
            self.session.halt(f"{target.name}: {message}")
        if _kind(cause) == "too_long":
            return _too_long(message, request)
        error = cause if isinstance(cause, CallError) else TooComplex() if _kind(cause) == "schema" else CallError()
        error.args = (message,)
        texts = [attempt.text for attempt in attempts if isinstance(attempt, Reply)]
        error.reply = texts[-1][:KEPT_OF_BAD_REPLY] if texts else None
        return error

    def _bill(
        self, adapter: Adapter, request: Request, attempts: list[Reply | ProviderError], error: CallError | None
    ) -> Call:
        replies = [attempt for attempt in attempts if isinstance(attempt, Reply)]
        usages = [reply.usage for reply in replies]
        # The vendor may bill an attempt that timed out or was cancelled.
        billed = usages + [Usage(input=request.tokens) for attempt in attempts if _kind(attempt) == "timeout"]
        usd = total_usd([usage and prices.cost(self.target, usage) for usage in billed])
        call = Call(
            role=request.role,
            model=self.target.name,
            reported=tuple(dict.fromkeys(reply.model for reply in replies if reply.model)),
            attempts=len(attempts),
            tokens=sum(filter(None, usages), Usage()),
            usd=usd and usd * (DISCOUNT if self._queue else 1),
            error=str(error) if error else None,
        )
        if self._queue and self._queue.is_billed(adapter, request, [self.seat, 1]):
            return Call(role=call.role, model=call.model, reported=call.reported, reused=True, error=call.error)
        return call


async def all_of(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but a failure waits for the rest: what has been paid for is then kept."""
    results = await asyncio.gather(*work, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return [result for result in results if not isinstance(result, BaseException)]


@contextmanager
def _noted(attempts: list[Reply | ProviderError]) -> Iterator[None]:
    """Until an attempt has an outcome, it counts as timed out."""
    attempts.append(timed_out := ProviderError("timeout", "the call timed out"))
    try:
        yield
    except TimeoutError:
        raise timed_out from None
    except ProviderError as error:
        attempts[-1] = error
        raise
    except OverBudget:
        attempts.pop()
        raise


def _kind(error: object) -> str:
    return error.kind if isinstance(error, ProviderError) else "invalid" if isinstance(error, InvalidReply) else "other"


def _read(adapter: Adapter, response: Any) -> Reply:
    target = adapter.target
    try:
        reply = adapter.reply(response)
        text, model, detail = (
            target.redact(t).encode(errors="replace").decode() for t in (reply.text, reply.model, reply.detail)
        )
    except (LookupError, TypeError, AttributeError, ValueError):
        raise ProviderError("rejected", "the server's response is not in this API's format") from None
    return replace(reply, text=text, model=model, detail=detail)


def room_for_input(target: Target) -> int:
    return prices.context_size(target) - room_for_reply(target)


def room_for_reply(target: Target) -> int:
    if target.decides:
        return 0
    return min(target.settings.max_output or REPLY_ROOM, prices.context_size(target) // 3)


def _check_fit(target: Target, request: Request) -> None:
    if request.tokens > (room := room_for_input(target)):
        raise _too_long(
            f"about {request.tokens:,} tokens don't fit the {room:,} that its context has room for", request
        )
    if len(request.images) > MAX_IMAGES or sum(len(image.data) for image in request.images) > MAX_IMAGE_BYTES:
        raise _too_long("too many images for one request", request)


def _check_all_was_read(request: Request, reply: Reply) -> None:
    if reply.stop == "context":
        raise ProviderError("too_long", "the reply ran past the model's context")
    # Some servers, Ollama among them, cut an overlong prompt to a context of 2,048 or more and answer regardless.
    if reply.usage and reply.usage.input >= 2_000:
        words, read = request.text.split(), reply.usage.input
        # No tokenizer does better than 0.9 tokens a word, or 12 letters a token.
        if read < len(words) * 0.9 or (
            read * 12 < len(request.text) and read * 12 < sum(min(len(word), 200) for word in words)
        ):
            raise ProviderError("too_long", f"the server read only {read:,} tokens of the request")


def _too_long(message: str, request: Request) -> TooLong:
    error = TooLong(message)
    error.tokens = request.tokens
    return error
