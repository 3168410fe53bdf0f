"""Pass 1: point at the evidence for and against each criterion, and list the candidate defects. No scores."""

from collections.abc import Awaitable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, get_args

from jurat.common.base import Json
from jurat.engine.passes import forms
from jurat.engine.passes.asking import Asker, PassTask, calls_for
from jurat.engine.passes.scope import Scope, in_parts
from jurat.providers.base import TooLong
from jurat.providers.caller import all_of
from jurat.providers.targets import Target
from jurat.rubric.model import Criterion
from jurat.verdict.findings import Candidate, Evidence, Sufficiency, numbers

NO_EVIDENCE = Evidence(supports=(), against=(), evidence_class="observed", gaps=(), sufficiency="none")
"""Where no extractor has been asked."""


def extraction(scope: Scope, *, evidence: bool = True, defects: bool = True, revisiting: bool = False) -> PassTask:
    lists = ("evidence",) * evidence + ("defects",) * defects
    values = {"evidence_wanted": evidence, "defects_wanted": defects, "revisiting": revisiting}
    return PassTask("extractor", "extractor", scope, lists, values)


def side_by_side(scope: Scope, target: Target) -> list[PassTask]:
    """For a lone review: one call lists all the defects, so that none comes twice, and others share the evidence."""
    if (calls := calls_for(scope, target)) == 1:
        return []
    shares = scope.side_by_side(calls // 2)  # evidence takes half as long to write as a score
    return [extraction(scope, evidence=False), *(extraction(share, defects=False) for share in shares)]


async def read_all(asker: Asker, scope: Scope) -> dict[str, Evidence]:
    if tasks := side_by_side(scope, asker.caller.target):
        with suppress(TooLong):
            return await _ask_side_by_side(asker, tasks)
    parts = await in_parts(lambda part: ask_evidence(asker, extraction(part)), scope)
    return {name: merge([part[name] for part in parts if name in part]) for name in scope.ids}


async def _ask_side_by_side(asker: Asker, tasks: Sequence[PassTask]) -> dict[str, Evidence]:
    listing, *pointing = tasks
    scope = listing.scope

    def read_defects(reply: Json) -> dict[str, list[Candidate]]:
        defects = forms.by_criterion(reply, "defects", scope.ids, "criterion")
        return forms.read_each(scope.criteria, lambda criterion: _candidates(scope, criterion, defects))

    calls: list[Awaitable[Any]] = [asker.ask(listing, read_defects), *(ask_evidence(asker, task) for task in pointing)]
    candidates, *parts = await all_of(calls)
    return {name: with_candidates(found, candidates[name]) for part in parts for name, found in part.items()}


async def ask_evidence(asker: Asker, task: PassTask) -> dict[str, Evidence]:
    scope = task.scope

    def read(reply: Json) -> dict[str, Evidence]:
        entries = forms.by_criterion(reply, "evidence", scope.ids)
        defects = forms.by_criterion(reply, "defects", scope.ids, "criterion") if "defects" in task.lists else {}
        return forms.read_each(scope.criteria, lambda criterion: read_evidence(scope, criterion, entries, defects))

    return await asker.ask(task, read)


def read_evidence(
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


def with_candidates(evidence: Evidence, candidates: Sequence[Candidate]) -> Evidence:
    """Its gaps are the candidates that have no place."""
    gaps = tuple(candidate.what for candidate in candidates if not candidate.places)
    return evidence.model_copy(update={"candidates": tuple(candidates), "gaps": gaps})


def merge(parts: Sequence[Evidence]) -> Evidence:
    """Every part's passages and defects, but the gaps of the part that had most: what one lacks, another may hold."""
    if len(parts) == 1:
        return parts[0]
    fullest = min(parts, key=lambda part: (get_args(Sufficiency).index(part.sufficiency), len(part.gaps)))
    ranges = {
        side: tuple(dict.fromkeys(span for part in parts for span in getattr(part, side)))
        for side in ("supports", "against", "sources")
    }
    candidates = [found for part in parts for found in part.candidates if found.places or part is fullest]
    return with_candidates(fullest.model_copy(update=ranges), candidates)


def pointed_at(evidence: Iterable[Evidence]) -> set[int]:
    """The artifact's passages that are evidence, or a side of a candidate."""
    evidence = list(evidence)
    return numbers(span for found in evidence for span in (*found.supports, *found.against)) | sides_of(
        (candidate for found in evidence for candidate in found.candidates), "artifact"
    )


def sources_pointed_at(evidence: Iterable[Evidence]) -> set[int]:
    evidence = list(evidence)
    return numbers(span for found in evidence for span in found.sources) | sides_of(
        (candidate for found in evidence for candidate in found.candidates), "source"
    )


def sides_of(candidates: Iterable[Candidate], part: str) -> set[int]:
    places = (place for candidate in candidates for place in (*candidate.places, *candidate.conflicts_with))
    return {place.passage for place in places if place.part == part}
