"""An autorubric rubric: weighted requirements that are met or not, or that have options with values."""

from fractions import Fraction
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from jurat.common.base import Json
from jurat.common.errors import InputError
from jurat.common.files import build
from jurat.importing.draft import ZERO_TO_ONE, Draft, anchors_of, number
from jurat.rubric.checklist import PASS_FAIL

DEFAULT_WEIGHT = Fraction(10)


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True, coerce_numbers_to_str=True)


class _Option(_Part):
    label: str
    value: str
    na: bool = False


class _ForeignCriterion(_Part):
    requirement: str
    name: str | None = None
    weight: str | None = None
    options: list[_Option] | None = None


def from_autorubric(data: Any, path: Path) -> Draft:
    draft = Draft(scale=PASS_FAIL)
    while isinstance(data, dict):
        draft.description = str(data.get("guidelines") or draft.description)
        data = next((data[key] for key in ("rubric", "sections", "criteria") if key in data), None)
    found: list[tuple[str, _ForeignCriterion]] = []
    for position, entry in enumerate(data if isinstance(data, list) else (), 1):
        is_section = isinstance(entry, dict) and isinstance(entry.get("criteria"), list)
        group = str(entry.get("name") or entry.get("title") or f"Section {position}") if is_section else ""
        for item in entry["criteria"] if is_section else [entry]:
            found.append((group, build(_ForeignCriterion, item, f"{path}: criterion {len(found) + 1}")))
    if not found:
        raise InputError(f"{path}: found no list of criteria, each with a `requirement`")
    weighted = any(source.weight for _, source in found)
    for position, (group, source) in enumerate(found, 1):
        place = f"{path}: criterion {position}"
        stated = number(source.weight, f"{place}: weight")
        weight = DEFAULT_WEIGHT if stated is None and weighted else stated
        criterion = draft.add(source.requirement, id=source.name or "", group=group, weight=weight, mode="whole")
        if weight != stated:
            draft.lacks.append(f"{criterion['id']}: no weight is given, so it has autorubric's default of 10.")
        if source.options:
            criterion |= _levels(source.options, place, penalty=weight is not None and weight < 0)
            criterion["question"] = source.requirement  # the anchors say which end is best
            if criterion["scale"].get("continuous"):
                draft.lacks.append(f"{criterion['id']}: its options are uneven, so a judge may score between them.")
        if source.model_extra:
            draft.lacks.append(f"{criterion['id']}: not imported: {', '.join(source.model_extra)}.")
    return draft


def _levels(options: list[_Option], place: str, *, penalty: bool) -> Json:
    labels: dict[Fraction, str] = {}
    for option in (option for option in options if not option.na):
        value = number(option.value, f"{place}: value")
        if value is None or not 0 <= value <= 1:
            raise InputError(f"{place}: the value of {option.label!r} must be from 0 to 1")
        value = 1 - value if penalty else value
        labels[value] = f"{labels[value]}; or: {option.label}" if value in labels else option.label
    top = len(labels) - 1
    scale = ZERO_TO_ONE
    # 0.33 and 0.67 are how thirds are written.
    if top > 0 and all(abs(value - Fraction(i, top)) < Fraction(1, 100) for i, value in enumerate(sorted(labels))):
        scale, labels = {"min": 0, "max": top}, {Fraction(i): labels[value] for i, value in enumerate(sorted(labels))}
    if when_na := [option.label for option in options if option.na]:
        return {"scale": scale | {"na": True}, "anchors": anchors_of(labels), "guidance": f"N/A: {'; '.join(when_na)}"}
    return {"scale": scale, "anchors": anchors_of(labels)}
