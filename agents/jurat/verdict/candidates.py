"""Gathers the candidate defects of all the passes, and joins those that are about one fault."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

from jurat.common.base import digest
from jurat.common.text import squeezed
from jurat.verdict.findings import Candidate, Findings, Judgement, Place, Vote

Group = list[Candidate]
"""Candidates that are about one fault. The first gives it its words and its places."""

_RAISED_FIRST = ("check", "row", "extractor", "judge", "challenger")


def candidates_of(findings: Findings) -> Iterator[Candidate]:
    """Every candidate, with the votes that judges gave it."""
    for name, evidence in findings.evidence.items():
        answers = findings.judgements(name)
        for index, candidate in enumerate(evidence.candidates):
            votes = {seat: answer.votes[index] for seat, answer in answers.items() if index < len(answer.votes)}
            yield candidate.model_copy(update={"votes": votes})
    for seat in findings.seats:
        for answer in seat.answers.values():
            for candidate in answer.added if isinstance(answer, Judgement) else ():
                yield candidate.model_copy(update={"votes": {seat.name: candidate.severity or "major"}})
    yield from findings.candidates
    yield from (fault for check in findings.checks for fault in check.faults)


def join(candidates: Iterable[Candidate]) -> dict[str, Group]:
    """By defect id. The order in which the candidates come never matters."""
    groups: list[Group] = []
    for candidate in sorted(candidates, key=_order):
        joined = next((group for group in groups if _belongs(candidate, group)), None)
        if joined is None:
            groups.append([candidate])
        else:
            joined.append(candidate)
    named, seen = {}, Counter[str]()
    for group in groups:
        name = _defect_id(group[0])
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name}-{seen[name]}"] = group
    return named


def votes_of(group: Group) -> dict[str, Vote]:
    """Each seat's harshest vote on any of these candidates."""
    seats = sorted({seat for candidate in group for seat in candidate.votes})
    return {seat: min((c.votes[seat] for c in group if seat in c.votes), key=get_args(Vote).index) for seat in seats}


def overlap(these: Sequence[Place], those: Sequence[Place]) -> bool:
    return any(
        (one.part, one.file) == (other.part, other.file) and one.start < other.end and other.start < one.end
        for one in these
        for other in those
    )


def _order(candidate: Candidate) -> tuple[object, ...]:
    where = [(place.passage, place.start, place.end) for place in (*candidate.places, *candidate.conflicts_with)]
    words = (candidate.criterion, candidate.what, candidate.fix)
    return _RAISED_FIRST.index(candidate.raised_by), where, words, sorted(candidate.votes.items())


def _belongs(candidate: Candidate, group: Group) -> bool:
    first = group[0]
    if first.raised_by in ("check", "row"):
        return False
    same_criterion = candidate.criterion == first.criterion
    mirrored = overlap(candidate.places, first.conflicts_with) and overlap(candidate.conflicts_with, first.places)
    if _same_finder(candidate, group):  # whoever lists two things at one place means two, unless it only repeats itself
        repeated = (candidate.places, candidate.what) == (first.places, first.what)
        return same_criterion and (repeated or mirrored)
    if not candidate.places:
        return same_criterion and not first.places
    return mirrored or overlap(candidate.places, first.places)


def _same_finder(candidate: Candidate, group: Group) -> bool:
    return any(
        other.raised_by == candidate.raised_by
        and (other.raised_by != "judge" or other.votes.keys() == candidate.votes.keys())
        for other in group
    )


def _defect_id(candidate: Candidate) -> str:
    words = [squeezed(place.text) for place in candidate.places]
    if not words and candidate.raised_by == "check":
        words = [candidate.what]
    return digest([candidate.criterion, words])[:8]
