"""What a calibration may change in a verdict: the roll-up. Vetoes, gates and disagreements stay raw."""

from collections.abc import Iterator
from fractions import Fraction

from jurat.rubric.model import Criterion, Rubric
from jurat.verdict.consensus import EXCLUDED
from jurat.verdict.decisions import decided
from jurat.verdict.findings import Calibrated, Findings
from jurat.verdict.model import Raw, Verdict


def fitted_scores(rubric: Rubric, findings: Findings, calibrated: Calibrated, raw: Verdict) -> dict[str, Fraction]:
    """The fit knows only the judges' scores, so it has no say where a challenge or a person has set the score."""
    by_people = decided(rubric, findings)
    return {
        result.id: _on_scale(rubric, rubric.criteria[result.id], estimate.score)
        for result in raw.criteria
        if (estimate := calibrated.estimates.get(result.id)) and result.state == "scored" and result.id not in by_people
        if all(ruling.effect == "dismissed" for ruling in result.challenges)
    }


def _on_scale(rubric: Rubric, criterion: Criterion, score: Fraction) -> Fraction:
    """An estimate is never quite the top score, so where that is what a pass takes, it counts as its nearest level."""
    scale = rubric.scale_of(criterion)
    if scale.levels and (scale.two_level or rubric.aggregation == "all_pass"):
        return min(scale.levels, key=lambda level: (abs(level - score), scale.merit(level)))
    return min(max(score, scale.min), scale.max)


def reconcile(rubric: Rubric, calibrated: Calibrated, raw: Verdict, fitted: Verdict) -> Verdict:
    """Of the verdicts on raw and on fitted scores, the one that holds. Any person that either requires is required."""
    ranks = {status.name: rank for rank, status in enumerate(rubric.statuses)}
    better = ranks.get(fitted.status, -1) > ranks.get(raw.status, len(ranks))
    unsettled = any(gate.result in ("fail", "open") for gate in raw.gates)
    unsettled |= any(result.state in ("open", *EXCLUDED) for result in raw.criteria)
    verdict = fitted
    if raw.outcome in ("unverified", "diverged") or (raw.outcome == "fail" and fitted.status not in ranks):
        verdict = raw
    elif better and unsettled:
        held = f"calibrated scores would give {fitted.status}, but can't outweigh a failed gate or an unsettled score"
        verdict = raw.model_copy(update={"reasons": (*raw.reasons, held)})
    reasons = [*raw.human_review.reasons, *verdict.human_review.reasons, *_doubts(calibrated, verdict)]
    if better and not unsettled:
        reasons.append(f"the calibration raised the status from {raw.status} to {verdict.status}")
    update = {"raw": Raw(status=raw.status, overall=raw.overall), "criteria": fitted.criteria}
    return verdict.model_copy(update=update).with_reasons_for_a_person(dict.fromkeys(reasons))


def _doubts(calibrated: Calibrated, verdict: Verdict) -> Iterator[str]:
    if calibrated.stale:
        yield f"the calibration turned out to be stale, and was not applied: {'; '.join(calibrated.stale)}"
    elif verdict.outcome == "pass" and (bar := calibrated.bar):
        if bar.threshold is None:
            yield "the calibration found no threshold above which a pass can stand alone"
        elif not bar.cleared:
            sure = f"{bar.confidence or 0:.3f}"
            yield f"the confidence that people would pass it is {sure}, and must be above {bar.threshold:.3f}"
