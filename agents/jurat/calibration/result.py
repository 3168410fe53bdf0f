"""All that `jurat calibrate` finds, and its page."""

from typing import Literal

from pydantic import Field

from jurat.calibration.advice import Advice
from jurat.calibration.agreement import Agreement, PairedGain, ScoreComparison
from jurat.calibration.automation import AutomationResult, NextItem, PassRate
from jurat.calibration.cascade import CascadeResult
from jurat.calibration.diagnosis import Challenger, Disagreement, Effect, JudgeBias
from jurat.calibration.fitness import Fitness
from jurat.calibration.selection import FitResult
from jurat.common.base import Model, brief
from jurat.report.pages import render
from jurat.verdict.calibration import Calibration

_HEADLINES = {
    "fit": ("Fit to gate", "good"),
    "unfit": ("Not fit to gate", "poor"),
    "too_few_labels": ("Too few labels to know", "fair"),
}
"""Each status in words, and its tone."""


class CalibrationResult(Model):
    format_version: Literal[1] = 1
    advice: Advice
    fitness: Fitness
    breaches: tuple[str, ...]
    exit_code: int
    items: int
    labelled_items: int
    groups: int
    confidence: float
    pass_rule: str
    counts: dict[str, int]
    notes: tuple[str, ...]
    verdict: Agreement
    """Pass (1) against anything else (0). Its `qwk` is Cohen's kappa."""
    verdict_majority: float | None
    """The agreement of always giving people's more usual verdict."""
    fit: FitResult
    automation: AutomationResult
    cascade: CascadeResult | None
    gain: PairedGain | None = None
    """From precedents, if they were tried."""
    doubtful: PairedGain | None = None
    """From the other answer to whether a doubtful defect counts, if any judge found one."""
    pass_rate: PassRate
    next_to_label: tuple[NextItem, ...]
    """These teach the fit most."""
    random_to_label: tuple[str, ...]
    """The guarantee and the pass rate need these."""
    length_bias: Effect | None
    judge_bias: dict[str, JudgeBias]
    challenger: Challenger | None
    disagreements: tuple[Disagreement, ...]
    overall: ScoreComparison | None
    """None where the criteria have different scales."""
    criteria: dict[str, ScoreComparison]
    calibration: Calibration = Field(exclude=True, repr=False)

    @property
    def biases(self) -> list[str]:
        """Those whose interval leaves out zero, in words."""
        found = []
        if (length := self.length_bias) and length.clear:
            found.append(f"Twice the length moves the panel by {length.effect:+.2f} points, at the same human score.")
        for name, bias in self.judge_bias.items():
            if (own := bias.own_family) and own.clear and own.effect > 0:
                found.append(f"{name} favours its own family by {own.effect:.2f} points.")
        return found

    __repr__ = __str__ = brief


def figure(value: float | None, form: str = ".2f") -> str:
    return "\N{EN DASH}" if value is None else format(value, form.replace(".", "z."))  # z: never -0.00


def calibration_html(result: CalibrationResult) -> str:
    return render(
        "calibration.html.j2",
        "jurat.calibration",
        r=result,
        headline=_HEADLINES[result.fitness.status],
        figure=figure,
        level_names=lambda comparison: [f"{level:g}" for level in comparison.levels],
    )
