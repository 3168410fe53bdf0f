"""An EAROS evaluation as others write it, and the verdict that its scores alone give."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from jurat.common.base import Number
from jurat.rubric.model import Rubric
from jurat.verdict.decide import decide
from jurat.verdict.findings import NA, Evidence, Findings, Judgement, Seat, Sufficiency
from jurat.verdict.model import Verdict

STATUSES = ("not_reviewable", "reject", "rework_required", "conditional_pass", "pass")
"""Worst first."""


def _number(value: object) -> object:
    text = str(value).strip()
    return float(text.replace(",", ".")) if re.fullmatch(r"-?\d{1,9}([.,]\d+)?", text) else value


def _score(value: object) -> object:
    return NA if re.sub(r"[\W_]", "", str(value).lower()) in ("na", "notapplicable") else _number(value)


def _keyword(value: object) -> object:
    return "_".join(re.split(r"[\s_-]+", value.strip().lower())) if isinstance(value, str) else value


Figure = Annotated[Number, BeforeValidator(_number)]
Keyword = Annotated[str, BeforeValidator(_keyword)]


class _Lenient(BaseModel):
    """EAROS allows keys of any name, and a key left blank is one left out."""

    model_config = ConfigDict(frozen=True, defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


class Reference(_Lenient):
    quotation: str = ""
    excerpt: str = ""
    """What the first version of EAROS called a quotation."""


class StatedResult(_Lenient):
    criterion_id: str
    score: Annotated[Number | Literal["N/A"], BeforeValidator(_score)]
    evidence_sufficiency: Keyword = ""
    evidence_refs: list[Reference | str] = []

    @property
    def quotations(self) -> Iterator[str]:
        for reference in self.evidence_refs:
            if isinstance(reference, str):  # a place, which may quote in passing
                yield from re.findall(r'["\u201c]([^"\u201c\u201d]+)["\u201d]', reference)
            else:
                yield from filter(str.strip, (reference.quotation, reference.excerpt))


class StatedDimension(_Lenient):
    dimension_id: str
    score: Figure | None = None
    weighted_score: Figure | None = None


class GateFailure(_Lenient):
    criterion_id: str = ""


class Extension(_Lenient):
    """What a record holds that EAROS has no field for."""

    held_back: list[str] = []
    """Why the status is worse than the scores alone give."""
    unscored: dict[str, str] = {}
    only: list[str] = []
    skip: list[str] = []


class Evaluation(_Lenient):
    rubric_id: str = ""
    profiles_applied: list[str] = []
    overlays_applied: list[str] = []
    criterion_results: list[StatedResult]
    dimension_results: list[StatedDimension] = []
    gate_failures: list[GateFailure | str] | None = None
    overall_status: Keyword
    overall_score: Figure
    jurat: Extension = Field(default_factory=Extension)


def is_evaluation(data: object) -> bool:
    return isinstance(data, dict) and ("criterion_results" in data or data.get("kind") == "evaluation")


def earos_status(verdict: Verdict) -> str:
    """The nearest of the five statuses. A review that reached no verdict is `not_reviewable`, never a pass."""
    if verdict.outcome != "fail":
        return {"pass": "pass", "conditional": "conditional_pass"}.get(verdict.outcome, "not_reviewable")
    if verdict.status in STATUSES[:3]:
        return verdict.status
    barred = any(gate.result == "fail" and gate.severity in ("critical", "veto") for gate in verdict.gates)
    return "reject" if barred else "rework_required"


def recompute(rubric: Rubric, evaluation: Evaluation) -> Verdict:
    """The evaluation as a score sheet with one rater. It holds one score a criterion, and no tiers."""
    results = {result.criterion_id: result for result in evaluation.criterion_results}
    answers = {name: Judgement(score=result.score, tier="T1") for name, result in results.items()}
    # A rater's score is excluded when it lacks a tier that is asked for, so the rubric's rules of coverage apply.
    unscored = evaluation.jurat.unscored.keys() & rubric.criteria.keys() - results.keys()
    answers |= {name: Judgement(score=rubric.scale_of(name).worst) for name in unscored}
    sheet: dict[str, Any] = rubric.model_dump(exclude_defaults=True) | {"min_judges": 1}
    for criterion in (c for dimension in sheet["dimensions"] for c in dimension["criteria"] if c["id"] in unscored):
        criterion["min_tier"] = "T1"
    evidence = {
        name: Evidence(supports=(), against=(), evidence_class="observed", gaps=(), sufficiency=sufficiency)
        for name, result in results.items()
        for sufficiency in get_args(Sufficiency)
        if sufficiency == result.evidence_sufficiency
    }
    seat = Seat(name="the evaluation", kind="person", identity="evaluation", answers=dict(answers))
    return decide(Rubric.model_validate(sheet), Findings(seats=(seat,), evidence=evidence))
