"""One seat's calls to its model: the cache, the attempts, the author check and the bill.

A call waits, in this order, for another's claim on its answer, for a head start to end, for money, and for a free slot.
"""

import asyncio
import random
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from pydantic import ValidationError

from jurat.common.base import Json
from jurat.common.errors import CallError
from jurat.common.files import problems
from jurat.common.text import one_line
from jurat.providers import adapting, debug, prices
from jurat.providers.adapters.base import Adapter
from jurat.providers.answers import InvalidReply, answer_in, without_thinking
from jurat.providers.base import Call, ProviderError, Reply, Request, TooLong, Usage, total_usd
from jurat.providers.batch_api import DISCOUNT
from jurat.providers.budget import Account, OverBudget
from jurat.providers.cache import BatchQueue, Cache
from jurat.providers.identity import is_author, names_a_model
from jurat.providers.limits import MAX_WAIT, head_start
from jurat.providers.prompts import render
from jurat.providers.session import Session
from jurat.providers.targets import Target
from jurat.providers.truncation import filled_the_context

T = TypeVar("T")
Attempts = list[Reply | ProviderError]
"""How each of one call's attempts ended."""

MOST_ATTEMPTS = {"invalid": 3, "refused": 2, "transient": 4, "throttled": 11, "timeout": 2, "adapted": 6}
"""That may end in each way. Whatever is not listed gets one."""
KEPT_OF_BAD_REPLY = 20_000
MOST_OVERRUNS, MOST_WASTED = 12, 90_000
"""After so many replies in a row hit their limit, or so many tokens of them, asking for less is given up."""


def backoff(failures: int) -> float:
    """Seconds to wait."""
    return float(min(2**failures / 4, 8) + random.uniform(0, 0.5))


@dataclass(frozen=True)
class Caller:
    target: Target
    session: Session
    cache: Cache | None = None
    authors: tuple[str, ...] = ()
    on_call: Callable[[Call], None] | None = None
    seat: int = 0
    repeat: int = 0
    account: Account | None = None
    """Its review's share of a spend cap."""
    cached_by: set[str] = field(default_factory=set)
    """The models that its review has sent the whole artifact to cache."""
    calls: list[Call] = field(default_factory=list, init=False)
    _overruns: list[int] = field(default_factory=list, init=False)
    """The length of each reply that hit its limit, since the last valid one."""

    @property
    def has_cached(self) -> bool:
        return self.target.name in self.cached_by

    @property
    def earlier_work(self) -> Cache | None:
        """Where parts of earlier reviews may be kept and reused. A repeat must start from nothing."""
        return None if self.repeat else self.cache

    async def ask(self, request: Request, parse: Callable[[Json], T]) -> T:
        """The parsed answer. The model is told of an `InvalidReply` or `ValueError` in `parse`. Raises `CallError`."""
        target, request = self.target, replace(request, seat=self.seat, repeat=self.repeat)
        prices.check_fit(target, request)
        async with self.cache.claim(target, request) if self.cache else nullcontext() as kept:
            if kept:
                answer = self._accept(kept, parse)
                self.log(Call(role=request.role, model=target.name, reported=(kept.model,), reused=True))
            else:
                answer = await self._call(request, parse)
        if request.cache:
            self.cached_by.add(target.name)
        return answer

    def check_room(self, tokens: int) -> None:
        """Raises `TooLong`, so that a request which can't fit need not be rendered."""
        prices.check_room(self.session.as_learnt(self.target), tokens)

    def log(self, call: Call) -> None:
        self.calls.append(call)
        if self.account:
            self.account.count_call()
        if self.on_call:
            self.on_call(call)

    @property
    def _queue(self) -> BatchQueue | None:
        return self.cache.queue if self.cache else None

    async def _call(self, request: Request, parse: Callable[[Json], T]) -> T:
        adapter, attempts = await self.session.connect(self.target), Attempts()
        # What is learnt about a server belongs in no recording, and must not change a batch job's requests.
        store = None if self._queue or (self.cache and self.cache.is_recording) else self.cache
        if store and not adapter.recalled:
            adapter.target, adapter.recalled = adapting.recall(store, adapter.target), True
        prices.check_fit(adapter.target, request)  # its context may have been learnt
        try:
            # Only now, or the time that it takes to connect would use up the head start.
            async with nullcontext() if self.has_cached else head_start(self.target, request):
                answer, reply = await self.session.unless_halted(self._until_valid(adapter, request, parse, attempts))
        except (ProviderError, CallError) as cause:
            error = self._failure(adapter.target, request, cause, attempts)
            if attempts or not isinstance(cause, TooLong):
                self.log(self._bill(adapter, request, attempts, error))
            raise error from None
        self._overruns.clear()
        if self.cache:
            self.cache.keep(self.target, request, reply)
        if store and len(attempts) > 1:
            adapting.remember(store, adapter.target, self.target)
        self.log(self._bill(adapter, request, attempts, None))
        return answer

    async def _until_valid(
        self, adapter: Adapter, first: Request, parse: Callable[[Json], T], attempts: Attempts
    ) -> tuple[T, Reply]:
        request, failures = first, Counter[str]()
        send_test = None if self._queue else partial(self._send, adapter, attempts, show_schema=True)
        while True:
            sent_to, reply = adapter.target, None
            try:
                # A server may take a schema and ignore it, so after an invalid reply the prompt has it too.
                reply = await self._send(adapter, attempts, request, show_schema=bool(failures["invalid"]))
                await adapter.truncation.check(adapter.target, request, reply, send_test)
                self._check_finished(adapter.target, request, reply)
                return self._accept(reply, parse), reply
            except (ProviderError, InvalidReply) as error:
                if isinstance(error, InvalidReply):
                    kind = "refused" if reply and reply.stop == "refusal" else "invalid"
                elif adapting.learn(adapter, sent_to, request, error, reply, self.target.settings.effort):
                    kind = "adapted"
                else:
                    kind = error.kind
                debug.note(sent_to, f"attempt {len(attempts)} did not count ({kind})", str(error))
                asked_wait = getattr(error, "retry_after", None) or 0
                failures[kind] += 1
                if failures[kind] >= MOST_ATTEMPTS.get(kind, 1) or asked_wait > MAX_WAIT:
                    raise
                if isinstance(error, ProviderError):
                    if kind != "adapted" and not self._queue:
                        await asyncio.sleep(max(backoff(failures.total()), asked_wait))
                elif not sent_to.decides:
                    retry = render("retry", problem=str(error), brief=first.brief)
                    request = replace(first, task=f"{first.task}\n\n{retry}")

    async def _send(self, adapter: Adapter, attempts: Attempts, request: Request, *, show_schema: bool) -> Reply:
        if queue := self._queue:
            with _counted(attempts):
                shown = adapting.as_sent(request, adapter.target, show_schema=show_schema)
                response = queue.response(adapter, shown, [request.seat, len(attempts)], self.account)
                attempts[-1] = reply = adapter.read(response)
                return reply
        paying = self.account.paying(adapter.target, request, attempts) if self.account else nullcontext(request)
        async with paying as affordable, self.session.limits[self.target].slot():
            prices.check_fit(adapter.target, request)  # with all that was learnt while this call waited for its turn
            with _counted(attempts):
                body = adapter.body(adapting.as_sent(affordable, adapter.target, show_schema=show_schema))
                debug.note(adapter.target, f"request of the {request.role}", body)
                async with asyncio.timeout(adapter.target.deadline):  # the SDK's own restarts with each byte received
                    response = await adapter.send(body)
                debug.note(adapter.target, f"reply to the {request.role}", response)
                attempts[-1] = reply = adapter.read(response)
                return reply

    def _check_finished(self, target: Target, request: Request, reply: Reply) -> None:
        filled = filled_the_context(target, reply) if reply.stop == "length" else 0
        if filled or reply.stop == "context":
            raise ProviderError("too_long", "the reply ran past the model's context", context=filled)
        if reply.stop != "length":
            return
        if self.account and self.account.cut_short(target, request, reply):
            raise ProviderError("transient", "the spend cap cut the reply short")
        raise ProviderError("overrun", "the reply was cut off at the output limit")

    def _accept(self, reply: Reply, parse: Callable[[Json], T]) -> T:
        target = self.target
        if is_author(reply.model, self.authors):
            raise CallError(f"the reply came from {reply.model}, which wrote the artifact and may not review it")
        if target.api.deployments and any(map(names_a_model, self.authors)):
            known = target.settings.model or names_a_model(target.model) or names_a_model(reply.model)
            if not known:
                raise CallError(
                    "the model behind this deployment is not known, so it could be the author. "
                    f"Set `model` {target.section}"
                )
        try:
            return parse(answer_in(reply))
        except ValueError as error:
            faults = problems(error)[:5] if isinstance(error, ValidationError) else [str(error)]
            raise InvalidReply("; ".join(faults)) from None

    def _failure(
        self, target: Target, request: Request, cause: ProviderError | CallError, attempts: Attempts
    ) -> CallError:
        last = next(reversed(_replies(attempts)), None)
        message = one_line(target.redact(str(cause)))[:400]
        if isinstance(cause, ProviderError) and (cause.retry_after or 0) > MAX_WAIT:
            message += f" (the server asks for a wait of {cause.retry_after:.0f} s)"
        if len(attempts) > 1:
            message += f", after {len(attempts)} attempts"
        error = cause if isinstance(cause, CallError) else CallError()
        kind = cause.kind if isinstance(cause, ProviderError) else ""
        if kind == "fatal":
            self.session.halt(f"{target.name}: {message}")
        elif kind == "too_long":
            return TooLong(f"{message.rstrip('.')}. {target.api.more_context}", request.tokens)
        elif kind == "overrun" and last:
            message += f". Raise `max_output` or lower `effort` {target.section}"
            self._overruns.append(last.usage.output if last.usage else 0)
            hopeless = len(self._overruns) > MOST_OVERRUNS or sum(self._overruns) > MOST_WASTED
            if without_thinking(last.text) and not hopeless:  # asking for less helps only if it got to its answer
                error = TooLong(tokens=request.tokens, reply_too_long=True)
        error.args, error.reply = (message,), last.text[:KEPT_OF_BAD_REPLY] if last else None
        return error

    def _bill(self, adapter: Adapter, request: Request, attempts: Attempts, error: CallError | None) -> Call:
        replies, queue = _replies(attempts), self._queue
        costs = [prices.cost(self.target, reply.usage, reply.model) if reply.usage else None for reply in replies]
        # The vendor may bill an attempt that timed out or was cancelled.
        unanswered = [one for one in attempts if isinstance(one, ProviderError) and one.kind == "timeout"]
        usd = total_usd(costs + [prices.cost(self.target, Usage(input=request.tokens)) for _ in unanswered])
        call = Call(
            role=request.role,
            model=self.target.name,
            reported=tuple(dict.fromkeys(reply.model for reply in replies if reply.model)),
            attempts=len(attempts),
            tokens=sum((reply.usage for reply in replies if reply.usage), Usage()),
            usd=usd and usd * (DISCOUNT if queue else 1),
            error=str(error) if error else None,
        )
        if queue and queue.is_billed(adapter, request, [self.seat, 1]):
            return Call(role=call.role, model=call.model, reported=call.reported, reused=True, error=call.error)
        return call


@contextmanager
def _counted(attempts: Attempts) -> Iterator[None]:
    """Until an attempt has an outcome, it counts as timed out."""
    attempts.append(timed_out := ProviderError("timeout", "the call timed out"))
    try:
        yield
    except TimeoutError:
        raise timed_out from None
    except ProviderError as error:
        if error.__cause__:  # raised by a user's own function
            debug.log.debug("its cause", exc_info=error.__cause__)
        attempts[-1] = error
        raise
    except OverBudget:
        attempts.pop()
        raise


def _replies(attempts: Attempts) -> list[Reply]:
    return [attempt for attempt in attempts if isinstance(attempt, Reply)]
