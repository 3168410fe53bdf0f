"""The request that a pass makes of a language model, and into how many it is divided."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import get_args

from jurat.common.base import Json, plain
from jurat.engine.passes import forms
from jurat.engine.passes.prefix import prefix_of
from jurat.engine.passes.scope import Scope
from jurat.providers.base import Request, TooLong, closed
from jurat.providers.prices import check_fit, check_room
from jurat.providers.prompts import render
from jurat.providers.targets import Target
from jurat.rubric.model import Criterion
from jurat.verdict.findings import NA, Role

Planned = Iterator[tuple[Request, int]]
"""What a first review would send, with about how many tokens a strong model's reply to each takes."""

SHORT_TOKENS = 1_000
"""An artifact under this is always asked about in one piece, and afresh after any edit: there is little to save."""
LONG_TOKENS = 11_000
"""From here models are told to be briefer, since they find so much more to say."""
CRITERIA_PER_CALL, MOST_CALLS = 3, 4
"""How a review that someone is waiting for divides its criteria."""
_MOST_SPELT_OUT = 400
_SENTENCE = {"type": "string", "maxLength": 200}
"""Unbounded, a small model writes until it is cut off."""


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
        schema=_pinned_schema(lists, scope, votes) if small else forms.schema(roles, quick=case.quick),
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


def _pinned_schema(lists: Sequence[str], scope: Scope, votes: int) -> Json:
    """For a small model that is served here: the grammar spells out each entry that is due."""
    rubric, criteria, ids = scope.case.rubric, scope.criteria, forms.one_of(scope.ids)
    ranges = _ranges(scope)

    def entry(name: str, **fixed: Json) -> Json:
        fields = {
            key: _SENTENCE if shape == {"type": "string"} else shape
            for key, shape in forms.ENTRIES[name]["properties"].items()
        }
        return closed(fields | {key: ranges for key in ("for", "against", "cite", "at", "vs") if key in fields} | fixed)

    def score(criterion: Criterion) -> Json:
        scale = rubric.scale_of(criterion)
        number = {"type": "number"} if scale.continuous else {"enum": [plain(level) for level in scale.levels]}
        return {"anyOf": [number, forms.one_of([NA])]} if rubric.offers_na(criterion) else number

    def exactly(entries: list[Json]) -> Json:
        return {"type": "array", "prefixItems": entries} if entries else {"const": []}

    def some(item: Json) -> Json:
        return {"type": "array", "items": item, "maxItems": len(criteria) + 2}

    pinned = {
        "evidence": exactly([entry("evidence", id={"const": c.id}) for c in criteria]),
        "votes": exactly([entry("votes", id={"const": number}) for number in range(1, votes + 1)]),
        "defects": some(entry("defects", criterion=ids)),
        "scores": exactly([entry("scores", id={"const": c.id}, score=score(c)) for c in criteria]),
        "objections": some(entry("objections")),
        "challenges": some(entry("challenges", id=ids)),
        "agree": some(ids),
    }
    if "agree" in lists:  # a criterion may then do without an entry
        pinned["evidence"] = some(entry("evidence", id=ids))
    return closed({name: shape for name, shape in pinned.items() if name in lists})


def _ranges(scope: Scope) -> Json:
    """A few passages, each of which was shown."""
    shown = [*(str(passage.number) for passage in scope.passages), *(f"S{passage.number}" for passage in scope.sources)]
    one = "|".join(shown) if len(shown) <= _MOST_SPELT_OUT else "S?[0-9]{1,5}" if scope.sources else "[0-9]{1,5}"
    return {"type": "string", "pattern": f"^(({one})(,({one})){{0,7}})?$"}
