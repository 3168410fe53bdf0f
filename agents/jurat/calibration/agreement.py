"""How closely two sets of scores agree, with intervals from a bootstrap of whole groups."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from scipy.sparse import csr_array

from jurat.calibration.data import NOISE, Array, CalibrationData, mean_of, number, ratio
from jurat.common.base import Model
from jurat.common.rates import Interval, paired_interval, wilson
from jurat.common.text import count
from jurat.rubric.scale import Scale

MIN_GROUPS = 5
MAX_CONFUSION = 21
_CELLS_AT_ONCE = 1_000_000
"""Pairs of scores times resamples. All at once would take a gigabyte for 10,000 items."""


class Agreement(Model):
    """With people's mean score. A figure that is not defined for these scores is None."""

    n: int
    unverified: int
    """People scored it, and this judge gave no valid score."""
    exact: float | None = None
    adjacent: float | None = None
    qwk: float | None = None
    spearman: float | None = None
    rmse: float | None = None
    bias: float | None = None
    """The judge's score less people's."""
    false_passes: int = 0
    false_fails: int = 0
    false_pass_rate: float | None = None
    """Of the judge's passes, the share that people failed."""
    false_fail_rate: float | None = None
    """Of the judge's fails, the share that people passed."""
    macro_f1: float | None = None
    """Of pass and fail."""
    confusion: tuple[tuple[int, ...], ...] = ()
    """A row for each of people's levels and a column for each of the judge's, lowest first."""
    intervals: dict[str, Interval]


class ScoreComparison(Model):
    """One criterion, or all of them pooled."""

    n: int
    levels: tuple[float, ...]
    pass_at: float | None
    human_alpha: float | None
    """Pooled, it is the mean of the criteria's."""
    constant_rmse: float | None
    """Of always giving people's mean score."""
    majority_exact: float | None
    """Of always giving people's most usual level."""
    panel: Agreement
    """The plain mean of the judges."""
    final: Agreement | None
    """From records: the score after consensus and challenges."""
    fitted: Agreement | None
    """Out of fold."""
    judges: dict[str, Agreement]


class PairedGain(Model):
    """An error is a verdict unlike people's, or no verdict."""

    n: int
    errors_before: int
    errors_after: int
    false_passes_before: int
    false_passes_after: int
    mended: int
    spoilt: int
    difference: float
    """In agreement with people: after less before."""
    interval: Interval | None
    """Paired, from a bootstrap of whole groups, and no narrower than Bonett and Price's."""
    helps: bool
    """The whole interval is above zero."""
    statement: str


class Bootstrap:
    """The same resamples serve every figure. Each is a weight for each group, and the first is the data as they are."""

    def __init__(self, groups: Array, confidence: float) -> None:
        names, self.group = np.unique(groups, return_inverse=True)
        draws, size = 500 if len(groups) <= 2000 else 200, len(names)
        drawn = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), draws)
        self.weights = np.vstack([np.ones(size), drawn])
        self.confidence, self.z = confidence, NormalDist().inv_cdf((1 + confidence) / 2)
        self._tails = (1 - confidence) / 2, (1 + confidence) / 2

    def means(self, rows: Array, columns: Sequence[Array]) -> Array:
        """Each column's mean in each resample. `rows` says which item each value belongs to."""
        group, size = self.group[rows], self.weights.shape[1]
        sums = np.array([np.bincount(group, column, size) for column in columns])
        return ratio(sums @ self.weights.T, self.weights @ np.bincount(group, minlength=size))

    def interval(self, rows: Array, values: Array) -> Interval | None:
        defined = values[1:][np.isfinite(values[1:])]
        if len(np.unique(self.group[rows])) < MIN_GROUPS or len(defined) < len(values) / 2:
            return None
        low, high = np.quantile(defined, self._tails)
        return float(low), float(high)


def _widened(resampled: Interval, formula: Interval) -> Interval:
    """Resamples hold no case that the data lack, so with few errors their interval is too narrow, or a single point."""
    return min(resampled[0], formula[0]), max(resampled[1], formula[1])


def levels_of(scale: Scale) -> list[float]:
    """A continuous scale is cut into fifths, the distance within which a review takes two scores to agree."""
    levels = scale.levels or [scale.min + scale.tolerance * step for step in range(6)]
    return [float(level) for level in levels]


def _level(scores: Array, levels: Sequence[float]) -> Array:
    """The number of the nearest level; a half goes up."""
    steps = (scores - levels[0]) / (levels[1] - levels[0])
    return np.asarray(np.clip(np.floor(steps + 0.5 + NOISE), 0, len(levels) - 1))


def agreement(
    judge: Array,
    people: Array,
    bootstrap: Bootstrap,
    levels: Sequence[float],
    pass_at: Array | float,
    sign: Array | float,
) -> Agreement:
    """The scores are by item, or by item and criterion. `sign` is negative where higher is worse."""
    paired = ~np.isnan(judge) & ~np.isnan(people)
    unverified = int((np.isnan(judge) & ~np.isnan(people)).sum())
    if not paired.any():
        return Agreement(n=0, unverified=unverified, intervals={})
    rows, x, y = np.nonzero(paired)[0], judge[paired], people[paired]
    a, b = _level(x, levels), _level(y, levels)
    says, truly = (((scores - pass_at) * sign >= -NOISE)[paired] for scores in (judge, people))
    columns = [a == b, np.abs(a - b) <= 1, (x - y) ** 2, x - y, (a - b) ** 2, a, b, a * a + b * b]
    means = bootstrap.means(rows, [*columns, says, says & ~truly, ~says & truly])
    exact, adjacent, squared, bias, observed, mean_a, mean_b, squares, passes, false_pass, false_fail = means
    right_pass, right_fail, wrong = passes - false_pass, 1 - passes - false_fail, false_pass + false_fail
    figures = {
        "exact": exact,
        "adjacent": adjacent,
        "qwk": 1 - ratio(observed, squares - 2 * mean_a * mean_b),
        "spearman": _spearman(x, y, bootstrap.group[rows], bootstrap.weights),
        "rmse": np.sqrt(squared),
        "bias": bias,
        "false_pass_rate": ratio(false_pass, passes),
        "false_fail_rate": ratio(false_fail, 1 - passes),
        "macro_f1": ratio(right_pass, 2 * right_pass + wrong) + ratio(right_fail, 2 * right_fail + wrong),
    }
    confusion = np.bincount((b * len(levels) + a).astype(int), minlength=len(levels) ** 2).reshape(len(levels), -1)
    intervals = {name: found for name, values in figures.items() if (found := bootstrap.interval(rows, values))}
    if "exact" in intervals:
        intervals["exact"] = _widened(intervals["exact"], wilson(int((a == b).sum()), len(x), bootstrap.z))
    return Agreement.model_validate(
        {name: number(values[0]) for name, values in figures.items()}
        | {
            "n": len(x),
            "unverified": unverified,
            "false_passes": int((says & ~truly).sum()),
            "false_fails": int((~says & truly).sum()),
            "confusion": confusion.tolist() if len(levels) <= MAX_CONFUSION else (),
            "intervals": intervals,
        }
    )


def verdict_agreement(verdicts: Array, people: Array, bootstrap: Bootstrap) -> Agreement:
    """Each array has 1 for a pass, 0 for any other verdict, and NaN for none."""
    return agreement(verdicts, people, bootstrap, levels=(0, 1), pass_at=0.5, sign=1)


def _spearman(x: Array, y: Array, group: Array, weights: Array) -> Array:
    """In every resample, with ranks taken afresh. Items that have the same pair of scores are handled as one."""

    def adder(index: Array, source: Array, width: int) -> csr_array:
        return csr_array((np.ones(len(index)), (index, source)), (index.max() + 1, width))

    codes = [np.unique(scores.round(6), return_inverse=True)[1] for scores in (x, y)]
    _, first, pair = np.unique(codes[0] * len(x) + codes[1], return_index=True, return_inverse=True)
    by_pair = adder(pair, group, weights.shape[1])
    by_score = [(code[first], adder(code[first], np.arange(len(first)), len(first))) for code in codes]

    def correlations(resamples: Array) -> Array:
        mass, ranks, spreads = by_pair @ resamples.T, [], []
        for code, summed in by_score:
            tied = summed @ mass
            rank = tied.cumsum(0) - (tied + tied.sum(0)) / 2
            ranks.append(rank[code])
            spreads.append((tied * rank**2).sum(0))
        return ratio((mass * ranks[0] * ranks[1]).sum(0), np.sqrt(spreads[0] * spreads[1]))

    step = max(_CELLS_AT_ONCE // len(first), 1)
    return np.concatenate([correlations(weights[start : start + step]) for start in range(0, len(weights), step)])


def alpha(units: Sequence[Sequence[float]]) -> float | None:
    """Krippendorff's alpha with the ordinal metric, which is the interval metric on the values' mean ranks."""
    if not (rated := [unit for unit in units if len(unit) > 1]):
        return None
    sizes = np.array([len(unit) for unit in rated])
    _, code, tied = np.unique(np.concatenate(rated), return_inverse=True, return_counts=True)
    ranks, unit = (tied.cumsum() - tied / 2)[code], np.repeat(np.arange(len(rated)), sizes)
    within = np.bincount(unit, (ranks - (np.bincount(unit, ranks) / sizes)[unit]) ** 2)
    observed = (within * sizes / (sizes - 1)).sum() / len(ranks)
    return number(1 - ratio(observed, ranks.var(ddof=1)))


def compare_scores(
    data: CalibrationData, bootstrap: Bootstrap, fitted: Array | None, names: list[str]
) -> ScoreComparison:
    scores = data.scores
    columns = [list(scores.criteria).index(name) for name in names]
    levels, marks = levels_of(data.scales[names[0]]), scores.each("pass_at")[columns]
    people, recorded = scores.people[:, columns], data.recorded[:, columns]

    def against(given: Array) -> Agreement:
        return agreement(given, people, bootstrap, levels, marks, np.sign(scores.each("span")[columns]))

    panel = mean_of(recorded, 2)
    target = people[~np.isnan(people + panel)]
    return ScoreComparison(
        n=len(target),
        levels=tuple(levels),
        pass_at=None if np.ptp(marks) else marks[0],
        human_alpha=number(mean_of(np.array([alpha(data.ratings[name]) for name in names], float))),
        constant_rmse=target.std() if len(target) else None,
        majority_exact=np.bincount(_level(target, levels).astype(int)).max() / len(target) if len(target) else None,
        panel=against(panel),
        final=None if data.final is None else against(data.final[:, columns]),
        fitted=None if fitted is None else against(fitted[:, columns]),
        judges={name: against(recorded[:, :, j]) for j, name in enumerate(scores.judges)},
    )


def paired_gain(what: str, before: Array, after: Array, people: Array, groups: Array, confidence: float) -> PairedGain:
    """Whether a change makes fewer errors, from the verdicts on the same items. `what` opens the statement."""
    was, now = before == people, after == people
    rows, bootstrap = np.arange(len(people)), Bootstrap(groups, confidence)
    (changes,) = bootstrap.means(rows, [now * 1.0 - was])
    mended, spoilt = int((now & ~was).sum()), int((was & ~now).sum())
    if interval := bootstrap.interval(rows, changes):
        interval = _widened(interval, paired_interval(mended, spoilt, len(people), bootstrap.z))
    helps, harms = (interval is not None and interval[0] > 0), (interval is not None and interval[1] < 0)
    spread = f"{100 * interval[0]:+.0f} to {100 * interval[1]:+.0f}" if interval else "too few for an interval"
    statement = (
        f"{what}, errors on {count(len(people), 'held-out item')} go from {(~was).sum()} to {(~now).sum()}. "
        f"Agreement moves by {100 * changes[0]:+.0f} points ({spread}), "
        f"{'a clear gain' if helps else 'a clear loss' if harms else 'which could be chance'}."
    )
    return PairedGain(
        n=len(people),
        errors_before=int((~was).sum()),
        errors_after=int((~now).sum()),
        false_passes_before=int(((before == 1) & (people == 0)).sum()),
        false_passes_after=int(((after == 1) & (people == 0)).sum()),
        mended=mended,
        spoilt=spoilt,
        difference=float(changes[0]),
        interval=interval,
        helps=helps,
        statement=statement,
    )
