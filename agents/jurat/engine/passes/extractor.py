"""Pass 1: point at the evidence for and against each criterion. No scores."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any, get_args

from jurat.artifact.leads import with_leads
from jurat.engine.passes import forms
from jurat.engine.passes.asking import Asker, Criteria, Passages, groups, in_parts
from jurat.engine.passes.earlier import Earlier, Kept, Notebook
from jurat.engine.passes.reviewer import Case
from jurat.providers.answers import InvalidReply
from jurat.providers.caller import TooLong, all_of
from jurat.rubric.model import Criterion
from jurat.verdict.findings import Evidence, Sufficiency, numbers, spans


async def extract(asker: Asker, case: Case) -> dict[str, Evidence]:
    notebook = Notebook(asker, "extractor", case)
    asker, earlier = notebook.asker, notebook.earlier

    async def find(criteria: Criteria) -> dict[str, Kept]:
        if earlier and earlier.same:
            return {criterion.id: earlier.answers[criterion.id] for criterion in criteria}
        if earlier:
            with suppress(InvalidReply, TooLong):  # a model that can't manage the changes alone reads it all
                return await _update(asker, case, criteria, earlier)
        return {name: Kept(evidence=found) for name, found in (await _read_all(asker, case, criteria)).items()}

    answers = {name: kept for part in await all_of(map(find, groups(case.rubric))) for name, kept in part.items()}
    notebook.close(answers)
    return {name: answers[name].evidence for name in case.rubric.criteria}


def pointed_at(evidence: Iterable[Evidence]) -> set[int]:
    return numbers(span for found in evidence for span in (*found.supports, *found.against))


async def _read_all(asker: Asker, case: Case, group: Criteria, *, again: bool = False) -> dict[str, Evidence]:
    async def ask(criteria: Criteria, passages: Passages) -> dict[str, Evidence]:
        return await _ask(asker, case, criteria, passages, None if again else forms.every_pass(criteria))

    parts = await in_parts(ask, group, case.artifact.passages)
    return {c.id: _merge([part[c.id] for part in parts if c.id in part]) for c in group}


async def _ask(
    asker: Asker,
    case: Case,
    criteria: Criteria,
    passages: Passages,
    shared: forms.Layout | None = None,
    *,
    revisiting: bool = False,
) -> dict[str, Evidence]:
    shown = {passage.number for passage in passages}
    return await asker.ask(
        "evidence", case, criteria, passages, lambda _, entry: _read(entry, shown), shared, revisiting=revisiting
    )


def _read(entry: Any, shown: Collection[int]) -> Evidence:
    found = forms.Found.model_validate(entry)
    return Evidence(
        supports=forms.cited(found.supports, shown),
        against=forms.cited(found.against, shown),
        evidence_class=found.evidence_class,
        gaps=forms.phrases(found.gaps),
        sufficiency=found.sufficiency,
    )


def _merge(parts: list[Evidence]) -> Evidence:
    """Every part's passages, with the gaps of the part that had most: what one part lacks, another may hold."""
    fullest = min(parts, key=lambda part: (get_args(Sufficiency).index(part.sufficiency), len(part.gaps)))
    supports = tuple(span for part in parts for span in part.supports)
    against = tuple(span for part in parts for span in part.against)
    return fullest.model_copy(update={"supports": supports, "against": against})


async def _update(asker: Asker, case: Case, criteria: Criteria, earlier: Earlier) -> dict[str, Kept]:
    """Search what changed, and keep the evidence of each criterion that it has no bearing on."""
    changes, artifact = earlier.changes, case.artifact
    before = {c.id: earlier.answers[c.id].evidence for c in criteria}
    left = {
        name: found.model_copy(
            update={
                "supports": changes.follow(found.supports),
                "against": changes.follow(found.against),
                "reused": True,
            }
        )
        for name, found in before.items()
    }
    lost = {name for name, found in before.items() if not pointed_at([found]) <= changes.places.keys()}
    touched = lost | {name for name, found in left.items() if pointed_at([found]) & changes.new}
    near = {n + step for n in changes.new for step in (-1, 0, 1) if 1 <= n + step <= len(artifact.passages)}
    headings = {passage.number for passage in artifact.passages if passage.is_heading}
    shown = near | headings | pointed_at(left[name] for name in touched)
    entries = await _search(asker, case, criteria, with_leads(artifact, shown), left, changes.new)

    found: dict[str, Evidence] = {}
    everywhere, with_earlier = [], []
    for criterion in criteria:
        entry = entries[criterion.id]
        if criterion.id not in touched:
            if entry:  # it was written without sight of this criterion's earlier evidence
                with_earlier.append(criterion)
        elif entry and (criterion.id not in lost or pointed_at([entry]) & changes.new):
            found[criterion.id] = entry
        else:  # evidence is gone and nothing replaces it, but a passage that was passed over might
            everywhere.append(criterion)
    if everywhere:
        found |= await _read_all(asker, case, [c for c in criteria if c in everywhere + with_earlier], again=True)
    elif with_earlier:
        seen = near | pointed_at(filter(None, (of[c.id] for c in with_earlier for of in (left, entries))))
        found |= await _ask(asker, case, with_earlier, with_leads(artifact, seen), revisiting=True)
    return {
        name: Kept(evidence=found[name])
        if name in found
        else Kept(evidence=kept, reported=earlier.answers[name].reported)
        for name, kept in left.items()
    }


async def _search(
    asker: Asker, case: Case, criteria: Criteria, passages: Passages, left: Mapping[str, Evidence], new: Iterable[int]
) -> dict[str, Evidence | None]:
    shown = {passage.number for passage in passages}

    def read(_: Criterion, entries: Any) -> Evidence | None:
        if not isinstance(entries, list):
            raise ValueError("expected a list, empty or with one entry")
        return _merge([_read(entry, shown) for entry in entries]) if entries else None

    return await asker.ask("changes", case, criteria, passages, read, evidence=left, new=spans(new))
