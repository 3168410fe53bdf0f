"""What to do: every way to run the review in one table, and the cheapest that can be trusted."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from jurat.calibration import bounds
from jurat.calibration.agreement import Bootstrap, PairedGain, paired_gain, verdict_agreement
from jurat.calibration.automation import LabelSample, percent
from jurat.calibration.data import CalibrationData, number
from jurat.calibration.fitness import Fitness, fitness
from jurat.calibration.selection import folds
from jurat.calibration.trials import TrialResult
from jurat.calibration.variants import Kind, Variant, Variants
from jurat.common.base import Model
from jurat.common.rates import Interval
from jurat.report.words import dollars


class Option(Model):
    """One way to run the review. Whatever was chosen for it was chosen without the items that it is measured on."""

    name: str
    kind: Kind
    judges: tuple[str, ...]
    n: int
    agreement: float | None
    interval: Interval | None
    kappa: float | None
    passes: int
    false_passes: int
    false_fails: int
    false_pass_rate: float | None
    false_pass_bound: float | None
    """The true rate is at most this, at the stated confidence. None where no guarantee can rest on the labels."""
    usd: float | None
    calls: float
    """With `usd`, for one review."""
    meets: Literal["fit", "tolerance", "no"]
    """`tolerance`: its passes can be trusted, but it is not shown to agree with people well enough to gate."""
    recommended: bool = False
    toml: str
    how: str


class Advice(Model):
    may_gate: bool
    """For the review as it is."""
    answer: str
    weakest_judge: str | None
    weakest_criterion: str | None
    """Each by its agreement with people beyond chance. None where there is only one, or nothing to tell them by."""
    recommendation: str
    toml: str
    """The lines for `jurat.toml`, if the recommendation has any."""
    next_steps: tuple[str, ...]
    options: tuple[Option, ...]


class Adviser:
    """Measures each way to run the review against people's verdicts, and chooses among them."""

    def __init__(self, data: CalibrationData, sample: LabelSample, current: Fitness) -> None:
        self._data, self._sample, self._current = data, sample, current
        failed = 1 - data.people_pass[~np.isnan(data.people_pass)]
        self._fail_rate = float(failed.mean()) if len(failed) else 1.0
        self._any_judge_would_do = self._fail_rate <= sample.tolerated

    def advise(
        self, stored: Variants, tried: TrialResult, kappas: Mapping[str, float | None]
    ) -> tuple[Advice, PairedGain | None]:
        """With the gain from the other answer to whether a doubtful defect counts. `kappas` are by criterion."""
        measured = {variant.kind for variant in tried.variants}
        variants = [*(variant for variant in stored if variant.kind not in measured), *tried.variants]
        steps, doubtful = [], None
        if tried.gain and tried.gain.helps:
            steps.append("Give this sheet to every review with --precedents, or as `precedents` in jurat.toml.")
        elif stored.could_try_precedents and not tried.gain:
            steps.append(
                "See whether these labels would help as precedents: add --try precedents. It shows the price first."
            )
        if other_way := stored.doubtful():
            doubtful = self._out_of_fold(other_way)
            variants.append(replace(other_way, certain=doubtful.helps))
            if doubtful.helps:
                steps.append(f"{other_way.how} That made fewer errors on held-out items.")
        options = [self._option(variant, len(variants) - 1) for variant in variants if len(variant.rows)]
        best, weakest_criterion = _best(options), _lowest(kappas)
        advice = Advice(
            may_gate=self._current.status == "fit",
            answer=self._current.answer,
            weakest_judge=_lowest({option.judges[0]: option.kappa for option in options if option.kind == "judge"}),
            weakest_criterion=weakest_criterion,
            recommendation=self._recommendation(best) + self._why_not_fewer_judges(best, options),
            toml=best.toml if best else "",
            next_steps=(*self._first_steps(best, weakest_criterion), *steps),
            options=tuple(option.model_copy(update={"recommended": option is best}) for option in options),
        )
        return advice, doubtful

    def _option(self, variant: Variant, alternatives: int) -> Option:
        """The risk is split among the alternatives, since the best of many looks better than it is."""
        sample, rows, is_current = self._sample, variant.rows, variant.kind == "current"
        bootstrap = Bootstrap(sample.scores.groups[rows], sample.confidence)
        found = verdict_agreement(variant.verdicts, self._data.people_pass[rows], bootstrap)
        truth, bound = sample.truth[rows], None
        if variant.certain and not np.isnan(truth).all():
            risk = (1 - sample.confidence) / (1 if is_current else alternatives)
            bound = bounds.upper_bound(*bounds.effective_passes(variant.verdicts, truth, bootstrap.group), risk)
        within = bound is not None and bound <= sample.tolerated
        if is_current:
            is_fit = self._current.status == "fit"
        else:
            is_fit = within and fitness(variant.verdicts, truth, bootstrap, sample.tolerated).status == "fit"
        return Option(
            name=variant.name,
            kind=variant.kind,
            judges=variant.judges,
            n=found.n,
            agreement=found.exact,
            interval=found.intervals.get("exact"),
            kappa=found.qwk,
            passes=int((variant.verdicts == 1).sum()),
            false_passes=found.false_passes,
            false_fails=found.false_fails,
            false_pass_rate=found.false_pass_rate,
            false_pass_bound=None if bound is None else number(bound),
            usd=variant.usd,
            calls=variant.calls,
            meets="fit" if is_fit else "tolerance" if within and not self._any_judge_would_do else "no",
            toml=variant.toml,
            how=variant.how,
        )

    def _out_of_fold(self, variant: Variant) -> PairedGain:
        """The gain from making this change only where the other groups' labels favour it."""
        data, rows = self._data, variant.rows
        before, people, groups = data.panel_pass[rows], data.people_pass[rows], data.scores.groups[rows]
        better, after = (variant.verdicts == people) * 1 - (before == people), before.copy()
        for held in folds(groups):
            if better[~held].sum() > 0:
                after[held] = variant.verdicts[held]
        what = f"If {variant.name} wherever the other labels favour it"
        return paired_gain(what, before, after, people, groups, self._sample.confidence)

    def _recommendation(self, best: Option | None) -> str:
        tolerance = f"at most {percent(self._sample.tolerated)} false passes"
        if best is None and self._any_judge_would_do:
            return (
                f"No option is shown to be fit to gate. People fail only {self._fail_rate:.0%} of the items, so "
                f"passing them all unread would give {tolerance} too."
            )
        if best is None:
            return f"No option is shown to give {tolerance}, so a person should check the passes."
        which = "Keep the review as it is" if best.kind == "current" else f'Choose "{best.name}"'
        if best.meets == "tolerance":
            caution = "No option is shown to be fit to gate, so a person should check its fails."
            return f"{which}: it gives {tolerance}. {caution}"
        price = f", at {dollars(best.usd)} a review" if best.usd is not None else ""
        return f"{which}: it is the cheapest that is fit to gate with {tolerance}{price}."

    def _why_not_fewer_judges(self, best: Option | None, options: list[Option]) -> str:
        """The table would otherwise show the same figures beside a yes and a no."""
        if not (best and best.kind == "current" and best.meets == "fit" and best.false_pass_bound is not None):
            return ""
        for other in (option for option in options if option.kind in ("judge", "panel")):
            if other.n < best.n or other.false_passes > best.false_passes or other.false_fails > best.false_fails:
                continue
            if other.false_pass_bound is None:
                return f' "{other.name}" did as well, but has fewer judges than `min_judges` or --min-judges asks for.'
            if other.false_pass_bound > self._sample.tolerated:
                return (
                    f' "{other.name}" did as well, but the best of several options looks better than it is. Allowing '
                    f"for that, up to {other.false_pass_bound:.1%} of its passes may be false, so it needs more labels."
                )
        return ""

    def _first_steps(self, best: Option | None, weakest: str | None) -> Iterator[str]:
        if best and best.kind != "current":
            change = " ".join(filter(None, ("Put the recommended lines in jurat.toml." * bool(best.toml), best.how)))
            yield f"{change} Then calibrate again, on new reviews."
        if self._current.more_labels and not (best and best.meets == "fit"):
            yield f"Label about {self._current.more_labels:,} more items, chosen at random."
        if self._current.status != "fit" and self._any_judge_would_do:
            lower = f", or set --tolerate under {self._fail_rate:.2g}" if self._fail_rate else ""
            yield f"Label more items that people fail{lower}."
        if self._current.status == "unfit" and weakest:
            yield f"Read the widest disagreements on {weakest}, and make its wording say where people draw the line."


def _best(options: list[Option]) -> Option | None:
    """The cheapest that is fit to gate. Failing that, the most accurate of those whose passes can be trusted."""
    priced = all(option.usd is not None for option in options)

    def cost(option: Option) -> float:
        return round((option.usd or 0) if priced else option.calls, 9)

    if fit := [option for option in options if option.meets == "fit"]:
        return min(fit, key=lambda option: (cost(option), option.kind != "current", -(option.agreement or 0)))
    within = [option for option in options if option.meets == "tolerance"]
    return min(within, key=lambda option: (-round(option.agreement or 0, 2), cost(option)), default=None)


def _lowest(figures: Mapping[str, float | None]) -> str | None:
    known = {name: figure for name, figure in figures.items() if figure is not None}
    return min(known, key=known.__getitem__) if len(set(known.values())) > 1 else None
