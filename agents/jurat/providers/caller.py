"""One seat's calls to its model: the cache, the author check and the bill."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from jurat.common.base import Json
from jurat.common.errors import CallError
from jurat.providers import adapting, prices
from jurat.providers.answers import answer_in, without_thinking
from jurat.providers.attempts import Attempts, check_fit
from jurat.providers.base import ProviderError, Reply, Request, TooLong, Usage
from jurat.providers.batch_api import DISCOUNT
from jurat.providers.budget import Account
from jurat.providers.cache import Cache
from jurat.providers.identity import is_author, names_a_model
from jurat.providers.ledger import Call, total_usd
from jurat.providers.limits import MAX_WAIT
from jurat.providers.session import Session
from jurat.providers.targets import Target

T = TypeVar("T")
Key = TypeVar("Key")

KEPT_OF_BAD_REPLY = 20_000
MOST_OVERRUNS, MOST_WASTED = 12, 90_000
"""After so many replies in a row hit their limit, or so many tokens of them, asking for less is given up."""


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
    _overruns: list[int] = field(default_factory=list, init=False)
    """The length of each reply that hit its limit, since the last valid one."""

    async def ask(
        self, request: Request, parse: Callable[[Json], T], again: Callable[[str], Request] | None = None
    ) -> T:
        """The parsed answer. Raises `CallError`, with the cause.

        `parse` raises `InvalidReply`, and `again` makes the request that follows a reply with that fault.
        """
        request, accept = replace(request, seat=self.seat, repeat=self.repeat), partial(self._accept, parse)
        check_fit(self.target, request)
        async with self.cache.claim(self.target, request) if self.cache else nullcontext() as kept:
            if not kept:
                return await self._call(request, accept, again or (lambda fault: request))
        answer = accept(kept)
        self.on_call(Call(role=request.role, model=self.target.name, reported=(kept.model,), reused=True))
        return answer

    async def _call(self, request: Request, accept: Callable[[Reply], T], again: Callable[[str], Request]) -> T:
        adapter, queue = await self.session.connect(self.target), self.cache.queue if self.cache else None
        # What is learnt about a server belongs in no recording, and must not change a batch job's requests.
        store = None if queue or (self.cache and self.cache.is_recording) else self.cache
        if store and not adapter.recalled:
            adapter.target, adapter.recalled = adapting.recall(store, adapter.target), True
        check_fit(adapter.target, request)  # its context may have been learnt
        limit = self.session.limits[self.target.name]
        attempts = Attempts(adapter, limit, self.target.settings.effort, queue, self.account)
        try:
            work = attempts.until_valid(request, accept, again)
            answer, reply = await self.session.unless_halted(work)
        except (ProviderError, CallError) as cause:
            error = self._failure(request, cause, attempts)
            if attempts.outcomes or not isinstance(cause, TooLong):
                self.on_call(self._bill(request, attempts, error))
            raise error from None
        self._overruns.clear()
        if self.cache:
            self.cache.keep(self.target, request, reply)
        if store and len(attempts.outcomes) > 1:
            adapting.remember(store, adapter.target, self.target)
        self.on_call(self._bill(request, attempts, None))
        return answer

    def _accept(self, parse: Callable[[Json], T], reply: Reply) -> T:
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
        return parse(answer_in(reply))

    def _failure(self, request: Request, cause: ProviderError | CallError, attempts: Attempts) -> CallError:
        target, said = attempts.adapter.target, attempts.replies[-1].text if attempts.replies else ""
        message = " ".join(target.redact(str(cause)).split())[:400]
        if isinstance(cause, ProviderError) and (cause.retry_after or 0) > MAX_WAIT:
            message += f" (the server asks for a wait of {cause.retry_after:.0f} s)"
        if len(attempts.outcomes) > 1:
            message += f", after {len(attempts.outcomes)} attempts"
        error = cause if isinstance(cause, CallError) else CallError()
        kind = cause.kind if isinstance(cause, ProviderError) else ""
        if kind == "fatal":
            self.session.halt(f"{target.name}: {message}")
        elif kind == "too_long":
            return TooLong(f"{message.rstrip('.')}. {target.api.more_context}", request.tokens)
        elif kind == "overrun":
            message += f". Raise `max_output` or lower `effort` {target.section}"
            self._overruns.append((attempts.replies[-1].usage or Usage()).output)
            hopeless = len(self._overruns) > MOST_OVERRUNS or sum(self._overruns) > MOST_WASTED
            if without_thinking(said) and not hopeless:  # asking for less helps only if it got as far as its answer
                error = TooLong(tokens=request.tokens, reply_too_long=True)
        error.args, error.reply = (message,), said[:KEPT_OF_BAD_REPLY] if attempts.replies else None
        return error

    def _bill(self, request: Request, attempts: Attempts, error: CallError | None) -> Call:
        replies, queue = attempts.replies, attempts.queue
        costs = [prices.cost(self.target, reply.usage, reply.model) if reply.usage else None for reply in replies]
        # The vendor may bill an attempt that timed out or was cancelled.
        unanswered = [one for one in attempts.outcomes if isinstance(one, ProviderError) and one.kind == "timeout"]
        usd = total_usd(costs + [prices.cost(self.target, Usage(input=request.tokens)) for _ in unanswered])
        call = Call(
            role=request.role,
            model=self.target.name,
            reported=tuple(dict.fromkeys(reply.model for reply in replies if reply.model)),
            attempts=len(attempts.outcomes),
            tokens=sum((reply.usage for reply in replies if reply.usage), Usage()),
            usd=usd and usd * (DISCOUNT if queue else 1),
            error=str(error) if error else None,
        )
        if queue and queue.is_billed(attempts.adapter, request, [self.seat, 1]):
            return Call(role=call.role, model=call.model, reported=call.reported, reused=True, error=call.error)
        return call


async def all_of(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but a failure waits for the rest: what has been paid for is then kept."""
    results = await asyncio.gather(*work, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return [result for result in results if not isinstance(result, BaseException)]


async def all_merged(work: Iterable[Awaitable[Mapping[Key, T]]]) -> dict[Key, T]:
    """`all_of`, where each part answers for some of the keys."""
    return {key: answer for part in await all_of(work) for key, answer in part.items()}
