"""Bounds on rates from few labels."""

import math

import numpy as np
from scipy.special import betaincinv, expit, ndtri, stdtrit

from jurat.calibration.data import NOISE, Array, numbered

CANDIDATES = 5


def upper_bound(errors: float, size: float, risk: float) -> float:
    """Clopper and Pearson's: the true rate is above it with a probability of at most `risk`."""
    return 1.0 if errors >= size else float(betaincinv(errors + 1, size - errors, 1 - risk))


def lower_bound(errors: float, size: float, risk: float) -> float:
    return 1 - upper_bound(size - errors, size, risk)


def clean_run(tolerated: float, risk: float) -> int:
    """How many items without one error show that the rate is within `tolerated`."""
    return math.ceil(math.log(risk) / math.log1p(-tolerated))


def likeness(values: Array, groups: Array) -> float:
    """The correlation of two values in one group, from 0 to 1. Values that never vary can't show it to be low."""
    group = numbered(groups)
    sizes, centred = np.bincount(group), values - values.mean() if len(values) else values
    if not (pairs := (sizes * (sizes - 1)).sum()):
        return 0
    if centred.var() < NOISE or len(sizes) < 5:
        return 1
    within = (centred**2).sum() - (np.bincount(group, centred) ** 2 / sizes).sum()
    paired = ((np.bincount(group, centred) ** 2).sum() - (centred**2).sum()) / pairs / centred.var()
    return float(np.clip(max(paired, 1 - within / (len(values) - len(sizes)) / centred.var(ddof=1)), 0, 1))


def design_effect(groups: Array, correlation: float) -> float:
    """How many of these items it takes to be worth one independent item."""
    sizes = np.unique(groups, return_counts=True)[1]
    return float(1 + correlation * ((sizes**2).sum() / sizes.sum() - 1)) if len(groups) else 1


def effective_passes(panel: Array, people: Array, groups: Array) -> tuple[float, float]:
    """The false passes and all passes, each counted as so many independent items."""
    known = ~np.isnan(panel + people)
    passes = known & (panel == 1)
    effect = design_effect(groups[passes], likeness((panel != people)[known] * 1.0, groups[known]))
    return float((people[passes] == 0).sum() / effect), float(passes.sum() / effect)


def certify(
    signal: Array, wrong: Array, groups: Array, correlation: float, tolerated: float, confidence: float
) -> float | None:
    """The lowest threshold above which the error rate is, at this confidence, within `tolerated`. None if none is.

    The candidates are a few order statistics of the signal, chosen without a look at the labels. Given one, the items
    above it are a random sample of all that would be above it, so a binomial bound holds exactly, and the risk is
    split among the candidates. The signal must not have been fitted to these items.
    """
    risk, size = 1 - confidence, len(signal)
    fewest = clean_run(tolerated, risk / CANDIDATES)
    tops = np.unique(np.geomspace(fewest, size, CANDIDATES).round().astype(int)) if size > 1.5 * fewest else [size]
    ordered = np.sort(signal)[::-1]
    for top in reversed(tops):
        threshold = min(float(ordered[top]) + NOISE, 1) if top < size else 0
        above = signal > threshold
        effect = design_effect(groups[above], correlation)
        if upper_bound(wrong[above].sum() / effect, above.sum() / effect, risk / len(tops)) <= tolerated:
            return threshold
    return None


def logistic(margin: Array, passed: Array) -> tuple[float, float]:
    """The intercept and the positive slope of Platt's curve, which stay finite when the labels are all alike."""
    good, bad = passed.sum(), len(passed) - passed.sum()
    target = np.where(passed, (good + 1) / (good + 2), 1 / (bad + 2))
    x, weights, penalty = np.column_stack([np.ones(len(margin)), margin]), np.zeros(2), np.diag([0.01, 0.002])
    for _ in range(25):
        p = expit(x @ weights)
        weights += np.linalg.solve((x.T * p * (1 - p)) @ x + penalty, x.T @ (target - p) - penalty @ weights)
    if not weights[1] > 0.01:
        return math.log((good + 1) / (bad + 1)), 0.01
    return float(weights[0]), float(weights[1])


def prediction_powered(
    predicted: Array, passed: Array, groups: Array, confidence: float
) -> tuple[float, tuple[float, float]]:
    """The pass rate and its interval, from a prediction for every item and a label (not NaN) for a random few.

    The predictions' mean is corrected by their error on the labelled items, and weighted by how well they follow the
    labels (PPI++), so useless ones do no harm. The variance is by group. The interval is binomial, at the number of
    independent items that would give that variance (Korn and Graubard), since a normal one is too narrow for few.
    """
    known = ~np.isnan(passed)
    y, f, size = passed[known], predicted[known], int(known.sum())
    power = np.clip(((y - y.mean()) * (f - f.mean())).mean() / (predicted.var() + NOISE), 0, 1)
    rate = float(np.clip(y.mean() + power * (predicted.mean() - f.mean()), 0, 1))
    influence = power * (predicted - predicted.mean()) / len(predicted)
    influence[known] += (y - y.mean() - power * (f - f.mean())) / size
    clusters, risk = len(np.unique(groups[known])), (1 - confidence) / 2
    if clusters < 2:
        return rate, (0, 1)
    by_group = (np.bincount(numbered(groups), influence) ** 2).sum()
    variance = max(by_group * clusters / (clusters - 1), (influence**2).sum())
    variance += bool(power) / size**2  # a sample may happen to hold none of the predictions' rare errors
    effective = rate * (1 - rate) / variance if 0 < y.mean() < 1 and 0 < rate < 1 else clusters
    effective *= (ndtri(1 - risk) / stdtrit(clusters - 1, 1 - risk)) ** 2
    return rate, (lower_bound(rate * effective, effective, risk), upper_bound(rate * effective, effective, risk))
