"""Comparisons and timelines as pages with plots, in the words that the terminal uses."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from jurat.cli.scorecards import _CAUSES, _flags, _number, _percent, _score, _why
from jurat.comparing import Comparison
from jurat.files import write_whole
from jurat.report.pages import render
from jurat.tracking import Timeline


def save_comparison(comparison: Comparison, path: str | Path) -> None:
    _save("comparison.html.j2", path, comparison=comparison, flags=_flags)


def save_timelines(timelines: Sequence[Timeline], path: str | Path) -> None:
    _save("timelines.html.j2", path, timelines=timelines, causes=_CAUSES, score=_score, why=_why)


def _axis(scale: tuple[float, float], values: Iterable[float | None]) -> tuple[float, float]:
    """The scale, widened to hold scores that were added up."""
    ends = [*scale, *(value for value in values if value is not None)]
    return min(ends), max(ends)


def _save(template: str, path: str | Path, **context: object) -> None:
    write_whole(Path(path), render(template, axis=_axis, number=_number, percent=_percent, **context).encode())
