"""What an agent is told: the verdict, what to fix, and whether it may go on."""

from collections.abc import Iterable, Iterator
from typing import Literal

from jurat.common.base import Model, plain_or_none
from jurat.engine.review import Review
from jurat.record.model import Action, CriterionResult
from jurat.record.summary import score_text
from jurat.report import defects
from jurat.report.words import place
from jurat.verdict.findings import Place
from jurat.verdict.model import HumanReview, Outcome

Step = Literal["done", "revise", "stop_for_a_person", "stop_unverified"]


class Scored(Model):
    id: str
    question: str
    score: str
    rationale: str
    missing: tuple[str, ...]
    evidence: tuple[str, ...]
    """The places of the cited passages."""


class Side(Model):
    file: str
    lines: tuple[int, int] | None
    where: str
    text: str


class Fix(Action):
    """A defect, with `text` as its fix. For a criterion that fell short with no defect, only what to do."""

    id: str | None = None
    state: Literal["confirmed", "disputed"] | None = None
    severity: Literal["major", "minor", "doubtful"] | None = None
    what: str = ""
    places: tuple[Side, ...] = ()
    conflicts_with: tuple[Side, ...] = ()
    since: Literal["new", "remains"] | None = None
    """After an earlier review of the same artifact."""


class Reviewed(Model):
    next: Step
    outcome: Outcome
    status: str
    overall: float | None
    reasons: tuple[str, ...]
    human_review: HumanReview
    fix: tuple[Fix, ...]
    """The defects, worst first."""
    fixed: tuple[str, ...]
    """What was wrong in the last review, and no longer is."""
    criteria: tuple[Scored, ...]
    caveats: tuple[str, ...]
    usd: float | None
    record: str
    report: str


class Validated(Model):
    state: Literal["valid", "invalid", "altered", "stale"]
    details: tuple[str, ...]


class ListedRubric(Model):
    name: str
    kind: Literal["rubric", "overlay"]
    title: str
    description: str
    needs_context: str
    questions: tuple[str, ...]


def reviewed(review: Review) -> Reviewed:
    def scored(result: CriterionResult) -> Scored:
        return Scored(
            id=result.id,
            question=result.question,
            score=score_text(review.rubric, result),
            rationale=result.rationale,
            missing=result.missing,
            evidence=tuple(map(place, result.evidence)),
        )

    return Reviewed(
        next=_step(review),
        outcome=review.outcome,
        status=review.status,
        overall=plain_or_none(review.overall),
        reasons=review.reasons,
        human_review=review.human_review,
        fix=tuple(_fixes(review)),
        fixed=tuple(defect.what for defect in review.since.fixed) if review.since else (),
        criteria=tuple(map(scored, review.criteria)),
        caveats=(*review.summary.caveats, *(f"Not read: {u.file}: {u.what}" for u in review.findings.unread)),
        usd=review.cost.usd,
        record=review.saved.json.as_posix(),
        report=(review.saved.report or review.saved.json).as_posix(),
    )


def _fixes(review: Review) -> Iterator[Fix]:
    def sides(places: Iterable[Place]) -> tuple[Side, ...]:
        return tuple(Side(file=p.file, lines=p.lines, where=defects.other_side(p), text=p.text) for p in places)

    blocking = {action.criterion for action in review.summary.next_actions if action.priority == "blocking"}
    for defect in defects.not_dismissed(review):
        major = defect.severity == "major"
        yield Fix(
            criterion=defect.criterion,
            text=defect.fix,
            priority="blocking" if major and defect.criterion in blocking else "high" if major else "normal",
            id=defect.id,
            state="confirmed" if defect.state == "confirmed" else "disputed",
            severity=defect.severity,
            what=defect.what,
            places=sides(defect.places),
            conflicts_with=sides(defect.conflicts_with),
            since=defects.age(review, defect),
        )
    yield from (Fix(**dict(action)) for action in defects.other_actions(review))


def _step(review: Review) -> Step:
    if review.human_review.required or review.outcome == "diverged":
        return "stop_for_a_person"
    if review.outcome == "unverified":
        return "stop_unverified"
    return "done" if review.exit_code == 0 else "revise"
