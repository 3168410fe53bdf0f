"""A batch's results counted: the pass rate in all, by criterion and by column, and the commonest defects."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from jurat.artifact.dataset.columns import plain_name
from jurat.artifact.dataset.criteria import OWN_RUBRIC
from jurat.artifact.dataset.values import as_text
from jurat.common.rates import Interval, wilson
from jurat.runs.batch.pairing import NO_VERDICT
from jurat.runs.batch.result import ItemResult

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


def gaps(results: Sequence[ItemResult]) -> list[CriterionGap]:
    """Those on which most artifacts fall short come first."""
    having: dict[str, list[ItemResult]] = defaultdict(list)
    for result in results:
        for criterion in result.criteria:
            having[criterion].append(result)
    return sorted((_gap(*each) for each in having.items()), key=lambda gap: (-gap.met.failed, gap.met.rate))


def _gap(criterion: str, results: list[ItemResult]) -> CriterionGap:
    scores = [result.scores[criterion] for result in results if criterion in result.scores]
    short = sum(criterion in result.shortfalls for result in results)
    return CriterionGap(
        criterion, len(scores), short, fmean(scores) if scores else None, Rate.of(codes_on(criterion, results))
    )


def codes_on(criterion: str, results: Iterable[ItemResult]) -> list[int]:
    return [code for result in results if (code := result.exit_code_on(criterion)) is not None]


def rates_by(column: str, results: Sequence[ItemResult]) -> dict[str, Rate]:
    """For each of the column's values, lowest first. A row whose cell is a list counts under each value in it."""
    codes, wanted = defaultdict(list), plain_name(column)
    for result in results:
        cell = next((value for name, value in result.columns.items() if plain_name(name) == wanted), None)
        values = cell if isinstance(cell, list) and cell else [cell]
        for value in dict.fromkeys(as_text(each).strip() for each in values):
            codes[value or BLANK].append(result.exit_code)
    rates = {value: Rate.of(found) for value, found in codes.items()}
    return dict(sorted(rates.items(), key=lambda each: (each[1].rate, each[0])))


def mean_score(results: Sequence[ItemResult]) -> float | None:
    """None unless one rubric gave all the scores. For rows' own criteria it is HealthBench's: only the mean is clipped.

    A row that failed with no score, as an empty one does, counts there as 0.
    """
    rubrics = {result.rubric for result in results if result.rubric}
    if rubrics == {OWN_RUBRIC}:
        scores = [float(result.overall or 0) for result in results if result.exit_code not in NO_VERDICT]
        return min(1.0, max(0.0, fmean(scores))) if scores else None
    scores = [float(result.overall) for result in results if result.overall is not None and result.exit_code != 3]
    return fmean(scores) if scores and len(rubrics) == 1 else None


def common_defects(results: Sequence[ItemResult]) -> list[CommonDefect]:
    having: dict[tuple[str, str], list[str]] = defaultdict(list)
    for result in results:
        for defect in result.defects:
            having[defect.criterion, defect.what].append(result.name)
    kinds: list[tuple[str, str, set[str], list[str]]] = []
    for (criterion, what), names in sorted(having.items(), key=lambda each: -len(each[1])):
        words = set(re.findall(r"[^\W\d]{4,}", what.casefold()))
        alike = (rows for on, _, its_words, rows in kinds if on == criterion and _alike(words, its_words))
        if (rows := next(alike, None)) is not None:
            rows += names
        elif len(kinds) < _MOST_KINDS:
            kinds.append((criterion, what, words, names))
    found = (CommonDefect(on, what, len(set(rows)), (*dict.fromkeys(rows),)[:5]) for on, what, _, rows in kinds)
    return sorted(found, key=lambda defect: -defect.rows)[:_COMMONEST]


def _alike(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    return shared > 0 and shared >= _ALIKE * (len(one) + len(other) - shared)
