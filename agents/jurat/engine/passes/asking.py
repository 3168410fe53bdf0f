"""What the passes share when a language model does them: putting a task to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar, get_args

from jurat.common.base import Json
from jurat.engine.passes import forms
from jurat.engine.passes.head_start import head_start
from jurat.engine.passes.pinned import pinned_schema
from jurat.engine.passes.prefix import prefix_of
from jurat.engine.passes.prompts import render, system_text
from jurat.engine.passes.scope import Scope
from jurat.providers.attempts import check_room
from jurat.providers.base import Request
from jurat.providers.cache import Cache
from jurat.providers.caller import Caller
from jurat.providers.targets import Target
from jurat.verdict.findings import Role

T = TypeVar("T")

SHORT_TOKENS = 1_000
"""An artifact under this is always asked about in one piece, and afresh after any edit: there is little to save."""
LONG_TOKENS = 11_000
"""From here models are told to be briefer, since they find so much more to say."""
CRITERIA_PER_CALL, MOST_CALLS = 3, 4
"""How a review that someone is waiting for divides its criteria."""


@dataclass(frozen=True)
class PassTask:
    role: Role
    template: str
    scope: Scope
    lists: tuple[str, ...]
    """Those of the reply that it needs."""
    values: Mapping[str, object] = field(default_factory=dict)
    votes: int = 0
    """How many candidates it puts to the vote."""


def request_for(task: PassTask, target: Target, *, rereads: bool, problem: str = "") -> Request:
    """`rereads` says that the model has several roles, so it gets one prefix for all and the later ones are cached."""
    scope, case = task.scope, task.scope.case
    # llama.cpp's cache ignores the schema, and a small model does best when offered its own role alone.
    small = target.api.served_here
    shared = rereads and not case.quick and not small
    roles: tuple[Role, ...] = get_args(Role) if shared else (task.role,)
    shown = {"case": case, "criteria": scope.criteria, "whole": scope.whole, "all_sources": scope.all_sources}
    shown["long"] = case.tokens >= LONG_TOKENS
    return Request(
        system=system_text(roles, quick=case.quick),
        prefix=prefix_of(scope, images=target.takes_images),
        task=render(task.template, **shown, **task.values, problem=problem),
        schema=pinned_schema(task.lists, scope, task.votes) if small else forms.schema(roles, quick=case.quick),
        cache=scope.whole and (shared or len(scope.criteria) < len(scope.described)),
        cache_head=not case.alone,
        role=task.role,
    )


def calls_for(scope: Scope, target: Target) -> int:
    """Into how many calls a pass divides its criteria, to have its answer sooner for a somewhat larger bill."""
    case = scope.case
    if not case.alone or case.quick or target.api.served_here or case.tokens < SHORT_TOKENS:
        return 1
    # A model that has it cached waits for no head start, so it finishes as soon with a call fewer.
    most = MOST_CALLS - (target.name in case.cached_by)
    return max(min(len(scope.criteria) // CRITERIA_PER_CALL, most), 1)


@dataclass(frozen=True)
class Asker:
    caller: Caller
    rereads: bool
    store: Cache | None = None
    """Where parts of earlier reviews may be kept and reused. None if this review must start from nothing."""

    async def ask(self, task: PassTask, read: Callable[[Json], T]) -> T:
        def request(problem: str) -> Request:
            return request_for(task, self.caller.target, rereads=self.rereads, problem=problem)

        check_room(self.caller.session.as_learnt(self.caller.target), task.scope.least_tokens)  # before it is rendered
        first = request("")
        async with head_start(self.caller.target, first, task.scope.case):
            answer = await self.caller.ask(first, read, again=request)
        if first.cache:
            task.scope.case.cached_by.add(self.caller.target.name)
        return answer
