"""People's and judges' scores side by side, as arrays in which NaN is a missing score."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jurat.providers.identity import identity
from jurat.record.model import Record
from jurat.rubric.model import Rubric
from jurat.rubric.scale import Scale
from jurat.verdict.calibration import CalibrationTarget, PassRule

Array = NDArray[Any]
NOISE = 1e-9
"""What float arithmetic may lose, so that a mean of exactly 3 is never under 3."""


def mean_of(values: Array, axis: int | tuple[int, ...] | None = None) -> Array:
    """The mean of what is present, and NaN, with no warning, where nothing is."""
    return ratio(np.nansum(values, axis), np.sum(~np.isnan(values), axis))


def ratio(above: Any, below: Any) -> Array:
    return np.asarray(above / np.where(np.abs(below) > 1e-12, below, np.nan))


def number(value: Any) -> float | None:
    return round(float(value), 12) + 0.0 if np.isfinite(value) else None


def numbered(groups: Array) -> Array:
    """Each item's group as a number from 0, with no gaps."""
    return np.unique(groups, return_inverse=True)[1]


def at_random(rows: Array, most: int | None) -> Array:
    """Up to `most` of the rows, in their order, and the same ones every time."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


@dataclass(frozen=True)
class Scores:
    """All that a fit may see. Who wrote an item is not here."""

    criteria: dict[str, CalibrationTarget]
    """Sorted by name, as the judges are."""
    judges: tuple[str, ...]
    rule: PassRule
    judged: Array
    """By item, criterion and judge."""
    channels: tuple[tuple[str, float], ...]
    """Each judge and level that has probabilities."""
    probabilities: Array
    """By item, criterion and channel."""
    people: Array
    """By item and criterion: the mean of people's ratings."""
    groups: Array

    def take(self, rows: Array) -> "Scores":
        arrays = ("judged", "probabilities", "people", "groups")
        return replace(self, **{name: getattr(self, name)[rows] for name in arrays})

    def capped(self, most: int) -> "Scores":
        return self.take(at_random(np.arange(len(self.groups)), most))

    def with_judges(self, judges: Collection[str]) -> "Scores":
        kept = [index for index, (judge, _) in enumerate(self.channels) if judge in judges]
        return replace(
            self,
            judges=tuple(judge for judge in self.judges if judge in judges),
            judged=self.judged[:, :, [judge in judges for judge in self.judges]],
            channels=tuple(self.channels[index] for index in kept),
            probabilities=self.probabilities[:, :, kept],
        )

    def each(self, name: str) -> Array:
        """One attribute of every criterion."""
        return np.array([getattr(target, name) for target in self.criteria.values()], float)

    @property
    def widths(self) -> Array:
        return np.abs(self.each("span"))

    @property
    def panel(self) -> Array:
        return mean_of(self.judged, 2)

    @property
    def labelled(self) -> Array:
        return np.asarray(~np.isnan(self.people).all(1))

    @property
    def paired(self) -> Array:
        """By item and criterion: whether both people and a judge scored it."""
        return np.asarray(~np.isnan(self.people) & ~np.isnan(self.judged).all(2))

    def margins(self, scores: Array) -> Array:
        """How far each score is on the good side of its pass mark, as a share of the scale."""
        return np.asarray((scores - self.each("pass_at")) / self.each("span"))

    def margin(self, scores: Array) -> Array:
        """The same for each item as a whole."""
        margins, weights = self.margins(scores), self.each("weight")
        if self.rule == "all":
            return np.asarray(np.fmin.reduce(np.where(weights > 0, margins, np.nan), axis=1))
        return ratio(np.nansum(margins * weights, 1), ~np.isnan(margins) @ weights)

    def passes(self, scores: Array) -> Array:
        """1 or 0 for each item, and NaN where a criterion that anyone scored for it is missing from `scores`."""
        lacking = np.isnan(scores) & ~(np.isnan(self.people) & np.isnan(self.panel)) & (self.each("weight") > 0)
        margin = self.margin(scores)
        return np.where(lacking.any(1) | np.isnan(margin), np.nan, margin >= -NOISE)


@dataclass(frozen=True)
class CalibrationItem:
    id: str
    group: str | None = None
    authors: tuple[str, ...] = ()
    length: int | None = None
    text: str = ""
    picked: bool = False
    """It was labelled because it looked hard, so it is no part of a random sample."""
    record: Record | None = None


@dataclass(frozen=True)
class CalibrationData:
    """The scores, and everything else that is measured or shown."""

    scores: Scores
    recorded: Array
    """The judges' scores that are measured: `scores.judged`, or those with the off-scale ones kept."""
    items: list[CalibrationItem]
    scales: dict[str, Scale]
    ratings: dict[str, list[list[float]]]
    """By criterion: each item's ratings, whether or not a judge scored it."""
    people_pass: Array
    panel_pass: Array
    """1, 0, or NaN for no verdict."""
    final: Array | None
    """From records: each criterion's score after consensus and challenges."""
    counts: dict[str, int]
    notes: list[str]
    mismatch: str
    """The names in people's sheet that matched nothing, if labelled items have no verdict because of them."""

    @property
    def labelled(self) -> Array:
        """Whether people gave each item a score or a verdict."""
        return np.asarray(self.scores.labelled | ~np.isnan(self.people_pass))

    @property
    def picked(self) -> Array:
        return np.array([item.picked for item in self.items])

    @property
    def records(self) -> list[Record]:
        """One for each item, or none if the judges' scores came from sheets."""
        return [item.record for item in self.items if item.record]

    @property
    def rubric(self) -> Rubric | None:
        return record.rubric if (record := self.items[0].record) else None

    def are_enough(self, judges: Collection[str], min_judges: int) -> bool:
        """Whether these judges may settle an item. As in a review, one model under two names counts once."""
        if not self.rubric:
            return len(judges) >= min_judges
        return len(set(map(identity, judges))) >= max(min_judges, self.rubric.min_judges)

    def take(self, rows: Array) -> "CalibrationData":
        return replace(
            self,
            scores=self.scores.take(rows),
            recorded=self.recorded[rows],
            items=[self.items[row] for row in np.arange(len(self.items))[rows]],
            people_pass=self.people_pass[rows],
            panel_pass=self.panel_pass[rows],
            final=None if self.final is None else self.final[rows],
        )
