"""How much each criterion counts."""

from fractions import Fraction

from jurat.rubric.model import Rubric


def shares(rubric: Rubric) -> dict[str, float]:
    """Each criterion's share of the overall score, when all have a score."""
    each = weights(rubric)
    total = sum(each.values())
    return {name: float(weight / total) for name, weight in each.items()}


def weights(rubric: Rubric) -> dict[str, Fraction]:
    """What each criterion's score is multiplied by in the overall score. For a mean, they add up to 1."""
    found: dict[str, Fraction] = {}
    of_dimensions = sum(dimension.weight for dimension in rubric.dimensions)
    for dimension in rubric.dimensions:
        divisor = 1 if rubric.aggregation == "sum" else of_dimensions * sum(c.weight for c in dimension.criteria) or 1
        found |= {c.id: dimension.weight * c.weight / divisor for c in dimension.criteria}
    return found
