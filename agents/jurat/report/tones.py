"""How good a score, a result or a defect looks, in every report: good, fair, poor or none."""

from fractions import Fraction

from jurat.record.model import CriterionResult, DimensionResult, Record
from jurat.record.summary import GOOD
from jurat.rubric.model import Dimension, Rubric
from jurat.verdict.model import Defect

TONES = {
    **dict.fromkeys(("pass", "APPROVE"), "good"),
    **dict.fromkeys(("conditional", "diverged", "open", "REQUEST_CHANGES"), "fair"),
    **dict.fromkeys(("fail", "REJECT"), "poor"),
}
"""The stylesheet's class for an outcome, a gate's or check's result, or a vote. Any other is `none`."""


def ends(rubric: Rubric, dimension: Dimension | None = None) -> tuple[Fraction, Fraction]:
    """The lowest and highest score of a dimension, or overall."""
    if rubric.aggregation != "sum":
        return rubric.scale.min, rubric.scale.max
    weight = sum(criterion.weight for criterion in dimension.criteria) if dimension else rubric.total_weight
    return rubric.scale.min * weight, rubric.scale.max * weight


def tone_of(record: Record, result: DimensionResult | CriterionResult) -> str:
    rubric = record.rubric
    if isinstance(result, CriterionResult) and result.state == "open":
        return "fair"
    if result.score is None or not rubric.statuses:
        return "none"
    if isinstance(result, DimensionResult):
        low, high = ends(rubric, next(d for d in rubric.dimensions if d.id == result.id))
        merit = (high - result.score if rubric.scale.higher_is_worse else result.score - low) / (high - low)
        failing = result.weak
    else:
        merit = rubric.scale_of(result.id).merit(result.score)
        failing = any(gate.criterion == result.id and gate.result == "fail" for gate in record.gates)
    if failing or merit < Fraction(1, 2):
        return "poor"
    return "good" if merit >= GOOD else "fair"


def defect_tone(defect: Defect) -> str:
    if defect.state == "dismissed" or (defect.state, defect.severity) == ("disputed", "doubtful"):
        return "none"
    return "poor" if defect.is_confirmed_major else "fair"
