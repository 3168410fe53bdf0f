"""The outcome table: the first row that applies wins."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from jurat.common.base import plain, whole_percent
from jurat.rubric.model import Rubric
from jurat.verdict import rows
from jurat.verdict.consensus import EXCLUDED, Standing, answer_of, trips_veto, vetoing_scores
from jurat.verdict.decisions import decided
from jurat.verdict.findings import CheckResult, Failure, Findings
from jurat.verdict.model import Outcome
from jurat.verdict.rollup import Facts, RollUp, roll_up

Standings = Mapping[str, Standing]


@dataclass(frozen=True)
class Conclusion:
    outcome: Outcome
    status: str
    reasons: list[str]
    rollup: RollUp
    """With open criteria at their worst."""


def coverage(standings: Standings) -> Fraction:
    applicable = [standing for standing in standings.values() if standing.state != "na"]
    return Fraction(sum(bool(standing.scores) for standing in applicable), len(applicable) or 1)


def blocking_checks(rubric: Rubric, findings: Findings) -> list[CheckResult]:
    """The blocking checks that did not pass. One with no result did not run."""
    if findings.from_sheet:
        return []
    results = {result.id: result for result in findings.checks}
    blocking = (
        results.get(check.id) or CheckResult(id=check.id, result="unverified", detail="it was not run")
        for check in rubric.checks
        if check.blocking
    )
    return [result for result in blocking if result.result != "pass"]


def conclude(
    rubric: Rubric, findings: Findings, standings: Standings, flags: rows.Flags, fitted: Mapping[str, Fraction]
) -> Conclusion:
    facts = _facts(rubric, findings, standings, flags, fitted)
    at_worst = {name: standing.scores[0] for name, standing in standings.items() if standing.scores}
    worst = roll_up(rubric, at_worst, facts)
    failing = [status.name for status in rubric.statuses if status.outcome == "fail"]

    if vetoes := list(_vetoes(rubric, findings)):
        status = min((status for status, _ in vetoes), key=failing.index)
        return Conclusion("fail", status, [reason for _, reason in vetoes], worst)

    if checks := blocking_checks(rubric, findings):
        reasons = [f"check {c.id} {'failed' if c.result == 'fail' else 'could not run'}: {c.detail}" for c in checks]
        if all(check.result == "fail" for check in checks):
            return Conclusion("fail", failing[0] if failing else "FAIL", reasons, worst)
        return Conclusion("unverified", "UNVERIFIED", reasons, worst)

    if reasons := list(_failures(rubric, findings)):
        return Conclusion("unverified", "UNVERIFIED", reasons, worst)

    excluded = {name: rubric.scale_of(name).worst for name in _in_state(standings, *EXCLUDED)}
    reasons = list(_thin_coverage(rubric, standings, worst))
    if excluded and roll_up(rubric, at_worst | excluded, facts).status != worst.status:
        reasons.append("counting the excluded criteria at their worst would change the status")
    if reasons:
        reasons += [f"{name} is excluded: {standings[name].note}" for name in excluded]
        return Conclusion("unverified", "UNVERIFIED", reasons, worst)

    if facts.unsettled:
        best = roll_up(rubric, at_worst | {name: standings[name].scores[-1] for name in facts.unsettled}, facts)
        if reasons := list(_divergence(rubric, standings, worst, best)):
            return Conclusion("diverged", "DIVERGED", reasons, worst)

    if worst.status is None:
        return Conclusion("scored", "SCORED", ["the rubric gives scores and no verdict"], worst)
    reasons = list(worst.reasons) or ["no rule of the rubric is breached"]
    if findings.from_sheet and (rubric.checks or rubric.row_questions):
        reasons.append("a sheet has no artifact, so the rubric's checks and row rules were not applied")
    return Conclusion(worst.status.outcome, worst.status.name, reasons, worst)


def _facts(
    rubric: Rubric, findings: Findings, standings: Standings, flags: rows.Flags, fitted: Mapping[str, Fraction]
) -> Facts:
    flagged = {row for _, row in flags}
    answered = findings.seats and not any(rows.unanswered(rubric, findings.rows, seat) for seat in findings.seats)
    voting = rubric.row_seats if answered and not findings.from_sheet else ()
    return Facts(
        gates_lack_evidence=_gates_lack_evidence(rubric, findings, standings),
        flagged=[row for row in findings.rows if row.id in flagged],
        votes=tuple(rows.vote(rubric, seat, findings.rows, flags) for seat in voting),
        fitted=fitted,
        unsettled=_in_state(standings, "open"),
    )


def _in_state(standings: Standings, *states: str) -> list[str]:
    return [name for name, standing in standings.items() if standing.state in states]


def _gates_lack_evidence(rubric: Rubric, findings: Findings, standings: Standings) -> bool:
    gated = [c for c in rubric.criteria.values() if c.gate and standings[c.id].state != "na"]
    # Finding nothing is what a clean artifact looks like to a prohibition.
    found = [findings.evidence.get(c.id) for c in gated if c.mode == "presence"]
    return 2 * sum(e is not None and e.sufficiency in ("none", "insufficient") for e in found) > len(gated)


def _vetoes(rubric: Rubric, findings: Findings) -> Iterator[tuple[str, str]]:
    by_people = decided(rubric, findings)
    for criterion in rubric.criteria.values():
        if criterion.veto:
            scale, chosen = rubric.scale_of(criterion), by_people.get(criterion.id, Standing("na")).scores
            people = [("a person", score) for score in chosen if trips_veto(criterion, scale, score)]
            for seat, score in vetoing_scores(rubric, criterion, findings.seats) + people:
                status = criterion.veto.status or rubric.statuses[0].name
                yield status, f"{seat} scores {criterion.id} {plain(score)}, which trips its veto"


def _failures(rubric: Rubric, findings: Findings) -> Iterator[str]:
    if findings.extractor_failure:
        yield f"the extractor failed: {findings.extractor_failure.error}"
    for seat in sorted(findings.seats, key=lambda seat: seat.name):
        by_error = defaultdict(list)
        for criterion in rubric.criteria.values():
            if isinstance(answer := answer_of(rubric, criterion, seat), Failure):
                by_error[answer.error].append(criterion.id)
        for error, names in by_error.items():
            which = "any criterion" if len(names) == len(rubric.criteria) > 1 else ", ".join(names)
            yield f"no valid score from {seat.name} for {which}: {error}"
        if (failure := rows.unanswered(rubric, findings.rows, seat)) and failure.error not in by_error:
            yield f"no valid answers about the rows from {seat.name}: {failure.error}"
    if findings.challenger_failure:
        yield f"the challenger failed: {findings.challenger_failure.error}"
    yield from (f"text went unread in {unread.file}: {unread.what}" for unread in findings.unread if unread.text)
    judges = len({seat.identity for seat in findings.seats})
    if judges < rubric.min_judges and not findings.extractor_failure and (judges or not findings.unread):
        yield f"the rubric needs {rubric.min_judges} distinct judges and had {judges}"


def _thin_coverage(rubric: Rubric, standings: Standings, worst: RollUp) -> Iterator[str]:
    if worst.overall is None:
        yield "nothing was scored"
    elif (covered := coverage(standings)) < rubric.min_coverage:
        yield f"coverage is {whole_percent(covered)}, and the rubric needs {plain(rubric.min_coverage * 100)}%"
    for name in _in_state(standings, *EXCLUDED):
        if rubric.criteria[name].gate or rubric.criteria[name].veto:
            yield f"{name} carries a gate or veto and has no verified score"


def _divergence(rubric: Rubric, standings: Standings, worst: RollUp, best: RollUp) -> Iterator[str]:
    unsettled = _in_state(standings, "open")
    names = ", ".join(unsettled)
    if worst.status and best.status and worst.status != best.status:
        yield f"the status is {worst.status.name} at worst and {best.status.name} at best, depending on {names}"
    if rubric.high_stakes:
        yield f"the rubric is high-stakes, and there is no agreement on {names}"
    for name in unsettled:
        criterion = rubric.criteria[name]
        if trips_veto(criterion, rubric.scale_of(criterion), standings[name].scores[0]):
            yield f"the challenger's score for {name} would trip its veto"
