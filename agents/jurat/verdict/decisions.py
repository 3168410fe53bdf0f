"""People's decisions on a finished review: what they change, and what no person can do."""

from jurat.common.base import plain
from jurat.rubric.model import Rubric
from jurat.verdict.consensus import Standing, vetoing_scores
from jurat.verdict.findings import NA, Decision, Findings
from jurat.verdict.model import Verdict

NO_SIGN_OFF = {
    "unverified": "an unverified review has no verdict to sign off",
    "diverged": "settle the open criteria before signing off",
}


def decided(rubric: Rubric, findings: Findings) -> dict[str, Standing]:
    """The standing of each criterion that a person has scored. The latest decision holds."""
    return {
        decision.criterion: Standing("na") if decision.score == NA else Standing("scored", (decision.score,))
        for decision in findings.decisions
        if decision.criterion and decision.score is not None and not _bad_score(rubric, findings, decision)
    }


def signed_off(findings: Findings, verdict: Verdict) -> bool:
    """A sign-off is for the verdict as it stood, so any later decision voids it."""
    last = findings.decisions[-1] if findings.decisions else None
    return last is not None and last.kind == "sign_off" and verdict.outcome not in ("unverified", "diverged")


def objection(rubric: Rubric, findings: Findings, verdict: Verdict, decision: Decision) -> str | None:
    """Why this decision can't be added to these findings, whose verdict is given, if it can't."""
    if decision.kind == "sign_off":
        return NO_SIGN_OFF.get(verdict.outcome)
    if problem := _bad_score(rubric, findings, decision):
        return problem
    state = next(result.state for result in verdict.criteria if result.id == decision.criterion)
    if state == "error":
        return f"the judges gave no valid answer on {decision.criterion}, so run the review again"
    if decision.kind == "settle" and state != "open":
        return f"{decision.criterion} is not open, so its score can only be overridden"
    return None if decision.reason.strip() else f"the score for {decision.criterion} needs a reason"


def _bad_score(rubric: Rubric, findings: Findings, decision: Decision) -> str | None:
    if (criterion := rubric.criteria.get(decision.criterion or "")) is None:
        return f"{rubric.id} has no criterion {decision.criterion!r}"
    if vetoing_scores(rubric, criterion, findings.seats):
        return f"a judge's score for {criterion.id} trips its veto, which no one can lift"
    if decision.score == NA:
        return None if rubric.offers_na(criterion) else f"N/A is not offered for {criterion.id}"
    if decision.score is None:
        return "no score is given"
    scale = rubric.scale_of(criterion)
    return None if decision.score in scale else f"{plain(decision.score)} is off the scale {scale}"
