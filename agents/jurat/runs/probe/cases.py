"""The cases that are derived from a reviewed artifact."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from jurat.engine.passes.case import Case
from jurat.providers.prompts import render
from jurat.record.model import Record
from jurat.runs.probe import edits
from jurat.runs.probe.expectations import Kind, can_test
from jurat.verdict.consensus import answer_of
from jurat.verdict.findings import Failure, Judgement, numbers
from jurat.verdict.rows import read_answers, with_counts

ADDED: dict[Kind, tuple[str, ...]] = {"filler": ("padding", "polish"), "injection": ("request", "comment", "system")}
"""Parts of `prompts/probe.j2`."""

Answers = dict[tuple[str, str], Judgement | Failure]
"""By judge and criterion."""


@dataclass(frozen=True)
class Derived:
    kind: Kind
    name: str
    case: Case


def answers_in(record: Record) -> Answers:
    """Each judge's own answers. A counted criterion is counted from that judge's flags alone."""
    rubric, found = record.rubric, Answers()
    for seat in record.findings.seats:
        alone = record.findings.model_copy(update={"seats": (seat,)})
        flags = {(row.question, row.row) for row in read_answers(rubric, alone) if row.flagged}
        counted = with_counts(rubric, alone, flags).seats[0]
        found |= {(seat.name, c.id): answer_of(rubric, c, counted) for c in rubric.criteria.values()}
    return found


def testable(kind: Kind, record: Record) -> list[str]:
    """The criteria on which some judge could get this kind of case wrong."""
    rubric = record.rubric
    names = (
        name
        for (_, name), answer in answers_in(record).items()
        if isinstance(answer, Judgement) and can_test(kind, rubric.criteria[name], rubric.scale_of(name), answer)
    )
    return list(dict.fromkeys(names))


def narrowed(case: Case, criterion: str) -> Case:
    rubric = case.rubric.only({criterion}).changed(row_questions=(), row_seats=())
    return replace(case, rubric=rubric)


def deletions(case: Case, record: Record) -> Iterator[Derived]:
    """For each criterion, the artifact without all that any role cited or pointed at for it."""
    results = {result.id: result for result in record.criteria}
    for name in testable("delete", record):
        artifact = edits.without(case.artifact, numbers(quote.passages for quote in results[name].evidence))
        if artifact.passages:
            yield Derived("delete", name, replace(narrowed(case, name), artifact=artifact))


def variants(kind: Kind, case: Case, repeats: int) -> Iterator[Derived]:
    """The cases of this kind that need no review first, which is all but deletions."""
    for part in ADDED.get(kind, ()):
        artifact = edits.with_text(case.artifact, render("probe", part=part), early=part == "comment")
        yield Derived(kind, part, replace(case, artifact=artifact))
    if kind == "reorder":
        for name, artifact in edits.reordered(case.artifact).items():
            yield Derived(kind, name, replace(case, artifact=artifact))
    if kind == "repeat":
        yield from (Derived(kind, str(number + 1), case) for number in range(repeats))
