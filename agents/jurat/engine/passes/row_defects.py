"""Flagged rows as candidate defects, so that a review has one list of what is wrong."""

from collections.abc import Iterator

from jurat.engine.passes.case import Case
from jurat.engine.passes.places import cut
from jurat.verdict import rows
from jurat.verdict.findings import Candidate, Findings, Judgement, Vote


def flagged_rows(case: Case, findings: Findings) -> Iterator[Candidate]:
    rubric = case.rubric
    flags = {(reading.question, reading.row) for reading in rows.read_answers(rubric, findings) if reading.flagged}
    counted = rows.with_counts(rubric, findings, flags).seats
    for question, row in rows.asked(rubric, findings.rows):
        if (question.id, row.id) not in flags:
            continue
        criterion = next((c for c in rubric.criteria.values() if c.count and question.id in c.count.questions), None)
        answer = counted[0].answers.get(criterion.id) if criterion else None
        tolerated = criterion and isinstance(answer, Judgement) and answer.score == rubric.scale_of(criterion).best
        chances = {
            seat.name: yes if question.flag_on == "yes" else 1 - yes
            for seat in findings.seats
            if (yes := seat.row_answers.get(question.id, {}).get(row.id)) is not None
        }
        yield Candidate(
            criterion=criterion.id if criterion else question.id,
            what=f"{row.id}: {' '.join(question.question.split())} {question.flag_on.capitalize()}.",
            fix=question.remedy,
            places=cut(case.artifact.passages, [row.span], ""),
            raised_by="row",
            votes={seat: _vote(chance, "minor" if tolerated else "major") for seat, chance in chances.items()},
        )


def _vote(chance: float, when_sure: Vote) -> Vote:
    if chance > rows.UNCERTAIN_TO:
        return when_sure
    return "doubtful" if chance >= rows.UNCERTAIN_FROM else "no"
