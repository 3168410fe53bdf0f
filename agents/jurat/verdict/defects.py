"""From votes to defects, and what a major defect does to a best score. Models vote; they never count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from jurat.rubric.model import Criterion, Rubric
from jurat.rubric.scale import Scale
from jurat.verdict.candidates import Group, candidates_of, join, votes_of
from jurat.verdict.consensus import Standing, open_between
from jurat.verdict.decisions import decided
from jurat.verdict.findings import NA, Decision, DefectSeverity, Findings, Judgement, Vote
from jurat.verdict.model import Defect, DefectState


@dataclass(frozen=True)
class ListedDefect:
    defect: Defect
    major_for: frozenset[tuple[str, str]]
    """Each seat that calls it major, with the criterion under which it does."""
    by_person: bool
    """A person's decision gave it its state."""


def list_defects(rubric: Rubric, findings: Findings) -> list[ListedDefect]:
    """Worst first, and then in the order of the artifact."""
    groups = join(candidates_of(findings))
    if not groups:
        return []
    decisions = {decision.defect: decision for decision in findings.decisions if decision.defect}
    at_best = {
        name
        for name, standing in decided(rubric, findings).items()
        if standing.scores in ((), (rubric.scale_of(name).best,))
    }
    listed = [
        _listed(rubric, findings, name, group, decisions.get(name), group[0].criterion in at_best)
        for name, group in groups.items()
    ]
    return sorted(listed, key=lambda entry: _worst_first(entry.defect))


def _listed(
    rubric: Rubric, findings: Findings, name: str, group: Group, decision: Decision | None, overruled: bool
) -> ListedDefect:
    first, votes = group[0], votes_of(group)
    counted = [_counted(rubric, vote) for vote in votes.values()]
    state, note = _by_votes(group, counted, judges=len(findings.seats))
    severity = _severity(counted) or first.severity or "doubtful"
    if state == "confirmed" and name in findings.objections:
        state, note = "disputed", f"the challenger objects: {findings.objections[name]}"
    if decision:
        state = "confirmed" if decision.kind == "confirm" else "dismissed"
        note = f"{state} by {decision.by}{': ' if decision.reason else ''}{decision.reason}"
    elif overruled:
        state, note = "dismissed", "a person found nothing wrong under this criterion"
    defect = Defect(
        id=name,
        criterion=first.criterion,
        state=state,
        severity=severity,
        what=first.what,
        fix=first.fix,
        places=first.places,
        conflicts_with=next((candidate.conflicts_with for candidate in group if candidate.conflicts_with), ()),
        raised_by=tuple(dict.fromkeys(candidate.raised_by for candidate in group)),
        votes=votes,
        note=note,
    )
    major_for = frozenset(
        (seat, candidate.criterion)
        for candidate in group
        for seat, vote in candidate.votes.items()
        if _counted(rubric, vote) == "major"
    )
    return ListedDefect(defect, major_for, by_person=bool(decision) or overruled)


def _counted(rubric: Rubric, vote: Vote) -> Vote:
    return "major" if vote == "doubtful" and rubric.doubtful_counts else vote


def _by_votes(group: Group, votes: Sequence[Vote], judges: int) -> tuple[DefectState, str]:
    raised_by = {candidate.raised_by for candidate in group}
    upheld = sum(vote in ("major", "minor") for vote in votes)
    if "check" in raised_by or 2 * upheld > judges:
        return "confirmed", ""
    if not votes:
        return "disputed", f"only the {group[0].raised_by} raised it"
    if upheld:
        return "disputed", f"{upheld} of {judges} judges {'upholds' if upheld == 1 else 'uphold'} it"
    if "challenger" in raised_by:
        return "disputed", "the challenger raised it, and no judge upholds it"
    if "row" in raised_by or votes.count("doubtful") > votes.count("no"):
        return "disputed", "careful readers could differ on it"
    return "dismissed", "no judge upholds it"


def _severity(votes: Sequence[Vote]) -> DefectSeverity | None:
    """The median among the judges that see a fault, or of two middle values the worse."""
    seen: list[DefectSeverity] = sorted((vote for vote in votes if vote != "no"), key=get_args(DefectSeverity).index)
    if not seen:
        return "doubtful" if votes else None
    return seen[(len(seen) - 1) // 2]


def _worst_first(defect: Defect) -> tuple[object, ...]:
    standing = (
        defect.state == "dismissed",
        get_args(DefectSeverity).index(defect.severity),
        defect.state != "confirmed",
    )
    where = [(place.passage, place.start) for place in defect.places]
    return standing, not where, where, defect.criterion, defect.id


def beside_defects(
    criterion: Criterion,
    scale: Scale,
    standing: Standing,
    answers: Mapping[str, Judgement],
    listed: Sequence[ListedDefect],
) -> Standing:
    """A criterion can't be both at its best and in serious fault, so it is then open, for a person to settle."""
    if not listed or criterion.count or standing.state not in ("scored", "na"):
        return standing
    satisfied = {seat for seat, answer in answers.items() if answer.score in (scale.best, NA)}
    at_best = bool(satisfied) or standing.scores in ((), (scale.best,))
    for entry in listed:
        defect = entry.defect
        if entry.by_person and defect.state == "dismissed":
            continue
        if at_best and defect.criterion == criterion.id and defect.is_confirmed_major:
            why = f"it has the best score beside a confirmed major defect ({defect.id})"
        elif any((seat, criterion.id) in entry.major_for for seat in satisfied):
            why = f"a judge gives it the best score beside a defect that the same judge calls major ({defect.id})"
        else:
            continue
        return open_between(scale, (*(standing.scores or (scale.worst,)), scale.next_best, scale.best), why)
    return standing
