"""The whole flow of a review: check, extract, evaluate, challenge. The verdict is computed from what it finds."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from jurat.artifact.rows import read_rows
from jurat.common.errors import CallError
from jurat.engine.job import Job
from jurat.engine.panel import EMBEDDED, Panel
from jurat.engine.passes import challenger, deciding, extractor, judge, rows, screening
from jurat.engine.passes.case import Case
from jurat.engine.passes.evidence import Found
from jurat.engine.passes.rows import RowQuery, flagged_rows
from jurat.engine.progress import PassStarted, Progress
from jurat.providers.base import Call
from jurat.providers.caller import Caller
from jurat.providers.identity import identity
from jurat.providers.session import all_of
from jurat.verdict.findings import Failure, Findings, Seat, Unread
from jurat.verdict.outcome import blocking_checks
from jurat.verdict.rows import asked


async def examine(job: Job, caller_for: Callable[..., Caller], calls: Sequence[Call], progress: Progress) -> Findings:
    """`caller_for` takes a member of the panel, and `calls` grows as its callers finish theirs."""
    panel, fit = job.panel, job.fit
    findings, queries = check(job.case)
    unread = (*_unread(job.case, panel), *findings.unread)
    findings = findings.model_copy(update={"unread": unread, "risk": job.subject.risk, "quick": job.case.quick})
    if queries is None:
        return findings

    case, passes, evidence = job.case_for_models(), job.passes(), {}
    if "extractor" in passes:
        progress(PassStarted("extractor"))
        extract = screening.extract if panel.extractor == EMBEDDED else extractor.extract
        try:
            evidence = await extract(caller_for(panel.extractor), case)
        except CallError as error:
            return findings.model_copy(update={"extractor_failure": _failure(panel.extractor.name, error)})

    async def fill_seat(index: int) -> Seat:
        target = panel.judges[index]
        caller = caller_for(target, seat=panel.judges[:index].count(target))
        scores, row_answers = await all_of([_scores(caller, case, evidence), _row_answers(caller, case, queries)])
        # Two names for one model are one judge, and only its replies can tell.
        reported = [model for call in calls if call.model == target.name for model in call.reported]
        kind: Any = "screening" if target == EMBEDDED else "model"
        model = identity(min(reported, default=target.model))
        return Seat(name=panel.seat_names[index], kind=kind, identity=model, **scores, **row_answers)

    progress(PassStarted("judge"))
    answered: dict[int, Seat] = {}
    for turn in fit.turns(panel) if fit else [range(len(panel.judges))]:
        if fit and answered and fit.settles(findings, panel, calls):
            break
        answered |= zip(turn, await all_of(map(fill_seat, turn)), strict=True)
        seats = tuple(answered[index] for index in sorted(answered))
        findings = findings.model_copy(update={"evidence": evidence, "seats": seats})
    if queries:
        findings = findings.model_copy(update={"candidates": tuple(flagged_rows(job.case, findings))})
    if "challenger" not in passes:
        return findings

    progress(PassStarted("challenger"))
    challenge = screening.challenge if panel.challenger == EMBEDDED else challenger.challenge
    try:
        rebuttal = await challenge(caller_for(panel.challenger), case, findings)
    except CallError as error:
        return findings.model_copy(update={"challenger_failure": _failure(panel.challenger.name, error)})
    return findings.model_copy(
        update={
            "challenges": tuple(rebuttal.challenges),
            "candidates": (*findings.candidates, *rebuttal.missed),
            "objections": dict(rebuttal.objections),
        }
    )


def check(case: Case) -> tuple[Findings, list[RowQuery] | None]:
    """What code finds by itself, and the questions about rows. They are None if no model is to be asked anything."""
    rubric = case.rubric
    tables = list(dict.fromkeys(table for question in rubric.row_questions for table in question.tables))
    found, broken = read_rows(case.artifact, tables) if tables else ([], [])
    findings = Findings(checks=case.checks, rows=tuple(found), unread=tuple(broken))
    if broken or blocking_checks(rubric, findings):
        return findings, None
    return findings, [RowQuery(question, row) for question, row in asked(rubric, found)]


async def _scores(caller: Caller, case: Case, evidence: Found) -> dict[str, Any]:
    """The seat's fields for the criteria."""
    evaluate = deciding.evaluate if caller.target.decides else judge.evaluate
    if caller.target == EMBEDDED:
        evaluate = screening.evaluate
    try:
        return {"answers": await evaluate(caller, case, evidence) if case.rubric.criteria else {}}
    except CallError as error:
        return {"answers": dict.fromkeys(case.rubric.criteria, Failure(error=str(error)))}


async def _row_answers(caller: Caller, case: Case, queries: Sequence[RowQuery]) -> dict[str, Any]:
    """The seat's fields for the rows."""
    answer = deciding.answer_rows if caller.target.decides else rows.answer_rows
    if caller.target == EMBEDDED:
        answer = screening.answer_rows
    try:
        chances = await answer(caller, case, queries) if queries else []
    except CallError as error:
        return {"row_failure": Failure(error=str(error), reply=error.reply)}
    answers: dict[str, dict[str, float]] = {}
    for query, yes in zip(queries, chances, strict=True):
        answers.setdefault(query.question.id, {})[query.row.id] = yes
    return {"row_answers": answers}


def _failure(model: str, error: CallError) -> Failure:
    return Failure(error=f"{model}: {error}", reply=error.reply)


def _unread(case: Case, panel: Panel) -> Iterator[Unread]:
    """What the readers could not read, and the images that a model won't be shown."""
    blind = ", ".join(dict.fromkeys(member.name for member in panel.members if not member.takes_images))
    judges_see = any(judge.takes_images for judge in panel.judges)
    for artifact, why in (
        (case.artifact, blind and f"{blind} can't take images"),
        *((part, "it is in the context") for part in (case.input, case.context, case.reference)),
    ):
        if artifact:
            yield from artifact.unread
            for passage in artifact.passages if why else ():
                place = f"line {passage.lines[0]}" if passage.lines else f"page {passage.page}" if passage.page else ""
                for image in passage.images:
                    what = f"the image at {place or f'passage {passage.number}'} was not shown: {why}"
                    unseen = image.sizeable and not (judges_see and artifact is case.artifact)
                    yield Unread(file=passage.source.name, what=what, text=image.may_hold_text, unseen_image=unseen)
