"""The criteria that a row carries for itself, and the rubric that they make."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from jurat.artifact.dataset.values import as_text, is_blank, unpacked
from jurat.common.base import digest, exact
from jurat.common.errors import InputError
from jurat.rubric.checks import Check, Patterns
from jurat.rubric.model import Criterion, Dimension, Rubric, Status, When
from jurat.rubric.scale import Scale

OWN_RUBRIC = "own-criteria"
EMPTY_OUTPUT = "(The output is empty.)"
"""What is reviewed in place of nothing, so that such a row has a record like any other."""
EMPTY_CHECK = Check(
    id="has-output", description="The model wrote something.", patterns=(Patterns(forbidden=("output is empty",)),)
)
MAX_CRITERIA, MAX_POINTS = 500, 1e12
_LONGEST_ID = 48
_LEVEL = re.compile(r"score_?(\d{1,2})(?:_description)?")
_TEXT_KEYS = ("criterion", "text", "description", "requirement")
_NOT_CRITERIA = ("expected_response", "expected_retrieved_context")
_MET = Scale(min=Fraction(0), max=Fraction(1), labels=("Fail", "Pass"))


@dataclass(frozen=True)
class OwnCriterion:
    text: str
    points: Fraction = Fraction(1)
    """Below 0, the text describes a fault, which costs this much where the output has it."""
    name: str = ""
    forbidden: bool = False
    """The text describes a fault, and the points are for avoiding it."""
    levels: tuple[tuple[int, str], ...] = ()
    """What each score means, if it is not simply met or missed."""


def read_criteria(value: Any, column: str) -> Iterator[OwnCriterion]:
    value = unpacked(value)
    if isinstance(value, list):
        for each in value:
            yield from read_criteria(each, column)
    elif isinstance(value, dict):
        yield from _from_mapping(value)
    elif isinstance(value, str) and value.strip():
        text = f"The output states or implies this fact: {value}" if column == "expected_facts" else value
        yield OwnCriterion(
            text.strip(), name=value if column == "expected_facts" else "", forbidden=column == "must_not"
        )
    elif not is_blank(value):
        raise InputError(f"{column} must hold criteria as text, and holds {as_text(value)[:40]}")


def _from_mapping(given: dict[str, Any]) -> Iterator[OwnCriterion]:
    given = {key: value for key, value in given.items() if not is_blank(value) and key not in _NOT_CRITERIA}
    levels = [(int(match[1]), as_text(text)) for key, text in given.items() if (match := _LEVEL.fullmatch(key))]
    if key := next((key for key in _TEXT_KEYS if isinstance(given.get(key), str)), None):
        yield OwnCriterion(given[key].strip(), _points(given), as_text(given.get("name")))
    elif len(dict(levels)) == len(given) > 1:
        yield OwnCriterion("Which description fits the output?", name="score", levels=tuple(sorted(levels)))
    elif "points" in given:
        raise InputError("one of its criteria has points, and no text under `criterion`")
    else:
        for name, value in given.items():
            if isinstance(value, str) and name not in ("must", "must_not", "guidelines", "expected_facts"):
                yield OwnCriterion(value.strip(), name=name)
            else:
                yield from read_criteria(value, name)


def _points(given: dict[str, Any]) -> Fraction:
    points = given.get("points", given.get("weight", 1))
    try:
        number = exact(float(points) if isinstance(points, str) else points)
    except ValueError:
        raise InputError(f"a criterion's points must be a number, and are {as_text(points)[:40]}") from None
    if number and not 1 / MAX_POINTS <= abs(number) <= MAX_POINTS:
        raise InputError(f"a criterion's points must be 0, or from {1 / MAX_POINTS:g} to {MAX_POINTS:g} either way")
    return number


def own_rubric(own: Sequence[OwnCriterion]) -> Rubric:
    """A row passes if it meets every criterion. Its score is HealthBench's: signed points met, over positive points.

    That is the weighted mean on a scale from the score of a row that has every fault and no merit, to 1.
    """
    if len(own) > MAX_CRITERIA:
        raise InputError(f"it is past the limit of {MAX_CRITERIA} criteria")
    if not any(each.points for each in own):
        raise InputError("all its criteria have 0 points")
    gained = sum(each.points for each in own if each.points > 0)
    lost = sum(each.points for each in own if each.points < 0)
    criteria: dict[str, Criterion] = {}
    for each in own:
        name = _id(each.name or each.text)
        while name in criteria:
            name += f"-{len(criteria) + 1}"
        criteria[name] = _criterion(name, each)
    return Rubric(
        id=OWN_RUBRIC,
        version="1.0.0",
        title="The row's own criteria",
        scale=Scale(min=_storable(Fraction(lost, gained or -lost)), max=Fraction(bool(gained)), continuous=True),
        statuses=(
            Status(name="FAIL", outcome="fail", when=When(overall_below=Fraction(bool(gained)))),
            Status(name="PASS", outcome="pass"),
        ),
        dimensions=(Dimension(id=OWN_RUBRIC, name="The row's own criteria", criteria=tuple(criteria.values())),),
    )


def failing_empty(rubric: Rubric) -> Rubric:
    """With a check that ends the review of an empty output before any call."""
    return rubric.changed(checks=(EMPTY_CHECK, *rubric.checks), parts=tuple(map(failing_empty, rubric.parts)))


def own_criteria_in(rubric: Rubric) -> list[Criterion]:
    return [
        criterion for dimension in rubric.dimensions if dimension.id == OWN_RUBRIC for criterion in dimension.criteria
    ]


def _storable(value: Fraction) -> Fraction:
    """The nearest number above that a record holds exactly, so that a score of 0.5 is never shown as 0.49."""
    near = exact(float(value))
    return near if near >= value else exact(math.nextafter(float(value), math.inf))


def _id(text: str) -> str:
    """The same for the same words, so that a criterion which many rows have is counted across them."""
    words = re.sub(r"[\W_]+", "-", text.casefold()).strip("-")
    return words if 0 < len(words) <= _LONGEST_ID else f"{words[: _LONGEST_ID - 7]}-{digest(text)[:6]}".lstrip("-")


def _criterion(name: str, own: OwnCriterion) -> Criterion:
    weight = abs(own.points)
    if own.levels:
        scale = Scale(min=Fraction(own.levels[0][0]), max=Fraction(own.levels[-1][0]))
        anchors = {str(score): text for score, text in own.levels}
        return Criterion(id=name, question=own.text, scale=scale, anchors=anchors, mode="whole")
    if own.forbidden or own.points < 0:
        question = f"The output avoids this fault: {own.text}"
        anchors = {"0": "The output does what the fault describes.", "1": "It does not."}
        return Criterion(id=name, question=question, scale=_MET, anchors=anchors, weight=weight, mode="whole")
    return Criterion(id=name, question=own.text, scale=_MET, weight=weight, mode="whole")
