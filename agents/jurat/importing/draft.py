"""What every importer fills in, and the rubric data that comes of it."""

import re
import unicodedata
from dataclasses import dataclass, field
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from jurat.common.base import Json, exact, plain
from jurat.common.errors import InputError
from jurat.common.text import first_few
from jurat.rubric.columns import slug
from jurat.rubric.model import ID_PATTERN
from jurat.rubric.scale import MAX_LEVELS

MAX_NAMED = 12
ZERO_TO_ONE: Json = {"min": 0, "max": 1, "continuous": True}

_NUMBER = re.compile(r"([-+]?(?:\d{1,15}(?:[.,]\d{0,20})?|\.\d{1,20})(?:e[-+]?\d\d?)?)\s*(%|x|pts?\.?|points?)?", re.I)


@dataclass
class DraftDimension:
    weight: Fraction | None = None
    criteria: list[Json] = field(default_factory=list)


@dataclass
class Draft:
    title: str = ""
    description: str = ""
    scale: Json | None = None
    pass_at: Fraction | None = None
    lacks: list[str] = field(default_factory=list)
    groups: dict[str, DraftDimension] = field(default_factory=dict)
    _ids: set[str] = field(default_factory=set)

    def add(
        self,
        question: str,
        *,
        id: str = "",
        group: str = "",
        weight: Fraction | None = None,
        avoid: bool = False,
        **fields: Any,
    ) -> Json:
        """Add a criterion. With `avoid` or a negative weight, the question names a fault and the best score is none."""
        usable = re.fullmatch(ID_PATTERN, id) and id.casefold() not in self._ids
        criterion: Json = {"id": id if usable else slug(id or question, self._ids), "question": question}
        self._ids.add(criterion["id"].casefold())
        criterion |= {key: value for key, value in fields.items() if value}
        if weight is not None:
            criterion["weight"] = plain(abs(weight))
        penalty = weight is not None and weight < 0
        if avoid != penalty:
            criterion |= {"question": f"Avoids this fault: {question}", "mode": "prohibition"}
        if penalty:
            self.lacks.append(
                f"{criterion['id']}: its weight was negative. Here, avoiding it earns {criterion['weight']}, so "
                "artifacts rank the same but overall scores differ from the source's."
            )
        self.groups.setdefault(group, DraftDimension()).criteria.append(criterion)
        return criterion

    def to_data(self, name: str) -> Json:
        criteria = [criterion for group in self.groups.values() for criterion in group.criteria]
        data = {
            "id": slug(name, fallback="imported"),
            "title": self.title,
            "description": self.description,
            "lacks": list(dict.fromkeys([*self._gaps(criteria), *self.lacks])),
            "scale": self.scale,
            "statuses": self._statuses(criteria),
            "dimensions": self._dimensions(criteria),
        }
        return {key: value for key, value in data.items() if value}

    def _dimensions(self, criteria: list[Json]) -> list[Json]:
        has_weights = any("weight" in criterion for criterion in criteria)
        has_weights |= any(group.weight is not None for group in self.groups.values())
        dimensions: dict[str, Json] = {}
        for name, group in self.groups.items():
            dimension: Json = {"id": slug(name, dimensions, "criteria")} | ({"name": name} if name else {})
            if group.weight is not None:
                dimension["weight"] = plain(group.weight)
            elif has_weights and len(self.groups) > 1:
                # A source's weights are flat. They stay so if a dimension weighs what its criteria do together.
                dimension["weight"] = plain(sum((exact(each.get("weight", 1)) for each in group.criteria), Fraction(0)))
            dimensions[dimension["id"]] = dimension | {"criteria": group.criteria}
        return list(dimensions.values())

    def _statuses(self, criteria: list[Json]) -> list[Json]:
        when: Json = {} if self.pass_at is None else {"overall_below": plain(self.pass_at)}
        if any(criterion.get("gate", {}).get("severity") == "critical" for criterion in criteria):
            when["gate_failed"] = "critical"
        return [{"name": "FAIL", "outcome": "fail", "when": when}, {"name": "PASS", "outcome": "pass"}] if when else []

    def _gaps(self, criteria: list[Json]) -> list[str]:
        def without(key: str) -> str:
            names = [criterion["id"] for criterion in criteria if key not in criterion]
            return "any criterion" if len(names) == len(criteria) else first_few(names, MAX_NAMED)

        gaps = [] if self.scale else ["scale: none is given. Add one, such as {min: 0, max: 4}, before approving."]
        if names := without("weight"):
            gaps.append(f"weights: none is given for {names}. One that is left out counts as 1.")
        if names := without("anchors"):
            gaps.append(f"anchors: none are given for {names}.")
        if not self._statuses(criteria):
            gaps.append("statuses: no pass mark is given, so the rubric gives scores and no verdict.")
        return gaps


def number(value: object, place: str) -> Fraction | None:
    """`2`, `-1.5`, `0,4`, `40%` or `5 points`. Blank is None."""
    text = "" if value is None else str(value).strip("* ").replace("\N{MINUS SIGN}", "-")
    if not text:
        return None
    found = _NUMBER.fullmatch(unicodedata.normalize("NFKC", text))
    if not found or re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", found[1]):
        raise InputError(f"{place}: {text[:40]!r} is not a plain number, such as 2, 0.25 or 25%")
    return Fraction(found[1].replace(",", ".")) / (100 if found[2] == "%" else 1)


def scale_through(levels: set[Fraction]) -> Json | None:
    """The coarsest scale that has all these scores."""
    if len(levels) < 2:
        return None
    low, high, unit = min(levels), max(levels), lcm(*(level.denominator for level in levels))
    step = Fraction(gcd(*(int((level - low) * unit) for level in levels)), unit)
    scale: Json = {"min": plain(low), "max": plain(high)}
    if (high - low) / step >= MAX_LEVELS - 1:
        return scale | {"continuous": True}
    return scale if step == 1 else scale | {"step": plain(step)}


def anchors_of(levels: dict[Fraction, str]) -> dict[str, str]:
    return {str(plain(score)): text for score, text in sorted(levels.items()) if text}
