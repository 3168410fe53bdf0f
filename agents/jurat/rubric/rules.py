"""How large a rubric may be, and what makes it sound beyond the shape that its schema checks."""

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

from jurat.common.base import plain
from jurat.common.errors import InputError
from jurat.rubric.model import WORST_FIRST, Criterion, Gate, Rubric, RubricFile, Veto, When

MAX_CHARACTERS = 2_000_000
MAX_CRITERIA = 2_000


def check_length(text: str, path: Path) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path}: longer than the limit of {MAX_CHARACTERS:,} characters")


def check_count(criteria: int, path: Path) -> None:
    if criteria > MAX_CRITERIA:
        raise InputError(f"{path}: past the limit of {MAX_CRITERIA:,} criteria")


def repeated_ids(rubric: RubricFile) -> Iterator[str]:
    yield from _repeated("dimensions", (d.id for d in rubric.dimensions))
    yield from _repeated("criteria", (c.id for d in rubric.dimensions for c in d.criteria))
    yield from _repeated("statuses", (s.name for s in rubric.statuses))
    yield from _repeated("checks", (c.id for c in rubric.checks))
    yield from _repeated("row_questions", (q.id for q in rubric.row_questions))
    yield from _repeated("row_seats", (s.id for s in rubric.row_seats))


def faults(rubric: Rubric) -> Iterator[str]:
    """Each as `field: what is wrong`."""
    if rubric.parts:
        yield from repeated_ids(rubric.model_copy(update={"statuses": ()}))  # one part may say PASS, and another pass
        yield from (fault for part in rubric.parts for fault in faults(part))
        if rubric.criteria.keys() != {name for part in rubric.parts for name in part.criteria}:
            yield "parts: must hold the rubric's criteria, and no others"
        return
    yield from repeated_ids(rubric)
    if not 0 <= rubric.min_coverage <= 1:
        yield "min_coverage: must be from 0 to 1 (0.5 is half the criteria)"
    if rubric.aggregation == "geometric" and rubric.scale.min < 0:
        yield "aggregation: a geometric mean needs a scale with no negative scores"
    yield from _weights("dimensions", [d.weight for d in rubric.dimensions])
    for dimension in rubric.dimensions:
        yield from _weights(f"dimensions[{dimension.id}].criteria", [c.weight for c in dimension.criteria])
    for criterion in rubric.criteria.values():
        yield from (f"criteria[{criterion.id}].{fault}" for fault in _criterion(rubric, criterion))
    yield from _statuses(rubric)
    yield from _bands(rubric)
    yield from _rows(rubric)
    if (bands := rubric.confidence_from_coverage) and not 0 <= bands.medium <= bands.high <= 1:
        yield "confidence_from_coverage: medium and then high must rise from 0 to 1"


def _repeated(field: str, ids: Iterable[str]) -> Iterator[str]:
    for name, count in Counter(name.casefold() for name in ids).items():
        if count > 1:
            yield f"{field}: {name!r} is defined more than once"


def _weights(field: str, weights: list[Fraction]) -> Iterator[str]:
    if any(weight < 0 for weight in weights):
        yield f"{field}: a weight is negative"
    elif weights and not any(weights):
        yield f"{field}: every weight is zero"


def _criterion(rubric: Rubric, criterion: Criterion) -> Iterator[str]:
    scale, gate, veto = rubric.scale_of(criterion), criterion.gate, criterion.veto
    if scale.higher_is_worse != rubric.scale.higher_is_worse:
        yield "scale: runs in the opposite direction to the rubric's"
    for key in criterion.anchors:
        if not key.removeprefix("-").replace(".", "", 1).isdecimal() or Fraction(key) not in scale:
            yield f"anchors: {key!r} is not a score on the scale {scale}"
    if gate and not scale.min <= gate.threshold <= scale.max:
        yield f"gate.threshold: {plain(gate.threshold)} is outside the scale {scale}"
    if veto and (not scale.min <= veto.at <= scale.max or veto.at == scale.best):
        yield f"veto.at: must be within the scale {scale}, and short of its best score"
    if rubric.kind != "overlay":  # it has no statuses until it is applied, and is checked again then
        yield from _missing_statuses(rubric, gate, veto)


def _missing_statuses(rubric: Rubric, gate: Gate | None, veto: Veto | None) -> Iterator[str]:
    if gate:
        handled = {status.when.gate_failed for status in rubric.statuses} | {"advisory"}
        if gate.status is None and gate.severity not in handled:
            yield f"gate: no status has `when: {{gate_failed: {gate.severity}}}`, so failing it would change nothing"
        if gate.status is not None and gate.status not in {status.name for status in rubric.statuses}:
            yield f"gate.status: the rubric has no status {gate.status!r}"
    if veto and not any(s.outcome == "fail" and veto.status in (None, s.name) for s in rubric.statuses):
        yield "veto.status: needs a status whose outcome is `fail`"


def _statuses(rubric: Rubric) -> Iterator[str]:
    if not rubric.statuses:
        return
    *conditional, last = rubric.statuses
    if last.when != When():
        yield f"statuses[{last.name}].when: the last status takes no condition; with one, the bands leave a gap"
    named = {rule.status for c in rubric.criteria.values() for rule in (c.gate, c.veto) if rule}
    if any(c.veto and c.veto.status is None for c in rubric.criteria.values()):
        named.add(rubric.statuses[0].name)
    for status in conditional:
        if status.when == When() and status.name not in named:
            yield f"statuses[{status.name}].when: nothing leads to this status"
        if status.when.weak_dimensions and rubric.dimension_floor is None:
            yield f"statuses[{status.name}].when.weak_dimensions: needs `dimension_floor`"
    for before, after in pairwise(rubric.statuses):
        if WORST_FIRST.index(before.outcome) > WORST_FIRST.index(after.outcome):
            yield f"statuses: list them worst first, so {after.name!r} before {before.name!r}"


def _bands(rubric: Rubric) -> Iterator[str]:
    scale = rubric.scale
    allowed = ("overall_above", "overall_at_least") if scale.higher_is_worse else ("overall_below", "overall_at_most")
    low, high = (end * (rubric.total_weight if rubric.aggregation == "sum" else 1) for end in (scale.min, scale.max))
    previous = None
    for status in rubric.statuses:
        for name, bound in status.when.bounds.items():
            field = f"statuses[{status.name}].when.{name}"
            if name not in allowed:
                yield f"{field}: on this scale, use {' or '.join(allowed)}"
            elif rubric.dimensions and not low <= bound <= high:
                yield f"{field}: the overall score runs from {plain(low)} to {plain(high)}"
            elif previous is not None and scale.worse(bound, previous):
                yield f"{field}: an earlier status already takes all of this band"
            previous = bound


def _rows(rubric: Rubric) -> Iterator[str]:
    used = {f"row_seats[{seat.id}]": seat.questions for seat in rubric.row_seats}
    for name, criterion in rubric.criteria.items():
        if count := criterion.count:
            used[f"criteria[{name}].count"] = count.questions
            if len(count.shares) != len(rubric.scale_of(criterion).levels) - 1:
                yield f"criteria[{name}].count.shares: needs a scale with levels, and a share for each but the worst"
            if list(count.shares) != sorted(count.shares) or not all(0 <= share < 1 for share in count.shares):
                yield f"criteria[{name}].count.shares: must rise from 0 and stay below 1"
    known = {question.id for question in rubric.row_questions}
    for field, questions in used.items():
        yield from (f"{field}.questions: there is no row question {q!r}" for q in questions if q not in known)
    for seat in rubric.row_seats:
        if seat.reject_above is not None and not 0 <= seat.reject_above < 1:
            yield f"row_seats[{seat.id}].reject_above: must be from 0 to below 1"
    for status in rubric.statuses:
        if status.when.row_flagged is not None and not known:
            yield f"statuses[{status.name}].when.row_flagged: needs `row_questions`"
        if max(status.when.blocking_seats or 0, status.when.seat_rejects) > len(rubric.row_seats):
            yield f"statuses[{status.name}].when: the rubric has too few `row_seats` for it ever to apply"
