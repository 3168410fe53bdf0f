"""A run's page, and the page of two runs. Each is one file that holds its rows' evidence, so it can be sent alone."""

import base64
import gzip
import json
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Self

from markupsafe import Markup

from jurat.artifact.dataset.values import as_text
from jurat.common.files import write_whole
from jurat.common.text import one_line
from jurat.record.model import Record
from jurat.report import html, pages
from jurat.report.names import in_words, named, names_in
from jurat.runs.batch.counts import rates_by
from jurat.runs.batch.pairing import BatchComparison, Flip
from jurat.runs.batch.result import ItemResult
from jurat.runs.batch.summary import Batch
from jurat.verdict.findings import Part

SHOWN_AT_FIRST = 50
"""Rows that are in the page as it opens. The rest, and all evidence, are packed until a reader asks for them."""
PACKED_TOGETHER = 20
MAX_LISTED = 50_000
MAX_SIDE_BY_SIDE = 100
MAX_ROWS = 10_000
MAX_BYTES = 40_000_000
"""The worst rows have their evidence in the page, until either limit is reached."""
_SEARCHED = 1_000
"""Characters of each row's text."""
_GIST = 120


@dataclass(frozen=True, slots=True)
class RowView:
    """What the page shows of a row's record."""

    compressed: bytes
    text: str
    """To search in."""
    gist: str
    """The start of its task or, with none, of its text."""
    rubric: str
    names: dict[str, str]
    """Of the criteria, by id."""

    @classmethod
    def of(cls, record: Record) -> Self:
        shown = zlib.compress(html.brief(record).encode(errors="replace"), 1)
        rubric = record.rubric
        return cls(shown, _text_of(record), _gist_of(record), rubric.title or rubric.id, names_in(rubric)["criteria"])

    @property
    def html(self) -> str:
        return zlib.decompress(self.compressed).decode()


@dataclass
class RowViews:
    """Drawn while a run has each record at hand, which spares reading and checking them all again for its page."""

    by_name: dict[str, RowView] = field(default_factory=dict)
    _size: int = 0

    def add(self, name: str, record: Record, rows: int) -> None:
        """`rows` is the size of the run. In a large one, only its end shows which rows will have their evidence."""
        if rows <= MAX_ROWS and self._size < MAX_BYTES:
            view = self.by_name[name] = RowView.of(record)
            self._size += len(view.compressed) + len(view.text)


def _gist_of(record: Record) -> str:
    if not record.stamp.row:
        return ""
    texts = [file.text for file in record.context if file.part == "input"] + [file.text for file in record.document]
    words = one_line(texts[0][:_SEARCHED]) if texts else ""
    return words if len(words) <= _GIST else words[:_GIST].rstrip() + "…"


def _text_of(record: Record) -> str:
    texts = (
        file.text[:_SEARCHED] for file in (*record.document, *record.context) if file.part in ("artifact", "input")
    )
    return " ".join([record.artifact.title, *(defect.what for defect in record.defects), *islice(texts, 3)])


@dataclass
class _Evidence:
    packs: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    """To search in, for each row that has its evidence packed."""
    gists: dict[str, str] = field(default_factory=dict)
    """By the row's name."""
    names: dict[str, str] = field(default_factory=dict)
    """Of the criteria, by id."""
    most_criteria: int = 0
    rubric: str = ""


def save_with_page(batch: Batch, path: Path, drawn: RowViews | None = None) -> Batch:
    """Write the summary, and its page beside it. The batch that is returned knows where it is."""
    placed = batch.model_copy(update={"saved": path, "folder": path.parent.as_posix()})
    write_whole(path, map(str.encode, placed.json_parts()))
    write_whole(path.with_suffix(".html"), map(str.encode, run_page(placed, drawn)))
    return placed


def run_page(batch: Batch, drawn: RowViews | None = None) -> Iterator[str]:
    results = batch.worst_first
    evidence = _evidence(batch, results, drawn or RowViews())
    row = pages.macro("run_rows.html.j2", "row", __package__)
    texts = iter(evidence.texts)
    index = [
        (
            row(result, number, evidence.gists.get(result.name, ""), named(result.why, evidence.names)),
            _searched(result, next(texts, "")),
            _facets(result, batch.by),
        )
        for number, result in enumerate(results[:MAX_LISTED])
    ]
    return pages.pieces(
        "portfolio.html.j2",
        __package__,
        batch=batch,
        evidence=evidence,
        first=[shown for shown, _, _ in index[:SHOWN_AT_FIRST]],
        index=_packed(index),
        listed=len(index),
        statuses=Counter(result.status for result in results),
        packed_together=PACKED_TOGETHER,
        name_of=lambda id: evidence.names.get(id) or in_words(id),
    )


def _evidence(batch: Batch, results: Sequence[ItemResult], drawn: RowViews) -> _Evidence:
    found, size, left = _Evidence(), 0, iter(results[:MAX_ROWS])
    unreviewed = pages.macro("run_rows.html.j2", "unreviewed", __package__)
    while size < MAX_BYTES and (some := list(islice(left, PACKED_TOGETHER))):
        shown = []
        for result in some:
            view = drawn.by_name.pop(result.name, None)
            if not view and (record := batch.record_of(result)):
                view = RowView.of(record)
            shown.append(view.html if view else unreviewed(result))
            found.texts.append(view.text if view else "")
            found.gists[result.name] = view.gist if view else ""
            if view and not view.names.keys() <= found.names.keys():
                found.names |= view.names
                found.rubric = found.rubric or view.rubric
            found.most_criteria = max(found.most_criteria, len(view.names) if view else 0)
        found.packs.append(_packed(shown))
        size += len(found.packs[-1])
    return found


def _searched(result: ItemResult, text: str) -> str:
    cells = (as_text(cell)[:100] for cell in result.columns.values())
    return " ".join([result.name, result.why, *cells, text]).lower()


def _facets(result: ItemResult, by: Sequence[str]) -> list[str]:
    """The values of the page's filters that this row answers to."""
    facets = [f"status:{result.status}", *(f"short:{id}" for id in result.shortfalls)]
    facets += (f"by:{column}={value}" for column in by for value in rates_by(column, [result]))
    return facets + ["person"] * result.person_required + ["short"] * (not result.passed)


def _packed(data: object) -> str:
    return base64.b64encode(
        gzip.compress(json.dumps(data, ensure_ascii=False).encode(errors="replace"), 4, mtime=0)
    ).decode()


def pair_page(a: Batch, b: Batch, comparison: BatchComparison, headline: str) -> str:
    names: dict[str, str] = {}

    def drawn(number: int, flip: Flip) -> tuple[Flip, Markup, list[tuple[ItemResult, Markup | None]]]:
        """A task that reads the same in both runs, marks and all, is shown once."""
        records = a.record_of(flip.before), b.record_of(flip.after)
        tasks = [html.marked_text(record, f"task{number}-", "input") if record else Markup() for record in records]
        is_shared = tasks[0] == tasks[1]
        parts: tuple[Part, ...] = ("artifact",) if is_shared else ("input", "artifact")
        sides = []
        for side, result, record in zip("ab", (flip.before, flip.after), records, strict=True):
            if record:
                names.update(names_in(record.rubric)["criteria"])
            sides.append((result, html.marked_text(record, f"{side}{number}-", *parts) if record else None))
        return flip, tasks[0] if is_shared else Markup(), sides

    shown = [drawn(number, flip) for number, flip in enumerate(comparison.flipped[:MAX_SIDE_BY_SIDE])]
    about = {
        "it": comparison,
        "headline": headline,
        "shown": shown,
        "name_of": lambda id: names.get(id) or in_words(id),
    }
    return pages.render("pair.html.j2", __package__, **about)
