"""Counted rows. Judges answer yes or no for one row at a time; the counting, and the seats' votes, are done here."""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction

from jurat.rubric.model import Criterion, Rubric
from jurat.rubric.rows import Count, RowQuestion, RowSeat, matches
from jurat.verdict.findings import Failure, Findings, Judgement, Row, Seat, numbers, spans
from jurat.verdict.model import RowSeatVerdict, RowVerdict

Flags = Collection[tuple[str, str]]
"""The (question id, row id) pairs that count as flagged."""

UNCERTAIN_FROM, UNCERTAIN_TO = 0.25, 0.75


def asked(rubric: Rubric, rows: Sequence[Row]) -> list[tuple[RowQuestion, Row]]:
    return [
        (q, row) for q in rubric.row_questions for row in rows if row.table in q.tables and matches(row.cells, q.where)
    ]


def unanswered(rubric: Rubric, rows: Sequence[Row], seat: Seat) -> Failure | None:
    missing = (f"{q.id} for {row.id}" for q, row in asked(rubric, rows) if row.id not in seat.row_answers.get(q.id, {}))
    first = next(missing, None)
    return seat.row_failure or (Failure(error=f"gave no answer to {first}") if first else None)


def read_answers(rubric: Rubric, findings: Findings) -> Iterator[RowVerdict]:
    """The rows that any one judge flags, or that are in doubt. Answers are never averaged."""
    for question, row in asked(rubric, findings.rows):
        answers = [seat.row_answers.get(question.id, {}).get(row.id) for seat in findings.seats]
        chances = [yes if question.flag_on == "yes" else 1 - yes for yes in answers if yes is not None]
        flags = {chance >= 0.5 for chance in chances}
        uncertain = len(flags) > 1 or any(UNCERTAIN_FROM <= chance <= UNCERTAIN_TO for chance in chances)
        if uncertain or any(flags):
            probability = round(max(chances), 4)
            yield RowVerdict(
                question=question.id, row=row.id, probability=probability, flagged=any(flags), uncertain=uncertain
            )


def with_counts(rubric: Rubric, findings: Findings, flags: Flags) -> Findings:
    """The findings with each counted criterion scored for every model's seat, so that the usual rules apply to it."""
    counts = {name: _count(rubric, c, c.count, findings.rows, flags) for name, c in rubric.criteria.items() if c.count}
    if not counts:
        return findings
    seats = []
    for seat in findings.seats:
        failure = unanswered(rubric, findings.rows, seat)
        counted = {name: failure or answer for name, answer in counts.items()} if seat.kind != "person" else {}
        seats.append(seat.model_copy(update={"answers": seat.answers | counted}))
    return findings.model_copy(update={"seats": tuple(seats)})


def _count(
    rubric: Rubric, criterion: Criterion, count: Count, rows: Sequence[Row], flags: Flags
) -> Judgement | Failure:
    pairs = [(question, row) for question, row in asked(rubric, rows) if question.id in count.questions]
    if not pairs:
        return Failure(error="the artifact has no rows to count")
    hits = [(question, row) for question, row in pairs if (question.id, row.id) in flags]
    flagged, total = dict.fromkeys(row.id for _, row in hits), len({row.id for _, row in pairs})
    scale = rubric.scale_of(criterion)
    best_first = sorted(scale.levels, key=scale.merit, reverse=True)
    return Judgement(
        score=best_first[sum(Fraction(len(flagged), total) > share for share in count.shares)],
        cited=spans(numbers(row.span for _, row in hits or pairs)),
        rationale=f"{len(flagged)} of {total} rows flagged{': ' if flagged else ''}{', '.join(flagged)}.",
        actions=tuple(f"{row.id} ({row.table}): {q.remedy or f'flagged by: {q.question}'}" for q, row in hits),
    )


def vote(rubric: Rubric, seat: RowSeat, rows: Sequence[Row], flags: Flags) -> RowSeatVerdict:
    pairs = [
        (q.id, row.id) for q, row in asked(rubric, rows) if q.id in seat.questions and matches(row.cells, seat.where)
    ]
    if not pairs:
        return RowSeatVerdict(id=seat.id, vote="REQUEST_CHANGES", basis="it has no rows to judge")
    hits, total = [pair for pair in pairs if pair in flags], len({row for _, row in pairs})
    if not hits:
        return RowSeatVerdict(id=seat.id, vote="APPROVE", basis=f"none of its {total} rows is flagged")
    rejects = seat.reject_above is not None and Fraction(len({row for _, row in hits}), total) > seat.reject_above
    basis = ", ".join(f"{row} ({question})" for question, row in hits)
    return RowSeatVerdict(id=seat.id, vote="REJECT" if rejects else "REQUEST_CHANGES", basis=basis)
