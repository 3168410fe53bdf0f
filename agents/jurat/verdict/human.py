"""When a person is required."""

from collections.abc import Iterator, Sequence

from jurat.base import plain
from jurat.rubric.model import Rubric
from jurat.verdict.findings import Confidence, Findings, Judgement
from jurat.verdict.model import CriterionVerdict, GateVerdict


def reasons_for_a_person(
    rubric: Rubric,
    findings: Findings,
    criteria: Sequence[CriterionVerdict],
    gates: Sequence[GateVerdict],
    confidence: Confidence | None,
    statuses: tuple[str, str],
) -> Iterator[str]:
    """`statuses` are the status before the challenges and after them."""
    for result in criteria:
        if result.range:
            yield f"{result.id} is open between {plain(result.range[0])} and {plain(result.range[1])}: {result.note}"
    for gate in gates:
        if gate.result == "fail" and gate.severity in ("critical", "veto"):
            yield f"{gate.criterion} trips its {'veto' if gate.severity == 'veto' else 'critical gate'}"
    gated = {gate.criterion for gate in gates}
    for result in (result for result in criteria if result.id in gated):
        if result.state == "na":
            yield f"{result.id} is gated and was judged not to apply"
        if result.confidence == "low":
            yield f"{result.id} is gated and the judges' confidence is low"
        if any(r.effect != "dismissed" or r.challenge.score != result.score for r in result.challenges):
            yield f"{result.id} is gated and the challenger disputed it"
    if 2 * sum(result.state == "na" for result in criteria) > len(criteria):
        yield "over half the criteria were judged not to apply"
    if statuses[0] != statuses[1]:
        yield f"challenges changed the status from {statuses[0]} to {statuses[1]}"
    if confidence == "low":
        yield "overall confidence is low"
    for name, criterion in rubric.criteria.items():
        answers = (seat.answers.get(name) for seat in findings.seats)
        if criterion.needs_whole and any(isinstance(a, Judgement) and a.from_excerpts for a in answers):
            yield f"{name} is about the whole artifact, which is past a judge's context"
    if findings.risk != "normal":
        yield f"the artifact is marked {'high-risk' if findings.risk == 'high' else findings.risk}"
    if rubric.sign_off:
        yield "the rubric asks for sign-off"
    if any(seat.kind == "screening" for seat in findings.seats):
        yield "the judges were the embedded screening models"
