"""What to do: every way to run the review in one table, and the cheapest that can be trusted."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import numpy as np

from jurat.calibration import bounds
from jurat.calibration.agreement import Bootstrap, agreement
from jurat.calibration.automation import percent
from jurat.calibration.data import Array, Study, number
from jurat.calibration.fitness import Fitness, fitness
from jurat.calibration.gain import PairedGain, paired_gain
from jurat.calibration.selection import folds
from jurat.calibration.setups import Kind, Setup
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


class Comparer:
    """Measures each setup against people's verdicts."""

    def __init__(self, study: Study, certifying: Array, tolerated: float, confidence: float) -> None:
        """`certifying` marks the items whose labels a guarantee may rest on."""
        self._study, self._certifying = study, certifying
        self.tolerated, self._confidence = tolerated, confidence
        failed = 1 - study.people_pass[~np.isnan(study.people_pass)]
        self.fail_rate = float(failed.mean()) if len(failed) else 1.0

    def options(self, setups: Sequence[Setup], current: Fitness) -> list[Option]:
        """The risk is split among the alternatives, since the best of many looks better than it is."""
        if not len(setups[0].rows):
            return []
        shared_risk = (1 - self._confidence) / max(len(setups) - 1, 1)
        options = [self._option(setups[0], 1 - self._confidence, current)]
        return options + [self._option(setup, shared_risk, None) for setup in setups[1:]]

    def _option(self, setup: Setup, risk: float, known: Fitness | None) -> Option:
        people, groups = self._study.people_pass[setup.rows], self._study.scores.groups[setup.rows]
        bootstrap = Bootstrap(groups, self._confidence)
        found = agreement(setup.verdicts, people, bootstrap, (0, 1), 0.5, 1)
        certifying = self._certifying[setup.rows] & setup.certain
        truth = np.where(certifying, people, np.nan)
        bound = bounds.false_pass_bound(setup.verdicts, truth, groups, risk) if certifying.any() else None
        within = bound is not None and bound <= self.tolerated
        if known is None and within:
            certified = agreement(setup.verdicts, truth, bootstrap, (0, 1), 0.5, 1)
            known = fitness(certified, groups, setup.verdicts, truth, self.tolerated, self._confidence)
        tells = within and self.fail_rate > self.tolerated
        return Option(
            name=setup.name,
            kind=setup.kind,
            judges=setup.judges,
            n=found.n,
            agreement=found.exact,
            interval=found.intervals.get("exact"),
            kappa=found.qwk,
            passes=int((setup.verdicts == 1).sum()),
            false_passes=found.false_passes,
            false_fails=found.false_fails,
            false_pass_rate=found.false_pass_rate,
            false_pass_bound=None if bound is None else number(bound),
            usd=setup.usd,
            calls=setup.calls,
            meets="fit" if known and known.status == "fit" else "tolerance" if tells else "no",
            toml=setup.toml,
            how=setup.how,
        )

    def out_of_fold(self, setup: Setup) -> PairedGain:
        """The gain from making this change only where the other groups' labels favour it."""
        study = self._study
        before, people, groups = (
            study.panel_pass[setup.rows],
            study.people_pass[setup.rows],
            study.scores.groups[setup.rows],
        )
        better, after = (setup.verdicts == people) * 1 - (before == people), before.copy()
        for held in folds(groups):
            if better[~held].sum() > 0:
                after[held] = setup.verdicts[held]
        return paired_gain(
            f"If {setup.name} wherever the other labels favour it", before, after, people, groups, self._confidence
        )


def advise(
    options: list[Option],
    current: Fitness,
    comparer: Comparer,
    criteria: Mapping[str, float | None],
    steps: Sequence[str],
) -> Advice:
    """`criteria` has each one's agreement beyond chance, and `steps` are what else is worth doing."""
    best = _best(options)
    weakest_judge = _lowest({option.judges[0]: option.kappa for option in options if option.kind == "judge"})
    weakest_criterion = _lowest(criteria)
    recommendation = _recommendation(best, comparer)
    return Advice(
        may_gate=current.status == "fit",
        answer=current.answer,
        weakest_judge=weakest_judge,
        weakest_criterion=weakest_criterion,
        recommendation=recommendation,
        toml=best.toml if best else "",
        next_steps=(*_first_steps(best, current, comparer, weakest_criterion), *steps),
        options=tuple(option.model_copy(update={"recommended": option is best}) for option in options),
    )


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


def _recommendation(best: Option | None, comparer: Comparer) -> str:
    tolerance = f"at most {percent(comparer.tolerated)} false passes"
    if best is None and comparer.fail_rate <= comparer.tolerated:
        return (
            f"No option is shown to be fit to gate. People fail only {comparer.fail_rate:.0%} of the items, so "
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


def _first_steps(best: Option | None, current: Fitness, comparer: Comparer, weakest: str | None) -> Iterator[str]:
    if best and best.kind != "current":
        change = " ".join(filter(None, ("Put the recommended lines in jurat.toml." * bool(best.toml), best.how)))
        yield f"{change} Then calibrate again, on new reviews."
    if current.more_labels and not (best and best.meets == "fit"):
        yield f"Label about {current.more_labels:,} more items, chosen at random."
    if current.status != "fit" and comparer.fail_rate <= comparer.tolerated:
        lower = f", or set --tolerate under {comparer.fail_rate:.2g}" if comparer.fail_rate else ""
        yield f"Label more items that people fail{lower}."
    if current.status == "unfit" and weakest:
        yield f"Read the widest disagreements on {weakest}, and make its wording say where people draw the line."
