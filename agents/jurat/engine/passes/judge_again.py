"""A judge after an edit. An answer stands only if all that it rested on is as it was, and the judge saw what is new."""

from collections.abc import Mapping

from jurat.common.errors import CallError
from jurat.engine.passes import forms
from jurat.engine.passes.changes import around
from jurat.engine.passes.earlier import Earlier, StoredAnswers
from jurat.engine.passes.evidence import Found, pointed_at, sides_of
from jurat.engine.passes.request import request_for
from jurat.engine.passes.scope import Scope
from jurat.providers.caller import Caller
from jurat.rubric.model import Criterion
from jurat.verdict.findings import Evidence, numbers


async def after_edit(
    caller: Caller, scope: Scope, evidence: Found, earlier: Earlier
) -> tuple[dict[str, StoredAnswers], set[int] | None]:
    """The earlier answers that stand, and the passages that the other criteria need beside their evidence."""
    followed = {c.id: _carried(scope, c, evidence[c.id], earlier) for c in scope.criteria}
    carried = {name: kept for name, kept in followed.items() if kept}
    unaffected = await _unaffected(caller, scope, carried, earlier)
    standing = {name: kept for name, kept in carried.items() if name in unaffected}
    if len(standing) < len(carried):  # where only the judge saw a bearing, the evidence has missed something
        return standing, {passage.number for passage in scope.passages}
    return standing, _excerpts([name for name in scope.ids if name not in standing], evidence, earlier)


async def _unaffected(caller: Caller, scope: Scope, answers: Mapping[str, StoredAnswers], earlier: Earlier) -> set[str]:
    """Show the judge the changed text, and return the criteria on which it says that this has no bearing."""
    artifact, new = scope.case.artifact, earlier.changes.new
    if not answers or not new:
        return set(answers)
    shown = scope.about(answers).showing(around(artifact, new), headings=True)
    request = request_for("judge", "recheck", shown, caller.target, ("agree",), new=earlier.changes.new_ranges)
    try:
        return set(await caller.ask(request, lambda reply: forms.by_criterion(reply, "agree", shown.ids)))
    except CallError:  # it then scores them all afresh
        return set()


def _excerpts(criteria: list[str], evidence: Found, earlier: Earlier) -> set[int] | None:
    """Besides the evidence, the changes and what this judge itself pointed at. None if it must start afresh."""
    changes, found = earlier.changes, set(earlier.changes.new)
    for name in criteria:
        kept = earlier.answers.get(name)
        if not kept or not kept.judgement or not pointed_at([evidence[name]]):
            return None
        own = numbers(kept.judgement.cited) | sides_of(kept.judgement.added, "artifact")
        found |= {changes.places[number] for number in own & changes.places.keys()}
    return found


def _carried(scope: Scope, criterion: Criterion, evidence: Evidence, earlier: Earlier) -> StoredAnswers | None:
    """The earlier answer in today's passage numbers, if its evidence is unchanged."""
    kept, changes = earlier.answers.get(criterion.id), earlier.changes
    if not kept or not kept.judgement or _defects(kept.evidence) != _defects(evidence):
        return None
    then = [(changes.places.get(number), *stance) for number, *stance in _stances(kept.evidence)]
    if then != _stances(evidence) or not changes.left_whole(kept.judgement.cited):
        return None
    if earlier.same:
        return kept
    cited = changes.follow(kept.judgement.cited)
    added = [changes.follow_candidate(candidate, scope.case.artifact) for candidate in kept.judgement.added]
    # What the judge found by itself is not searched for again, so nothing may have changed around it.
    own = (numbers(cited) | sides_of(filter(None, added), "artifact")) - pointed_at([evidence])
    if criterion.needs_whole or None in added or around(scope.case.artifact, own) & changes.new:
        return None
    judgement = kept.judgement.model_copy(update={"cited": cited, "added": tuple(added), "reused": True})
    return StoredAnswers(evidence=evidence, judgement=judgement, reported=kept.reported)


def _stances(evidence: Evidence) -> list[tuple[int, bool, bool]]:
    supports, against = numbers(evidence.supports), numbers(evidence.against)
    return [(number, number in supports, number in against) for number in sorted(supports | against)]


def _defects(evidence: Evidence) -> list[tuple[str, list[str]]]:
    return [(c.what, [place.text for place in (*c.places, *c.conflicts_with)]) for c in evidence.candidates]
