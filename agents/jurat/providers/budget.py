"""The spend cap.

Before a request is sent, the most that it could cost is set aside, so the cap is never passed. A review goes on only
while there is enough to finish it and every earlier one, since half a review buys no verdict.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import TypeVar

from jurat.common.errors import CallError
from jurat.providers import prices
from jurat.providers.base import IMAGE_TOKENS, Call, ProviderError, Reply, Request, Usage, total
from jurat.providers.targets import Target

T = TypeVar("T")

SHORTEST_REPLY = 100
"""Tokens. With money for less, nothing is sent."""
AMPLE = 20
"""While so many of the longest possible replies are affordable, none is limited."""
REPLY_MARGIN, LEAST_LIMIT = 3, 4_000
"""After that, a reply is limited to this multiple of the longest so far, so that more can be on their way at once."""
FINISHED_FOR_EACH = 4
"""Reviews that must have finished for each one that is started on the hope that it will be as cheap as they were."""
IDLE_SECONDS = 30
"""An earlier review that spends nothing for so long is waiting for something else, perhaps for a later one."""


class OverBudget(CallError):
    """What is left under the cap won't finish this review."""


@dataclass(frozen=True)
class Reservation:
    usd: float
    max_output: int | None = None


class Budget:
    def __init__(self, cap: float) -> None:
        self.cap, self.used = cap, 0.0
        self.reserved: list[float] = []
        self.accounts: list[Account] = []
        """Of the reviews that are under way, oldest first."""
        self.promised = 0.0
        """What the reviews that wait for a batch job are expected to need."""
        self.longest_reply = 0
        self.reply_costs: tuple[float, float] | None = None
        """The least and the most that a call has cost beyond its estimated input."""
        self.dearest_review: float | None = None
        """None until one has finished. Until then, every reply is expected to be as long as it may be."""
        self.finished = 0
        self.changed = asyncio.Event()

    def __str__(self) -> str:
        return f"the spend cap of ${self.cap:g}"

    @property
    def free(self) -> float:
        return self.cap - self.used - sum(self.reserved)

    @contextmanager
    def account(self, calls: int) -> Iterator["Account"]:
        """For a review that is planned to take so many calls."""
        self.accounts.append(account := Account(self, calls))
        try:
            yield account
        finally:
            self.accounts.remove(account)
            self._wake()

    def reserve(self, usd: float, max_output: int | None = None) -> Reservation:
        self.reserved.append(usd)
        return Reservation(usd, max_output)

    def settle(self, reservation: Reservation | None, usd: float) -> None:
        if reservation:
            self.reserved.remove(reservation.usd)
        self.used += usd
        self._wake()

    def learn(self, reply_tokens: int, reply_usd: float) -> None:
        least, most = self.reply_costs or (reply_usd, reply_usd)
        self.reply_costs = min(least, reply_usd), max(most, reply_usd)
        self.longest_reply = max(self.longest_reply, reply_tokens)

    def learn_review(self, usd: float) -> None:
        self.dearest_review, self.finished = max(self.dearest_review or 0, usd), self.finished + 1

    def _wake(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()


@dataclass(frozen=True)
class RequestPrice:
    """What one request may cost."""

    target: Target
    input_tokens: int
    most_input_tokens: int
    discount: float

    @classmethod
    def of(cls, target: Target, request: Request, discount: float = 1) -> "RequestPrice":
        """No token is shorter than a byte."""
        size = len(request.text.encode()) + len(json.dumps(request.schema)) + 4 * IMAGE_TOKENS * len(request.images)
        return cls(target, request.tokens, size, discount)

    def price(self, usage: Usage) -> float:
        return (prices.cost(self.target, usage) or 0) * self.discount

    @property
    def input_usd(self) -> float:
        return self.price(Usage(input=self.input_tokens))

    def at_most(self, output: int) -> float:
        return self.price(Usage(input=self.most_input_tokens, cache_write=self.most_input_tokens, output=output))


class Account:
    """One review's use of the budget."""

    def __init__(self, budget: Budget, calls: int) -> None:
        self.budget, self._planned, self._calls_made = budget, calls, 0
        self.expected = 0.0
        """What the rest of it is likely to cost."""
        self.refused = False

    def count_call(self) -> None:
        self.expected -= self.expected / self._calls_left
        self._calls_made += 1

    def close(self, calls: Sequence[Call]) -> None:
        """Raises `OverBudget` if a call was refused. Otherwise the budget learns what a whole review costs."""
        if self.refused:
            raise self._refusal()
        if calls and not any(call.reused or call.error for call in calls):
            self.budget.learn_review(total(calls).usd or 0)

    @asynccontextmanager
    async def paying(
        self, target: Target, request: Request, attempts: list[Reply | ProviderError]
    ) -> AsyncIterator[Request]:
        """The request as it can be afforded. It is charged by what the block adds to `attempts`."""
        quote, before = RequestPrice.of(target, request), len(attempts)
        reservation = await self.wait_for(partial(self.reserve, quote))
        try:
            limit = min(filter(None, (request.max_output, reservation.max_output)), default=None)
            yield replace(request, max_output=limit)
        finally:
            self.settle(reservation, quote, attempts[-1] if len(attempts) > before else None)

    async def wait_for(self, attempt: Callable[[bool], T | None]) -> T:
        """`attempt` is `reserve` or `reserve_whole`, given all but its last argument."""
        idle = False
        while (reservation := attempt(idle)) is None:
            changed = self.budget.changed
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), IDLE_SECONDS)
            idle = not changed.is_set() and not self.budget.reserved
        return reservation

    def reserve(self, quote: RequestPrice, out_of_turn: bool = False) -> Reservation | None:
        """For one request. None if it must wait until others have been paid for. Raises `OverBudget`."""
        budget, full = self.budget, prices.output_cap(quote.target)
        cheapest, dearest = budget.reply_costs or (0, 0)
        known = budget.dearest_review is not None
        reply_usd = quote.price(Usage(output=full))
        if known:  # where replies have varied, a longer one than any so far is likely
            reply_usd = min(dearest + (dearest - cheapest), max(reply_usd, dearest))
        self.expected = self._calls_left * (quote.input_usd + reply_usd)
        ahead = 0 if out_of_turn else self._needed_by_earlier(quote.input_usd + reply_usd)
        on_course = ahead + self.expected + quote.at_most(0) - quote.input_usd <= budget.cap - budget.used
        if ahead and not self.refused and (not on_course or self._is_too_soon(quote)):
            return None
        hopeless = self._calls_left * (quote.input_usd + cheapest) > budget.cap - budget.used
        if self.refused or hopeless or (known and not on_course and not self._calls_made):
            raise self._refusal()

        output = self._reply_limit(quote)
        if quote.at_most(output) > budget.free:
            if budget.reserved:
                return None
            output = self._affordable(quote, output)
        return budget.reserve(quote.at_most(output), output or None)

    def reserve_whole(self, most_usd: float, out_of_turn: bool = False) -> Reservation | None:
        """For a review that runs elsewhere, with the reservation as its own cap."""
        budget = self.budget
        if most_usd > budget.free and budget.reserved:
            return None
        if min(most_usd, budget.dearest_review or 0) > budget.free:
            raise self._refusal()
        return budget.reserve(min(most_usd, budget.free))

    def settle(
        self, reservation: Reservation | None, quote: RequestPrice, outcome: Reply | ProviderError | None
    ) -> None:
        """An attempt whose cost is unknown is taken to have cost all that it could."""
        if isinstance(outcome, Reply) and outcome.usage:
            usd = quote.price(outcome.usage)
            self.budget.learn(outcome.usage.output, max(usd - quote.input_usd, 0))
        else:
            may_be_billed = isinstance(outcome, Reply) or (outcome and outcome.kind == "timeout")
            usd = reservation.usd if reservation and may_be_billed else 0
        self.budget.settle(reservation, usd)

    def cut_short(self, target: Target, request: Request, reply: Reply) -> bool:
        """Whether the limit that this reply met is one that the budget set, and not the model's own."""
        own = prices.output_limit(target, request) or prices.output_cap(target)
        return bool(reply.usage and reply.usage.output < own)

    @property
    def _calls_left(self) -> int:
        return max(self._planned - self._calls_made, 1)

    def _needed_by_earlier(self, usd_per_call: float) -> float:
        """One that has yet to ask for anything is taken to be like this one."""
        earlier = takewhile(lambda account: account is not self, self.budget.accounts)
        needs = (each.expected or each._calls_left * usd_per_call for each in earlier if not each.refused)
        return self.budget.promised + sum(needs)

    def _is_too_soon(self, quote: RequestPrice) -> bool:
        """To start beside the earlier reviews: at their longest they would not all finish, and few have yet."""
        budget = self.budget
        earlier = [each for each in budget.accounts[: budget.accounts.index(self)] if not each.refused]
        if self._calls_made or not earlier or budget.finished >= FINISHED_FOR_EACH * len(earlier):
            return False
        longest = quote.input_usd + quote.price(Usage(output=prices.output_cap(quote.target)))
        return longest * sum(each._calls_left for each in (*earlier, self)) > budget.cap - budget.used

    def _reply_limit(self, quote: RequestPrice) -> int:
        budget, full = self.budget, prices.output_cap(quote.target)
        if budget.reply_costs is None and (full_usd := quote.price(Usage(output=full))):
            # A first reply past its share of the cap would end the run, so no more of it is paid for.
            share = (budget.cap - budget.used) / self._calls_left - quote.input_usd
            return min(full, max(int(full * share / full_usd), SHORTEST_REPLY))
        is_predictable = budget.finished >= FINISHED_FOR_EACH or (budget.finished and budget.promised)
        if is_predictable and AMPLE * quote.at_most(full) > budget.free:
            return min(full, max(REPLY_MARGIN * budget.longest_reply, LEAST_LIMIT))
        return full

    def _affordable(self, quote: RequestPrice, output: int) -> int:
        """The longest reply that all the free money pays for."""
        for_input = quote.at_most(0)
        if for_input < self.budget.free:
            tokens = int(output * (self.budget.free - for_input) / (quote.at_most(output) - for_input))
            if tokens >= SHORTEST_REPLY:
                return tokens
        raise self._refusal()

    def _refusal(self) -> OverBudget:
        self.refused, self.expected = True, 0
        return OverBudget(str(self.budget))
