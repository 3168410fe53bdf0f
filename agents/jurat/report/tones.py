"""How good a score looks, in every report: good, fair, poor or none."""

from fractions import Fraction

from jurat.record.model import CriterionResult, DimensionResult, Record
from jurat.record.summary import GOOD
from jurat.rubric.model import Dimension, Rubric


def ends(rubric: Rubric, dimension: Dimension | None = None) -> tuple[Fraction, Fraction]:
    """The lowest and highest score of a dimension, or overall."""
    parts = [(dimension, Fraction(1))] if dimension else [(d, d.weight) for d in rubric.dimensions]
    times = sum(weight * c.weight for d, weight in parts for c in d.criteria) if rubric.aggregation == "sum" else 1
    return rubric.scale.min * times, rubric.scale.max * times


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
