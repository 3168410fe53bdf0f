"""From judges' scores to people's: a hierarchical linear model, then a correction from similar labelled items."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from jurat.calibration import hierarchy
from jurat.calibration.data import Array, Scores, mean_of
from jurat.verdict.calibration import Formula, JudgeTerm, Method, Neighbour, ProbabilityTerm, ScoreMap

MAX_WEIGHTS = 900
MAX_NEIGHBOURS = 1200
MAX_NEIGHBOUR_SCORES = 200_000
MIN_SPREAD = 1 / 16
"""Of the scale, so that a judge who hardly varied among the labelled items is not magnified."""


@dataclass(frozen=True)
class Standardiser:
    """What is usual for each judge on each criterion."""

    usual: Array
    spread: Array
    usual_probability: Array

    @classmethod
    def of(cls, scores: Scores) -> "Standardiser":
        low, span = scores.each("min")[:, None], scores.widths[:, None]
        unit = (scores.judged - low) / span
        usual = mean_of(unit, 0)
        spread = np.sqrt(np.nan_to_num(mean_of((unit - usual) ** 2, (0, 1))) + MIN_SPREAD**2)
        usual = np.where(np.isnan(usual), np.nan_to_num(mean_of(usual, 1), nan=0.5)[:, None], usual)
        return cls(low + usual * span, spread * span, np.nan_to_num(mean_of(scores.probabilities, 0)))

    def scores(self, scores: Scores) -> Array:
        standard = (scores.judged - self.usual) / self.spread
        known = ~np.isnan(standard)
        return np.asarray(np.where(known, standard, (np.nansum(standard, 2) / (known.sum(2) + 1))[:, :, None]))

    def probabilities(self, scores: Scores) -> Array:
        return np.asarray(np.nan_to_num(scores.probabilities - self.usual_probability))


@dataclass(frozen=True)
class Fit:
    """`ScoreMap` as arrays, for many items at once. Each array's first axis is the criterion."""

    method: Method
    intercept: Array
    standard: Standardiser | None = None
    """Without it, a score is the panel's mean plus the intercept."""
    weights: tuple[Array, ...] = ()
    """Of each judge on the criterion, each judge overall, each criterion, and each probability."""
    neighbours: Array | None = None
    pull: Array | None = None
    reach: float = 1
    unlabelled: tuple[int, ...] = ()
    """Criteria that nobody labelled. Their scores stay the panel's mean."""

    def predict(self, scores: Scores) -> Array:
        panel = scores.panel
        total = panel + self.intercept
        if self.standard:
            standard, (own, overall, criteria, chances) = self.standard.scores(scores), self.weights
            total = self.intercept + (standard * own).sum(2) + standard.mean(1) @ overall.T
            total += standard.mean(2) @ criteria.T + (self.standard.probabilities(scores) * chances).sum(2)
            if self.neighbours is not None and self.pull is not None:
                points = standard.reshape(len(standard), self.neighbours.shape[1])
                total += np.exp(-cdist(points, self.neighbours, "cityblock") / self.reach) @ self.pull.T
        total[:, self.unlabelled] = panel[:, self.unlabelled]
        return np.where(np.isnan(panel), np.nan, np.clip(total, scores.each("min"), scores.each("max")))

    def saved(self, scores: Scores) -> ScoreMap:
        formulas = {name: self._formula(scores, index) for index, name in enumerate(scores.criteria)}
        near = [] if self.neighbours is None or self.pull is None else zip(self.neighbours, self.pull.T, strict=True)
        return ScoreMap(
            method=self.method,
            formulas={} if self.method == "raw" else formulas,
            reach=self.reach,
            neighbours=tuple(Neighbour(scores=point.tolist(), pull=pull.tolist()) for point, pull in near),
        )

    def _formula(self, scores: Scores, c: int) -> Formula:
        if (standard := self.standard) is None:
            return Formula(intercept=0 if c in self.unlabelled else self.intercept[c], panel_weight=1)
        fitted = c not in self.unlabelled
        own, overall, criteria, chances = (weights[c] * fitted for weights in self.weights)
        return Formula(
            intercept=self.intercept[c] * fitted,
            panel_weight=float(not fitted),
            judges={
                name: JudgeTerm(
                    usual=standard.usual[c, j], spread=standard.spread[c, j], weight=own[j], overall_weight=overall[j]
                )
                for j, name in enumerate(scores.judges)
            },
            criteria={name: weight for name, weight in zip(scores.criteria, criteria, strict=True) if weight},
            probabilities=tuple(
                ProbabilityTerm(judge=judge, level=level, usual=standard.usual_probability[c, p], weight=chances[p])
                for p, (judge, level) in enumerate(scores.channels)
            ),
        )


def fit(scores: Scores, method: Method) -> Fit:
    return fit_each(scores, (method,))[method]


def fit_each(scores: Scores, methods: tuple[Method, ...]) -> dict[Method, Fit]:
    """Each method's fit to these items. Those that build on the linear fit share it."""
    fits: dict[Method, Fit] = {}
    linear = None
    for method in methods:
        if method == "raw" or not scores.paired.any():
            fits[method] = Fit("raw", np.zeros(len(scores.criteria)))
        elif method == "shift":
            fits[method] = _shift(scores)
        elif method == "shared":
            fits[method] = _linear(scores, "shared")
        else:
            linear = linear or _linear(scores, "linear")
            fits[method] = linear if method == "linear" else _with_neighbours(scores, linear, method)
    unlabelled = tuple(np.flatnonzero(~scores.paired.any(0)).tolist())
    return {method: replace(each, unlabelled=unlabelled) for method, each in fits.items()}


def _shift(scores: Scores) -> Fit:
    """Each criterion's bias is taken off, drawn towards the bias on all of them as if by five more items."""
    span = scores.each("span")
    gaps = (scores.people - scores.panel) / span
    return Fit("shift", (np.nansum(gaps, 0) + 5 * mean_of(gaps)) / (scores.paired.sum(0) + 5) * span)


def _linear(scores: Scores, method: Method) -> Fit:
    standard, span, low = Standardiser.of(scores), scores.widths, scores.each("min")
    z, chances = standard.scores(scores), standard.probabilities(scores)
    items, criteria, judges = z.shape
    own, overall = z.mean(2, keepdims=True), z.mean((1, 2))[:, None, None]
    level = (standard.usual.mean(1) - low) / span
    level -= level.mean()
    features = {
        "one": np.ones((1, 1, 1)),
        "level": level[None, :, None],
        "own": own,
        "overall": overall,
        "judge": z - own,
        "judge_overall": z.mean(1)[:, None, :] - overall,
        "criteria": z.mean(2)[:, None, :] - overall,
        "probability": chances,
    }
    features = {name: np.broadcast_to(x, (items, criteria, x.shape[2])) for name, x in features.items()}
    shared, separate = ["one", "level", "own", "overall", "probability"], ["one"]
    if method == "linear":
        shared += ["judge", "judge_overall"]
        for name in ("own", "overall", "judge", "criteria", "judge_overall", "probability"):
            if criteria * sum(features[each].shape[2] for each in (*separate, name)) <= MAX_WEIGHTS:
                separate.append(name)
    target = np.where(scores.paired, (scores.people - low) / span, np.nan)
    centre = mean_of(target)
    found = hierarchy.solve(features, shared, separate, target - centre, scores.groups)
    w = {name: weights * span[:, None] for name, weights in found.items()}
    # Every feature is a mean or a difference of standardised scores, so they collapse into three sets of weights.
    on_overall = w["overall"] - w["judge_overall"].sum(1, keepdims=True) - w["criteria"].sum(1, keepdims=True)
    weights = (
        w["judge"] + (w["own"] - w["judge"].sum(1, keepdims=True)) / judges,
        w["judge_overall"] + on_overall / judges,
        w["criteria"],
        w["probability"],
    )
    return Fit(method, low + centre * span + w["one"][:, 0] + w["level"][:, 0] * level, standard, weights)


def _with_neighbours(scores: Scores, linear: Fit, method: Method) -> Fit:
    """Kernel regression: of the linear fit's errors (`neighbours`), or of the scores and then averaged with it."""
    assert linear.standard
    scores = scores.capped(min(MAX_NEIGHBOURS, MAX_NEIGHBOUR_SCORES // scores.judged[0].size))
    points = linear.standard.scores(scores).reshape(len(scores.groups), -1).round(2)
    distance = cdist(points, points, "cityblock")
    reach = max(float(distance.mean()), 0.01) / 0.7
    kernel, predicted, span = np.exp(-distance / reach), linear.predict(scores), scores.each("span")
    if method == "neighbours":
        kernel += 0.1 * (scores.groups[:, None] == scores.groups)  # what a group shares does not carry to a new one
        share, errors = 1.0, scores.people - predicted
    else:
        share, errors = 0.65, np.where(scores.paired, scores.people, predicted) - linear.intercept
        linear = replace(linear, weights=tuple(weights * (1 - share) for weights in linear.weights))
    errors = np.nan_to_num(errors) / span
    values, vectors = np.linalg.eigh(kernel)
    common = errors.mean(1, keepdims=True)
    pull = sum(_smooth(values, vectors, part) for part in (common, errors - common)) * span * share
    pull = pull * scores.paired.any(0)
    return replace(linear, method=method, neighbours=points, pull=pull.T.round(6), reach=reach)


def _smooth(values: Array, vectors: Array, errors: Array) -> Array:
    """Kernel weights at the noise level under which these errors are likeliest."""
    rotated = vectors.T @ errors

    def surprise(noise: float) -> float:
        variance = (rotated**2 / (values + noise)[:, None]).sum(0) + 1e-12
        return float((len(values) * np.log(variance) + np.log(values + noise).sum()).sum())

    return np.asarray(vectors @ (rotated / (values + min(np.logspace(-1, 3, 17), key=surprise))[:, None]))
