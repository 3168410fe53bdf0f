"""The verdict: a pure function of a rubric and findings, which anyone can recompute with no model."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from jurat.rubric.model import Criterion, Rubric
from jurat.verdict import rows
from jurat.verdict.challenges import settle
from jurat.verdict.consensus import Standing, consensus, fails_gate, median_confidence, trips_veto, vetoing_scores
from jurat.verdict.decisions import decided, signed_off
from jurat.verdict.defects import ListedDefect, beside_defects, list_defects
from jurat.verdict.findings import Confidence, Decision, Findings, numbers
from jurat.verdict.fitted import fitted_scores, reconcile
from jurat.verdict.human import reasons_for_a_person
from jurat.verdict.model import CriterionVerdict, DimensionVerdict, GateVerdict, HumanReview, Ruling, Verdict
from jurat.verdict.outcome import conclude, coverage
from jurat.verdict.strictest import strictest


def decide(rubric: Rubric, findings: Findings) -> Verdict:
    verdict = _with_people(rubric, findings, {})
    if calibrated := findings.calibration:
        fitted = _with_people(rubric, findings, fitted_scores(rubric, findings, calibrated, verdict))
        verdict = reconcile(rubric, calibrated, verdict, fitted)
    if signed_off(findings, verdict):
        return verdict.with_reasons_for_a_person(())
    if held := _held(rubric, findings, verdict):
        return verdict.with_reasons_for_a_person((*verdict.human_review.reasons, *held))
    return verdict


def _held(rubric: Rubric, findings: Findings, verdict: Verdict) -> list[str]:
    """Why earlier reviews keep this pass from standing by itself. A score that a person gives now answers its hold."""
    if not findings.holds or verdict.outcome not in ("pass", "scored"):
        return []
    answered = decided(rubric, findings)
    scores = [hold.score for hold in findings.holds if hold.score and hold.score.criterion not in answered]
    scores.sort(key=lambda decision: _merit(rubric, decision), reverse=True)  # the last counts, so the worst goes there
    with_scores = findings.model_copy(update={"holds": (), "decisions": (*findings.decisions, *scores)})
    scores_matter = decide(rubric, with_scores).outcome != verdict.outcome
    return [hold.reason for hold in findings.holds if not hold.score or (scores_matter and hold.score in scores)]


def _merit(rubric: Rubric, decision: Decision) -> Fraction:
    criterion = rubric.criteria.get(decision.criterion or "")
    if criterion is None or not isinstance(decision.score, Fraction):
        return Fraction(1)
    return rubric.scale_of(criterion).merit(decision.score)


def _with_people(rubric: Rubric, findings: Findings, fitted: Mapping[str, Fraction]) -> Verdict:
    """The verdict with these calibrated scores in the roll-up, and with its reasons for a person."""
    if rubric.parts:
        return strictest(rubric, lambda part: _with_people(part, findings, fitted))
    readings = tuple(rows.read_answers(rubric, findings))
    flagged = {(r.question, r.row) for r in readings if r.flagged}
    verdict = _decide(rubric, findings, flagged, fitted).model_copy(update={"rows": readings})
    doubt_matters = False
    if doubtful := {(r.question, r.row) for r in readings if r.uncertain}:
        at_worst, at_best = (_decide(rubric, findings, f, fitted) for f in (flagged | doubtful, flagged - doubtful))
        doubt_matters = at_worst.status != at_best.status
    reasons = reasons_for_a_person(rubric, findings, verdict, doubt_matters=doubt_matters)
    return verdict.with_reasons_for_a_person(reasons)


def _decide(rubric: Rubric, findings: Findings, flags: rows.Flags, fitted: Mapping[str, Fraction]) -> Verdict:
    """The verdict if exactly these rows are flagged, before it is asked whether a person is required."""
    findings = rows.with_counts(rubric, findings, flags)
    before, after, criteria = {}, {}, []
    by_people, listed = decided(rubric, findings), list_defects(rubric, findings)
    for name, criterion in rubric.criteria.items():
        before[name], after[name], rulings = _standings(rubric, findings, criterion, by_people.get(name), listed)
        criteria.append(_criterion_verdict(findings, name, after[name], rulings, fitted.get(name)))
    final = conclude(rubric, findings, after, flags, fitted)
    unchallenged = final if before == after else conclude(rubric, findings, before, flags, fitted)
    totals, covered = final.rollup, coverage(after)
    return Verdict(
        outcome=final.outcome,
        status=final.status,
        reasons=tuple(final.reasons),
        overall=totals.overall,
        coverage=covered,
        confidence=_by_coverage(rubric, covered) or median_confidence(result.confidence for result in criteria),
        human_review=HumanReview(required=False, reasons=()),
        status_before_challenges=unchallenged.status,
        gates=tuple(_gates(rubric, findings, after)),
        row_seats=totals.facts.votes,
        dimensions=tuple(
            DimensionVerdict(id=d.id, score=totals.dimensions.get(d.id), weak=d.id in totals.weak)
            for d in rubric.dimensions
        ),
        criteria=tuple(criteria),
        defects=tuple(entry.defect for entry in listed),
    )


def _standings(
    rubric: Rubric, findings: Findings, criterion: Criterion, by_person: Standing | None, listed: list[ListedDefect]
) -> tuple[Standing, Standing, list[Ruling]]:
    """A criterion's standing before its challenges and after them, and the ruling on each."""
    scale, answers = rubric.scale_of(criterion), findings.judgements(criterion.id)
    challenges = [challenge for challenge in findings.challenges if challenge.criterion == criterion.id]
    cited = numbers(span for answer in answers.values() for span in answer.cited) if challenges else set()
    before = consensus(rubric, criterion, findings.seats)
    after, rulings = settle(criterion, scale, before, challenges, cited)
    if by_person:  # a person's score stands in place of the judges'
        before, after, answers = by_person, by_person, {}
    before = beside_defects(criterion, scale, before, answers, listed)
    after = beside_defects(criterion, scale, after, answers, listed)
    return before, after, rulings


def _criterion_verdict(
    findings: Findings, name: str, standing: Standing, rulings: list[Ruling], calibrated: Fraction | None
) -> CriterionVerdict:
    return CriterionVerdict(
        id=name,
        state=standing.state,
        score=standing.scores[0] if standing.state == "scored" else None,
        range=(standing.scores[0], standing.scores[-1]) if standing.state == "open" else None,
        note=standing.note,
        confidence=median_confidence(answer.confidence for answer in findings.judgements(name).values()),
        challenges=tuple(rulings),
        calibrated=calibrated,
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
