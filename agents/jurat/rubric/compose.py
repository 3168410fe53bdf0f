"""Inheritance, overlays and a choice of criteria. None can loosen a veto."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from jurat.common.errors import InputError
from jurat.rubric.combine import combine, dimensions_within, last_of_each
from jurat.rubric.model import Criterion, Dimension, Rubric, RubricFile
from jurat.rubric.rules import faults

_OWN = {"format_version", "id", "version", "title", "description", "kind", "artifact_types", "inherits"}
_OWN |= {"human_reviewed", "approval", "lacks"}
_OVERLAY_MAY_SET = _OWN | {"scale", "dimensions", "checks", "notes", "min_judges", "high_stakes", "sign_off"}
_OVERLAY_MAY_SET |= {"cache", "row_questions"}


def _stated(part: RubricFile | Dimension) -> dict[str, Any]:
    return {name: getattr(part, name) for name in part.model_fields_set}


def inherit(parent: RubricFile, child: RubricFile, name: object) -> RubricFile:
    """The child's settings win. Its dimensions, criteria and checks join the parent's, replacing any of the same id."""
    if parent.scale and child.scale and parent.scale != child.scale:
        raise InputError(f"{name}: scale: differs from that of {parent.id}, whose anchors and gates rest on it")
    redefined = {c.id: c for d in child.dimensions for c in d.criteria}
    for old in (c for d in parent.dimensions for c in d.criteria):
        if old.id in redefined and not _keeps_veto(parent, old, redefined[old.id]):
            raise InputError(
                f"{name}: criteria[{old.id}]: it carries a veto in {parent.id}, "
                "so only its weight may change and the veto may only tighten"
            )
        if old.veto and old.count and _rewords(parent, child, old.count.questions):
            raise InputError(f"{name}: row_questions: those of {old.id} are fixed by its veto in {parent.id}")
    dimensions = {d.id: d for d in parent.dimensions}
    for dimension in child.dimensions:
        dimensions[dimension.id] = _extend(dimensions.get(dimension.id), dimension)
    inherited = {key: value for key, value in _stated(parent).items() if key not in _OWN}
    joined = {
        "dimensions": tuple(dimensions.values()),
        "notes": tuple(dict.fromkeys(parent.notes + child.notes)),
        "checks": last_of_each(parent.checks + child.checks),
        "row_questions": last_of_each(parent.row_questions + child.row_questions),
        "row_seats": last_of_each(parent.row_seats + child.row_seats),
    }
    return RubricFile(**inherited | _stated(child) | joined)


def _extend(old: Dimension | None, new: Dimension) -> Dimension:
    if old is None:
        return new
    return old.model_copy(update=_stated(new) | {"criteria": last_of_each(old.criteria + new.criteria)})


def _keeps_veto(parent: RubricFile, old: Criterion, new: Criterion) -> bool:
    if old.veto is None:
        return True
    scale = old.scale or parent.scale
    if new.veto is None or scale is None or scale.worse(new.veto.at, old.veto.at):
        return False
    return new.model_dump(exclude={"veto", "weight"}) == old.model_dump(exclude={"veto", "weight"})


def _rewords(parent: RubricFile, child: RubricFile, questions: Sequence[str]) -> bool:
    return any(question.id in questions and question not in parent.row_questions for question in child.row_questions)


def complete(rubric: RubricFile, name: object) -> Rubric:
    if rubric.scale is None:
        raise InputError(f"{name}: scale: is required, here or in an inherited rubric")
    if not rubric.dimensions:
        raise InputError(f"{name}: dimensions: a rubric needs at least one criterion")
    return Rubric(**dict(rubric))


def apply_overlay(base: Rubric, overlay: Rubric, name: object) -> Rubric:
    """An overlay adds criteria and checks, and may ask for more care. It changes nothing that is there."""
    if base.parts:
        return _overlay_on_each(base.parts, overlay, name)
    if forbidden := sorted(overlay.model_dump(exclude_defaults=True).keys() - _OVERLAY_MAY_SET):
        raise InputError(f"{name}: {forbidden[0]}: an overlay can't set this")
    if (overlay.scale.min, overlay.scale.max) != (base.scale.min, base.scale.max):
        raise InputError(f"{name}: scale: the overlay scores {overlay.scale}, but {base.id} scores {base.scale}")
    return base.changed(
        dimensions=base.dimensions + dimensions_within(base.scale, overlay),
        checks=base.checks + overlay.checks,
        row_questions=base.row_questions + overlay.row_questions,
        notes=base.notes + overlay.notes,
        cache="never" if overlay.cache == "never" else base.cache,
        overlays=(*base.overlays, f"{overlay.id}@{overlay.version}"),
        min_judges=max(base.min_judges, overlay.min_judges),
        high_stakes=base.high_stakes or overlay.high_stakes,
        sign_off=base.sign_off or overlay.sign_off,
    )


def _overlay_on_each(parts: Sequence[Rubric], overlay: Rubric, name: object) -> Rubric:
    """It joins every part that scores as it does."""
    ends = overlay.scale.min, overlay.scale.max
    takers = [part for part in parts if (part.scale.min, part.scale.max) == ends] or parts
    return combine([apply_overlay(part, overlay, name) if part in takers else part for part in parts])


def select(rubric: Rubric, only: Sequence[str] = (), skip: Sequence[str] = ()) -> Rubric:
    """The rubric with the criteria that apply. Each name is a criterion or a dimension, or several with commas."""
    if not only and not skip:
        return rubric
    if any(part.aggregation == "sum" for part in (rubric, *rubric.parts)):
        raise InputError(f"{rubric.id} adds up its scores, so its thresholds hold only with every criterion")
    kept = (_named(rubric, only) if only else rubric.criteria.keys()) - _named(rubric, skip)
    for name, criterion in rubric.criteria.items():
        if name not in kept and (criterion.veto or (criterion.gate and criterion.gate.severity != "advisory")):
            raise InputError(f"{name} carries a {'veto' if criterion.veto else 'gate'}, so it can't be left out")
    for part in rubric.parts or [rubric]:
        if not kept & part.criteria.keys():
            raise InputError(f"--only and --skip leave no criterion of {part.id}")
    chosen = rubric.only(kept)
    if fault := next(faults(chosen), None):
        raise InputError(f"--only and --skip leave an unsound rubric: {fault}")
    return chosen


def _named(rubric: Rubric, names: Sequence[str]) -> set[str]:
    known = {name.casefold(): [c.id for c in d.criteria] for d in rubric.dimensions for name in (d.name, d.id) if name}
    known |= {name.casefold(): [name] for name in rubric.criteria}
    found = set()
    for given in names:
        for name in [given] if given.casefold() in known else map(str.strip, given.split(",")):
            if name.casefold() not in known:
                hint = "".join(f". Did you mean {close}?" for close in get_close_matches(name.casefold(), known, n=1))
                raise InputError(f"{rubric.id} has no criterion or dimension {name!r}{hint}")
            found.update(known[name.casefold()])
    return found
