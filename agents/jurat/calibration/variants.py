"""Other ways to run the review, and the verdicts that each would have given from the answers already stored."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

import numpy as np

from jurat.calibration import records
from jurat.calibration.data import NOISE, Array, CalibrationData, Scores, at_random
from jurat.calibration.selection import folds
from jurat.common.base import exact, plain
from jurat.rubric.model import Rubric, When
from jurat.verdict.decide import decide

Kind = Literal["current", "judge", "panel", "quick", "pass_mark", "doubtful", "precedents"]
MOST_RECORDS = 1_000
"""Of more labelled records, a random sample is decided again."""
LARGEST_PANEL = 4
_MARK_SHIFTS = (Fraction(-1, 8), Fraction(1, 16), Fraction(1, 8), Fraction(1, 4))
"""As shares of the scale, towards its better end."""


@dataclass(frozen=True)
class Variant:
    """One way to run the review, with its verdicts."""

    name: str
    kind: Kind
    judges: tuple[str, ...]
    verdicts: Array
    """For each of `rows`: 1 for a pass, 0 for any other verdict, and NaN for none."""
    rows: Array
    usd: float | None
    calls: float
    """With `usd`, for one review."""
    toml: str = ""
    how: str = ""
    """What else to change, in a sentence."""
    certain: bool = True
    """False where no guarantee can rest on these verdicts."""


class Variants:
    """Decides the items that have people's verdict again, under other settings."""

    def __init__(self, data: CalibrationData, min_judges: int) -> None:
        self._data, self._min_judges = data, min_judges
        self._all_rows = np.flatnonzero(~np.isnan(data.people_pass))
        self._rows = at_random(self._all_rows, MOST_RECORDS if data.rubric else None)
        self._scores = data.scores.take(self._rows)
        self._records = [record for row in self._rows if (record := data.items[row].record)]
        self._rubric = data.rubric

    @property
    def could_try_precedents(self) -> bool:
        errors = self._data.panel_pass[self._rows] != self._data.people_pass[self._rows]
        return bool(self._records and not self._records[0].stamp.precedents and errors.any())

    def __iter__(self) -> Iterator[Variant]:
        judges, rows = self._scores.judges, self._all_rows
        current = Variant("as it is", "current", judges, self._data.panel_pass[rows], rows, *self._price(judges))
        yield current
        if not len(self._rows):
            return
        if len(judges) > 1:
            for judge in judges:
                yield self._of_judges(f"{judge} alone", "judge", (judge,), self._verdicts((judge,)))
        yield from self._best_panels()
        if (rubric := self._rubric) and not rubric.pass_needs_every_judge and not self._records[0].findings.quick:
            yield self._quick()
        for mark, how, verdicts in self._pass_marks():
            name = f"pass at {mark:g}"
            yield replace(current, name=name, kind="pass_mark", how=how, verdicts=verdicts, rows=self._rows)

    def doubtful(self) -> Variant | None:
        """The other answer to whether a doubtful defect counts. None if no judge found one."""
        with_doubt = [any("doubtful" in defect.votes.values() for defect in r.defects) for r in self._records]
        if not (rubric := self._rubric) or not any(with_doubt):
            return None
        verdicts, counts = self._data.panel_pass[self._rows].copy(), not rubric.doubtful_counts
        changed = rubric.changed(doubtful_counts=counts)
        for index in np.flatnonzero(with_doubt):
            verdicts[index] = records.passed(decide(changed, self._records[index].findings))
        name = "doubtful defects count" if counts else "doubtful defects don't count"
        how = f"In the rubric, set `doubtful_counts: {str(counts).lower()}`."
        judges = self._scores.judges
        return Variant(name, "doubtful", judges, verdicts, self._rows, *self._price(judges), how=how)

    def _of_judges(self, name: str, kind: Kind, judges: tuple[str, ...], verdicts: Array) -> Variant:
        models = self._records[0].stamp.models if self._records else ()
        panel = {"judges": judges} | {model.role: model.requested for model in models if model.role != "judge"}
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in panel.items())
        toml, enough = "\n".join(["[panel]", *lines]), self._data.are_enough(judges, self._min_judges)
        return Variant(name, kind, judges, verdicts, self._rows, *self._price(judges), toml=toml, certain=enough)

    def _verdicts(self, judges: tuple[str, ...], held: Array | None = None, *, challenged: bool = True) -> Array:
        chosen = np.arange(len(self._rows)) if held is None else np.flatnonzero(held)
        if not (self._rubric and self._rubric.statuses):
            scores = self._scores.take(chosen)
            return scores.passes(scores.with_judges(judges).panel)
        found = (self._records[index] for index in chosen)
        return np.array(
            [records.passed(records.decide_again(record, judges, challenged=challenged)) for record in found]
        )

    def _best_panels(self) -> Iterator[Variant]:
        """Each item's verdict is that of the panel chosen without its group."""
        people, groups = self._data.people_pass[self._rows], self._scores.groups
        sizes = range(2, min(len(self._scores.judges), LARGEST_PANEL + 1))
        if not sizes or len(set(groups)) < 2:
            return
        by_fold = [(held, _best_first(self._scores.take(~held), people[~held], sizes[-1])) for held in folds(groups)]
        order = _best_first(self._scores, people, sizes[-1])
        for size in sizes:
            verdicts = np.full(len(people), np.nan)
            for held, chosen in by_fold:
                verdicts[held] = self._verdicts(tuple(chosen[:size]), held)
            judges = tuple(sorted(order[:size]))
            yield self._of_judges(f"best {size}: {', '.join(judges)}", "panel", judges, verdicts)

    def _quick(self) -> Variant:
        """These judges had an extractor's help, so only `--try quick` can show what they do without it."""
        judges = self._scores.judges
        verdicts, price = self._verdicts(judges, challenged=False), self._price(judges, only_judges=True)
        how = "Measure it with --try quick."
        return Variant("--quick (estimate)", "quick", judges, verdicts, self._rows, *price, how=how, certain=False)

    def _pass_marks(self) -> Iterator[tuple[float, str, Array]]:
        if self._rubric and self._rubric.statuses:
            for mark, how, rubric in _with_other_marks(self._rubric):
                yield mark, how, np.array([records.passed(decide(rubric, each.findings)) for each in self._records])
            return
        scores, scales = self._scores, self._data.scales.values()
        marks = {(target.pass_at, target.span) for target in scores.criteria.values()}
        if len(marks) > 1 or any(scale.two_level for scale in scales):
            return
        target, margin = next(iter(scores.criteria.values())), scores.margin(scores.panel)
        no_verdict = np.isnan(scores.passes(scores.panel))
        for shift in map(float, _MARK_SHIFTS):
            if target.min < (mark := target.pass_at + shift * target.span) <= target.max:
                verdicts = np.where(no_verdict, np.nan, margin >= shift - NOISE)
                yield mark, f"Pass an item only if the judges give it {mark:g} or better.", verdicts

    def _price(self, judges: Sequence[str], *, only_judges: bool = False) -> tuple[float | None, float]:
        if not self._records:
            return None, len(judges)
        return records.price_of(self._records, judges, only_judges=only_judges)


def _best_first(scores: Scores, people: Array, most: int) -> list[str]:
    """Adds, one at a time, the judge with whom the panel's margin follows people's verdicts most closely."""

    def closeness(judges: list[str]) -> float:
        margin = scores.margin(scores.with_judges(tuple(judges)).panel)
        margin = np.where(np.isnan(margin), -1, margin)
        spread = margin.std() * people.std()
        return float(((margin - margin.mean()) * (people - people.mean())).mean() / spread) if spread > NOISE else -1

    chosen: list[str] = []
    while len(chosen) < most:
        chosen.append(max((j for j in scores.judges if j not in chosen), key=lambda j: closeness([*chosen, j])))
    return chosen


def _with_other_marks(rubric: Rubric) -> Iterator[tuple[float, str, Rubric]]:
    """The rubric with other bounds on the status that lies next to a pass."""
    bounded = [status for status in rubric.statuses if status.outcome != "pass" and status.when.bounds]
    is_pass_or_fail = rubric.aggregation == "all_pass" or (len(rubric.criteria) == 1 and rubric.scale.two_level)
    if not bounded or rubric.parts or is_pass_or_fail:
        return
    status, times = bounded[-1], rubric.total_weight if rubric.aggregation == "sum" else 1
    bound, now = next(iter(status.when.bounds.items()))
    for shift in _MARK_SHIFTS:
        mark = exact(round(float(now + shift * (rubric.scale.best - rubric.scale.worst) * times), 2))
        if rubric.scale.min * times < mark < rubric.scale.max * times:
            moved = status.model_copy(update={"when": When.model_validate(dict(status.when) | {bound: mark})})
            statuses = tuple(moved if each is status else each for each in rubric.statuses)
            how = f"In the rubric's status {status.name}, set `{bound}: {plain(mark)}`."
            yield float(mark), how, rubric.changed(statuses=statuses)
