"""Gates that can never fail, and statuses that no scores can give."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise

from jurat.common.base import plain
from jurat.rubric.model import Rubric, Status, When
from jurat.rubric.shares import weights

MAX_TOTALS = 2_000


def idle_gates(rubric: Rubric) -> Iterator[str]:
    for name, criterion in rubric.criteria.items():
        scale, gate, veto = rubric.scale_of(criterion), criterion.gate, criterion.veto
        if gate and gate.threshold == scale.worst:
            yield f"criteria[{name}].gate: no score is worse than {plain(gate.threshold)}, so it can never fail"
        elif gate and veto:
            sparing = [level for level in scale.levels or [gate.threshold] if scale.worse(veto.at, level)]
            if not any(scale.continuous or scale.worse(level, gate.threshold) for level in sparing):
                yield f"criteria[{name}].gate: every score that fails it also trips the veto, so it decides nothing"


def unreachable_statuses(rubric: Rubric) -> Iterator[str]:
    """Errs towards silence: a status that something other than the overall score could give counts as reachable."""
    if not rubric.statuses:
        return
    reached = {_by_overall(rubric, overall).name for overall in _overalls(rubric)}
    for index, status in enumerate(rubric.statuses):
        if status.name not in reached and not _has_other_way(rubric, status, rubric.statuses[:index]):
            yield f"statuses[{status.name}]: no scores lead to it"


def _by_overall(rubric: Rubric, overall: Fraction) -> Status:
    return next((status for status in rubric.statuses if status.when.bounds_met(overall)), rubric.statuses[-1])


def _has_other_way(rubric: Rubric, status: Status, earlier: Iterable[Status]) -> bool:
    """Whether a veto, a gate, weak dimensions or any rule but a bound on the overall score could give it."""
    when, before = status.when, [other.when for other in earlier]
    for criterion in rubric.criteria.values():
        gate, veto = criterion.gate, criterion.veto
        if veto and (veto.status or rubric.statuses[0].name) == status.name:
            return True
        if gate and gate.threshold != rubric.scale_of(criterion).worst:
            first = gate.severity == when.gate_failed and all(w.gate_failed != gate.severity for w in before)
            if gate.status == status.name or (gate.status is None and first):
                return True
        if gate and when.gates_lack_evidence:
            return True
    weak = when.weak_dimensions
    taken_from = min([len(rubric.dimensions) + 1, *(w.weak_dimensions for w in before if w.weak_dimensions)])
    if weak and weak < taken_from and rubric.dimension_floor != rubric.scale.worst:
        return True
    followed = {"weak_dimensions", "gate_failed", "gates_lack_evidence", *when.bounds}
    return any(value != getattr(When(), name) for name, value in when if name not in followed)


def _overalls(rubric: Rubric) -> set[Fraction]:
    """Every overall score that is possible or, if they are too many to list, one from each stretch between bounds."""
    scale, parts = rubric.scale, list[tuple[Fraction, set[Fraction]]]()
    for name, weight in weights(rubric).items():
        own = rubric.scale_of(name)
        parts.append((weight, {scale.at_merit(own.merit(level)) for level in own.levels}))
    discrete = all(scores for _, scores in parts)
    if discrete and rubric.aggregation == "all_pass":
        return set[Fraction]().union(*(scores for _, scores in parts))
    all_count = rubric.min_coverage == 1 and not any(map(rubric.offers_na, rubric.criteria.values()))
    if discrete and all_count and rubric.aggregation != "geometric":
        totals = {Fraction(0)}
        for weight, scores in parts:
            totals = {total + weight * score for total in totals for score in scores}
            if len(totals) > MAX_TOTALS:
                break
        else:
            return totals
    low, high = (end * sum(weight for weight, _ in parts) for end in (scale.min, scale.max))
    marks = sorted({low, high, *(b for s in rubric.statuses for b in s.when.bounds.values() if low <= b <= high)})
    return {*marks, *((one + other) / 2 for one, other in pairwise(marks))}
