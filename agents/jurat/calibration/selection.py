"""Choosing a method by grouped cross-validation, and measuring that whole procedure on groups it has not seen."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from jurat.calibration.data import Array, Scores, mean_of, number, numbered, ratio
from jurat.calibration.fit import Fit, fit, fit_each
from jurat.common.base import Model
from jurat.verdict.calibration import Method

MIN_ITEMS = 10
MIN_GROUPS = 2
PLENTY = 100
"""Labelled items, from which the methods with neighbours are tried."""
MAX_TRAINING_ITEMS = 5000


class FitResult(Model):
    """Each RMSE is the mean of the criteria's, on items that had no part in the fit or in the choice of method."""

    accepted: bool
    method: Method
    statement: str
    rmse: float | None = None
    panel_rmse: float | None = None
    constant_rmse: float | None = None
    methods: dict[str, float | None]


@dataclass(frozen=True)
class ChosenFit:
    result: FitResult
    fit: Fit
    held_out: Array
    """Each labelled item's scores under a fit that never saw its group, or the panel's if the fit was declined."""


def folds(groups: Array, count: int = 5) -> Iterator[Array]:
    """Masks that hold out whole groups."""
    names, index = np.unique(groups, return_inverse=True)
    fold = np.random.default_rng(0).permutation(len(names))[index] % count
    return (fold == number for number in range(min(count, len(names))))


def rmse(predicted: Array, scores: Scores) -> float:
    """The criteria's mean, by their number of labels, and in points of the most usual scale."""
    spans = scores.widths
    squares = ((predicted - scores.people) / spans * np.median(spans)) ** 2
    labels = (~np.isnan(squares)).sum(0)
    return float(ratio(np.nansum(np.sqrt(mean_of(squares, 0)) * labels), labels.sum()))


def learn(scores: Scores) -> ChosenFit:
    rows = np.flatnonzero(scores.paired.any(1))
    groups = len(set(scores.groups[rows]))
    raw = fit(scores, "raw")
    if len(rows) < MIN_ITEMS or groups < MIN_GROUPS:
        why = f"No fit was tried: it takes scores for {MIN_ITEMS} items in at least {MIN_GROUPS} groups."
        return ChosenFit(FitResult(accepted=False, method="raw", statement=why, methods={}), raw, scores.panel)
    labelled = scores.take(rows)
    methods: tuple[Method, ...] = ("linear", "shared", "shift")
    methods += ("neighbours", "blend") if len(rows) >= PLENTY else ()
    each = _cross_validate(labelled, methods, 5)
    nested, constant = np.full((2, *labelled.people.shape), np.nan)
    for held in folds(labelled.groups, 5):
        train = labelled.take(~held).capped(MAX_TRAINING_ITEMS)
        nested[held] = each[_best(train, _cross_validate(train, methods, 3))][held]
        constant[held] = np.where(labelled.paired[held], mean_of(train.people, 0), np.nan)
    error, panel_error = rmse(nested, labelled), rmse(labelled.panel, labelled)
    accepted, method = error < panel_error - 1e-9, _best(labelled, each)
    if accepted:
        statement = f"The fit ({method}) cuts the error on held-out items from {panel_error:.3f} to {error:.3f}."
        if error >= rmse(constant, labelled):
            statement += " Always giving people's mean score does as well, so the judges add nothing that shows yet."
    else:
        statement = (
            f"The fit was declined: its error on held-out items is {error:.3f}, and the raw panel's is "
            f"{panel_error:.3f}. The panel's scores stay as they are."
        )
    result = FitResult(
        accepted=accepted,
        method=method if accepted else "raw",
        statement=statement,
        rmse=error,
        panel_rmse=panel_error,
        constant_rmse=number(rmse(constant, labelled)),
        methods={name: number(rmse(predicted, labelled)) for name, predicted in each.items()},
    )
    if not accepted:
        return ChosenFit(result, raw, scores.panel)
    held_out = np.full_like(scores.people, np.nan)
    held_out[rows] = nested
    return ChosenFit(result, fit(labelled.capped(MAX_TRAINING_ITEMS), method), held_out)


def _cross_validate(scores: Scores, methods: tuple[Method, ...], count: int) -> dict[Method, Array]:
    each = {method: np.full_like(scores.people, np.nan) for method in methods}
    for held in folds(scores.groups, count):
        for method, fitted in fit_each(scores.take(~held).capped(MAX_TRAINING_ITEMS), methods).items():
            each[method][held] = fitted.predict(scores.take(held))
    return each


def _best(scores: Scores, predictions: dict[Method, Array]) -> Method:
    """With few labels the lowest error is mostly luck, so a rival must beat `linear` by two standard errors."""
    losses = {m: np.nansum(((p - scores.people) / scores.each("span")) ** 2, 1) for m, p in predictions.items()}
    group = numbered(scores.groups)

    def handicapped(method: Method) -> float:
        gaps = np.bincount(group, losses[method] - losses["linear"])
        doubt = 2 * gaps.std() * np.sqrt(len(gaps)) if "neighbours" not in predictions else 0
        return float(gaps.sum() + doubt)

    return min(predictions, key=handicapped)
