"""The lines of a CSV file or an xlsx workbook, before any of them is known to be the header."""

import csv
import io
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, tee
from pathlib import Path
from typing import NamedTuple

from jurat.common.errors import InputError
from jurat.common.files import MAX_BYTES, decode, read_bytes
from jurat.common.unread_rows import swallows_rows

MAX_UNZIPPED = 500_000_000
MAX_ROWS = 2_000_000
MAX_CELLS = 25_000_000
MAX_HELD = 20_000_000
"""In bytes. A larger CSV file is read a line at a time, and has to be UTF-8."""
_SEPARATORS = ",;\t|"


class SheetLine(NamedTuple):
    number: int
    cells: list[str]
    merged_columns: frozenset[int] = frozenset()
    """The columns that only repeat the merged cell to their left. In a header they name no second column."""
    has_open_quote: bool = False
    """Not an error yet, since this may be a reading with the wrong separator."""


Lines = Iterator[SheetLine]
Span = tuple[tuple[int, int], tuple[int, int]]
"""The row and column, from 0, of a merged range's first cell and of its last."""


def readings(path: Path, *, merged: bool) -> Iterator[tuple[str, Lines]]:
    """Each worksheet by name or, for CSV, a nameless reading for each separator. Only the right one has the header.

    With `merged`, a merged range has its value in every cell.
    """
    if path.suffix.lower() != ".xlsx" and path.is_file() and path.stat().st_size > MAX_HELD:
        return _delimited(_streamed(path), path)
    data = read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        return _worksheets(data, path, merged=merged)
    text = decode(data, path)
    if text.startswith("```") and text.rstrip().endswith("\n```"):  # as copied from a chat
        text = text[text.index("\n") :].rstrip().removesuffix("```")
    return _delimited(io.StringIO(text), path)


def check_size(rows: int, cells: int, path: Path) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise InputError(f"{path}: past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells")


def _streamed(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from file
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path}: a CSV file of over {MAX_HELD // 1_000_000} MB must be saved as UTF-8") from None


def _delimited(text: Iterable[str], path: Path) -> Iterator[tuple[str, Lines]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))  # a cell may hold a whole document
    for separator, copy in zip(_SEPARATORS, tee(text, len(_SEPARATORS)), strict=True):
        yield "", _records(copy, separator, path)


def _records(text: Iterator[str], separator: str, path: Path) -> Lines:
    to_parse, as_written = tee(text)  # the reader doesn't give back the lines that a record was made of
    reader = csv.reader(to_parse, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            lines = list(islice(as_written, reader.line_num + 1 - number))
            has_open_quote = len(lines) > 1 and swallows_rows(lines, cells, separator)
            yield SheetLine(number, [*map(_text, cells)], has_open_quote=has_open_quote)
            number += len(lines)
    except csv.Error as error:
        raise InputError(f"{path}: not a readable CSV file: {error}") from None


def _worksheets(data: bytes, path: Path, *, merged: bool) -> Iterator[tuple[str, Lines]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNZIPPED:
            raise InputError(f"{path}: it unpacks to more than the limit of {MAX_UNZIPPED // 1_000_000} MB")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in (sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet):
            sheet = book.get_sheet_by_name(name, load_merged_cells=merged)
            height, width = (last + 1 for last in sheet.end or (-1, -1))
            check_size(height, height * width, path)
            values: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            lines = [SheetLine(number, [*map(_text, row)]) for number, row in enumerate(values, 1)]
            if merged:
                _fill_merged(lines, sheet.merged_cell_ranges, path)
            yield name, iter(lines)
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, OSError, ValueError) as error:
        raise InputError(f"{path}: not a readable xlsx workbook: {error}") from None


def _fill_merged(lines: list[SheetLine], ranges: list[Span], path: Path) -> None:
    """A line with nothing of its own stays blank, so that a row merged to twice the height counts once."""
    has_own_text = [any(line.cells) for line in lines]
    size = 0
    for (top, left), (bottom, right) in ranges:
        rows, columns = range(top, min(bottom + 1, len(lines))), range(left, right + 1)
        size += len(rows) * len(columns)
        check_size(len(rows), size, path)
        value = lines[top].cells[left] if rows and left < len(lines[top].cells) else ""
        for row in rows:
            if value and has_own_text[row]:
                line = lines[row]
                line.cells[left : right + 1] = [value] * len(columns)
                lines[row] = line._replace(merged_columns=line.merged_columns.union(columns[1:]))


def _text(cell: object) -> str:
    if isinstance(cell, float):  # a spreadsheet shows 15 digits, and holds noise in the rest
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
    text = cell if isinstance(cell, str) else str(getattr(cell, "value", cell))  # an error's value is as `#N/A`
    return unicodedata.normalize("NFC", text).strip().strip("\u200b\ufeff\0")
