"""The one rubric model. Every rubric family is data in it."""

from fractions import Fraction
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from jurat.base import Model, Number, digest
from jurat.rubric.checks import Check
from jurat.rubric.scale import Scale
from jurat.rubric.screen import Screen

Id = Annotated[str, Field(pattern=r"^\w([\w .:/-]{0,98}\w)?$")]
Text = Annotated[str, Field(pattern=r"\S")]
Severity = Literal["advisory", "major", "critical"]
Tier = Literal["T1", "T2", "T3", "T4", "T5"]
"""How far a source can be trusted. T1 is the strongest, so the strongest of several is their `min`."""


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
    min_tier: Tier | None = None
    gate: Gate | None = None
    veto: Veto | None = None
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

    @property
    def bounds(self) -> dict[str, Fraction]:
        return {name: value for name, value in self if name.startswith("overall_") and value is not None}


class Status(Model):
    name: Text
    outcome: Literal["pass", "conditional", "fail"]
    when: When = When()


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
    sign_off: bool = False
    """A person is always required."""
    notes: tuple[str, ...] = ()
    """Printed in every report."""
    checks: tuple[Check, ...] = ()
    dimensions: tuple[Dimension, ...] = ()


class Rubric(RubricFile):
    """A rubric with everything that it inherits, and its overlays, merged in."""

    scale: Scale
    overlays: tuple[str, ...] = ()

    @cached_property
    def criteria(self) -> dict[str, Criterion]:
        return {criterion.id: criterion for dimension in self.dimensions for criterion in dimension.criteria}

    @cached_property
    def hash(self) -> str:
        # Without defaults, so that a field added to the format leaves every hash as it is.
        return digest(self.model_dump(mode="json", exclude_defaults=True))

    def scale_of(self, criterion: Criterion) -> Scale:
        return criterion.scale or self.scale

    def offers_na(self, criterion: Criterion) -> bool:
        return self.scale_of(criterion).na and criterion.veto is None
