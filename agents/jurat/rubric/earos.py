"""Translates EAROS rubric files (github.com/ThomasRohde/EAROS) into Jurat's format."""

import re
from difflib import get_close_matches
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from jurat.common.base import Json, Model
from jurat.common.files import build
from jurat.rubric.model import Examples, Severity

_NUMBER = r"(\d+(?:\.\d+)?)"
_SCALE = {"min": 0, "max": 4, "step": 1, "na": True}
_STATUS_NAMES = {"pass", "conditional_pass", "rework_required", "reject", "not_reviewable"}


class _Open(BaseModel):
    """EAROS allows keys of any name, so only one that looks like a slip is refused."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    @model_validator(mode="after")
    def _no_slips(self) -> Self:
        for key in self.model_extra or ():
            if meant := get_close_matches(key.lower(), type(self).model_fields, n=1, cutoff=0.8):
                raise ValueError(f"unknown key {key!r}; did you mean {meant[0]!r}?")
        return self


class _Gate(Model):
    enabled: bool = True
    severity: Severity
    failure_effect: str = ""


class _Criterion(_Open):
    id: str
    question: str
    description: str = ""
    scale: list[int | Literal["N/A"]]
    weight: float = Field(1, strict=True, allow_inf_nan=False)
    gate: _Gate | None = None
    required_evidence: list[str | dict[str, Any]] = []
    scoring_guide: dict[str, str]
    anti_patterns: list[str] = []
    examples: Examples = Examples()
    decision_tree: str = ""
    remediation_hints: list[str] = []

    @field_validator("gate", mode="before")
    @classmethod
    def _gate_from_flag(cls, gate: object) -> object:
        return {"enabled": gate, "severity": "major"} if isinstance(gate, bool) else gate

    @field_validator("scale", mode="before")
    @classmethod
    def _scale_from_words(cls, scale: object) -> object:
        if isinstance(scale, str) and (ends := re.match(r"(\d\d?) ?- ?(\d\d?)\b", scale)):
            return [*range(int(ends[1]), int(ends[2]) + 1), *(["N/A"] if "N/A" in scale.upper() else [])]
        return scale

    @field_validator("scale")
    @classmethod
    def _evenly_spaced(cls, scale: list[int | Literal["N/A"]]) -> list[int | Literal["N/A"]]:
        levels = _levels(scale)
        if len(levels) < 2 or levels != list(range(levels[0], levels[-1] + 1, levels[1] - levels[0])):
            raise ValueError("needs two or more evenly spaced scores")
        return scale


class _Dimension(_Open):
    id: str
    name: str = ""
    description: str = ""
    weight: float = Field(1, strict=True, allow_inf_nan=False)
    criteria: list[_Criterion]


class _Scoring(_Open):
    thresholds: dict[str, str] = {}


class _File(_Open):
    rubric_id: str
    version: str
    kind: Literal["core_rubric", "profile", "overlay"]
    title: str = ""
    artifact_type: str = "any"
    inherits: list[str] = []
    dimensions: list[_Dimension]
    scoring: _Scoring = Field(default_factory=_Scoring)


def is_earos(data: Json) -> bool:
    return "rubric_id" in data


def translate(data: Json, name: object, text: str | None = None) -> Json:
    file = build(_File, data, name, text)
    thresholds = file.scoring.thresholds
    rubric: Json = {
        "id": file.rubric_id,
        "version": file.version,
        "title": file.title,
        "kind": "overlay" if file.kind == "overlay" else "rubric",
        "artifact_types": [] if file.artifact_type == "any" else [file.artifact_type],
        "inherits": file.inherits,
        "scale": _SCALE,
        "notes": [text for key, text in thresholds.items() if key not in _STATUS_NAMES],
        "dimensions": [
            {
                "id": dimension.id,
                "name": dimension.name,
                "description": dimension.description.strip(),
                "weight": dimension.weight,
                "criteria": [_criterion(criterion) for criterion in dimension.criteria],
            }
            for dimension in file.dimensions
        ],
    }
    if file.kind != "overlay" and ("pass" in thresholds or not file.inherits):
        rubric |= _verdict_rules(thresholds)
    return rubric


def _levels(scale: list[int | Literal["N/A"]]) -> list[int]:
    return sorted({level for level in scale if isinstance(level, int)})


def _stated(pattern: str, text: str, default: float) -> float:
    found = re.search(rf"{pattern}\s*{_NUMBER}", text, re.IGNORECASE)
    return float(found[1]) if found else default


def _verdict_rules(thresholds: dict[str, str]) -> Json:
    passing, rework = thresholds.get("pass", ""), thresholds.get("rework_required", "")
    rules: list[tuple[str, str, Json]] = [
        ("not_reviewable", "fail", {"gates_lack_evidence": True}),
        ("reject", "fail", {"gate_failed": "critical"}),
        ("rework_required", "fail", {"overall_below": _stated(r"overall\s*<", rework, 2.4), "weak_dimensions": 2}),
        (
            "conditional_pass",
            "conditional",
            {"overall_below": _stated(r"overall\s*>=", passing, 3.2), "weak_dimensions": 1, "gate_failed": "major"},
        ),
        ("pass", "pass", {}),
    ]
    return {
        "dimension_floor": _stated(r"dimension\s*<", passing, 2),
        "statuses": [{"name": name, "outcome": outcome, "when": when} for name, outcome, when in rules],
    }


def _criterion(source: _Criterion) -> Json:
    levels = _levels(source.scale)
    scale = {"min": levels[0], "max": levels[-1], "step": levels[1] - levels[0], "na": "N/A" in source.scale}
    anchors = dict(source.scoring_guide)
    when_na = f" N/A: {anchors.pop('N/A')}" if "N/A" in anchors else ""
    criterion: Json = {
        "id": source.id,
        "question": source.question.strip(),
        "description": source.description.strip(),
        "anchors": anchors,
        "required_evidence": [
            item if isinstance(item, str) else ", ".join(f"{key}: {value}" for key, value in item.items())
            for item in source.required_evidence
        ],
        "guidance": (source.decision_tree + when_na).strip(),
        "anti_patterns": source.anti_patterns,
        "examples": source.examples.model_dump(mode="json"),
        "remedies": source.remediation_hints,
        "weight": source.weight,
        "scale": None if scale == _SCALE else scale,
        # EAROS has no field for this, and excerpts can't show that a document never contradicts itself.
        "read_whole": bool(re.search("consisten|contradict", source.question, re.IGNORECASE)),
    }
    if source.gate and source.gate.enabled:
        effect, severity = source.gate.failure_effect, source.gate.severity
        at_most = _stated(r"score\s*<=", effect, min(2, levels[-1]) - 1)
        unreviewable = severity == "critical" and re.search("not[ _-]reviewable", effect, re.IGNORECASE)
        criterion["gate"] = {
            "severity": severity,
            "threshold": _stated(r"score\s*<", effect, at_most + 1),
            "status": "not_reviewable" if unreviewable else None,
        }
    return criterion
