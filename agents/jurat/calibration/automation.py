"""What may be left to the panel: which passes stand, when a cheap judge is enough, and what the corpus is like."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, kolmogorov

from jurat.calibration import bounds
from jurat.calibration.data import Array, Scores, mean_of, number
from jurat.calibration.fit import fit
from jurat.calibration.selection import MIN_ITEMS, PLENTY, folds
from jurat.common.base import Model
from jurat.common.rates import Interval
from jurat.common.text import count
from jurat.verdict.calibration import Automation, Cascade, Method, Signal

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


class CascadeResult(Model):
    first: tuple[str, ...]
    pass_above: float | None
    fail_below: float | None
    share_settled: float
    cost_saved: float
    """A share of the judges' cost. Where prices are unknown, all judges count alike."""
    statement: str


class PassRate(Model):
    estimate: float | None
    interval: Interval | None
    labels_only: Interval | None
    panel: float | None
    statement: str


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
        scores = self.scores.seating(judges)
        method: Method = "linear" if self.training.any() else "raw"
        fitted = fit(scores.take(self.training), (method,))[method]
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


def automate(
    evidence: LabelSample, passes: Array, *, unfit: bool = False
) -> tuple[AutomationResult, Automation, Array]:
    """`passes` marks the items that the panel passed with no person required. Also returns each item's signal."""
    signal, values = evidence.signal(evidence.scores.judges)
    threshold = evidence.threshold(values, passes, evidence.truth)
    fail_rate = 1 - mean_of(evidence.truth[evidence.certifying])
    # Where any judge at all would meet the tolerance, meeting it says nothing for one that is known to be poor.
    says_nothing = unfit and threshold is not None and fail_rate <= evidence.tolerated
    threshold = None if says_nothing else threshold
    stands = passes & (values > (np.inf if threshold is None else threshold))
    labelled, unseen = passes & evidence.certifying & ~np.isnan(values), ~evidence.training
    of_passes = stands[unseen].sum() / max(passes[unseen].sum(), 1)
    shown = unseen if threshold else np.ones_like(unseen)  # with no signal in it, the share is that of the whole
    share = stands[shown].mean()
    promise = f"at most {percent(evidence.tolerated)} false passes, with {percent(evidence.confidence)} confidence"
    if threshold is not None:
        which = f"Passes with a signal above {threshold:.2f}" if threshold else "All of the panel's passes"
        statement = f"{which} can stand without a person, with {promise}. "
        statement += f"That is {share:.0%} of all items, and {of_passes:.0%} of the passes."
        if unfit:
            statement += " That holds for these passes alone: the panel's other verdicts need a person."
        if fail_rate <= evidence.tolerated:
            statement += (
                f" People fail only {fail_rate:.0%} of the items, so passing them all unread would do as well: "
                "tolerate less than that to put the panel to the test."
            )
    elif says_nothing:
        statement = (
            f"No pass can stand without a person. People fail only {fail_rate:.0%} of the items, so passing them all "
            "unread would meet the tolerance too: tolerate less than that to put the panel to the test."
        )
    elif not evidence.random:
        statement = f"No pass can stand without a person: {NOT_RANDOM}"
    else:
        statement = (
            f"No pass can stand without a person: no threshold is shown to give {promise}. People failed "
            f"{(evidence.truth[labelled] == 0).sum()} of the {count(labelled.sum(), 'pass', 'passes')} used to test "
            f"it, and it takes at least {bounds.clean_run(evidence.tolerated, 1 - evidence.confidence)} independent "
            "ones with none failed."
        )
    steps = np.unique(np.sort(values[labelled])[:: labelled.sum() // 20 + 1])
    result = AutomationResult(
        tolerated_false_pass=evidence.tolerated,
        confidence=evidence.confidence,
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
                false_pass_rate=1 - evidence.truth[labelled & (values >= step)].mean(),
            )
            for step in steps
        ),
    )
    rule = Automation(
        tolerated_false_pass=evidence.tolerated, confidence=evidence.confidence, threshold=threshold, signal=signal
    )
    return result, rule, values


def percent(share: float) -> str:
    return f"{share * 100:.4g}%"


def cheapest(scores: Scores, prices: Mapping[str, float], named: Sequence[str], seats: int) -> tuple[str, ...]:
    """Those named, then the cheapest, then those closest to the whole panel. It uses no label, for the guarantee."""
    gaps = np.nan_to_num(scores.judged - scores.panel[:, :, None], nan=0) / scores.each("span")[:, None]
    gaps = (gaps**2 + np.isnan(scores.judged)).mean((0, 1))
    order = sorted(scores.judges, key=lambda j: (j not in named, prices.get(j, 0), gaps[scores.judges.index(j)]))
    return tuple(sorted(order[: max(seats, len(named))]))


def cascade(
    evidence: LabelSample, first: tuple[str, ...], passes: Array, fails: Array, prices: Mapping[str, float]
) -> tuple[CascadeResult, Cascade | None]:
    """`passes` and `fails` mark the verdicts of the first judges that could end a review."""
    signal, values = evidence.signal(first)
    above = evidence.threshold(values, passes, evidence.truth)
    doubt = evidence.threshold(1 - values, fails, 1 - evidence.truth)
    below = None if doubt is None else 1 - doubt
    settled = passes & (values > (np.inf if above is None else above)) | fails & (values < (below or 0))
    share = float(settled[~evidence.training].mean())
    costs = {judge: prices.get(judge, 1) for judge in evidence.scores.judges}
    saved = share * (1 - sum(costs[judge] for judge in first) / total) if (total := sum(costs.values())) else 0
    names = " and ".join(first)
    statement = (
        f"Asked first, {names} can settle {share:.0%} of items, with at most {percent(evidence.tolerated)} of those "
        f"passes or fails wrong. That saves {saved:.0%} of the judges' {'cost' if prices else 'calls'}."
        if share
        else f"Asking {names} first, and the others only in doubt, is not shown to save anything safely."
    )
    result = CascadeResult(
        first=first, pass_above=above, fail_below=below, share_settled=share, cost_saved=saved, statement=statement
    )
    return result, Cascade(pass_above=above, fail_below=below, signal=signal) if share else None


def pass_rate(evidence: LabelSample, panel_pass: Array) -> PassRate:
    scores, truth, panel = evidence.scores, evidence.truth, number(mean_of(panel_pass))
    known = np.flatnonzero(~np.isnan(truth))
    if len(known) < MIN_ITEMS or not evidence.random:
        why = NOT_RANDOM if len(known) >= MIN_ITEMS else f"it takes people's verdicts on {MIN_ITEMS} items."
        statement = f"The true pass rate is not estimated: {why}"
        return PassRate(estimate=None, interval=None, labels_only=None, panel=panel, statement=statement)
    margins, own = [], np.zeros(len(truth))
    for held in folds(scores.groups[known]):
        predicted = fit(scores.take(known[~held]), ("linear",))["linear"].predict(scores)
        margins.append(np.nan_to_num(scores.margin(predicted)))
        own[known[held]] = margins[-1][known[held]]
    intercept, slope = bounds.logistic(own[known], truth[known])
    predicted = expit(intercept + slope * np.array(margins)).mean(0)
    predicted[known] = expit(intercept + slope * own[known])
    estimate, (low, high) = bounds.prediction_powered(predicted, truth, scores.groups, evidence.confidence)
    _, plain = bounds.prediction_powered(np.zeros(len(truth)), truth, scores.groups, evidence.confidence)
    statement = f"People would pass {estimate:.0%} of items like these ({low:.0%} to {high:.0%}), "
    statement += f"by {len(known):,} labelled of {len(truth):,}."
    statement += "" if panel is None else f" The panel passes {panel:.0%}."
    return PassRate(estimate=estimate, interval=(low, high), labels_only=plain, panel=panel, statement=statement)


def worth_labelling(scores: Scores, labelled: Array, signal: Array, most: int) -> list[int]:
    """Unlabelled items where the signal is least sure and the judges differ most, taking groups in turn."""
    spread = np.sqrt(mean_of(((scores.judged - scores.panel[:, :, None]) / scores.each("span")[:, None]) ** 2, (1, 2)))
    doubt = 4 * signal * (1 - signal) + spread
    rows = np.flatnonzero(~labelled & ~np.isnan(doubt))
    seen, turns = dict[int, int](), []
    for row in rows[np.argsort(-doubt[rows], kind="stable")]:
        seen[scores.groups[row]] = turn = seen.get(scores.groups[row], 0) + 1
        turns.append((turn, int(row)))
    return [row for _, row in sorted(turns, key=lambda each: each[0])[:most]]
