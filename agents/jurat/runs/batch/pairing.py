"""A against B: two batches' results paired by id, and whether the difference is more than chance."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from jurat.common.errors import InputError
from jurat.common.rates import ALPHA, Flips, Interval, holm
from jurat.runs.batch.result import ItemResult

Pair = tuple[ItemResult, ItemResult]
Finding = Literal["better", "worse", "unsettled"]
NO_VERDICT = (2, 3)
"""The exit codes of bad input and of an unverified review."""


@dataclass(frozen=True)
class Flip:
    """A row that passed in one batch only."""

    name: str
    change: Literal["improved", "regressed"]
    why: str
    """What is wrong with it in the batch where it does not pass."""
    criteria: tuple[str, ...]
    """Those that flipped with it."""
    before: ItemResult
    after: ItemResult


@dataclass(frozen=True)
class CriterionChange:
    criterion: str
    pairs: int
    improved: int
    regressed: int
    difference: float
    interval: Interval
    p_value: float
    """Corrected for the number of criteria."""
    finding: Finding


@dataclass(frozen=True)
class BatchComparison:
    """Over the rows that have a verdict in both. B is the second, and "better" means that B is."""

    a: str
    b: str
    pairs: int
    rate_a: float
    rate_b: float
    improved: int
    regressed: int
    difference: float
    interval: Interval
    p_value: float
    finding: Finding
    more_rows: int | None
    """About how many would settle a difference of this size. None if there is no difference."""
    identical: int
    """Pairs with the same text."""
    criteria: tuple[CriterionChange, ...]
    flipped: tuple[Flip, ...]
    """Regressions first."""
    only_a: tuple[str, ...]
    only_b: tuple[str, ...]
    no_verdict: tuple[str, ...]
    """In both, and left out: bad input or unverified in either."""
    notes: tuple[str, ...]


def as_paired(name: str) -> str:
    """A data frame with a gap in its ids writes 1 as 1.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", name)


def key_of(result: ItemResult) -> str:
    return as_paired(result.key or result.name)


def paired(before: Sequence[ItemResult], after: Sequence[ItemResult]) -> list[Pair]:
    """By the id as it is written or, failing that, as `as_paired` reads it."""
    earlier, later = ({result.key or result.name: result for result in results} for results in (before, after))
    left = {key_of(result): result for name, result in earlier.items() if name not in later}
    return [(one, result) for name, result in later.items() if (one := earlier.get(name) or left.get(key_of(result)))]


def compare_results(a: Sequence[ItemResult], b: Sequence[ItemResult], names: tuple[str, str]) -> BatchComparison:
    both = paired(a, b)
    pairs = [pair for pair in both if _has_verdicts(pair)]
    if not pairs:
        cause = "has a verdict in both" if both else "is in both: rows are paired by id, or else by their input"
        raise InputError(f"{names[0]} and {names[1]} can't be compared, since no row {cause}.")
    flips = Flips.of([(one.passed, other.passed) for one, other in pairs])
    shared = {key_of(one) for one, _ in both}
    flipped = [_flip(*pair) for pair in pairs if pair[0].passed != pair[1].passed]
    return BatchComparison(
        *names,
        pairs=flips.pairs,
        rate_a=flips.passed_before / flips.pairs,
        rate_b=(flips.passed_before + flips.improved - flips.regressed) / flips.pairs,
        improved=flips.improved,
        regressed=flips.regressed,
        difference=flips.difference,
        interval=flips.interval,
        p_value=flips.p_value,
        finding=_finding(flips, flips.p_value),
        more_rows=flips.more_to_settle,
        identical=sum(one.text is not None and one.text == other.text for one, other in pairs),
        criteria=_by_criterion(pairs),
        flipped=tuple(sorted(flipped, key=lambda flip: flip.change == "improved")),
        only_a=tuple(result.name for result in a if key_of(result) not in shared),
        only_b=tuple(result.name for result in b if key_of(result) not in shared),
        no_verdict=tuple(pair[1].name for pair in both if not _has_verdicts(pair)),
        notes=tuple(_notes(pairs)),
    )


def _has_verdicts(pair: Pair) -> bool:
    return not any(result.exit_code in NO_VERDICT for result in pair)


def _finding(flips: Flips, p_value: float) -> Finding:
    return "unsettled" if p_value >= ALPHA else "better" if flips.difference > 0 else "worse"


def _on_criteria(before: ItemResult, after: ItemResult) -> dict[str, tuple[bool, bool]]:
    codes = {name: (before.exit_code_on(name), after.exit_code_on(name)) for name in after.criteria}
    return {name: (was == 0, now == 0) for name, (was, now) in codes.items() if was is not None}


def _flip(before: ItemResult, after: ItemResult) -> Flip:
    as_the_row = before.passed, after.passed
    criteria = tuple(name for name, pair in _on_criteria(before, after).items() if pair == as_the_row)
    if after.passed:
        return Flip(after.name, "improved", before.why, criteria, before, after)
    return Flip(after.name, "regressed", after.why, criteria, before, after)


def _by_criterion(pairs: Sequence[Pair]) -> tuple[CriterionChange, ...]:
    passes = defaultdict(list)
    for pair in pairs:
        for name, before_and_after in _on_criteria(*pair).items():
            passes[name].append(before_and_after)
    flips = {name: Flips.of(found) for name, found in passes.items()}
    changes = (
        CriterionChange(name, it.pairs, it.improved, it.regressed, it.difference, it.interval, p, _finding(it, p))
        for (name, it), p in zip(flips.items(), holm([it.p_value for it in flips.values()]), strict=True)
    )
    return tuple(sorted(changes, key=lambda change: (change.p_value, change.difference)))


def _notes(pairs: Sequence[Pair]) -> list[str]:
    notes = []
    if other := sum(_rubrics_differ(*pair) for pair in pairs):
        notes.append(f"{other:,} of the rows were judged by another rubric, or another version of it, in each batch.")
    if same := sum(a.text is not None and a.text == b.text and a.passed != b.passed for a, b in pairs):
        notes.append(
            f"{same:,} of the flipped rows have the same output in both batches, so something else differs: "
            "their task, the rubric, the panel, a person's decision, or judges that were asked afresh."
        )
    return notes


def _rubrics_differ(a: ItemResult, b: ItemResult) -> bool:
    return a.rubric != b.rubric or (None not in (a.rubric_hash, b.rubric_hash) and a.rubric_hash != b.rubric_hash)
