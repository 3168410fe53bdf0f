"""What an agent is told: the verdict, what to fix, and whether it may go on."""

from typing import Literal

from jurat.common.base import Model, plain_or_none
from jurat.engine.review import Review
from jurat.record.model import Action, CriterionResult
from jurat.record.summary import score_text
from jurat.report.words import place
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


class Reviewed(Model):
    next: Step
    outcome: Outcome
    status: str
    overall: float | None
    reasons: tuple[str, ...]
    human_review: HumanReview
    fix: tuple[Action, ...]
    """What to fix first comes first."""
    criteria: tuple[Scored, ...]
    caveats: tuple[str, ...]
    usd: float | None
    record: str
    report: str


class Validated(Model):
    state: Literal["valid", "invalid", "altered", "stale"]
    details: tuple[str, ...]


class Listed(Model):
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
        fix=review.summary.next_actions,
        criteria=tuple(map(scored, review.criteria)),
        caveats=(*review.summary.caveats, *(f"Not read: {u.file}: {u.what}" for u in review.findings.unread)),
        usd=review.cost.usd,
        record=review.saved.json.as_posix(),
        report=(review.saved.report or review.saved.json).as_posix(),
    )


def _step(review: Review) -> Step:
    if review.human_review.required or review.outcome == "diverged":
        return "stop_for_a_person"
    if review.outcome == "unverified":
        return "stop_unverified"
    return "done" if review.exit_code == 0 else "revise"
