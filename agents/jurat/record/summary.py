"""The summary of a record. Code chooses and orders; the sentences about the artifact are the judges' own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from jurat.common.base import plain, show
from jurat.providers.identity import identity
from jurat.record.model import Action, CriterionResult, DimensionResult, Point, Stamp, Summary
from jurat.rubric.model import Rubric
from jurat.verdict.consensus import State
from jurat.verdict.findings import Findings
from jurat.verdict.model import Verdict

GOOD = Fraction(3, 4)
"""The share of its scale from which a score is a strength."""

STATE_WORDS: dict[State, str] = {
    "scored": "scored",
    "na": "not applicable",
    "open": "open",
    "uncited": "uncited",
    "below_min_tier": "below the minimum tier",
    "error": "without a valid answer",
}


def score_text(rubric: Rubric, result: CriterionResult) -> str:
    scale = rubric.scale_of(result.id)
    top = "" if scale.labels else f" of {plain(scale.max)}"
    if result.range:
        return f"open, {' to '.join(map(scale.label, sorted(result.range)))}{top}"
    return STATE_WORDS[result.state] if result.score is None else f"{scale.label(result.score)}{top}"


def calibrated_text(findings: Findings, result: CriterionResult) -> str:
    """Blank where the raw score counts."""
    if result.calibrated is None or findings.calibration is None:
        return ""
    interval = findings.calibration.estimates[result.id].interval
    return show(result.calibrated) + (f" ({interval[0]:.1f} to {interval[1]:.1f})" if interval else "")


def is_pass_or_fail(rubric: Rubric) -> bool:
    """Its overall score would only repeat its status."""
    return bool(rubric.scale.labels) and rubric.aggregation == "all_pass"


def overall_text(rubric: Rubric, overall: Fraction | None) -> str:
    if overall is None:
        return "none"
    if is_pass_or_fail(rubric):
        return rubric.scale.label(overall)
    return show(overall) if rubric.aggregation == "sum" else f"{show(overall)} of {plain(rubric.scale.max)}"


def dimension_results(
    rubric: Rubric, verdict: Verdict, results: Sequence[CriterionResult]
) -> Iterator[DimensionResult]:
    by_id = {result.id: result for result in results}
    for dimension, scored in zip(rubric.dimensions, verdict.dimensions, strict=True):
        summary = "; ".join(f"{c.id}: {score_text(rubric, by_id[c.id])}" for c in dimension.criteria)
        scales = {c.id: rubric.scale_of(c) for c in dimension.criteria}
        failed = tuple(name for name, scale in scales.items() if scale.two_level and by_id[name].score == scale.worst)
        yield DimensionResult(**dict(scored), name=dimension.name or dimension.id, summary=summary, failed=failed)


def _caveats(rubric: Rubric, findings: Findings, stamp: Stamp, verdict: Verdict) -> Iterator[str]:
    if (calibrated := findings.calibration) and verdict.raw and findings.seats:
        if any(result.calibrated is not None for result in verdict.criteria):
            raw = f"{verdict.raw.status}, overall {overall_text(rubric, verdict.raw.overall)}"
            yield f"A calibration was applied. The raw scores, on which gates and vetoes are found, give {raw}."
        if calibrated.skipped:
            yield f"The first judges were sure enough, by the calibration, not to ask {', '.join(calibrated.skipped)}."
    if rubric.calibrated_on is not None:
        tried = set(map(identity, rubric.calibrated_on))
        if others := [seat.name for seat in findings.seats if seat.identity not in tried]:
            models = ", ".join(rubric.calibrated_on) or "no model"
            yield f"The thresholds were calibrated on {models}, and may not hold for {', '.join(others)}."
    if stamp.rubric.only or stamp.rubric.skip:
        chosen = [f"{word} {', '.join(names)}" for word, names in stamp.rubric if word in ("only", "skip") and names]
        yield f"The verdict covers part of the rubric ({'; '.join(chosen)})."
    if findings.quick and findings.seats:
        yield "This was a quick review: only the judges were asked, and nothing challenged them."
    if stamp.reassess:
        yield "This verdict describes one moment. Review again before each use: none of its answers is reused."


def summarise(
    rubric: Rubric, findings: Findings, stamp: Stamp, verdict: Verdict, results: Sequence[CriterionResult]
) -> Summary:
    merits = {
        result.id: rubric.scale_of(result.id).merit(score)
        for result in results
        if (score := result.score_at_worst) is not None
    }
    # Without a verdict, no score is better or worse news than another.
    ranked = sorted((r for r in results if r.id in merits and rubric.statuses), key=lambda r: merits[r.id])
    return Summary(
        narrative=_narrative(rubric, verdict),
        strengths=tuple(_point(r) for r in reversed(ranked) if merits[r.id] >= GOOD),
        weaknesses=tuple(_point(r) for r in ranked if merits[r.id] < GOOD),
        risks=tuple(_risks(verdict, results)),
        next_actions=tuple(_actions(rubric, verdict, ranked, merits)),
        caveats=tuple(_caveats(rubric, findings, stamp, verdict)),
        counts={state: sum(result.state == state for result in results) for state in STATE_WORDS},
    )


def _point(result: CriterionResult) -> Point:
    return Point(criterion=result.id, text=result.rationale or result.question)


def _narrative(rubric: Rubric, verdict: Verdict) -> str:
    states = Counter(result.state for result in verdict.criteria)
    counts = ", ".join(f"{states[state]} {words}" for state, words in STATE_WORDS.items() if states[state])
    opening = {
        "unverified": "The review could not be completed, which says nothing about the artifact",
        "diverged": "The reviewers disagree in a way that a person must settle",
    }.get(verdict.outcome, f"The status is {verdict.status}")
    sentences = [f"{opening}: {'; '.join(reason.rstrip('.') for reason in verdict.reasons[:3])}."]
    if verdict.overall is not None and is_pass_or_fail(rubric):
        sentences.append(f"Criteria: {counts}.")
    elif verdict.overall is not None:
        at_worst = ", with open criteria at their worst" if states["open"] else ""
        sentences.append(
            f"The overall score is {overall_text(rubric, verdict.overall)}{at_worst} (criteria: {counts})."
        )
    if verdict.human_review.required and verdict.outcome not in ("unverified", "diverged"):
        sentences.append("A person must look before this verdict is relied on.")
    return " ".join(sentences)


def _risks(verdict: Verdict, results: Sequence[CriterionResult]) -> Iterator[Point]:
    for gate in verdict.gates:
        if gate.result in ("fail", "open"):
            what = "veto" if gate.severity == "veto" else f"{gate.severity} gate"
            yield Point(
                criterion=gate.criterion, text=f"It {'trips' if gate.result == 'fail' else 'may trip'} its {what}."
            )
    for result in results:
        if result.state in ("open", "uncited", "below_min_tier"):
            yield Point(criterion=result.id, text=f"It has no settled score: {result.note}.")
        elif result.state == "scored" and result.confidence == "low":
            yield Point(criterion=result.id, text="The judges' confidence is low.")
        elif result.state == "scored" and result.evidence_class == "external" and result.evidence:
            yield Point(criterion=result.id, text="Its evidence rests on documents that were not reviewed.")


def _actions(
    rubric: Rubric, verdict: Verdict, ranked: Sequence[CriterionResult], merits: dict[str, Fraction]
) -> Iterator[Action]:
    """Failed gates first, the gravest on top; then what would raise the overall score most."""
    gravity = {"veto": 0, "critical": 1, "major": 2}
    blocking = {
        g.criterion: gravity[g.severity]
        for g in verdict.gates
        if g.result in ("fail", "open") and g.severity in gravity
    }
    dimension_of = {criterion.id: dimension for dimension in rubric.dimensions for criterion in dimension.criteria}

    def urgency(result: CriterionResult) -> tuple[int, Fraction]:
        dimension = dimension_of[result.id]
        share = dimension.weight * rubric.criteria[result.id].weight / sum(c.weight for c in dimension.criteria)
        return blocking.get(result.id, len(gravity)), (merits[result.id] - 1) * share

    for result in sorted((result for result in ranked if result.actions), key=urgency):
        for text in result.actions:
            priority = "blocking" if result.id in blocking else "high" if merits[result.id] < GOOD else "normal"
            yield Action.model_validate({"criterion": result.id, "text": text, "priority": priority})
