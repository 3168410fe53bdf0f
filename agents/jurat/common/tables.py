"""A sheet as people save it (CSV with any usual separator, or xlsx), as rows under the header that was asked for."""

import logging
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from jurat.common.errors import InputError
from jurat.common.sheets import Lines, SheetLine, check_size, readings
from jurat.common.text import first_few
from jurat.common.unread_rows import is_a_table, is_like_a_row

MAX_LINES_ABOVE_HEADER = 50

Rate = Callable[[list[str]], int]
"""How likely a line is to be the header. At 0 it is not."""


@dataclass(frozen=True, slots=True)
class TableRow:
    line: int
    cells: dict[str, str]
    """By column name, in lower case with underscores."""
    headings: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Each column's name as it was typed."""


@dataclass(frozen=True)
class Grid:
    """A table whose column names are not known beforehand."""

    name: str
    line: int
    header: list[str]
    rows: list[tuple[int, list[str]]]
    """Each with its line, and as many cells as the header."""


@dataclass(frozen=True)
class Table:
    """A worksheet or a CSV file, read as far as its header."""

    path: Path
    name: str
    top: list[SheetLine]
    """Its first lines that are not blank."""
    header_at: int
    """An index in `top`."""
    rating: int
    """Of the header. At 0, none was found."""
    rest: Lines

    @property
    def line(self) -> int:
        return self.top[self.header_at].number

    @property
    def header(self) -> list[str]:
        return _as_header(self.top[self.header_at])

    @property
    def first_rows(self) -> list[list[str]]:
        return [line.cells for line in self.top[self.header_at + 1 :]]

    def rows(self) -> Iterator[tuple[int, list[str] | InputError]]:
        """Each row once, with its line. One that is wider than the header is an error, which stops no other."""
        header = self.header
        self._check_above()
        for count, line in enumerate(chain(self.top[self.header_at + 1 :], self.rest), 1):
            check_size(count, count * len(header), self.path)
            _check_quotes(line, self.path)
            if not _repeats(line.cells, header):
                yield line.number, _fitted(line.cells, header, self.path)

    def rows_or_raise(self) -> Iterator[tuple[int, list[str]]]:
        for number, cells in self.rows():
            if isinstance(cells, InputError):
                raise InputError(f"{self.path}: line {number} {cells}")
            yield number, cells

    def grid(self) -> Grid:
        return Grid(self.name, self.line, self.header, list(self.rows_or_raise()))

    def _check_above(self) -> None:
        """Only a title and notes may stand there. Sorting a sheet can move its header down among the rows."""
        for line in self.top[: self.header_at + 1]:
            _check_quotes(line, self.path)
            if line.number < self.line and is_like_a_row(_as_header(line), self.first_rows):
                raise InputError(
                    f"{self.path}: line {line.number} looks like a row, but the header is below it, on line "
                    f"{self.line}. Put one header above all the rows."
                )


def open_table(path: Path, rate: Rate, required: Sequence[str] = ()) -> Table:
    """A file's one table, with a merged range's value in every cell. `required` is for the message if it has none."""
    sheets = _sheets(path, rate, merged=True)
    if not any(sheet.rating for sheet in sheets):
        raise _no_header(path, sheets, required)
    table = max(sheets, key=lambda sheet: (sheet.rating, bool(sheet.first_rows)))
    for other in (sheet for sheet in sheets if sheet is not table):
        if _holds_rows(other, table):
            raise InputError(
                f"{path}: more than one worksheet holds rows: {table.name!r}, and {other.name!r} from line "
                f"{other.top[0].number}. Join them under one header, or save the one to read as a file of its own."
            )
        _say_left_out(other)
    return table


def _no_header(path: Path, sheets: list[Table], required: Sequence[str]) -> InputError:
    lines = ([cell for cell in _as_header(line) if cell] for sheet in sheets for line in sheet.top)
    widest = max(lines, key=len, default=[])
    wanted = f" with the column{'s' * (len(required) > 1)} {', '.join(required)}" if required else ""
    found = f"The columns found are {listed(widest)}." if widest else "It is empty."
    return InputError(f"{path}: found no header row{wanted}. {found}")


def _holds_rows(other: Table, table: Table) -> bool:
    """Whether another worksheet is more than notes, so that reading only `table` would lose rows."""
    if other.rating == table.rating:
        return bool(other.first_rows)
    lines = [line.cells for line in other.top]
    return is_a_table(lines, table.header) or any(is_like_a_row(cells, table.first_rows) for cells in lines)


def _say_left_out(sheet: Table) -> None:
    logging.getLogger("jurat").warning("%s: the worksheet %r was taken for notes, and not read", sheet.path, sheet.name)


def _check_quotes(line: SheetLine, path: Path) -> None:
    if line.has_open_quote:
        raise InputError(
            f"{path}: line {line.number}: a quotation mark opens a cell here, and takes in the lines below. "
            'Close it, or remove it. Within a quoted cell, write a quotation mark as "".'
        )


def read_table(path: Path, required: Sequence[str], rate: Rate | None = None) -> list[TableRow]:
    """The header is the first line with the required columns or, given `rate`, the first that it puts highest."""

    def rate_line(cells: list[str]) -> int:
        return rate(column_names(cells)) if rate else int(set(required) <= set(column_names(cells)))

    table = open_table(path, rate_line, required)
    names = column_names(table.header)
    if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
        raise InputError(f"{path}: line {table.line}: the column {repeated[0]!r} appears twice")
    headings = dict(zip(names, table.header, strict=True))
    rows = [  # interned, since a long sheet repeats a few names and scores in every row
        TableRow(number, dict(zip(names, map(sys.intern, cells), strict=True)), headings)
        for number, cells in table.rows_or_raise()
    ]
    if not rows:
        raise InputError(f"{path}: no rows under the header")
    return rows


def read_grids(path: Path, rate: Rate) -> list[Grid]:
    """A table for each worksheet that has a header, or a CSV file's one."""
    sheets = _sheets(path, rate, merged=False)
    for sheet in sheets:
        if sheet.name and not sheet.rating:
            _say_left_out(sheet)
    return [sheet.grid() for sheet in sheets if sheet.rating]


def grid_of(lines: Sequence[SheetLine], path: Path) -> Grid:
    """Of a table whose first line is known to be the header, as in Markdown."""
    rest = (line for line in lines[1:] if any(line.cells))
    return Table(path, name="", top=[lines[0]], header_at=0, rating=1, rest=rest).grid()


def _sheets(path: Path, rate: Rate, *, merged: bool) -> list[Table]:
    """Each worksheet that is not blank or, of a CSV file's readings, the one with the likeliest header."""
    best: dict[str, Table] = {}
    for name, lines in readings(path, merged=merged):
        filled = _without_blanks(lines, path)
        if top := list(islice(filled, MAX_LINES_ABOVE_HEADER + 2)):
            header_at, rating = _find_header(top, rate)
            table = Table(path, name, top, header_at, rating, rest=filled)
            best[name] = max(best.get(name, table), table, key=_likelihood)
    return list(best.values())


def _likelihood(table: Table) -> tuple[int, int]:
    """With no header, the reading that finds the most columns makes the best message."""
    return table.rating, 0 if table.rating else max(len(line.cells) for line in table.top)


def _without_blanks(lines: Lines, path: Path) -> Lines:
    cells = 0
    for count, line in enumerate(lines, 1):
        cells += len(line.cells)
        check_size(count, cells, path)
        if any(line.cells):
            yield line


def _find_header(top: list[SheetLine], rate: Rate) -> tuple[int, int]:
    """Its index, and its rating."""
    ratings = [rate(_as_header(line)) for line in top[: MAX_LINES_ABOVE_HEADER + 1]]
    highest = max(ratings)
    at = ratings.index(highest)
    while at + 1 < len(ratings) and ratings[at + 1] == highest and _is_lower_half(top[at + 1], top[at]):
        at += 1
    return at, highest


def _is_lower_half(line: SheetLine, above: SheetLine) -> bool:
    """A header can be two lines high, with its first cell merged over both. The lower line names the columns."""
    first_cell = line.cells[0]
    return line.number == above.number + 1 and bool(first_cell) and first_cell == above.cells[0]


def _as_header(line: SheetLine) -> list[str]:
    return ["" if column in line.merged_columns else cell for column, cell in enumerate(line.cells)]


def _repeats(cells: list[str], header: list[str]) -> bool:
    """Whether a line is the header again, as where two files were joined."""
    starts_alike = cells[0].casefold() == header[0].casefold()
    return starts_alike and column_names([*filter(None, cells)]) == column_names([*filter(None, header)])


def _fitted(cells: list[str], header: list[str], path: Path) -> list[str] | InputError:
    if any(cells[len(header) :]):
        advice = (
            "Write a | in a cell as \\|." if path.suffix.lower() == ".md" else "Quote any that holds the separator."
        )
        return InputError(f"has more cells than the header. {advice}")
    return cells[: len(header)] + [""] * (len(header) - len(cells))


def listed(names: Iterable[str]) -> str:
    return first_few([repr(name[:40]) for name in names if name], 20)


def spelling(name: str) -> str:
    """The same for a name however it was typed: in any letter case, spacing or width, with a full stop or without.

    A data frame writes the id 12 as 12.0 once its column has a gap.
    """
    plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")
    return whole if (whole := plain.removesuffix(".0")).isdecimal() else plain


def column_names(cells: Sequence[str]) -> list[str]:
    return [re.sub(r"[\W_]+", "_", cell.casefold()).strip("_") for cell in cells]
