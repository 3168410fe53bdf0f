"""The calibration report: one HTML page."""

from jurat.calibration.result import CalibrationResult
from jurat.report.pages import render

STATUS = {"fit": ("Fit to gate", "good"), "unfit": ("Not fit to gate", "poor")}


def figure(value: float | None, form: str = ".2f") -> str:
    return "\N{EN DASH}" if value is None else format(value, form.replace(".", "z."))  # z: never -0.00


def headline(result: CalibrationResult) -> tuple[str, str]:
    """The status in words, and its tone."""
    return STATUS.get(result.fitness.status, ("Too few labels to know", "fair"))


def calibration_html(result: CalibrationResult) -> str:
    return render(
        "calibration.html.j2",
        "jurat.calibration",
        r=result,
        headline=headline(result),
        figure=figure,
        level_names=lambda comparison: [f"{level:g}" for level in comparison.levels],
    )
