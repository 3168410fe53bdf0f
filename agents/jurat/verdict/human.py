"""When a person is required."""

from collections.abc import Iterator

from jurat.common.base import plain
from jurat.rubric.model import Rubric
from jurat.verdict.decisions import decided
from jurat.verdict.findings import Findings
from jurat.verdict.model import Verdict


def reasons_for_a_person(rubric: Rubric, findings: Findings, verdict: Verdict, *, doubt_matters: bool) -> Iterator[str]:
    """`doubt_matters` says whether the uncertain rows could change the status."""
    yield from _criteria(rubric, findings, verdict)
    if verdict.status_before_challenges != verdict.status:
        yield f"challenges changed the status from {verdict.status_before_challenges} to {verdict.status}"
    if verdict.confidence == "low":
        yield "overall confidence is low"
    if doubt_matters:
        names = ", ".join(dict.fromkeys(reading.row for reading in verdict.rows if reading.uncertain))
        yield f"the answers for {names} are uncertain and could change the status"
    if rubric.max_rounds and verdict.outcome != "unverified":
        not_passed = len(findings.earlier_rounds) + (verdict.outcome != "pass" and bool(findings.seats))
        if not_passed >= rubric.max_rounds:
            yield f"{not_passed} rounds have not passed, and the rubric's limit is {rubric.max_rounds}"
    if findings.risk != "normal":
        yield f"the artifact is marked {'high-risk' if findings.risk == 'high' else findings.risk}"
    unseen = dict.fromkeys(unread.file for unread in findings.unread if unread.unseen_image)
    if unseen and verdict.outcome in ("pass", "scored", "conditional"):
        yield f"no judge saw an image in {', '.join(unseen)}"
    if rubric.sign_off:
        yield "the rubric asks for sign-off"
    if any(seat.kind == "screening" for seat in findings.seats):
        yield "the judges were the embedded screening models"


def _criteria(rubric: Rubric, findings: Findings, verdict: Verdict) -> Iterator[str]:
    for result in verdict.criteria:
        if result.range:
            yield f"{result.id} is open between {plain(result.range[0])} and {plain(result.range[1])}: {result.note}"
    for gate in verdict.gates:
        if gate.result == "fail" and gate.severity in ("critical", "veto"):
            yield f"{gate.criterion} trips its {'veto' if gate.severity == 'veto' else 'critical gate'}"
    gated = {gate.criterion for gate in verdict.gates} - decided(rubric, findings).keys()
    for result in (result for result in verdict.criteria if result.id in gated):
        if result.state == "na":
            yield f"{result.id} is gated and was judged not to apply"
        if result.confidence == "low":
            yield f"{result.id} is gated and the judges' confidence is low"
        if any(r.effect != "dismissed" or r.challenge.score != result.score for r in result.challenges):
            yield f"{result.id} is gated and the challenger disputed it"
    if 2 * sum(result.state == "na" for result in verdict.criteria) > len(verdict.criteria):
        yield "over half the criteria were judged not to apply"
    for name, criterion in rubric.criteria.items():
        if criterion.needs_whole and any(answer.from_excerpts for answer in findings.judgements(name).values()):
            yield f"{name} is about the whole artifact, which is past a judge's context"
