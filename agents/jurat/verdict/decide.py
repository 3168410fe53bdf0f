"""The verdict: a pure function of a rubric and findings, which anyone can recompute with no model."""

from collections.abc import Iterator, Mapping

from jurat.rubric.model import Rubric
from jurat.verdict.challenges import settle
from jurat.verdict.consensus import Standing, consensus, fails_gate, median_confidence, trips_veto, vetoing_scores
from jurat.verdict.findings import Findings, Judgement, numbers
from jurat.verdict.human import reasons_for_a_person
from jurat.verdict.model import CriterionVerdict, DimensionVerdict, GateVerdict, HumanReview, Verdict
from jurat.verdict.outcome import conclude, coverage


def decide(rubric: Rubric, findings: Findings) -> Verdict:
    before, after, criteria = {}, {}, []
    for name, criterion in rubric.criteria.items():
        answers = [a for seat in findings.seats if isinstance(a := seat.answers.get(name), Judgement)]
        challenges = [challenge for challenge in findings.challenges if challenge.criterion == name]
        cited = numbers(span for answer in answers for span in answer.cited) if challenges else set()
        before[name] = consensus(rubric, criterion, findings.seats)
        standing, rulings = settle(criterion, rubric.scale_of(criterion), before[name], challenges, cited)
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
            )
        )
    final = conclude(rubric, findings, after)
    unchallenged = final if before == after else conclude(rubric, findings, before)
    gates = tuple(_gates(rubric, findings, after))
    confidence = median_confidence(result.confidence for result in criteria)
    statuses = (unchallenged.status, final.status)
    for_a_person = tuple(reasons_for_a_person(rubric, findings, criteria, gates, confidence, statuses))
    return Verdict(
        outcome=final.outcome,
        status=final.status,
        reasons=tuple(final.reasons),
        overall=final.tally.overall,
        coverage=coverage(after),
        confidence=confidence,
        human_review=HumanReview(required=bool(for_a_person), reasons=for_a_person),
        status_before_challenges=unchallenged.status,
        gates=gates,
        dimensions=tuple(
            DimensionVerdict(id=d.id, score=final.tally.dimensions.get(d.id), weak=d.id in final.tally.weak)
            for d in rubric.dimensions
        ),
        criteria=tuple(criteria),
    )


def _gates(rubric: Rubric, findings: Findings, standings: Mapping[str, Standing]) -> Iterator[GateVerdict]:
    for name, criterion in rubric.criteria.items():
        scale, standing = rubric.scale_of(criterion), standings[name]
        if criterion.gate:
            failed = [fails_gate(criterion, scale, score) for score in standing.scores]
            yield _gate(name, criterion.gate.severity, standing, failed)
        if criterion.veto:
            tripped = [trips_veto(criterion, scale, score) for score in standing.scores]
            yield _gate(
                name, "veto", standing, [True] if vetoing_scores(rubric, criterion, findings.seats) else tripped
            )


def _gate(name: str, severity: str, standing: Standing, failed: list[bool]) -> GateVerdict:
    if not failed:
        result = "na" if standing.state == "na" else "unverified"
    else:
        result = "fail" if all(failed) else "open" if any(failed) else "pass"
    return GateVerdict.model_validate({"criterion": name, "severity": severity, "result": result})
