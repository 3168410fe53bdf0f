"""The reply's schema for a small model that is served here. The grammar spells out each entry that is due."""

from collections.abc import Sequence

from jurat.common.base import Json, plain
from jurat.engine.passes.forms import ENTRIES, one_of
from jurat.engine.passes.scope import Scope
from jurat.providers.base import closed
from jurat.rubric.model import Criterion
from jurat.verdict.findings import NA

_MOST_SPELT_OUT = 400
_SENTENCE = {"type": "string", "maxLength": 200}
"""Unbounded, a small model writes until it is cut off."""


def pinned_schema(lists: Sequence[str], scope: Scope, votes: int) -> Json:
    rubric, criteria, ids = scope.case.rubric, scope.criteria, one_of(scope.ids)
    ranges = _ranges(scope)

    def entry(name: str, **fixed: Json) -> Json:
        fields = {
            key: _SENTENCE if shape == {"type": "string"} else shape
            for key, shape in ENTRIES[name]["properties"].items()
        }
        return closed(fields | {key: ranges for key in ("for", "against", "cite", "at", "vs") if key in fields} | fixed)

    def score(criterion: Criterion) -> Json:
        scale = rubric.scale_of(criterion)
        number = {"type": "number"} if scale.continuous else {"enum": [plain(level) for level in scale.levels]}
        return {"anyOf": [number, one_of([NA])]} if rubric.offers_na(criterion) else number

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
