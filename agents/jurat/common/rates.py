"""Pass rates with their intervals, and the exact test of whether one has changed on the same items."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

ALPHA = 0.05
"""A change is real if its two-sided p-value is below this. Intervals are at 1 - ALPHA."""
POWER = 0.8
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)

Interval = tuple[float, float]
Tally = tuple[int, int]
"""How many of an item's runs passed, and how many there were."""


def wilson(passed: float, total: float, z: float = _Z) -> Interval:
    if not total:
        return 0.0, 1.0
    centre = (passed + z * z / 2) / (total + z * z)
    half = z * math.sqrt(passed * (total - passed) / total + z * z / 4) / (total + z * z)
    return (centre - half if passed else 0.0), (centre + half if passed < total else 1.0)


def p_value(pairs: Sequence[tuple[Tally, Tally]]) -> float:
    """Of no change, given each item's runs before and after. It is exact and two-sided.

    If nothing changed, an item's passes fall among its runs at random, so those that fall after are hypergeometric, and
    the test is on their sum. With one run on each side this is McNemar's test, and with one item Fisher's.
    """
    import numpy as np

    varied = [(before, after) for before, after in pairs if 0 < before[0] + after[0] < before[1] + after[1]]
    observed = sum(after[0] for _, after in varied)
    if all(before[1] == after[1] == 1 for before, after in varied):
        return sign_test(observed, len(varied) - observed)
    chances = np.ones(1)
    for (passed, runs), (passed_after, runs_after) in varied:
        passes, total = passed + passed_after, runs + runs_after
        ways = [math.comb(passes, k) * math.comb(total - passes, runs_after - k) for k in range(runs_after + 1)]
        chances = np.convolve(chances, [each / math.comb(total, runs_after) for each in ways])
    return min(1.0, 2 * float(min(chances[: observed + 1].sum(), chances[observed:].sum())))


def sign_test(improved: int, regressed: int) -> float:
    """`p_value` for items that ran once on each side, from those that flipped."""
    if improved == regressed:
        return 1.0
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(improved, regressed), improved + regressed, 0.5)))


def paired_interval(improved: float, regressed: float, pairs: int, z: float = _Z) -> Interval:
    """For the difference of two rates on the same items (Bonett and Price, 2012)."""
    up, down = (improved + 1) / (pairs + 2), (regressed + 1) / (pairs + 2)
    half = z * math.sqrt((up + down - (up - down) ** 2) / (pairs + 2))
    return max(-1.0, up - down - half), min(1.0, up - down + half)


def holm(p_values: Sequence[float]) -> list[float]:
    """Each corrected for how many there are, so that the chance of any false alarm stays at `ALPHA`."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, p_values[index] * (len(p_values) - rank)))
        corrected[index] = highest
    return corrected


@dataclass(frozen=True)
class Flips:
    """Items that were each judged once before and once after."""

    pairs: int
    passed_before: int
    improved: int
    regressed: int

    @classmethod
    def of(cls, pairs: Sequence[tuple[bool, bool]]) -> "Flips":
        improved, regressed = (sum(pair == flip for pair in pairs) for flip in ((False, True), (True, False)))
        return cls(len(pairs), sum(before for before, _ in pairs), improved, regressed)

    @property
    def difference(self) -> float:
        return (self.improved - self.regressed) / (self.pairs or 1)

    @property
    def interval(self) -> Interval:
        return paired_interval(self.improved, self.regressed, self.pairs)

    @property
    def p_value(self) -> float:
        return sign_test(self.improved, self.regressed)

    @property
    def too_few(self) -> bool:
        """Not even the failure of every item that passed could be told from chance."""
        return sign_test(0, self.passed_before) >= ALPHA

    @property
    def is_regression(self) -> bool:
        """With too few items to test, any fall counts."""
        return self.regressed > self.improved and (self.p_value < ALPHA or self.too_few)

    @property
    def more_to_settle(self) -> int | None:
        """About how many more items would show this difference with `POWER` (Connor, 1987). None if there is none."""
        if self.improved == self.regressed:
            return None
        if self.p_value < ALPHA:
            return 0
        flipping, squared = (self.improved + self.regressed) / self.pairs, self.difference**2
        spread = _Z * math.sqrt(flipping) + NormalDist().inv_cdf(POWER) * math.sqrt(flipping - squared)
        for_being_exact = 1 / abs(self.difference)
        return max(1, math.ceil(spread**2 / squared + 2 * for_being_exact) - self.pairs)
