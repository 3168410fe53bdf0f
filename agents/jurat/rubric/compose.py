"""Inheritance and overlays. Neither can loosen a veto."""

from typing import Any

from jurat.errors import InputError
from jurat.rubric.model import Criterion, Dimension, Rubric, RubricFile

_OWN = {"format_version", "id", "version", "title", "description", "kind", "artifact_types", "inherits"}
_OWN |= {"human_reviewed", "approval", "lacks"}
_OVERLAY_MAY_SET = _OWN | {"scale", "dimensions", "checks", "notes", "min_judges", "high_stakes", "sign_off"}


def _stated(rubric: RubricFile) -> dict[str, Any]:
    return {name: getattr(rubric, name) for name in rubric.model_fields_set}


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
    dimensions = {d.id: d for d in parent.dimensions}
    for dimension in child.dimensions:
        dimensions[dimension.id] = _extend(dimensions.get(dimension.id), dimension)
    settings = {key: value for key, value in _stated(parent).items() if key not in _OWN}
    return RubricFile(
        **settings
        | _stated(child)
        | {
            "dimensions": tuple(dimensions.values()),
            "checks": tuple({check.id: check for check in parent.checks + child.checks}.values()),
            "notes": tuple(dict.fromkeys(parent.notes + child.notes)),
        }
    )


def _extend(old: Dimension | None, new: Dimension) -> Dimension:
    if old is None:
        return new
    criteria = tuple({c.id: c for c in old.criteria + new.criteria}.values())
    return old.model_copy(update={key: getattr(new, key) for key in new.model_fields_set} | {"criteria": criteria})


def _keeps_veto(parent: RubricFile, old: Criterion, new: Criterion) -> bool:
    if old.veto is None:
        return True
    scale = old.scale or parent.scale
    if new.veto is None or scale is None or scale.worse(new.veto.at, old.veto.at):
        return False
    return new.model_dump(exclude={"veto", "weight"}) == old.model_dump(exclude={"veto", "weight"})


def complete(rubric: RubricFile, name: object) -> Rubric:
    if rubric.scale is None:
        raise InputError(f"{name}: scale: is required, here or in an inherited rubric")
    if not rubric.dimensions:
        raise InputError(f"{name}: dimensions: a rubric needs at least one criterion")
    return Rubric(**dict(rubric))


def apply_overlay(base: Rubric, overlay: Rubric, name: object) -> Rubric:
    """An overlay adds criteria and checks, and may ask for more care. It changes nothing that is there."""
    if forbidden := sorted(overlay.model_dump(exclude_defaults=True).keys() - _OVERLAY_MAY_SET):
        raise InputError(f"{name}: {forbidden[0]}: an overlay can't set this")
    if (overlay.scale.min, overlay.scale.max) != (base.scale.min, base.scale.max):
        raise InputError(f"{name}: scale: the overlay scores {overlay.scale}, but {base.id} scores {base.scale}")
    added = overlay.dimensions
    if overlay.scale != base.scale:
        added = tuple(_with_scale(dimension, overlay) for dimension in added)
    return Rubric(
        **{field: getattr(base, field) for field in Rubric.model_fields}
        | {
            "dimensions": base.dimensions + added,
            "checks": base.checks + overlay.checks,
            "notes": base.notes + overlay.notes,
            "overlays": (*base.overlays, f"{overlay.id}@{overlay.version}"),
            "min_judges": max(base.min_judges, overlay.min_judges),
            "high_stakes": base.high_stakes or overlay.high_stakes,
            "sign_off": base.sign_off or overlay.sign_off,
        }
    )


def _with_scale(dimension: Dimension, rubric: Rubric) -> Dimension:
    criteria = tuple(c.model_copy(update={"scale": rubric.scale_of(c)}) for c in dimension.criteria)
    return dimension.model_copy(update={"criteria": criteria})
