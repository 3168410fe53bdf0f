"""The one rubric model. Every rubric family is data in it."""

import operator
from collections.abc import Container
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Literal, get_args

from pydantic import Field, ValidationError

from jurat.common.base import Model, Number, digest
from jurat.common.errors import InputError
from jurat.rubric.checks import Check
from jurat.rubric.rows import Count, RowQuestion, RowSeat, Where
from jurat.rubric.scale import Scale
from jurat.rubric.screen import Screen

ID_PATTERN = r"\w([\w .:/-]{0,98}\w)?"
Id = Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]
Text = Annotated[str, Field(pattern=r"\S")]
Severity = Literal["advisory", "major", "critical"]
Tier = Literal["T1", "T2", "T3", "T4", "T5"]
"""How far a source can be trusted. T1 is the strongest, so the strongest of several is their `min`."""
WORST_FIRST = ("fail", "conditional", "pass")
"""The outcomes that a status can have."""


def parse_tier(text: str, place: str) -> Tier | None:
    """`T2`, `t2`, `Tier 2` or `2`. Blank is no tier."""
    tiers: tuple[Tier, ...] = get_args(Tier)
    number = "".join(text.upper().split()).removeprefix("TIER").removeprefix("T").removesuffix(".0")
    found = next((tier for tier in tiers if tier == f"T{number}"), None)
    if found is None and text.strip():
        raise InputError(f"{place}: the tier {text!r} is not one of T1 to T5, or blank")
    return found


class Gate(Model):
    severity: Severity
    threshold: Number
    """The worst score that still passes."""
    status: str | None = None
    """The status that a failure gives, in place of the one that names this severity."""


class Veto(Model):
    at: Number
    """This score, or a worse one, from any one judge fails the review."""
    status: str | None = None
    """The status that it gives, if not the rubric's worst."""


class Examples(Model):
    good: tuple[str, ...] = ()
    bad: tuple[str, ...] = ()


class Criterion(Model):
    id: Id
    question: Text
    description: str = ""
    anchors: dict[str, str] = Field(default_factory=dict)
    """What each score means, keyed by the score."""
    required_evidence: tuple[str, ...] = ()
    guidance: str = ""
    """How to choose between scores."""
    anti_patterns: tuple[str, ...] = ()
    examples: Examples = Examples()
    remedies: tuple[str, ...] = ()
    """What an author can do about a poor score."""
    weight: Number = Fraction(1)
    scale: Scale | None = None
    """Replaces the rubric's scale. The score is mapped onto the rubric's for the roll-up."""
    mode: Literal["presence", "prohibition", "whole"] = "presence"
    """Which scores need a citation: any but the worst, any but the best, or none."""
    read_whole: bool = False
    """Show judges the whole artifact even in `presence` mode, as a question of consistency needs."""
    uses_reference: bool = False
    """It is judged against the reference answer, which no other criterion is shown."""
    min_tier: Tier | None = None
    gate: Gate | None = None
    veto: Veto | None = None
    count: Count | None = None
    """Code scores it from the answers about rows, and no judge does."""
    screen: Screen | None = None

    @property
    def needs_whole(self) -> bool:
        return self.read_whole or self.mode != "presence"


class Dimension(Model):
    id: Id
    name: str = ""
    description: str = ""
    weight: Number = Fraction(1)
    criteria: Annotated[tuple[Criterion, ...], Field(min_length=1)]


_BOUNDS = {
    "overall_below": operator.lt,
    "overall_at_most": operator.le,
    "overall_above": operator.gt,
    "overall_at_least": operator.ge,
}


class When(Model):
    """Any one of these gives the status."""

    overall_below: Number | None = None
    overall_at_most: Number | None = None
    overall_above: Number | None = None
    overall_at_least: Number | None = None
    weak_dimensions: Annotated[int, Field(ge=1)] | None = None
    """At least this many dimensions are weak."""
    gate_failed: Severity | None = None
    gates_lack_evidence: bool = False
    """The evidence is insufficient for over half the gated criteria."""
    row_flagged: Where | None = None
    """A row with these values is flagged."""
    blocking_seats: Annotated[int, Field(ge=1)] | None = None
    """At least this many row seats do not approve."""
    seat_rejects: bool = False

    @property
    def bounds(self) -> dict[str, Fraction]:
        return {name: value for name, value in self if name.startswith("overall_") and value is not None}

    def bounds_met(self, overall: Fraction) -> dict[str, Fraction]:
        return {name: bound for name, bound in self.bounds.items() if _BOUNDS[name](overall, bound)}


class Status(Model):
    name: Text
    outcome: Literal["pass", "conditional", "fail"]
    when: When = When()


class CoverageBands(Model):
    """The coverage, from 0 to 1, from which confidence is high, and from which it is medium."""

    high: Number
    medium: Number


class Approval(Model):
    by: Text
    date: str
    hash: str
    """Of the rubric as it was approved, so that an edit voids the approval."""


class RubricFile(Model):
    """A rubric as it is saved. What it leaves out may come from a rubric that it inherits."""

    format_version: Literal[1] = 1
    id: Id
    version: Annotated[str, Field(pattern=r"^\d+\.\d+\.\d+$")]
    title: str = ""
    description: str = ""
    kind: Literal["rubric", "overlay"] = "rubric"
    artifact_types: tuple[str, ...] = ()
    """The kinds of artifact for which this rubric is suggested."""
    inherits: tuple[str, ...] = ()
    """Each is a path, an id, or `id@version`."""
    human_reviewed: bool | None = None
    """Stated only by a rubric that began as a draft. It can't score without an approval that matches it."""
    approval: Approval | None = None
    lacks: tuple[str, ...] = ()
    """What the source of a draft did not say."""
    scale: Scale | None = None
    aggregation: Literal["mean", "sum", "all_pass", "geometric"] = "mean"
    dimension_floor: Number | None = None
    """A dimension that scores worse than this is weak."""
    statuses: tuple[Status, ...] = ()
    """Worst first; the first that applies wins. With none, the rubric scores and gives no verdict."""
    min_coverage: Number = Fraction(1)
    min_judges: Annotated[int, Field(ge=1)] = 1
    high_stakes: bool = False
    """Any open criterion makes the review diverge."""
    doubtful_counts: bool = False
    """A defect on which careful readers could differ counts as a major one."""
    sign_off: bool = False
    """A person is always required."""
    cache: Literal["allow", "never"] = "allow"
    """With `never`, no answer is kept or reused, and the record is stamped for reassessment."""
    subjects: Annotated[int, Field(ge=1)] = 1
    """How many subjects are judged together, each with files of its own."""
    needs_context: str = ""
    """What the user must give as context, such as "a target profile"."""
    confidence_from_coverage: CoverageBands | None = None
    """Overall confidence follows coverage, instead of the judges' own."""
    normalization: Literal["z_score", "min_max"] = "min_max"
    """How scores are put on one footing when subjects are compared."""
    max_rounds: Annotated[int, Field(ge=1)] | None = None
    """A person is required once this many revisions in a row have not passed."""
    calibrated_on: tuple[str, ...] | None = None
    """The models that the thresholds were tried with. Any other judge gets a caveat."""
    columns: tuple[str, ...] = ()
    """Reports show a grid: a row for each dimension, with its criteria under these headings."""
    notes: tuple[str, ...] = ()
    """Printed in every report."""
    checks: tuple[Check, ...] = ()
    row_questions: tuple[RowQuestion, ...] = ()
    row_seats: tuple[RowSeat, ...] = ()
    dimensions: tuple[Dimension, ...] = ()


class Rubric(RubricFile):
    """A rubric with everything that it inherits, and its overlays, merged in."""

    scale: Scale
    overlays: tuple[str, ...] = ()
    parts: tuple["Rubric", ...] = ()
    """The rubrics that it joins, if it is several. Each gives a verdict by its own rules, and the strictest stands."""

    @cached_property
    def criteria(self) -> dict[str, Criterion]:
        return {criterion.id: criterion for dimension in self.dimensions for criterion in dimension.criteria}

    @cached_property
    def hash(self) -> str:
        # Without defaults, so that a field added to the format leaves every hash as it is.
        return digest(self.model_dump(mode="json", exclude_defaults=True))

    def __repr__(self) -> str:
        return f"Rubric({self.id}@{self.version}, criteria={len(self.criteria)}, hash={self.hash[:16]})"

    __str__ = __repr__

    @property
    def overlay_ids(self) -> list[str]:
        return [overlay.partition("@")[0] for overlay in self.overlays]

    @property
    def total_weight(self) -> Fraction:
        """What the ends of the scale are multiplied by, where scores are summed."""
        return sum((d.weight * c.weight for d in self.dimensions for c in d.criteria), Fraction(0))

    @property
    def pass_needs_every_judge(self) -> bool:
        """Any one judge can trip a veto or, at high stakes, open a criterion: none may be skipped to reach a pass."""
        return self.high_stakes or any(criterion.veto for criterion in self.criteria.values())

    def changed(self, **fields: object) -> "Rubric":
        """Unlike `model_copy`, it validates the result and carries over no cached `criteria` or `hash`."""
        try:
            new = Rubric.model_validate({name: getattr(self, name) for name in Rubric.model_fields} | fields)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(": ".join([self.id, *map(str, first["loc"]), first["msg"]])) from None
        if new.parts and fields:
            if new.criteria.keys() - self.criteria.keys():
                raise InputError(f"{self.id} is several rubrics, so criteria can't be added to it")
            added = tuple(check for check in new.checks if check not in self.checks)
            narrowed = (part.changed(checks=(*added, *part.checks))._within(new) for part in new.parts)
            return new.model_copy(update={"parts": tuple(part for part in narrowed if part.dimensions)})
        return new

    def _within(self, whole: "Rubric") -> "Rubric":
        """A part, with only what the whole still has."""
        lists = ("checks", "row_questions", "row_seats")
        kept = {name: tuple(item for item in getattr(self, name) if item in getattr(whole, name)) for name in lists}
        return self.only(whole.criteria).changed(**kept)

    def only(self, names: Container[str]) -> "Rubric":
        """This rubric with just these criteria."""
        kept = ((d, tuple(c for c in d.criteria if c.id in names)) for d in self.dimensions)
        dimensions = tuple(d.model_copy(update={"criteria": criteria}) for d, criteria in kept if criteria)
        return self.changed(dimensions=dimensions)

    @property
    def judged(self) -> "Rubric":
        """This rubric without the criteria that code counts."""
        names = {name for name, criterion in self.criteria.items() if not criterion.count}
        return self if len(names) == len(self.criteria) else self.only(names)

    def scale_of(self, criterion: Criterion | str) -> Scale:
        """Of a criterion, or of the one with this id."""
        own = (self.criteria[criterion] if isinstance(criterion, str) else criterion).scale
        return own or self.scale

    def offers_na(self, criterion: Criterion) -> bool:
        return self.scale_of(criterion).na and criterion.veto is None
