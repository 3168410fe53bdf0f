"""Comparisons and timelines as pages with plots, in the words that the terminal uses."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from jurat.apps.cli.scorecards import CAUSES, flags_text, number_text, percent_text, point_text, why_text
from jurat.common.files import write_whole
from jurat.comparing import Comparison
from jurat.report.pages import render
from jurat.tracking import Timeline


def save_comparison(comparison: Comparison, path: str | Path) -> None:
    _save("comparison.html.j2", path, comparison=comparison, flags=flags_text)


def save_timelines(timelines: Sequence[Timeline], path: str | Path) -> None:
    _save("timelines.html.j2", path, timelines=timelines, causes=CAUSES, score=point_text, why=why_text)


def _axis(scale: tuple[float, float], values: Iterable[float | None]) -> tuple[float, float]:
    """The scale, widened to hold scores that were added up."""
    ends = [*scale, *(value for value in values if value is not None)]
    return min(ends), max(ends)


def _save(template: str, path: str | Path, **context: object) -> None:
    write_whole(Path(path), render(template, axis=_axis, number=number_text, percent=percent_text, **context).encode())
