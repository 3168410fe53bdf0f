"""Pass 1: point at the evidence for and against each criterion, and list the candidate defects. No scores."""

from collections.abc import Awaitable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from jurat.common.base import Json
from jurat.engine.passes import forms
from jurat.engine.passes.case import Case
from jurat.engine.passes.changes import Revision, around, related
from jurat.engine.passes.earlier import Earlier, SeatHistory, StoredAnswers
from jurat.engine.passes.evidence import Found, merge, pointed_at, with_candidates
from jurat.engine.passes.request import Planned, calls_for, planned_parts, request_for
from jurat.engine.passes.scope import Scope, in_parts
from jurat.providers.answers import InvalidReply
from jurat.providers.base import Request, TooLong
from jurat.providers.caller import Caller
from jurat.providers.session import all_merged, all_of
from jurat.providers.targets import Target
from jurat.rubric.model import Criterion
from jurat.verdict.candidates import overlap
from jurat.verdict.findings import Candidate, Evidence

EVIDENCE_TOKENS, DEFECT_TOKENS = 40, 70
"""Of a reply, for each criterion."""


async def extract(caller: Caller, case: Case) -> dict[str, Evidence]:
    """Evidence for every criterion. Raises `CallError`: failing is not finding nothing."""
    history = SeatHistory(caller, "extractor", case)
    answers = await all_merged(_extract(caller, scope, history.earlier) for scope in Scope.everything(case))
    history.close(answers)
    return {name: answers[name].evidence for name in case.rubric.criteria}


def planned(scope: Scope, target: Target) -> Planned:
    request = partial(_request, target)
    parts = planned_parts(scope, target, request)
    if len(parts) == 1 and (shares := _shares(scope, target)):
        yield request(scope, evidence=False), DEFECT_TOKENS * len(scope.criteria)
        yield from ((request(share, defects=False), EVIDENCE_TOKENS * len(share.criteria)) for share in shares)
    else:
        yield from ((request(part), (EVIDENCE_TOKENS + DEFECT_TOKENS) * len(part.criteria)) for part in parts)


async def _extract(caller: Caller, scope: Scope, earlier: Earlier | None) -> dict[str, StoredAnswers]:
    if earlier and earlier.same:
        return {name: earlier.answers[name] for name in scope.ids}
    if earlier:
        with suppress(InvalidReply, TooLong):  # a model that can't manage the changes alone reads it all
            return await _update(caller, scope, earlier)
    return {name: StoredAnswers(evidence=found) for name, found in (await _read_all(caller, scope)).items()}


async def _read_all(caller: Caller, scope: Scope) -> dict[str, Evidence]:
    if shares := _shares(scope, caller.target):
        with suppress(TooLong):
            caller.check_room(scope.least_tokens)
            return await _ask_side_by_side(caller, scope, shares)
    parts = await in_parts(caller, partial(_ask, caller), scope)
    return {name: merge([part[name] for part in parts if name in part]) for name in scope.ids}


def _shares(scope: Scope, target: Target) -> list[Scope]:
    """For a lone review: the criteria of each call that finds evidence. Empty if one call does everything."""
    calls = calls_for(scope, target) // 2  # evidence takes half as long to write as a score
    return scope.side_by_side(calls) if calls else []


async def _ask_side_by_side(caller: Caller, scope: Scope, shares: Sequence[Scope]) -> dict[str, Evidence]:
    """One call lists all the defects, so that none comes twice."""

    def read_defects(reply: Json) -> dict[str, list[Candidate]]:
        defects = forms.by_criterion(reply, "defects", scope.ids, "criterion")
        return forms.read_each(scope.criteria, lambda criterion: _candidates(scope, criterion, defects))

    listing: Awaitable[Any] = caller.ask(_request(caller.target, scope, evidence=False), read_defects)
    candidates, *parts = await all_of([listing, *(_ask(caller, share, defects=False) for share in shares)])
    return {name: with_candidates(found, candidates[name]) for part in parts for name, found in part.items()}


async def _ask(caller: Caller, scope: Scope, *, defects: bool = True, revisiting: bool = False) -> dict[str, Evidence]:
    def read(reply: Json) -> dict[str, Evidence]:
        entries = forms.by_criterion(reply, "evidence", scope.ids)
        listed = forms.by_criterion(reply, "defects", scope.ids, "criterion") if defects else {}
        return forms.read_each(scope.criteria, lambda criterion: _read_evidence(scope, criterion, entries, listed))

    return await caller.ask(_request(caller.target, scope, defects=defects, revisiting=revisiting), read)


def _request(
    target: Target, scope: Scope, *, evidence: bool = True, defects: bool = True, revisiting: bool = False
) -> Request:
    lists = ("evidence",) * evidence + ("defects",) * defects
    wanted = {"evidence_wanted": evidence, "defects_wanted": defects, "revisiting": revisiting}
    return request_for("extractor", "extractor", scope, target, lists, **wanted)


def _read_evidence(
    scope: Scope, criterion: Criterion, entries: Mapping[str, list[Any]], defects: Mapping[str, list[Any]]
) -> Evidence:
    form = forms.EvidenceForm.model_validate(forms.the_entry(entries, criterion))
    supports, against = scope.pointed(form.supports), scope.pointed(form.against)
    evidence = Evidence(
        supports=supports.artifact,
        against=against.artifact,
        sources=(*supports.sources, *against.sources),
        evidence_class=form.evidence_class,
        gaps=(),
        sufficiency=form.sufficiency,
    )
    return with_candidates(evidence, _candidates(scope, criterion, defects))


def _candidates(scope: Scope, criterion: Criterion, defects: Mapping[str, list[Any]]) -> list[Candidate]:
    return [scope.candidate(criterion, entry, "extractor") for entry in defects.get(criterion.id, ())]


async def _update(caller: Caller, scope: Scope, earlier: Earlier) -> dict[str, StoredAnswers]:
    """After an edit: search what changed, and keep the findings that the edit has no bearing on."""
    changes, artifact = earlier.changes, scope.case.artifact
    before = {name: earlier.answers[name].evidence for name in scope.ids}
    left = {name: _what_is_left(evidence, changes, scope) for name, evidence in before.items()}
    lost = {name for name in scope.ids if not pointed_at([before[name]]) <= changes.places.keys()}
    touched = lost | {name for name in scope.ids if pointed_at([left[name]]) & changes.new}

    near = around(artifact, changes.new) | related(artifact, changes.new)
    # The side of a defect that the edit left alone is shown too, since the defect may remain.
    still_there = {changes.places[n] for n in pointed_at(before[name] for name in touched) & changes.places.keys()}
    found = await _search(caller, scope.showing(near | still_there, headings=True), left, changes)

    # Where evidence is gone and nothing new replaces it, a passage that was passed over might.
    replaced = {name for name in found if name not in lost or pointed_at([found[name]]) & changes.new}
    unreplaced = touched - replaced
    # These entries were written without sight of the earlier evidence.
    newly_affected = found.keys() - touched
    fresh = {name: found[name] for name in touched & replaced}
    if unreplaced:
        fresh |= await _read_all(caller, scope.about(unreplaced | newly_affected))
    elif newly_affected:
        both = pointed_at(evidence[name] for name in newly_affected for evidence in (left, found))
        fresh |= await _ask(caller, scope.about(newly_affected).showing(near | both), revisiting=True)

    kept = {name: StoredAnswers(evidence=left[name], reported=earlier.answers[name].reported) for name in scope.ids}
    return kept | {name: StoredAnswers(evidence=_with_standing_defects(fresh[name], left[name])) for name in fresh}


def _what_is_left(evidence: Evidence, changes: Revision, scope: Scope) -> Evidence:
    followed = (changes.follow_candidate(candidate, scope.case.artifact) for candidate in evidence.candidates)
    ranges = {"supports": changes.follow(evidence.supports), "against": changes.follow(evidence.against)}
    return with_candidates(evidence.model_copy(update=ranges | {"reused": True}), list(filter(None, followed)))


def _with_standing_defects(fresh: Evidence, left: Evidence) -> Evidence:
    """A candidate whose text is unchanged goes to the judges again, even if the extractor did not repeat it."""
    standing = [candidate for candidate in left.candidates if candidate.places]
    new = [found for found in fresh.candidates if not any(overlap(found.places, old.places) for old in standing)]
    return with_candidates(fresh, [*standing, *new])


async def _search(caller: Caller, scope: Scope, left: Found, changes: Revision) -> dict[str, Evidence]:
    """The evidence of each criterion that the changes bear on."""

    def read(reply: Json) -> dict[str, Evidence]:
        entries = forms.by_criterion(reply, "evidence", scope.ids)
        defects = forms.by_criterion(reply, "defects", scope.ids, "criterion")
        agreed = forms.by_criterion(reply, "agree", scope.ids, required=False)
        for name in defects.keys() - entries.keys():  # a new defect is a bearing, whatever else the reply says
            entries[name] = [{"for": "", "against": "", "class": "observed", "sufficiency": left[name].sufficiency}]
        affected = [criterion for criterion in scope.criteria if criterion.id in entries or criterion.id not in agreed]
        return forms.read_each(affected, lambda criterion: _read_evidence(scope, criterion, entries, defects))

    lists = ("evidence", "defects", "agree")
    request = request_for("extractor", "update", scope, caller.target, lists, evidence=left, new=changes.new_ranges)
    return await caller.ask(request, read)
