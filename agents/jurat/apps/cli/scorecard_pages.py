"""Comparisons and timelines as pages with plots, in the words that the terminal uses."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

from jurat.apps.cli.scorecards import CAUSES, flags_text, headline, number_text, point_text, why_text
from jurat.common.base import whole_percent
from jurat.common.files import write_whole
from jurat.comparing import Comparison
from jurat.record.formats import load_record
from jurat.record.store.collect import open_record
from jurat.report.html import html
from jurat.report.names import in_words, named, names_in
from jurat.report.pages import render
from jurat.runs.batch.page import pair_page
from jurat.runs.batch.pairing import BatchComparison
from jurat.runs.batch.summary import Batch
from jurat.tracking import Timeline


def save_comparison(comparison: Comparison, path: str | Path, *, by_criterion: bool = False) -> None:
    rubric = load_record(comparison.entries[0].path).rubric
    names = names_in(rubric)
    kind = "criteria" if by_criterion or len(rubric.dimensions) == 1 else "dimensions"
    about = {"title": rubric.title or rubric.id, "kind": kind, "names": names[kind]}
    words = names["criteria"] | {status.name: in_words(status.name) for status in rubric.statuses}
    _save(
        "comparison.html.j2", path, comparison=comparison, flags=flags_text, named=partial(named, names=words), **about
    )


def save_pair(a: Batch, b: Batch, comparison: BatchComparison, path: str | Path) -> None:
    write_whole(Path(path), pair_page(a, b, comparison, headline(comparison)).encode())


def save_timelines(timelines: Sequence[Timeline], path: str | Path) -> None:
    """Where there is more than one review, each gets a page in a folder beside this one, and a link."""
    folder, links, names = Path(path).with_name(f"{Path(path).stem}-reviews"), {}, []
    for timeline in timelines:
        names.append(names_in(load_record(timeline.steps[-1].path).rubric))
        for step in timeline.steps if len(timeline.steps) > 1 else ():
            kept = open_record(Path(step.path))
            stale = timeline.stale if step is timeline.steps[-1] else ()
            write_whole(page := folder / f"{kept.seal[:12]}.html", html(kept.record, stale=stale).encode())
            links[step.path] = quote(f"{folder.name}/{page.name}")
    words = {"causes": CAUSES, "score": point_text, "why": why_text}
    _save("timelines.html.j2", path, timelines=list(zip(timelines, names, strict=True)), links=links, **words)


def _axis(scale: tuple[float, float], values: Iterable[float | None]) -> tuple[float, float]:
    """The scale, widened to hold scores that were added up."""
    ends = [*scale, *(value for value in values if value is not None)]
    return min(ends), max(ends)


def _save(template: str, path: str | Path, **context: object) -> None:
    write_whole(Path(path), render(template, axis=_axis, number=number_text, percent=whole_percent, **context).encode())
