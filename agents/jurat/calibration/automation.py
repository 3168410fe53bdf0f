"""What may be left to the panel: which passes stand, what people would pass, and what to label next."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, kolmogorov

from jurat.calibration import bounds
from jurat.calibration.data import Array, CalibrationData, Scores, mean_of, number
from jurat.calibration.fit import fit
from jurat.calibration.selection import MIN_ITEMS, PLENTY, folds
from jurat.common.base import Model
from jurat.common.rates import Interval
from jurat.common.text import count
from jurat.verdict.calibration import Automation, Method, Signal

NOT_RANDOM = (
    "the judges score the labelled items unlike the others, so those are no random sample. Label a random one, and "
    'mark the items that were chosen by hand with "picked": true in --items.'
)


class CurvePoint(Model):
    threshold: float
    share_automated: float
    false_pass_rate: float


class AutomationResult(Model):
    tolerated_false_pass: float
    confidence: float
    threshold: float | None
    share_automated: float
    """Of all items: passes that stand without a person."""
    share_of_passes: float
    share_to_a_person: float
    """Passes under the threshold. What the panel did not pass stays as it is."""
    labelled_passes: int
    statement: str
    curve: tuple[CurvePoint, ...]
    """As observed on the labelled items, with no guarantee."""


class PassRate(Model):
    estimate: float | None
    interval: Interval | None
    labels_only: Interval | None
    panel: float | None
    statement: str


class NextItem(Model):
    item: str
    pass_confidence: float


@dataclass(frozen=True)
class LabelSample:
    """The labels that a guarantee rests on."""

    scores: Scores
    truth: Array
    """People's verdict, 1 or 0, on each item of the random sample, and NaN elsewhere."""
    tolerated: float
    confidence: float

    @cached_property
    def random(self) -> bool:
        """False only for gross selection: a Kolmogorov-Smirnov test at 0.1%, in which a group counts as one item."""
        margin, known = self.scores.margin(self.scores.panel), ~np.isnan(self.truth)
        sides = [side & ~np.isnan(margin) for side in (known, ~known)]
        if not all(side.any() for side in sides):
            return True
        a, b = (np.searchsorted(np.sort(margin[side]), margin, "right") / side.sum() for side in sides)
        size = 1 / sum(1 / len(np.unique(self.scores.groups[side])) for side in sides)
        return bool(kolmogorov(np.abs(a - b).max() * np.sqrt(size)) > 0.001)

    @cached_property
    def training(self) -> Array:
        """A third of the groups train the signal. With few labels it is the raw panel, and all of them certify."""
        known = ~np.isnan(self.truth)
        groups = self.scores.groups[known]
        if len(groups) < 2 * PLENTY or len(set(groups)) < 3:
            return np.zeros_like(known)
        return np.isin(self.scores.groups, groups[next(folds(groups, 3))])

    @property
    def certifying(self) -> Array:
        return np.asarray(~np.isnan(self.truth) & ~self.training)

    def signal(self, judges: tuple[str, ...]) -> tuple[Signal, Array]:
        """With its value for each item. The curve may see the labels, as it keeps the margins in their order."""
        scores = self.scores.with_judges(judges)
        method: Method = "linear" if self.training.any() else "raw"
        fitted = fit(scores.take(self.training), method)
        margin = scores.margin(fitted.predict(scores))
        rows = self.certifying & ~np.isnan(margin)
        intercept, slope = bounds.logistic(margin[rows], self.truth[rows])
        signal = Signal(judges=scores.judges, intercept=intercept, slope=slope, map=fitted.saved(scores))
        return signal, expit(intercept + slope * margin)

    def threshold(self, signal: Array, claimed: Array, truth: Array) -> float | None:
        """Above it, what is `claimed` is true of all but the tolerated share of items."""
        known, groups = self.certifying & ~np.isnan(signal), self.scores.groups
        rows = known & claimed
        if not rows.any() or not self.random:
            return None
        correlation = bounds.likeness((truth - signal)[known], groups[known])
        if np.ptp(truth[rows]):
            correlation = max(correlation, bounds.likeness(truth[rows], groups[rows]))
        return bounds.certify(
            signal[rows], truth[rows] == 0, groups[rows], correlation, self.tolerated, self.confidence
        )


def automate(sample: LabelSample, passes: Array, *, unfit: bool = False) -> tuple[AutomationResult, Automation, Array]:
    """`passes` marks the items that the panel passed with no person required. Also returns each item's signal."""
    signal, values = sample.signal(sample.scores.judges)
    threshold = sample.threshold(values, passes, sample.truth)
    fail_rate = 1 - float(mean_of(sample.truth[sample.certifying]))
    # Where any judge at all would meet the tolerance, meeting it says nothing for one that is known to be poor.
    says_nothing = unfit and threshold is not None and fail_rate <= sample.tolerated
    threshold = None if says_nothing else threshold
    stands = passes & (values > (np.inf if threshold is None else threshold))
    labelled, unseen = passes & sample.certifying & ~np.isnan(values), ~sample.training
    of_passes = stands[unseen].sum() / max(passes[unseen].sum(), 1)
    shown = unseen if threshold else np.ones_like(unseen)  # with no signal in it, the share is that of the whole
    share = stands[shown].mean()
    promise = f"at most {percent(sample.tolerated)} false passes, with {percent(sample.confidence)} confidence"
    if threshold is not None:
        which = f"Passes with a signal above {threshold:.2f}" if threshold else "All of the panel's passes"
        statement = f"{which} can stand without a person, with {promise}. "
        statement += f"That is {share:.0%} of all items, and {of_passes:.0%} of the passes."
        if unfit:
            statement += " That holds for these passes alone: the panel's other verdicts need a person."
        if fail_rate <= sample.tolerated:
            statement += f" {_too_few_fails(fail_rate, would='do as well')}"
    elif says_nothing:
        statement = f"No pass can stand without a person. {_too_few_fails(fail_rate, would='meet the tolerance too')}"
    elif not sample.random:
        statement = f"No pass can stand without a person: {NOT_RANDOM}"
    else:
        statement = (
            f"No pass can stand without a person: no threshold is shown to give {promise}. People failed "
            f"{(sample.truth[labelled] == 0).sum()} of the {count(labelled.sum(), 'pass', 'passes')} used to test "
            f"it, and it takes at least {bounds.clean_run(sample.tolerated, 1 - sample.confidence)} independent "
            "ones with none failed."
        )
    steps = np.unique(np.sort(values[labelled])[:: labelled.sum() // 20 + 1])
    result = AutomationResult(
        tolerated_false_pass=sample.tolerated,
        confidence=sample.confidence,
        threshold=threshold,
        share_automated=share,
        share_of_passes=of_passes,
        share_to_a_person=(passes & ~stands)[shown].mean(),
        labelled_passes=int(labelled.sum()),
        statement=statement,
        curve=tuple(
            CurvePoint(
                threshold=step,
                share_automated=(passes & (values >= step))[unseen].mean(),
                false_pass_rate=1 - sample.truth[labelled & (values >= step)].mean(),
            )
            for step in steps
        ),
    )
    rule = Automation(
        tolerated_false_pass=sample.tolerated, confidence=sample.confidence, threshold=threshold, signal=signal
    )
    return result, rule, values


def _too_few_fails(fail_rate: float, *, would: str) -> str:
    return (
        f"People fail only {fail_rate:.0%} of the items, so passing them all unread would {would}: "
        "tolerate less than that to put the panel to the test."
    )


def percent(share: float) -> str:
    return f"{share * 100:.4g}%"


def pass_rate(sample: LabelSample, panel_pass: Array) -> PassRate:
    scores, truth, panel = sample.scores, sample.truth, number(mean_of(panel_pass))
    known = np.flatnonzero(~np.isnan(truth))
    if len(known) < MIN_ITEMS or not sample.random:
        why = NOT_RANDOM if len(known) >= MIN_ITEMS else f"it takes people's verdicts on {MIN_ITEMS} items."
        statement = f"The true pass rate is not estimated: {why}"
        return PassRate(estimate=None, interval=None, labels_only=None, panel=panel, statement=statement)
    margins, own = [], np.zeros(len(truth))
    for held in folds(scores.groups[known]):
        predicted = fit(scores.take(known[~held]), "linear").predict(scores)
        margins.append(np.nan_to_num(scores.margin(predicted)))
        own[known[held]] = margins[-1][known[held]]
    intercept, slope = bounds.logistic(own[known], truth[known])
    predicted = expit(intercept + slope * np.array(margins)).mean(0)
    predicted[known] = expit(intercept + slope * own[known])
    estimate, (low, high) = bounds.prediction_powered(predicted, truth, scores.groups, sample.confidence)
    _, plain = bounds.prediction_powered(np.zeros(len(truth)), truth, scores.groups, sample.confidence)
    statement = f"People would pass {estimate:.0%} of items like these ({low:.0%} to {high:.0%}), "
    statement += f"by {len(known):,} labelled of {len(truth):,}."
    statement += "" if panel is None else f" The panel passes {panel:.0%}."
    return PassRate(estimate=estimate, interval=(low, high), labels_only=plain, panel=panel, statement=statement)


def least_sure(data: CalibrationData, signal: Array, most: int) -> tuple[NextItem, ...]:
    """Unlabelled items where the signal is least sure and the judges differ most, taking groups in turn."""
    scores = data.scores
    spread = np.sqrt(mean_of(((scores.judged - scores.panel[:, :, None]) / scores.each("span")[:, None]) ** 2, (1, 2)))
    doubt = 4 * signal * (1 - signal) + spread
    rows = np.flatnonzero(~data.labelled & ~np.isnan(doubt))
    seen, turn = Counter[int](), {}
    for row in rows[np.argsort(-doubt[rows], kind="stable")]:
        seen[scores.groups[row]] += 1
        turn[row] = seen[scores.groups[row]]
    chosen = sorted(turn, key=turn.__getitem__)[:most]
    return tuple(NextItem(item=data.items[row].id, pass_confidence=signal[row]) for row in chosen)
