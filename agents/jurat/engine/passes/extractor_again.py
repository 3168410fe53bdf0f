"""The extractor after an edit: it searches what changed, and keeps the findings that the edit has no bearing on."""

from collections.abc import Mapping
from dataclasses import replace

from jurat.common.base import Json
from jurat.engine.passes import forms
from jurat.engine.passes.asking import Asker, PassTask
from jurat.engine.passes.changes import Revision, around, related
from jurat.engine.passes.earlier import Earlier, StoredAnswers
from jurat.engine.passes.extractor import ask_evidence, extraction, pointed_at, read_all, read_evidence, with_candidates
from jurat.engine.passes.scope import Scope
from jurat.rubric.model import Criterion
from jurat.verdict.candidates import overlap
from jurat.verdict.findings import Evidence


async def update(asker: Asker, scope: Scope, earlier: Earlier) -> dict[str, StoredAnswers]:
    changes, artifact = earlier.changes, scope.case.artifact
    before = {name: earlier.answers[name].evidence for name in scope.ids}
    left = {name: _what_is_left(evidence, changes, scope) for name, evidence in before.items()}
    lost = {name for name in scope.ids if not pointed_at([before[name]]) <= changes.places.keys()}
    touched = lost | {name for name in scope.ids if pointed_at([left[name]]) & changes.new}
    # The side of a defect that the edit left alone is shown too, since the defect may remain.
    still_there = {changes.places.get(number) for number in pointed_at(before[name] for name in touched)}
    near = around(artifact, changes.new) | related(artifact, changes.new)
    headings = {passage.number for passage in artifact.passages if passage.is_heading}
    shown = artifact.with_lead_ins(near | headings | set(filter(None, still_there)))
    searched = await _search(asker, replace(scope, passages=shown), left, changes)

    fresh: dict[str, Evidence] = {}
    unreplaced, newly_affected = list[Criterion](), list[Criterion]()
    for criterion in scope.criteria:
        entry = searched.get(criterion.id)
        if criterion.id not in touched:
            newly_affected += [criterion] if entry else []  # it was written without sight of the earlier evidence
        elif entry and (criterion.id not in lost or pointed_at([entry]) & changes.new):
            fresh[criterion.id] = entry
        else:  # evidence is gone and nothing replaces it, but a passage that was passed over might
            unreplaced.append(criterion)
    if unreplaced:
        again = [criterion for criterion in scope.criteria if criterion in unreplaced + newly_affected]
        fresh |= await read_all(asker, replace(scope, criteria=again))
    elif newly_affected:
        seen = near | pointed_at(found[criterion.id] for criterion in newly_affected for found in (left, searched))
        revisit = replace(scope, criteria=newly_affected, passages=artifact.with_lead_ins(seen))
        fresh |= await ask_evidence(asker, extraction(revisit, revisiting=True))
    return {
        name: StoredAnswers(evidence=_with_standing_defects(fresh[name], left[name]))
        if name in fresh
        else StoredAnswers(evidence=left[name], reported=earlier.answers[name].reported)
        for name in scope.ids
    }


def _what_is_left(evidence: Evidence, changes: Revision, scope: Scope) -> Evidence:
    followed = (changes.follow_candidate(candidate, scope.case.artifact) for candidate in evidence.candidates)
    ranges = {"supports": changes.follow(evidence.supports), "against": changes.follow(evidence.against)}
    return with_candidates(evidence.model_copy(update=ranges | {"reused": True}), list(filter(None, followed)))


def _with_standing_defects(fresh: Evidence, left: Evidence) -> Evidence:
    """A candidate whose text is unchanged goes to the judges again, even if the extractor did not repeat it."""
    standing = [candidate for candidate in left.candidates if candidate.places]
    new = [found for found in fresh.candidates if not any(overlap(found.places, old.places) for old in standing)]
    return with_candidates(fresh, [*standing, *new])


async def _search(asker: Asker, scope: Scope, left: Mapping[str, Evidence], changes: Revision) -> dict[str, Evidence]:
    """The evidence of each criterion that the changes bear on."""

    def read(reply: Json) -> dict[str, Evidence]:
        entries = forms.by_criterion(reply, "evidence", scope.ids)
        defects = forms.by_criterion(reply, "defects", scope.ids, "criterion")
        agreed = forms.by_criterion(reply, "agree", scope.ids, required=False)
        for name in defects.keys() - entries.keys():  # a new defect is a bearing, whatever else the reply says
            entries[name] = [{"for": "", "against": "", "class": "observed", "sufficiency": left[name].sufficiency}]
        affected = [criterion for criterion in scope.criteria if criterion.id in entries or criterion.id not in agreed]
        return forms.read_each(affected, lambda criterion: read_evidence(scope, criterion, entries, defects))

    values = {"evidence": left, "new": changes.new_ranges}
    return await asker.ask(PassTask("extractor", "update", scope, ("evidence", "defects", "agree"), values), read)
