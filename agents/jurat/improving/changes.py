"""What a proposal may change: weights, anchors and guidance. Never a veto, a gate, a bar or a question."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import Field, FiniteFloat

from jurat.common.base import Model, exact, plain
from jurat.common.errors import InputError
from jurat.rubric.model import Criterion, Dimension, Rubric, Text
from jurat.rubric.rules import faults
from jurat.rubric.shares import shares

Kind = Literal["weights", "anchors", "guidance"]
MAX_ANCHOR = 1_000
MAX_GUIDANCE = 2_000
PLACES = 4
LEAST = 10**-PLACES


class Changes(Model):
    weights: dict[str, Annotated[FiniteFloat, Field(ge=0)]] = Field(default_factory=dict)
    """Each criterion's share of the overall score. One left out keeps its own, and all are scaled to add up."""
    anchors: dict[str, dict[str, Annotated[Text, Field(max_length=MAX_ANCHOR)]]] = Field(default_factory=dict)
    """By criterion and score."""
    guidance: dict[str, Annotated[Text, Field(max_length=MAX_GUIDANCE)]] = Field(default_factory=dict)
    """By criterion: what is added to its guidance."""


def rewordable(rubric: Rubric) -> list[str]:
    """New words could loosen a veto as surely as a new number, so a criterion that has one keeps its own."""
    return [name for name, criterion in rubric.criteria.items() if not criterion.veto and not criterion.count]


def anchors_of(rubric: Rubric, name: str) -> dict[str, str]:
    """With a blank for each end of the scale that has none."""
    criterion = rubric.criteria[name]
    scale, described = rubric.scale_of(criterion), set(map(Fraction, criterion.anchors))
    blanks = {str(plain(end)): "" for end in (scale.min, scale.max) if end not in described}
    return dict(sorted((criterion.anchors | blanks).items(), key=lambda anchor: Fraction(anchor[0])))


def changed(rubric: Rubric, changes: Changes) -> Rubric:
    worded = changes.anchors.keys() | changes.guidance.keys()
    if unknown := (changes.weights.keys() | worded) - rubric.criteria.keys():
        raise InputError(f"the proposal names {min(unknown)!r}, which is no criterion of {rubric.id}")
    if fixed := worded - set(rewordable(rubric)):
        raise InputError(f"the proposal rewords {min(fixed)}, which carries a veto or is counted by code")
    dimensions = _reweighted(rubric, changes.weights) if changes.weights else rubric.dimensions

    def reworded(c: Criterion) -> Criterion:
        guidance = f"{c.guidance.rstrip()} {added}".lstrip() if (added := changes.guidance.get(c.id)) else c.guidance
        return c.model_copy(update={"anchors": c.anchors | changes.anchors.get(c.id, {}), "guidance": guidance})

    dimensions = tuple(d.model_copy(update={"criteria": tuple(map(reworded, d.criteria))}) for d in dimensions)
    proposed = rubric.changed(dimensions=dimensions)
    if fault := next(faults(proposed), None):
        raise InputError(f"the proposal is not a sound rubric: {fault}")
    return proposed


def _reweighted(rubric: Rubric, weights: Mapping[str, float]) -> tuple[Dimension, ...]:
    """No weight falls to nothing, and one that was nothing stays so."""
    before = shares(rubric)
    wanted = {name: weights.get(name, share) if share else 0 for name, share in before.items()}
    if not (largest := max(wanted.values())):
        raise InputError("the proposal gives every criterion a weight of zero")
    whole = sum(weight / largest for weight in wanted.values())
    after = {name: exact(max(round(w / largest / whole, PLACES), LEAST)) for name, w in wanted.items() if before[name]}
    after[max(after, key=after.__getitem__)] += 1 - sum(after.values())  # what rounding lost
    total = rubric.total_weight

    def dimensions() -> Iterator[Dimension]:
        for d in rubric.dimensions:
            parts = [after.get(c.id, Fraction(0)) for c in d.criteria]
            # A sum keeps its total, on which its bars rest.
            weight, times = (Fraction(1), total) if rubric.aggregation == "sum" else (sum(parts), Fraction(1))
            criteria = (c.model_copy(update={"weight": p * times}) for c, p in zip(d.criteria, parts, strict=True))
            yield d.model_copy(update={"weight": weight, "criteria": tuple(criteria)}) if d.weight else d

    return tuple(dimensions())


def differences(before: Rubric, after: Rubric) -> Iterator[str]:
    was, now = shares(before), shares(after)
    for name, criterion in after.criteria.items():
        if abs(was[name] - now[name]) >= 5 * LEAST:
            yield f"{name}: its share goes from {was[name]:.1%} to {now[name]:.1%}"
        if added := criterion.guidance.removeprefix(before.criteria[name].guidance.rstrip()).strip():
            yield f'{name}: its guidance gains "{added}"'
        for score, text in criterion.anchors.items():
            if (old := before.criteria[name].anchors.get(score, "")) != text:
                yield f'{name}, {score}: "{old}" becomes "{text}"'
