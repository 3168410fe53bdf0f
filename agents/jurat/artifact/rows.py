"""The tables under a rubric's headings, as rows that can be checked, asked about and counted."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from jurat.artifact.document import blanked, label
from jurat.artifact.model import Artifact, Passage
from jurat.artifact.readers.formats import markup_of
from jurat.artifact.readers.formatting import without_struck
from jurat.artifact.tables import WrittenTable, written_tables
from jurat.rubric.rows import fold
from jurat.verdict.findings import Place, Row, Span, Unread

_CAN_STRIKE = ("markdown", "html", "word", "pdf")
_DELIMITER = re.compile(r":?-{3,}:?")


def heading_key(heading: str) -> str:
    """Without its number, letter case or punctuation."""
    return fold(re.sub(r"^[\d.)\s]+(?=\D)", "", heading))


class ArtifactFile:
    """One file of an artifact, with the means to say where in it something stands."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self.passages = list(passages)
        self.source = self.passages[0].source
        self._starts = [passage.start for passage in self.passages]

    @cached_property
    def tables(self) -> list[WrittenTable] | None:
        return written_tables(self.source, self.shown)

    @cached_property
    def shown(self) -> str:
        """The text with spaces for what no reader sees."""
        return blanked(self.source.text, [(p.start, p.end) for p in self.passages if p.kind == "hidden"])

    @cached_property
    def standing(self) -> str:
        """The same, with spaces for what is struck out too. Only this can satisfy a check."""
        return without_struck(self.shown) if markup_of(self.source.name) in _CAN_STRIKE else self.shown

    def cut(self, start: int, end: int | None = None) -> Place:
        """A stretch of the text, by default to the end of its line."""
        text, passage = self.source.text, self.passage(start)
        end = start + len(text[start : passage.end].partition("\n")[0]) if end is None else end
        line = self.line(start)
        return Place(
            file=self.source.name,
            text=text[start:end],
            lines=(line, line + text.count("\n", start, end)) if line else None,
            page=passage.page,
            turn=passage.turn,
            passage=passage.number,
            start=start,
            end=end,
        )

    def passage(self, at: int) -> Passage:
        return self.passages[max(bisect_right(self._starts, at) - 1, 0)]

    def line(self, at: int) -> int | None:
        passage = self.passage(at)
        return passage.lines[0] + self.source.text.count("\n", passage.start, at) if passage.lines else None

    def place(self, at: int) -> str:
        if line := self.line(at):
            return f"line {line}"
        passage = self.passage(at)
        return f"page {passage.page}" if passage.page else f"passage {passage.number}"

    def locate(self, at: int) -> str:
        return f"{self.source.name}, {self.place(at)}"


def files_of(artifact: Artifact) -> list[ArtifactFile]:
    return [ArtifactFile(passages) for _, passages in groupby(artifact.passages, lambda passage: passage.source.name)]


class Sections:
    """Tells under which of some headings a passage stands. Of two, the nearer counts."""

    def __init__(self, headings: Iterable[str]) -> None:
        self._spelt = {heading_key(heading): heading for heading in headings}
        self._found: dict[str, str | None] = {}

    def of(self, passage: Passage) -> str | None:
        if passage.heading not in self._found:
            keys = map(heading_key, reversed(passage.heading.split(" > ")))
            self._found[passage.heading] = next((self._spelt[key] for key in keys if key in self._spelt), None)
        return self._found[passage.heading]


@dataclass(frozen=True)
class RowEntry:
    cells: dict[str, str]
    span: Span
    file: ArtifactFile
    start: int

    @property
    def name(self) -> str:
        return next(iter(self.cells.values()))


@dataclass
class ArtifactTable:
    file: ArtifactFile
    heading: str
    start: int
    columns: list[str] = field(default_factory=list)
    entries: list[RowEntry] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """Each with its place. A table that has one is not wholly read."""

    @property
    def unread(self) -> list[Unread]:
        whats = (f"the table under {self.heading!r} can't be parsed: {fault}" for fault in self.faults)
        return [Unread(file=self.file.source.name, what=what, text=True) for what in whats]


def read_tables(files: Iterable[ArtifactFile], headings: Iterable[str]) -> Iterator[ArtifactTable]:
    sections = Sections(headings)
    for file in files:
        present = {heading: p.start for p in reversed(file.passages) if (heading := sections.of(p)) is not None}
        if not present:
            continue
        if file.tables is None:
            fault = "tables are read from Markdown, HTML and Word only"
            yield from (ArtifactTable(file, heading, start, faults=[fault]) for heading, start in present.items())
        for written in file.tables or ():
            passage = file.passage(written.start)
            if passage.is_heading and written.fault:  # a row that became a heading belongs to the section that it ends
                passage = file.passage(passage.start - 1)
            if (heading := sections.of(passage)) is not None:
                yield _table(file, heading, written)


def _table(file: ArtifactFile, heading: str, written: WrittenTable) -> ArtifactTable:
    table = ArtifactTable(file, heading, written.start)
    if written.fault:
        table.faults.append(f"{file.place(table.start)}: {written.fault}")
        return table
    header, *rows = written.rows
    table.columns = columns = [name or f"column {number}" for number, name in enumerate(header.cells, 1)]
    if repeated := [name for name, count in Counter(fold(c) or c for c in columns).items() if count > 1]:
        table.faults.append(f"{file.place(table.start)}: the column {label(repeated[0])!r} appears twice")
        return table
    for start, end, cells in rows:
        if not any(cells) or cells == header.cells or all(map(_DELIMITER.fullmatch, cells)):
            continue
        if len(cells) == len(columns):
            span = (file.passage(start).number, file.passage(end - 1).number)
            table.entries.append(RowEntry(dict(zip(columns, cells, strict=True)), span, file, start))
        else:
            hint = " (write a `|` inside a cell as `\\|`)" if len(cells) > len(columns) else ""
            counts = f"{len(cells)} cells and the header has {len(columns)}"
            table.faults.append(f"{file.place(start)}: the row {label(cells[0])!r} has {counts}{hint}")
    return table


def read_rows(artifact: Artifact, headings: Iterable[str]) -> tuple[list[Row], list[Unread]]:
    """The rows of the tables under these headings and their subheadings, and what could not be read of them."""
    tables = list(read_tables(files_of(artifact), headings))
    entries = [(table.heading, entry) for table in tables for entry in table.entries]
    uses = Counter(entry.name for _, entry in entries)
    positions: Counter[str] = Counter()
    rows = []
    for heading, entry in entries:
        name = entry.name
        positions[heading] += 1
        if not name or uses[name] > 1 or name != label(name):
            name = f"{heading} row {positions[heading]}"
            while name in uses:
                name += "'"
        rows.append(Row(id=name, table=heading, cells=entry.cells, span=entry.span))
    return rows, [unread for table in tables for unread in table.unread]
