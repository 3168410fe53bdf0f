"""From criterion scores to dimension scores, an overall score and the rubric's own status."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal, localcontext
from fractions import Fraction

from jurat.common.base import plain, show
from jurat.rubric.model import Rubric, Status
from jurat.rubric.rows import matches
from jurat.verdict.consensus import fails_gate
from jurat.verdict.findings import Row
from jurat.verdict.model import RowSeatVerdict

MAX_NAMED = 9


@dataclass(frozen=True)
class Facts:
    """What a status can depend on, beside the scores."""

    gates_lack_evidence: bool = False
    flagged: Sequence[Row] = ()
    votes: tuple[RowSeatVerdict, ...] = ()
    fitted: Mapping[str, Fraction] = field(default_factory=dict)
    """Calibrated scores, which replace the raw ones for all but the gates."""
    unsettled: Sequence[str] = ()
    """The open criteria, whose scores here are only one end of a range."""


@dataclass(frozen=True)
class RollUp:
    facts: Facts
    dimensions: dict[str, Fraction]
    weak: list[str]
    overall: Fraction | None
    status: Status | None
    """None for a rubric with no verdict."""
    reasons: list[str]


def roll_up(rubric: Rubric, scores: Mapping[str, Fraction], facts: Facts) -> RollUp:
    """Roll up the criteria that have a score; the rest are left out."""
    scale, dimensions, counted = rubric.scale, {}, {**scores, **facts.fitted}
    for dimension in rubric.dimensions:
        parts = [
            (scale.at_merit(rubric.scale_of(c).merit(counted[c.id])), c.weight)
            for c in dimension.criteria
            if c.id in scores
        ]
        if (score := _combine(rubric, parts)) is not None:
            dimensions[dimension.id] = score
    overall = _combine(rubric, [(dimensions[d.id], d.weight) for d in rubric.dimensions if d.id in dimensions])
    floor = rubric.dimension_floor
    weak = [name for name, score in dimensions.items() if floor is not None and scale.worse(score, floor)]
    for status in rubric.statuses[:-1]:
        if reasons := list(_reasons(rubric, status, scores, overall, weak, facts)):
            return RollUp(facts, dimensions, weak, overall, status, reasons)
    return RollUp(facts, dimensions, weak, overall, rubric.statuses[-1] if rubric.statuses else None, [])


def _reasons(
    rubric: Rubric,
    status: Status,
    scores: Mapping[str, Fraction],
    overall: Fraction | None,
    weak: Sequence[str],
    facts: Facts,
) -> Iterator[str]:
    when = status.when
    for name, score in scores.items():
        criterion = rubric.criteria[name]
        if (gate := criterion.gate) and fails_gate(criterion, rubric.scale_of(criterion), score):
            leads_here = gate.status == status.name if gate.status else gate.severity == when.gate_failed
            if leads_here:
                fails = f"fails its {gate.severity} gate of {plain(gate.threshold)}"
                if name in facts.unsettled:
                    yield f"{name} is unsettled, and counts as {plain(score)} until a person decides, which {fails}"
                else:
                    yield f"{name} scores {plain(score)} and {fails}"
    if when.gates_lack_evidence and facts.gates_lack_evidence:
        yield "the evidence is insufficient for over half the gated criteria"
    if overall is not None:
        for name, bound in when.bounds_met(overall).items():
            relation = name.removeprefix("overall_").replace("_", " ")
            cause = _held_back(rubric, {**scores, **facts.fitted}, bound)
            if cause and rubric.aggregation == "all_pass" and rubric.scale.two_level:
                yield f"not every criterion is met{cause}"
            else:
                yield f"the overall score of {show(overall)} is {relation} {plain(bound)}{cause}"
    if when.weak_dimensions and len(weak) >= when.weak_dimensions:
        names = ", ".join(d.name or d.id for d in rubric.dimensions if d.id in weak)
        yield f"{len(weak)} weak {'dimension' if len(weak) == 1 else 'dimensions'}: {names}"
    if when.row_flagged is not None and (rows := [r.id for r in facts.flagged if matches(r.cells, when.row_flagged)]):
        yield f"flagged: {', '.join(rows)}"
    blocking = [seat.id for seat in facts.votes if seat.vote != "APPROVE"]
    if when.blocking_seats and len(blocking) >= when.blocking_seats:
        yield f"{len(blocking)} {'seat does' if len(blocking) == 1 else 'seats do'} not approve: {', '.join(blocking)}"
    if when.seat_rejects and (rejecting := [seat.id for seat in facts.votes if seat.vote == "REJECT"]):
        yield f"rejected by {', '.join(rejecting)}"


def _held_back(rubric: Rubric, scores: Mapping[str, Fraction], bound: Fraction) -> str:
    """Names the criteria that fall short of the bound, worst first."""
    merits = {name: rubric.scale_of(name).merit(score) for name, score in scores.items()}
    needed = 1 if rubric.aggregation == "sum" else rubric.scale.merit(bound)
    short = sorted((name for name, merit in merits.items() if merit <= needed and merit < 1), key=merits.__getitem__)
    short = [name for name in short if merits[name] < needed] or short
    more = f" and {len(short) - MAX_NAMED} more" if len(short) > MAX_NAMED else ""
    return f", because of {', '.join(short[:MAX_NAMED])}{more}" if short else ""


def _combine(rubric: Rubric, weighted: Sequence[tuple[Fraction, Fraction]]) -> Fraction | None:
    parts = [(score, weight) for score, weight in weighted if weight]
    if not parts:
        return None
    if rubric.aggregation == "all_pass":
        return min((score for score, _ in parts), key=rubric.scale.merit)
    total = sum(weight for _, weight in parts)
    if rubric.aggregation == "geometric":
        return _geometric([(score, weight / total) for score, weight in parts])
    weighted_sum = sum((score * weight for score, weight in parts), Fraction(0))
    return weighted_sum if rubric.aggregation == "sum" else weighted_sum / total


def _geometric(parts: Sequence[tuple[Fraction, Fraction]]) -> Fraction:
    """Exact where the mean is a fraction that could be a threshold, and otherwise good to 70 digits."""
    if any(score == 0 for score, _ in parts):
        return Fraction(0)
    with localcontext(prec=80):
        logarithm = sum((_decimal(score).ln() * _decimal(share) for score, share in parts), Decimal(0))
        mean = Fraction(logarithm.exp())
    simple = mean.limit_denominator(10**20)
    return simple if abs(simple - mean) < Fraction(1, 10**60) else mean


def _decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / value.denominator
