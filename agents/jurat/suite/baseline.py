"""Comparing how often fixtures meet their expectations with how often they did before."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt
from pathlib import Path
from statistics import NormalDist, fmean
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from jurat.base import Model
from jurat.errors import InputError, check_version
from jurat.files import build, read_data, write_whole
from jurat.suite.results import Result

CONFIDENCE = 0.95


class Tally(Model):
    met: Annotated[int, Field(ge=0)]
    runs: Annotated[int, Field(ge=1)]

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.met > self.runs:
            raise ValueError("met is above runs")
        return self


class Baseline(Model):
    format_version: Literal[1]
    fixtures: dict[str, Tally] = Field(min_length=1)
    """By their paths from the baseline's own folder."""


@dataclass(frozen=True)
class Change:
    """In the share of runs that meet their expectations."""

    before: float
    after: float
    low: float
    high: float

    @property
    def is_regression(self) -> bool:
        return self.high < 0


@dataclass(frozen=True)
class Comparison:
    overall: Change
    fixtures: dict[str, Change]
    regressions: tuple[str, ...]
    excused: tuple[str, ...]
    """Fixtures that failed, but no more than noise or the baseline explains."""
    new: tuple[str, ...]
    absent: tuple[str, ...]
    too_few_runs: bool
    """Not even the failure of every run would show as a regression, so no fall is put down to noise."""


def load_baseline(path: Path) -> Baseline:
    data = read_data(path)
    check_version(data, path)
    if not isinstance(data, dict) or data.get("format_version") != 1 or not isinstance(data.get("fixtures"), dict):
        raise InputError(f"{path}: not a baseline of format_version 1. `jurat test --save-baseline FILE` writes one.")
    return build(Baseline, data, path)


def save_baseline(results: Sequence[Result], path: Path) -> None:
    tallies = dict(sorted((_name(result, path), _tally(result)) for result in results))
    data = Baseline(format_version=1, fixtures=tallies).model_dump()
    write_whole(path, f"{json.dumps(data, indent=2, ensure_ascii=False)}\n".encode())


def _name(result: Result, baseline: Path) -> str:
    return Path(os.path.relpath(result.name, baseline.parent.resolve())).as_posix()


def _tally(result: Result) -> Tally:
    return Tally(met=result.met, runs=len(result.runs))


def compare(results: Sequence[Result], baseline: Baseline, path: Path) -> Comparison | None:
    """None if no fixture of the baseline was judged."""
    earlier = {result.name: baseline.fixtures.get(_name(result, path)) for result in results}
    pairs = {r.name: (before, _tally(r)) for r in results if r.judged and (before := earlier[r.name])}
    if not pairs:
        return None
    overall, changes = changes_in(pairs)
    worst, each_worst = changes_in({name: (a, Tally(met=0, runs=b.runs)) for name, (a, b) in pairs.items()})
    too_few = not any(change.is_regression for change in (worst, *each_worst.values()))
    # A review that asks no language model gives the same verdict every time, so there a fall is never noise.
    exact = {result.name for result in results if not any(record.calls for record in result.records)}
    fell = [name for name, change in changes.items() if change.after < change.before]
    regressions = [n for n in fell if too_few or n in exact or overall.is_regression or changes[n].is_regression]
    return Comparison(
        overall,
        changes,
        tuple(regressions),
        excused=tuple(name for name, change in changes.items() if change.after < 1 and name not in regressions),
        new=tuple(name for name, before in earlier.items() if not before),
        absent=tuple(sorted(baseline.fixtures.keys() - {_name(result, path) for result in results})),
        too_few_runs=too_few,
    )


def changes_in(pairs: dict[str, tuple[Tally, Tally]]) -> tuple[Change, dict[str, Change]]:
    """The suite's change, and each fixture's. Those share one error rate, or a large suite would always fail."""
    before, after = zip(*pairs.values(), strict=True)
    each = 1 - (1 - CONFIDENCE) / len(pairs)
    return _change(before, after, CONFIDENCE), {name: _change([a], [b], each) for name, (a, b) in pairs.items()}


def _change(before: Sequence[Tally], after: Sequence[Tally], confidence: float) -> Change:
    """Newcombe's interval for a difference of two proportions, from the Wilson interval of each."""
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    (was, was_low, was_high), (now, now_low, now_high) = _wilson(before, z), _wilson(after, z)
    below, above = hypot(now - now_low, was_high - was), hypot(now_high - now, was - was_low)
    return Change(was, now, now - was - below, now - was + above)


def _wilson(tallies: Sequence[Tally], z: float) -> tuple[float, float, float]:
    """Every fixture weighs the same however often it ran, and `runs` is the size of a sample that is as precise."""
    rate, runs = fmean(t.met / t.runs for t in tallies), len(tallies) ** 2 / sum(1 / t.runs for t in tallies)
    centre = (rate + z * z / (2 * runs)) / (1 + z * z / runs)
    half = z * sqrt(rate * (1 - rate) / runs + z * z / (4 * runs * runs)) / (1 + z * z / runs)
    return rate, centre - half, centre + half
