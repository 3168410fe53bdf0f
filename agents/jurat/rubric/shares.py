"""How much each criterion counts."""

from jurat.rubric.model import Rubric


def shares(rubric: Rubric) -> dict[str, float]:
    """Each criterion's share of the overall score, when all have a score."""
    parts = {
        c.id: d.weight * c.weight / (1 if rubric.aggregation == "sum" else sum(one.weight for one in d.criteria) or 1)
        for d in rubric.dimensions
        for c in d.criteria
    }
    return {name: float(part / sum(parts.values())) for name, part in parts.items()}
