"""One seat's calls to its model: the store, bounded retries, the author check and the bill, written once."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_exponential, wait_random

from jurat.common.base import Json
from jurat.common.errors import CallError
from jurat.providers import prices
from jurat.providers.answers import InvalidReply, answer_in
from jurat.providers.base import ProviderError, Reply, Request, Usage
from jurat.providers.identity import is_author
from jurat.providers.jobs import DISCOUNT, Deferring
from jurat.providers.ledger import Call, Role
from jurat.providers.limits import MAX_WAIT
from jurat.providers.memory import Asking, Memory
from jurat.providers.session import Connection, Session
from jurat.providers.targets import Target

T = TypeVar("T")

# How many attempts may end in each way. Whatever is not listed gets one.
ATTEMPTS = {"invalid": 3, "transient": 4, "throttled": 11, "timeout": 2, "schema": 2}
BACKOFF = wait_exponential(multiplier=0.5, max=8) + wait_random(0, 0.5)
REPLY_ROOM = 8_000
MAX_IMAGES, MAX_IMAGE_BYTES = 100, 20_000_000
KEPT_OF_BAD_REPLY = 20_000


class TooLong(CallError):
    """The request is past the model's context. A smaller one may do."""

    tokens = 0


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


@dataclass
class _Attempts:
    """What one question has taken so far."""

    request: Request
    sent: int = 0
    unanswered: int = 0
    """Sent and then timed out or cancelled. The vendor may bill them regardless."""
    asked_wait: float = 0
    replies: list[Reply] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Caller:
    target: Target
    session: Session
    memory: Memory | None
    authors: tuple[str, ...]
    on_call: Callable[[Call], None]
    seat: int = 0
    repeat: int = 0

    async def ask(self, question: Question[T]) -> T:
        """The parsed answer. Raises `CallError`, with the cause."""
        _check_fit(self.target, question.request)
        asking = Asking(question.role, self.target, question.request, self.seat, self.repeat)
        if self.memory and (reply := self.memory.recall(asking)):
            answer = self._accept(question, reply)
            self.on_call(Call(role=question.role, model=self.target.name, reported=(reply.model,), reused=True))
            return answer
        connection = await self.session.connect(self.target)
        if connection.target.settings != self.target.settings:  # a local server tells its context once it runs
            _check_fit(connection.target, question.request)
        attempts, error = _Attempts(question.request), None
        try:
            answer = await self.session.unless_halted(self._retrying(connection, question, attempts))
            if self.memory:
                self.memory.keep(asking, attempts.replies[-1])
        except (ProviderError, CallError) as cause:
            error = self._failure(connection.target, cause, attempts)
        self.on_call(self._bill(question.role, attempts, error))
        if error:
            raise error
        return answer

    async def _retrying(self, connection: Connection, question: Question[T], attempts: _Attempts) -> T:
        def may_retry(error: BaseException) -> bool:
            kind = _kind(error)
            attempts.failures.append(kind)
            if kind in ("invalid", "schema"):
                attempts.request = question.again(str(error) if kind == "invalid" else "")
            attempts.asked_wait = (isinstance(error, ProviderError) and error.retry_after) or 0
            return attempts.failures.count(kind) < ATTEMPTS.get(kind, 1) and attempts.asked_wait <= MAX_WAIT

        def pause(state: RetryCallState) -> float:
            if self._deferring or attempts.failures[-1] in ("invalid", "schema"):
                return 0
            return max(BACKOFF(state), attempts.asked_wait)

        async def attempt() -> T:
            reply = _read(connection, await self._send(connection, attempts))
            attempts.replies.append(reply)
            _check_all_was_read(attempts.request, reply)
            return self._accept(question, reply)

        return await AsyncRetrying(retry=retry_if_exception(may_retry), wait=pause, reraise=True)(attempt)

    @property
    def _deferring(self) -> Deferring | None:
        return self.memory if isinstance(self.memory, Deferring) else None

    async def _send(self, connection: Connection, attempts: _Attempts) -> Any:
        provider = connection.provider
        if self._deferring:  # the passes are hours apart, so a cached prefix would never be read
            attempts.sent += 1
            body = provider.body(replace(attempts.request, cache=False))
            return self._deferring.response(connection, body, [self.seat, attempts.sent])
        async with connection.limit.slot():
            attempts.sent += 1
            attempts.unanswered += 1
            try:
                # The SDK's own timeout restarts with each byte received.
                async with asyncio.timeout(connection.target.endpoint.timeout):
                    response = await provider.send(provider.body(attempts.request))
            except TimeoutError:
                raise ProviderError("timeout", "the call timed out") from None
            except ProviderError as error:
                attempts.unanswered -= error.kind != "timeout"
                raise
            attempts.unanswered -= 1
            return response

    def _accept(self, question: Question[T], reply: Reply) -> T:
        if is_author(reply.model, self.authors):
            raise CallError(f"the reply came from {reply.model}, which wrote the artifact and may not review it")
        return question.parse(answer_in(reply))

    def _failure(self, target: Target, cause: Exception, attempts: _Attempts) -> CallError:
        message = " ".join(target.redact(str(cause)).split())[:400]
        if isinstance(cause, ProviderError) and (cause.retry_after or 0) > MAX_WAIT:
            message += f" (the server asks for a wait of {cause.retry_after:.0f} s)"
        if attempts.sent > 1:
            message += f", after {attempts.sent} attempts"
        if _kind(cause) == "fatal":
            self.session.halt(f"{target.name}: {message}")
        if _kind(cause) == "too_long":
            return _too_long(message, attempts.request)
        error = cause if isinstance(cause, CallError) else TooComplex() if _kind(cause) == "schema" else CallError()
        error.args = (message,)
        error.reply = attempts.replies[-1].text[:KEPT_OF_BAD_REPLY] if attempts.replies else None
        return error

    def _bill(self, role: Role, attempts: _Attempts, error: CallError | None) -> Call:
        usages = [reply.usage for reply in attempts.replies]
        billed = usages + [Usage(input=attempts.request.tokens) for _ in range(attempts.unanswered)]
        known = [usd for usage in billed if usage and (usd := prices.cost(self.target, usage)) is not None]
        return Call(
            role=role,
            model=self.target.name,
            reported=tuple(dict.fromkeys(reply.model for reply in attempts.replies if reply.model)),
            attempts=attempts.sent,
            tokens=sum(filter(None, usages), Usage()),
            usd=sum(known) * (DISCOUNT if self._deferring else 1) if len(known) == len(billed) else None,
            error=str(error) if error else None,
        )


async def all_of(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but a failure waits for the rest: what has been paid for is then kept."""
    results = await asyncio.gather(*work, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return [result for result in results if not isinstance(result, BaseException)]


def _kind(error: BaseException) -> str:
    return error.kind if isinstance(error, ProviderError) else "invalid" if isinstance(error, InvalidReply) else "other"


def _read(connection: Connection, response: Any) -> Reply:
    target = connection.target
    try:
        reply = connection.provider.reply(response)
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
