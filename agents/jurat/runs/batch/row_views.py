"""What a run's page shows of each row's record."""

import zlib
from dataclasses import dataclass, field
from itertools import islice
from typing import Self

from jurat.record.model import Record
from jurat.report import html
from jurat.report.names import names_in

MAX_ROWS = 10_000
MAX_BYTES = 40_000_000
"""The worst rows have their evidence in the page, until either limit is reached."""
_SEARCHED = 1_000
"""Characters of each row's text."""
_GIST = 120


@dataclass(frozen=True, slots=True)
class RowView:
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
    words = " ".join(texts[0][:_SEARCHED].split()) if texts else ""
    return words if len(words) <= _GIST else words[:_GIST].rstrip() + "…"


def _text_of(record: Record) -> str:
    texts = (
        file.text[:_SEARCHED] for file in (*record.document, *record.context) if file.part in ("artifact", "input")
    )
    return " ".join([record.artifact.title, *(defect.what for defect in record.defects), *islice(texts, 3)])
