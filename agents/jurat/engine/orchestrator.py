"""The whole flow of a review: check, extract, evaluate, challenge. The verdict is computed from what it finds."""

from collections.abc import Iterator
from dataclasses import replace

from jurat.artifact.rows import read_rows
from jurat.common.errors import CallError
from jurat.engine.calibrated import ChosenCalibration
from jurat.engine.panel import Panel
from jurat.engine.passes.reviewer import Case, RowQuery
from jurat.engine.passes.row_defects import flagged_rows
from jurat.engine.progress import PassStarted, Progress
from jurat.engine.reviewers import Reviewers
from jurat.providers.caller import all_of
from jurat.verdict.findings import Failure, Findings, Risk, Seat, Unread
from jurat.verdict.outcome import blocking_checks
from jurat.verdict.rows import asked


async def examine(
    case: Case, reviewers: Reviewers, risk: Risk, progress: Progress, fit: ChosenCalibration | None = None
) -> Findings:
    panel, rubric = reviewers.panel, case.rubric
    findings, queries = check(case)
    findings = findings.model_copy(
        update={"unread": (*_unread(case, panel), *findings.unread), "risk": risk, "quick": case.quick}
    )
    if queries is None:
        return findings

    # Counted criteria are scored by code, so the three passes never see them.
    whole, evidence = case, {}
    case = replace(case, rubric=rubric.judged, extractor_is_blind=not panel.extractor.takes_images)
    three_passes = bool(case.rubric.criteria) and not case.quick
    if three_passes:
        progress(PassStarted("extractor"))
        try:
            evidence = await reviewers.reviewer(panel.extractor).extract(case)
        except CallError as error:
            return findings.model_copy(update={"extractor_failure": _failure(panel.extractor.name, error)})

    progress(PassStarted("judge"))
    answered: dict[int, Seat] = {}
    for turn in fit.turns(panel) if fit else [range(len(panel.judges))]:
        if fit and answered and fit.settles(findings, panel, reviewers.calls):
            break
        replies = await all_of(reviewers.judge(index, case, evidence, queries) for index in turn)
        answered |= zip(turn, replies, strict=True)
        seats = tuple(answered[index] for index in sorted(answered))
        findings = findings.model_copy(update={"evidence": evidence, "seats": seats})
    if queries:
        findings = findings.model_copy(update={"candidates": tuple(flagged_rows(whole, findings))})
    if not three_passes:
        return findings

    progress(PassStarted("challenger"))
    try:
        rebuttal = await reviewers.reviewer(panel.challenger).challenge(case, findings)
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
    rows, broken = read_rows(case.artifact, tables) if tables else ([], [])
    findings = Findings(checks=case.checks, rows=tuple(rows), unread=tuple(broken))
    if broken or blocking_checks(rubric, findings):
        return findings, None
    return findings, [RowQuery(question, row) for question, row in asked(rubric, rows)]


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
