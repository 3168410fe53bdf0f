"""The verdict: a pure function of a rubric and findings, which anyone can recompute with no model."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from jurat.rubric.model import Rubric
from jurat.verdict import rows
from jurat.verdict.challenges import settle
from jurat.verdict.consensus import Standing, consensus, fails_gate, median_confidence, trips_veto, vetoing_scores
from jurat.verdict.decisions import decided, signed_off
from jurat.verdict.defects import beside_defects, list_defects
from jurat.verdict.findings import Confidence, Findings, Judgement, numbers
from jurat.verdict.fitted import fitted_scores, reconcile
from jurat.verdict.human import reasons_for_a_person
from jurat.verdict.model import CriterionVerdict, DimensionVerdict, GateVerdict, HumanReview, Verdict
from jurat.verdict.outcome import conclude, coverage
from jurat.verdict.strictest import strictest


def decide(rubric: Rubric, findings: Findings) -> Verdict:
    verdict = _with_people(rubric, findings, {})
    if calibrated := findings.calibration:
        fitted = _with_people(rubric, findings, fitted_scores(rubric, findings, calibrated, verdict))
        verdict = reconcile(rubric, calibrated, verdict, fitted)
    if signed_off(findings, verdict):
        return verdict.model_copy(update={"human_review": HumanReview(required=False, reasons=())})
    if held := _held(rubric, findings, verdict):
        reasons = (*verdict.human_review.reasons, *held)
        return verdict.model_copy(update={"human_review": HumanReview(required=True, reasons=reasons)})
    return verdict


def _held(rubric: Rubric, findings: Findings, verdict: Verdict) -> list[str]:
    """Why earlier reviews keep this pass from standing by itself. A score that a person gives now answers its hold."""
    if not findings.holds or verdict.outcome not in ("pass", "scored"):
        return []
    answered = decided(rubric, findings)
    scores = [hold.score for hold in findings.holds if hold.score and hold.score.criterion not in answered]
    with_scores = findings.model_copy(update={"holds": (), "decisions": (*findings.decisions, *scores)})
    scores_matter = decide(rubric, with_scores).outcome != verdict.outcome
    return [hold.reason for hold in findings.holds if not hold.score or (scores_matter and hold.score in scores)]


def _with_people(rubric: Rubric, findings: Findings, fitted: Mapping[str, Fraction]) -> Verdict:
    """The verdict with these calibrated scores in the roll-up, and with its reasons for a person."""
    if rubric.parts:
        return strictest(rubric, lambda part: _with_people(part, findings, fitted))
    readings = tuple(rows.read_answers(rubric, findings))
    flagged = {(r.question, r.row) for r in readings if r.flagged}
    doubtful = {(r.question, r.row) for r in readings if r.uncertain}
    verdict = _decide(rubric, findings, flagged, fitted).model_copy(update={"rows": readings})
    either_way = [
        _decide(rubric, findings, flags, fitted).status
        for flags in (flagged | doubtful, flagged - doubtful)
        if doubtful
    ]
    reasons = tuple(reasons_for_a_person(rubric, findings, verdict, doubt_matters=len(set(either_way)) > 1))
    return verdict.model_copy(update={"human_review": HumanReview(required=bool(reasons), reasons=reasons)})


def _decide(rubric: Rubric, findings: Findings, flags: rows.Flags, fitted: Mapping[str, Fraction]) -> Verdict:
    """The verdict if exactly these rows are flagged, before it is asked whether a person is required."""
    findings = rows.with_counts(rubric, findings, flags)
    before, after, criteria = {}, {}, []
    by_people, listed = decided(rubric, findings), list_defects(rubric, findings)
    for name, criterion in rubric.criteria.items():
        answers = [a for seat in findings.seats if isinstance(a := seat.answers.get(name), Judgement)]
        challenges = [challenge for challenge in findings.challenges if challenge.criterion == name]
        cited = numbers(span for answer in answers for span in answer.cited) if challenges else set()
        before[name] = consensus(rubric, criterion, findings.seats)
        standing, rulings = settle(criterion, rubric.scale_of(criterion), before[name], challenges, cited)
        if name in by_people:
            before[name] = standing = by_people[name]
        if listed:
            judges = () if name in by_people else findings.seats  # a person's score stands in place of theirs
            before[name], standing = (
                beside_defects(rubric, judges, criterion, s, listed) for s in (before[name], standing)
            )
        after[name] = standing
        criteria.append(
            CriterionVerdict(
                id=name,
                state=standing.state,
                score=standing.scores[0] if standing.state == "scored" else None,
                range=(standing.scores[0], standing.scores[-1]) if standing.state == "open" else None,
                note=standing.note,
                confidence=median_confidence(answer.confidence for answer in answers),
                challenges=tuple(rulings),
                calibrated=fitted.get(name),
            )
        )
    final = conclude(rubric, findings, after, flags, fitted)
    unchallenged = final if before == after else conclude(rubric, findings, before, flags, fitted)
    return Verdict(
        outcome=final.outcome,
        status=final.status,
        reasons=tuple(final.reasons),
        overall=final.tally.overall,
        coverage=coverage(after),
        confidence=_by_coverage(rubric, coverage(after)) or median_confidence(result.confidence for result in criteria),
        human_review=HumanReview(required=False, reasons=()),
        status_before_challenges=unchallenged.status,
        gates=tuple(_gates(rubric, findings, after)),
        row_seats=final.tally.facts.votes,
        dimensions=tuple(
            DimensionVerdict(id=d.id, score=final.tally.dimensions.get(d.id), weak=d.id in final.tally.weak)
            for d in rubric.dimensions
        ),
        criteria=tuple(criteria),
        defects=tuple(entry.defect for entry in listed),
    )


def _by_coverage(rubric: Rubric, covered: Fraction) -> Confidence | None:
    if bands := rubric.confidence_from_coverage:
        return "high" if covered >= bands.high else "medium" if covered >= bands.medium else "low"
    return None


def _gates(rubric: Rubric, findings: Findings, standings: Mapping[str, Standing]) -> Iterator[GateVerdict]:
    for name, criterion in rubric.criteria.items():
        scale, standing = rubric.scale_of(criterion), standings[name]
        if criterion.gate:
            failed = [fails_gate(criterion, scale, score) for score in standing.scores]
            yield _gate(name, criterion.gate.severity, standing, failed)
        if criterion.veto:
            tripped = [trips_veto(criterion, scale, score) for score in standing.scores]
            vetoed = vetoing_scores(rubric, criterion, findings.seats)
            yield _gate(name, "veto", standing, [True] if vetoed else tripped)


def _gate(name: str, severity: str, standing: Standing, failed: list[bool]) -> GateVerdict:
    if not failed:
        result = "na" if standing.state == "na" else "unverified"
    else:
        result = "fail" if all(failed) else "open" if any(failed) else "pass"
    return GateVerdict.model_validate({"criterion": name, "severity": severity, "result": result})
