"""One call's attempts: when to send again, and with what changed."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from jurat.providers import adapting, code_words, cut_prompts, debug, prices
from jurat.providers.adapters.base import Adapter
from jurat.providers.adapters.http import WRONG_FORMAT
from jurat.providers.answers import InvalidReply
from jurat.providers.base import ProviderError, Reply, Request, TooLong
from jurat.providers.budget import Account, OverBudget
from jurat.providers.cache import JobQueue
from jurat.providers.limits import MAX_WAIT, Limit
from jurat.providers.targets import Target

T = TypeVar("T")

# How many attempts may end in each way. Whatever is not listed gets one.
ATTEMPTS = {"invalid": 3, "refused": 2, "transient": 4, "throttled": 11, "timeout": 2, "adapted": 6}
BACKOFF: Callable[[int], float] = lambda failures: min(2**failures / 4, 8) + random.uniform(0, 0.5)  # noqa: E731
"""Seconds to wait after so many failures."""
MAX_IMAGES, MAX_IMAGE_BYTES = 100, 20_000_000


@dataclass
class Attempts:
    adapter: Adapter
    limit: Limit
    own_effort: str | None
    """As the user set it."""
    queue: JobQueue | None
    account: Account | None
    outcomes: list[Reply | ProviderError] = field(default_factory=list)

    @property
    def replies(self) -> list[Reply]:
        return [outcome for outcome in self.outcomes if isinstance(outcome, Reply)]

    async def until_valid(
        self, request: Request, accept: Callable[[Reply], T], again: Callable[[str], Request]
    ) -> tuple[T, Reply]:
        failures = Counter[str]()
        while True:
            sent_to, reply = self.adapter.target, None
            try:
                # A server may take a schema and ignore it, so after an invalid reply the prompt has it too.
                reply = await self._send(request, show_schema=bool(failures["invalid"]))
                await self._check_whole(request, reply)
                return accept(reply), reply
            except (ProviderError, InvalidReply) as error:
                if isinstance(error, ProviderError):
                    kind: str = "adapted" if self._adapt(sent_to, request, error, reply) else error.kind
                else:
                    kind = "refused" if reply and reply.stop == "refusal" else "invalid"
                debug.note(sent_to, f"attempt {len(self.outcomes)} did not count ({kind})", str(error))
                asked_wait = getattr(error, "retry_after", None) or 0
                failures[kind] += 1
                if failures[kind] >= ATTEMPTS.get(kind, 1) or asked_wait > MAX_WAIT:
                    raise
                if isinstance(error, InvalidReply):
                    request = replace(again(str(error)), role=request.role, seat=request.seat)
                elif kind != "adapted" and not self.queue:
                    await asyncio.sleep(max(BACKOFF(failures.total()), asked_wait))

    def _adapt(self, sent_to: Target, request: Request, error: ProviderError, reply: Reply | None) -> bool:
        """Learn what this failure teaches, and say whether the same request may now get through."""
        adapter = self.adapter
        if error.kind == "too_long":
            adapter.target = adapting.after_too_long(adapter.target, error)
            fits = request.tokens <= prices.room_for_input(adapter.target)
            return not reply and fits and adapter.output_limit(request) != prices.output_limit(sent_to, request)
        thought_too_long = error.kind == "overrun" and reply is not None and adapting.spent_on_thinking(reply)
        if not (thought_too_long or error.kind == "rejected"):
            return False
        if adapter.target.settings == sent_to.settings:  # or else another call has learnt something meanwhile
            if thought_too_long:
                adapter.target = adapting.after_thinking_ran_out(sent_to)
            else:
                adapter.target = adapting.after_refusal(sent_to, request, error, self.own_effort)
        return adapter.target.settings != sent_to.settings

    async def _check_whole(self, request: Request, reply: Reply) -> None:
        """That the server read all of the request, and wrote all of the reply."""
        target, read = self.adapter.target, reply.usage.input if reply.usage else 0
        if cut_prompts.was_surely_cut(request, read) or await self._proves_cut(request, read):
            raise cut_prompts.cut_error(target, request, read)
        if not (read or self.queue) and code_words.is_needed(target, request):
            await self.adapter.reading_test.check(target, request, partial(self._send, show_schema=True))
        filled = cut_prompts.filled_the_context(target, reply) if reply.stop == "length" else 0
        if filled or reply.stop == "context":
            raise ProviderError("too_long", "the reply ran past the model's context", context=filled)
        if reply.stop != "length":
            return
        if self.account and self.account.cut_short(target, request, reply):
            raise ProviderError("transient", "the spend cap cut the reply short")
        raise ProviderError("overrun", "the reply was cut off at the output limit")

    async def _proves_cut(self, request: Request, read: int) -> bool:
        if self.queue or not cut_prompts.looks_cut(self.adapter.target, request, read):
            return False
        size = read, len(request.text.encode())
        if cut_prompts.is_like_one_of(size, self.adapter.read_whole):
            return False
        try:
            retested = await self._send(cut_prompts.lengthened(request), show_schema=True)
        except ProviderError as error:
            if error.kind == "too_long":  # a server that refuses a long prompt cuts none
                return False
            raise
        if cut_prompts.failed_the_test(read, retested):
            return True
        self.adapter.read_whole.append(size)
        return False

    async def _send(self, request: Request, *, show_schema: bool) -> Reply:
        adapter = self.adapter
        if self.queue:
            with self._noted():
                turn = [request.seat, len(self.outcomes)]
                return self._read(self.queue.response(adapter, self._shown(request, show_schema), turn, self.account))
        paying = self.account.paying(adapter.target, request, self.outcomes) if self.account else nullcontext(request)
        async with paying as affordable, self.limit.slot():
            check_fit(adapter.target, request)  # with all that was learnt while this call waited for its turn
            with self._noted():
                body = adapter.body(self._shown(affordable, show_schema))
                debug.note(adapter.target, f"request of the {request.role}", body)
                async with asyncio.timeout(adapter.target.deadline):  # the SDK's own restarts with each byte received
                    response = await adapter.send(body)
                debug.note(adapter.target, f"reply to the {request.role}", response)
                return self._read(response)

    def _shown(self, request: Request, show_schema: bool) -> Request:
        target = self.adapter.target
        wanted = (show_schema or target.reply_format != "schema") and not target.decides
        return adapting.with_schema_shown(request) if wanted else request

    @contextmanager
    def _noted(self) -> Iterator[None]:
        """Until an attempt has an outcome, it counts as timed out."""
        self.outcomes.append(timed_out := ProviderError("timeout", "the call timed out"))
        try:
            yield
        except TimeoutError:
            raise timed_out from None
        except ProviderError as error:
            if error.__cause__:  # raised by a user's own function
                debug.log.debug("its cause", exc_info=error.__cause__)
            self.outcomes[-1] = error
            raise
        except OverBudget:
            self.outcomes.pop()
            raise

    def _read(self, response: Any) -> Reply:
        target = self.adapter.target
        try:
            reply = self.adapter.reply(response)
            text, model, detail = (
                target.redact(t).encode(errors="replace").decode() for t in (reply.text, reply.model, reply.detail)
            )
        except (LookupError, TypeError, AttributeError, ValueError):
            raise ProviderError("rejected", WRONG_FORMAT) from None
        if target.settings.model and model in ("", target.model):  # a deployment may give only its own name
            model = target.settings.model
        self.outcomes[-1] = reply = replace(reply, text=text, model=model, detail=detail)
        return reply


def check_room(target: Target, tokens: int) -> None:
    if tokens > (room := prices.room_for_input(target)):
        fault = f"about {tokens:,} tokens don't fit the {room:,} that its context has room for"
        raise TooLong(f"{fault}. {target.api.more_context}", tokens)


def check_fit(target: Target, request: Request) -> None:
    check_room(target, request.tokens)
    if len(request.images) > MAX_IMAGES or sum(len(image.data) for image in request.images) > MAX_IMAGE_BYTES:
        raise TooLong("too many images for one request", request.tokens)
