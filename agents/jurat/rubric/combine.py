"""Several rubrics as one, so that a single review answers them all. Each keeps its own rules, in `parts`."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from jurat.common.errors import InputError
from jurat.rubric.checks import Check
from jurat.rubric.model import WORST_FIRST, Criterion, Dimension, Rubric, Status
from jurat.rubric.rows import RowQuestion, RowSeat
from jurat.rubric.scale import Scale

_Item = TypeVar("_Item", Dimension, Criterion, Check, RowQuestion, RowSeat)


def combine(rubrics: Sequence[Rubric]) -> Rubric:
    """What two of them have in common is judged once. What they only name alike gets the later one's id in front."""
    parts: list[Rubric] = []
    for each in (part for rubric in rubrics for part in rubric.parts or [rubric]):
        parts.append(_apart_from(parts, each))
    first = parts[0]
    if other := next((part for part in parts if part.subjects != first.subjects), None):
        raise InputError(f"{first.id} and {other.id} judge different numbers of subjects, so run them one by one")
    statuses = {s.name: Status(name=s.name, outcome=s.outcome) for part in reversed(parts) for s in part.statuses}
    return Rubric(
        id="-and-".join(part.id for part in parts)[:100].rstrip(" .:/-"),
        version=first.version,
        title=" and ".join(part.title or part.id for part in parts),
        description="\n\n".join(part.description for part in parts if part.description),
        parts=tuple(parts),
        scale=first.scale,
        aggregation="all_pass" if all(part.aggregation == "all_pass" for part in parts) else "mean",
        statuses=tuple(sorted(statuses.values(), key=lambda status: WORST_FIRST.index(status.outcome))),
        dimensions=last_of_each(d for part in parts for d in dimensions_within(first.scale, part)),
        checks=last_of_each(check for part in parts for check in part.checks),
        row_questions=last_of_each(question for part in parts for question in part.row_questions),
        row_seats=last_of_each(seat for part in parts for seat in part.row_seats),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        overlays=tuple(dict.fromkeys(overlay for part in parts for overlay in part.overlays)),
        needs_context=" and ".join(dict.fromkeys(part.needs_context for part in parts if part.needs_context)),
        subjects=first.subjects,
        min_judges=max(part.min_judges for part in parts),
        max_rounds=min((part.max_rounds for part in parts if part.max_rounds), default=None),
        high_stakes=any(part.high_stakes for part in parts),
        sign_off=any(part.sign_off for part in parts),
        cache="never" if any(part.cache == "never" for part in parts) else "allow",
    )


def _apart_from(earlier: Sequence[Rubric], rubric: Rubric) -> Rubric:
    """The rubric with no id that means something else in an earlier one."""
    for other in earlier:
        for field in ("row_questions", "row_seats"):
            theirs = {item.id.casefold(): item for item in getattr(other, field)}
            if any(theirs.get(item.id.casefold(), item) != item for item in getattr(rubric, field)):
                raise InputError(f"{other.id} and {rubric.id} differ in their {field}, so run them one by one")
    dimensions = [d for part in earlier for d in part.dimensions]
    shared = [d for part in earlier if part.scale == rubric.scale for d in part.dimensions]
    criteria = [criterion for part in earlier for criterion in part.criteria.values()]
    checks = [check for part in earlier for check in part.checks]

    def unique(item: _Item, others: Sequence[_Item]) -> _Item:
        taken, name = {other.id.casefold() for other in others}, item.id
        while name.casefold() in taken:
            name = f"{rubric.id[:30]}:{name}"
        return item.model_copy(update={"id": name})

    def own(dimension: Dimension) -> Dimension:
        renamed = tuple(unique(criterion, criteria) for criterion in dimension.criteria)
        return unique(dimension, dimensions).model_copy(update={"criteria": renamed})

    return rubric.changed(
        dimensions=tuple(d if d in shared else own(d) for d in rubric.dimensions),
        checks=tuple(check if check in checks else unique(check, checks) for check in rubric.checks),
    )


def dimensions_within(scale: Scale, rubric: Rubric) -> tuple[Dimension, ...]:
    """A rubric's dimensions, to go into one with this scale. If that differs, each criterion states its own."""
    if scale == rubric.scale:
        return rubric.dimensions
    stated = {name: c.model_copy(update={"scale": rubric.scale_of(c)}) for name, c in rubric.criteria.items()}
    return tuple(d.model_copy(update={"criteria": tuple(stated[c.id] for c in d.criteria)}) for d in rubric.dimensions)


def last_of_each(items: Iterable[_Item]) -> tuple[_Item, ...]:
    """One for each id: the last, in the place of the first."""
    return tuple({item.id: item for item in items}.values())
