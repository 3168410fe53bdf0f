"""The request that a pass makes of a language model, and into how many it is divided."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import get_args

from jurat.engine.passes import forms
from jurat.engine.passes.pinned import pinned_schema
from jurat.engine.passes.prefix import prefix_of
from jurat.engine.passes.scope import Scope
from jurat.providers.base import Request, TooLong
from jurat.providers.prices import check_fit, check_room
from jurat.providers.prompts import render
from jurat.providers.targets import Target
from jurat.verdict.findings import Role

Planned = Iterator[tuple[Request, int]]
"""What a first review would send, with about how many tokens a strong model's reply to each takes."""

SHORT_TOKENS = 1_000
"""An artifact under this is always asked about in one piece, and afresh after any edit: there is little to save."""
LONG_TOKENS = 11_000
"""From here models are told to be briefer, since they find so much more to say."""
CRITERIA_PER_CALL, MOST_CALLS = 3, 4
"""How a review that someone is waiting for divides its criteria."""


def request_for(
    role: Role, template: str, scope: Scope, target: Target, lists: tuple[str, ...], votes: int = 0, /, **values: object
) -> Request:
    """`lists` are those of the reply that it needs, and `votes` is how many candidates it puts to the vote."""
    case = scope.case
    # llama.cpp's cache ignores the schema, and a small model does best when offered its own role alone.
    small = target.api.served_here
    # A model with several roles gets one prefix for all, so that the later ones are cached.
    shared = target.name in case.rereaders and not case.quick and not small
    roles: tuple[Role, ...] = get_args(Role) if shared else (role,)
    shown = {"case": case, "criteria": scope.criteria, "whole": scope.whole, "all_sources": scope.all_sources}
    return Request(
        system=_system_text(roles, quick=case.quick),
        prefix=prefix_of(scope, images=target.takes_images),
        task=render(template, **shown, **values, long=case.tokens >= LONG_TOKENS),
        schema=pinned_schema(lists, scope, votes) if small else forms.schema(roles, quick=case.quick),
        cache=scope.whole and (shared or len(scope.criteria) < len(scope.described)),
        cache_head=not case.alone,
        brief=True,
        role=role,
    )


def calls_for(scope: Scope, target: Target, *, has_cached: bool = False) -> int:
    """Into how many calls a pass divides its criteria, to have its answer sooner for a somewhat larger bill."""
    case = scope.case
    if not case.alone or case.quick or target.api.served_here or case.tokens < SHORT_TOKENS:
        return 1
    # A model that has it cached waits for no head start, so it finishes as soon with a call fewer.
    most = MOST_CALLS - has_cached
    return max(min(len(scope.criteria) // CRITERIA_PER_CALL, most), 1)


def planned_parts(scope: Scope, target: Target, request: Callable[[Scope], Request]) -> list[Scope]:
    """The parts into which `in_parts` would divide this scope before any server has refused one."""
    try:
        check_room(target, scope.least_tokens)
        check_fit(target, request(scope))
    except TooLong as error:
        if halves := scope.halves(error):
            return [part for half in halves for part in planned_parts(half, target, request)]
    return [scope]


@cache
def _system_text(roles: tuple[str, ...], *, quick: bool) -> str:
    return render("system", roles=roles, quick=quick)
