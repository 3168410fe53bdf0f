"""A batch's lines counted: the pass rate in all, by criterion and by column, and the commonest defects."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from jurat.artifact.dataset.columns import plain_name
from jurat.artifact.dataset.criteria import OWN_RUBRIC
from jurat.artifact.dataset.values import as_text
from jurat.common.rates import Interval, wilson
from jurat.runs.batch.line import Line, RowFault

BLANK = "(blank)"
_COMMONEST = 10
_MOST_KINDS = 300
_ALIKE = 0.4
"""The share of their words that two defects have in common, to count as one kind."""


@dataclass(frozen=True)
class Rate:
    total: int
    passed: int
    """With no person required."""
    failed: int
    undecided: int
    """Bad input, unverified, or waiting for a person."""
    rate: float
    interval: Interval

    @classmethod
    def of(cls, exit_codes: Iterable[int]) -> "Rate":
        codes = Counter(exit_codes)
        total, passed = codes.total(), codes[0]
        return cls(total, passed, codes[1], total - passed - codes[1], passed / (total or 1), wilson(passed, total))


@dataclass(frozen=True)
class CriterionGap:
    """One criterion, across the artifacts to which it applies, whatever their rubrics."""

    criterion: str
    scored: int
    short: int
    mean: float | None
    met: Rate


@dataclass(frozen=True)
class CommonDefect:
    """Defects on one criterion that are described in much the same words."""

    criterion: str
    what: str
    """The commonest wording."""
    rows: int
    examples: tuple[str, ...]
    """The first few rows that have it."""


def gaps(lines: Sequence[Line]) -> list[CriterionGap]:
    """Those on which most artifacts fall short come first."""
    having: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        for criterion in line.criteria:
            having[criterion].append(line)
    return sorted((_gap(*each) for each in having.items()), key=lambda gap: (-gap.met.failed, gap.met.rate))


def _gap(criterion: str, lines: list[Line]) -> CriterionGap:
    scores = [line.scores[criterion] for line in lines if criterion in line.scores]
    short = sum(criterion in line.shortfalls for line in lines)
    return CriterionGap(
        criterion, len(scores), short, fmean(scores) if scores else None, Rate.of(codes_on(criterion, lines))
    )


def codes_on(criterion: str, lines: Iterable[Line]) -> list[int]:
    return [code for line in lines if (code := line.exit_code_on(criterion)) is not None]


def rates_by(column: str, lines: Sequence[Line]) -> dict[str, Rate]:
    """For each of the column's values, lowest first. A row whose cell is a list counts under each value in it."""
    codes, wanted = defaultdict(list), plain_name(column)
    for line in lines:
        cell = next((value for name, value in line.columns.items() if plain_name(name) == wanted), None)
        values = cell if isinstance(cell, list) and cell else [cell]
        for value in dict.fromkeys(as_text(each).strip() for each in values):
            codes[value or BLANK].append(line.exit_code)
    rates = {value: Rate.of(found) for value, found in codes.items()}
    return dict(sorted(rates.items(), key=lambda each: (each[1].rate, each[0])))


def mean_score(lines: Sequence[Line]) -> float | None:
    """None unless one rubric gave all the scores. For rows' own criteria it is HealthBench's: only the mean is clipped.

    A row that failed with no score, as an empty one does, counts there as 0.
    """
    rubrics = {line.rubric for line in lines if line.rubric}
    if rubrics == {OWN_RUBRIC}:
        scores = [float(line.overall or 0) for line in lines if line.exit_code not in (2, 3)]
        return min(1.0, max(0.0, fmean(scores))) if scores else None
    scores = [float(line.overall) for line in lines if line.overall is not None and line.exit_code != 3]
    return fmean(scores) if scores and len(rubrics) == 1 else None


def common_defects(lines: Sequence[Line]) -> list[CommonDefect]:
    having: dict[tuple[str, str], list[str]] = defaultdict(list)
    for line in lines:
        for fault in line.defects:
            having[fault.criterion, fault.what].append(line.name)
    kinds: list[tuple[RowFault, set[str], list[str]]] = []
    for (criterion, what), names in sorted(having.items(), key=lambda each: -len(each[1])):
        words = set(re.findall(r"[^\W\d]{4,}", what.casefold()))
        alike = (rows for first, its, rows in kinds if first.criterion == criterion and _alike(words, its))
        if (rows := next(alike, None)) is not None:
            rows += names
        elif len(kinds) < _MOST_KINDS:
            kinds.append((RowFault(criterion, "", what), words, names))
    found = (CommonDefect(f.criterion, f.what, len(set(rows)), (*dict.fromkeys(rows),)[:5]) for f, _, rows in kinds)
    return sorted(found, key=lambda defect: -defect.rows)[:_COMMONEST]


def _alike(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    return shared > 0 and shared >= _ALIKE * (len(one) + len(other) - shared)
