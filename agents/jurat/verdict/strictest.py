"""The verdict under several rubrics: that of the strictest, with the findings of all."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from jurat.rubric.model import Rubric
from jurat.verdict.model import Defect, Verdict

STRICTEST_FIRST = ("fail", "unverified", "diverged", "conditional", "pass", "scored")
"""One rubric's fail stands whatever another could not verify."""


def strictest(rubric: Rubric, decide: Callable[[Rubric], Verdict]) -> Verdict:
    """`decide` gives the verdict of one of the rubric's parts."""
    decided = [(part, _on_scale_of(rubric, part, decide(part))) for part in rubric.parts]
    verdicts = [verdict for _, verdict in decided]

    def strictness(verdict: Verdict) -> tuple[int, Fraction]:
        merit = Fraction(0) if verdict.overall is None else rubric.scale.merit(verdict.overall)
        return STRICTEST_FIRST.index(verdict.outcome), merit

    decided.sort(key=lambda pair: strictness(pair[1]))
    for_a_person = dict.fromkeys(reason for verdict in verdicts for reason in verdict.human_review.reasons)
    _, strictest_verdict = decided[0]
    return strictest_verdict.with_reasons_for_a_person(for_a_person).model_copy(
        update={
            "reasons": tuple(f"{part.id} ({v.status}): {reason}" for part, v in decided for reason in v.reasons),
            "coverage": min(verdict.coverage for verdict in verdicts),
            **{
                field: tuple({item.id: item for verdict in verdicts for item in getattr(verdict, field)}.values())
                for field in ("dimensions", "criteria", "row_seats")
            },
            "defects": tuple(_as_its_own_rubric_sees_it(defect, decided) for defect in verdicts[0].defects),
            "gates": tuple(dict.fromkeys(gate for verdict in verdicts for gate in verdict.gates)),
            "rows": tuple(dict.fromkeys(row for verdict in verdicts for row in verdict.rows)),
        }
    )


def _as_its_own_rubric_sees_it(defect: Defect, decided: Sequence[tuple[Rubric, Verdict]]) -> Defect:
    """Each part's verdict lists every defect."""
    views = (each for part, verdict in decided if defect.criterion in part.criteria for each in verdict.defects)
    return next((each for each in views if each.id == defect.id), defect)


def _on_scale_of(rubric: Rubric, part: Rubric, verdict: Verdict) -> Verdict:
    """A part's overall and dimension scores, carried to the scale of the whole."""

    def carried(score: Fraction | None, weight: Fraction) -> Fraction | None:
        if score is None:
            return None
        mean = score / weight if part.aggregation == "sum" and weight else score
        return rubric.scale.at_merit(part.scale.merit(mean))

    weights = {d.id: sum((c.weight for c in d.criteria), Fraction(0)) for d in part.dimensions}
    dimensions = tuple(d.model_copy(update={"score": carried(d.score, weights[d.id])}) for d in verdict.dimensions)
    return verdict.model_copy(update={"overall": carried(verdict.overall, part.total_weight), "dimensions": dimensions})
