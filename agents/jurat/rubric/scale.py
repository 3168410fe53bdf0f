"""Scales, and which way along them is better."""

from fractions import Fraction
from functools import cached_property
from typing import Self

from pydantic import model_validator

from jurat.common.base import Model, Number, plain

MAX_LEVELS = 101


class Scale(Model):
    min: Number
    max: Number
    step: Number = Fraction(1)
    continuous: bool = False
    """Any value from `min` to `max` is a score, and `step` is not used."""
    higher_is_worse: bool = False
    na: bool = False
    """Whether "N/A" is a valid answer."""
    labels: tuple[str, ...] = ()
    """A word for each level, lowest first, such as Fail and Pass."""

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.min >= self.max:
            raise ValueError("min must be below max")
        if not self.continuous and (self.step <= 0 or (self.max - self.min) % self.step):
            raise ValueError("step must divide the distance from min to max")
        if not self.continuous and (self.max - self.min) / self.step >= MAX_LEVELS:
            raise ValueError(f"a scale has at most {MAX_LEVELS} levels; use `continuous: true`")
        if self.labels and len(self.labels) != len(self.levels):
            raise ValueError("labels: needs one for each level")
        return self

    @property
    def levels(self) -> list[Fraction]:
        """Every score, lowest first. A continuous scale has none."""
        count = 0 if self.continuous else (self.max - self.min) // self.step + 1
        return [self.min + index * self.step for index in range(count)]

    @property
    def two_level(self) -> bool:
        return not self.continuous and self.min + self.step == self.max

    @property
    def worst(self) -> Fraction:
        return self.max if self.higher_is_worse else self.min

    @property
    def best(self) -> Fraction:
        return self.min if self.higher_is_worse else self.max

    @property
    def tolerance(self) -> Fraction:
        """How far two scores may differ and still agree."""
        if self.continuous:
            return (self.max - self.min) / 5
        return Fraction(0) if self.two_level else self.step

    @property
    def next_best(self) -> Fraction:
        """The best score that clearly falls short of the best."""
        return self.at_merit(1 - (self.tolerance or self.step) / (self.max - self.min))

    def merit(self, score: Fraction) -> Fraction:
        """0 for the worst score and 1 for the best: the key by which scores are compared."""
        merit = self._merits.get(score.as_integer_ratio())
        return (score - self.worst) / (self.best - self.worst) if merit is None else merit

    @cached_property
    def _merits(self) -> dict[tuple[int, int], Fraction]:
        """Of each level. Fractions are slow to divide and to hash, and a verdict asks for these many times."""
        levels = self.levels[::-1] if self.higher_is_worse else self.levels
        return {level.as_integer_ratio(): Fraction(index, len(levels) - 1) for index, level in enumerate(levels)}

    def at_merit(self, merit: Fraction) -> Fraction:
        """The inverse of `merit`, which carries a score from one scale to another."""
        return self.worst + merit * (self.best - self.worst)

    def label(self, score: Fraction) -> str:
        return self.labels[self.levels.index(score)] if self.labels and score in self else str(plain(score))

    def worse(self, score: Fraction, than: Fraction) -> bool:
        return score > than if self.higher_is_worse else score < than

    def __contains__(self, score: Fraction) -> bool:
        return self.min <= score <= self.max if self.continuous else score.as_integer_ratio() in self._merits

    def __str__(self) -> str:
        steps = "" if self.continuous else f" in steps of {plain(self.step)}"
        return f"{plain(self.min)} to {plain(self.max)}{steps}"
