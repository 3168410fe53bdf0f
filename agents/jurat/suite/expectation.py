"""What a fixture expects of a review, and where a review misses it. What was not verified meets nothing."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from jurat.base import Model, Number, plain, several, show
from jurat.errors import InputError
from jurat.record.model import CriterionResult, Record
from jurat.record.summary import overall_text, score_text
from jurat.rubric.model import Rubric
from jurat.rubric.scale import Scale
from jurat.verdict.consensus import fails_gate, trips_veto
from jurat.verdict.model import Outcome

HALFWAY = Fraction(1, 2)
_UNDECIDED = ("unverified", "diverged")


def _words(value: object) -> list[object]:
    """`a`, `a, b` or a list."""
    items = value.split(",") if isinstance(value, str) else several(value)
    return [str(item).strip() if isinstance(item, str | int) else item for item in items]


Words = Annotated[tuple[str, ...], BeforeValidator(_words)]


def _number(value: object) -> object:
    """A fixture's file is read as text."""
    return float(value) if isinstance(value, str) and re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", value) else value


class Range(Model):
    """Both ends count. Written as `3`, `[3, 4]` or `{min: 3}`."""

    min: Number | None = None
    max: Number | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, value: object) -> object:
        if isinstance(value, Range):
            return value
        if isinstance(value, dict):
            return {key: _number(end) for key, end in value.items()}
        ends = [*map(_number, value if isinstance(value, list | tuple) else [value, value])]
        if len(ends) != 2 or any(isinstance(end, str) for end in ends):
            raise ValueError("write a range as 3, [3, 4] or {min: 3}")
        return {"min": ends[0], "max": ends[1]}

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("a range needs min or max")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        return self

    def __contains__(self, score: Fraction) -> bool:
        return (self.min is None or score >= self.min) and (self.max is None or score <= self.max)

    def __str__(self) -> str:
        ends = " to ".join(dict.fromkeys(str(plain(end)) for end in (self.min, self.max) if end is not None))
        return f"at most {ends}" if self.min is None else f"at least {ends}" if self.max is None else ends


class Expectation(Model):
    outcome: Annotated[tuple[Outcome, ...], BeforeValidator(lambda v: [str(w).lower() for w in _words(v)])] = ()
    """Any one of these."""
    status: Words = ()
    overall: Range | None = None
    scores: dict[str, Range] = Field(default_factory=dict)
    """By criterion or dimension."""
    must_fail: Words = ()
    """Criteria, checks or rows."""
    must_not_raise: Words = ()
    human_review: bool | None = None

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if self.human_review is None and not any(value for _, value in self):
            raise ValueError(f"it expects nothing, and so could never fail. Give any of {', '.join(dict(self))}")
        return self

    def check_against(self, rubric: Rubric) -> None:
        """Refuse, before any call, what the rubric doesn't have. Rows are known only once the artifact is read."""
        scales = {d.id: rubric.scale for d in rubric.dimensions}
        scales |= {name: rubric.scale_of(criterion) for name, criterion in rubric.criteria.items()}
        statuses = [*(status.name for status in rubric.statuses), "SCORED", *_UNDECIDED]
        _known("status", self.status, statuses, rubric)
        _known("scores", self.scores, scales, rubric)
        if not rubric.row_questions:
            items = [*rubric.criteria, *(check.id for check in rubric.checks)]
            _known("must_fail", self.must_fail, items, rubric)
            _known("must_not_raise", self.must_not_raise, items, rubric)
        if both := [name for name in self.must_fail if _find(name, self.must_not_raise)]:
            raise InputError(f"expect: {both[0]} is in both must_fail and must_not_raise")
        for given, wanted in self.scores.items():
            if (name := _find(given, scales)) and (name in rubric.criteria or rubric.aggregation != "sum"):
                _on_scale(f"scores.{given}", wanted, scales[name])
        if self.overall and rubric.aggregation != "sum":
            _on_scale("overall", self.overall, rubric.scale)


def _find(given: str, names: Iterable[str]) -> str | None:
    return min((name for name in names if name.casefold() == given.casefold()), key=given.__ne__, default=None)


def _known(field: str, given: Iterable[str], names: Iterable[str], rubric: Rubric) -> None:
    known = list(names)
    for name in given:
        if not _find(name, known):
            hint = "".join(f". Did you mean {close}?" for close in get_close_matches(name, known, n=1))
            raise InputError(f"expect.{field}: {rubric.id} has no {name!r}{hint}")


def _on_scale(field: str, wanted: Range, scale: Scale) -> None:
    if any(end is not None and not scale.min <= end <= scale.max for end in (wanted.min, wanted.max)):
        raise InputError(f"expect.{field}: {wanted} is off the scale {scale}")


@dataclass(frozen=True)
class Miss:
    text: str
    item: str | None = None
    """The criterion, dimension, check or row that it is about."""


def standing_of_items(record: Record) -> dict[str, tuple[bool | None, str]]:
    """For each check, row and criterion: whether it failed (None where that isn't known), and how it stands."""
    items: dict[str, tuple[bool | None, str]] = {}
    answered = {row for seat in record.findings.seats for rows in seat.row_answers.values() for row in rows}
    for row in record.findings.rows:
        items[row.id] = (False, "not flagged") if row.id in answered else (None, "not asked about")
    for verdict in sorted(record.rows, key=lambda verdict: verdict.flagged):
        how = "flagged by" if verdict.flagged else "uncertain on"
        items[verdict.row] = (verdict.flagged or None, f"{how} {verdict.question}")
    for check in record.findings.checks:
        failed = None if check.result == "unverified" else check.result == "fail"
        items[check.id] = (failed, ": ".join(filter(None, [check.result, check.detail])))
    for result in record.criteria:
        items[result.id] = (_failed(record, result), score_text(record.rubric, result))
    return items


def _failed(record: Record, result: CriterionResult) -> bool | None:
    criterion = record.rubric.criteria[result.id]
    scale = record.rubric.scale_of(criterion)
    if result.state == "na":
        return False
    if any(gate.criterion == result.id and gate.result == "fail" for gate in record.gates):
        return True
    failed = {
        scale.merit(score) < HALFWAY or fails_gate(criterion, scale, score) or trips_veto(criterion, scale, score)
        for score in result.possible_scores
    }
    return failed.pop() if len(failed) == 1 else None


def misses(expected: Expectation, record: Record) -> Iterator[Miss]:
    got = f"{record.outcome} ({record.status})"
    if expected.outcome and record.outcome not in expected.outcome:
        yield Miss(f"expected the outcome {' or '.join(expected.outcome)}, got {got}")
    elif expected.status and not _find(record.status, expected.status):
        yield Miss(f"expected the status {' or '.join(expected.status)}, got {got}")
    elif record.outcome in _UNDECIDED and not expected.outcome and not expected.status:
        yield Miss(f"the review is {record.outcome}, which only a fixture that expects that outcome accepts")
    if expected.human_review not in (None, record.human_review.required):
        why = "; ".join(record.human_review.reasons)
        yield Miss(f"a person is required: {why}" if why else "expected a person to be required, and none is")
    if expected.overall and (record.overall is None or record.overall not in expected.overall):
        yield Miss(f"expected an overall of {expected.overall}, got {overall_text(record.rubric, record.overall)}")

    scores = {d.id: ((), "no score") if d.score is None else ((d.score,), show(d.score)) for d in record.dimensions}
    scored = scores | {c.id: (c.possible_scores, score_text(record.rubric, c)) for c in record.criteria}
    for given, wanted in expected.scores.items():
        name = _find(given, scored) or given
        found, text = scored[name]
        if not found or any(score not in wanted for score in found):
            yield Miss(f"{name}: expected {wanted}, got {text}", name)

    items = standing_of_items(record)
    for names, failing, must in ((expected.must_fail, True, "fail"), (expected.must_not_raise, False, "not be raised")):
        for given in names:
            name = _find(given, items) or given
            failed, text = items.get(name, (None, "no criterion, check or row of this name"))
            if failed is not failing:
                yield Miss(f"{name}: must {must}, got {text}", name)
