"""A sheet as people save it (CSV with any usual separator, or xlsx), as rows under the header that was asked for."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from jurat.errors import InputError
from jurat.files import MAX_BYTES, decode, read_bytes

MAX_LINES_ABOVE_HEADER = 50
MAX_UNZIPPED = 500_000_000

Lines = Iterator[tuple[int, Sequence[object]]]


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By column name, in lower case with underscores."""


@dataclass(frozen=True)
class Grid:
    """A table whose column names are not known beforehand."""

    name: str
    line: int
    header: list[str]
    rows: list[tuple[int, list[str]]]
    """Each with its line, and as many cells as the header."""


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    data = read_bytes(path)
    try:
        tables = [
            table for _, lines in _readings(data, path) if (table := _under_header(lines, required, path)) is not None
        ]
    except csv.Error as error:
        raise InputError(f"{path}: not a readable CSV file: {error}") from None
    if not tables:
        raise InputError(f"{path}: found no header row with the columns {', '.join(required)}")
    if len(filled := [table for table in tables if table]) != 1:
        raise InputError(
            f"{path}: " + ("more than one worksheet has these columns" if filled else "no rows under the header")
        )
    return filled[0]


def read_grids(path: Path, rate: Callable[[list[str]], int]) -> list[Grid]:
    """A table for each worksheet, or a CSV file's one. Its header is the line that `rate` puts highest, above 0."""
    best: dict[str, tuple[int, int, list[tuple[int, list[str]]]]] = {}
    try:
        for name, lines in _readings(read_bytes(path), path):
            filled = [(number, texts) for number, cells in lines if any(texts := _texts(cells))]
            for index, (_, texts) in enumerate(filled[:MAX_LINES_ABOVE_HEADER]):
                if (rating := rate(texts)) > best.get(name, (0,))[0]:
                    best[name] = (rating, index, filled)
    except csv.Error as error:
        raise InputError(f"{path}: not a readable CSV file: {error}") from None
    return [grid(name, filled[index:], path) for name, (_, index, filled) in best.items()]


def grid(name: str, lines: Sequence[tuple[int, list[str]]], path: Path) -> Grid:
    """The first line is the header. Blank rows, and the header where it comes again, are left out."""
    (line, header), *rest = lines
    rows = [(number, _fitted(cells, header, number, path)) for number, cells in rest if any(cells)]
    return Grid(name, line, header, [(number, cells) for number, cells in rows if cells != header])


def _fitted(texts: list[str], header: Sequence[str], number: int, path: Path) -> list[str]:
    if any(texts[len(header) :]):
        raise InputError(
            f"{path}: line {number} has more cells than the header. "
            + ("Write a | in a cell as \\|." if path.suffix.lower() == ".md" else "Quote any that holds the separator.")
        )
    return texts[: len(header)] + [""] * (len(header) - len(texts))


def _readings(data: bytes, path: Path) -> Iterator[tuple[str, Lines]]:
    return _worksheets(data, path) if data.startswith(b"PK\x03\x04") else _delimited(decode(data, path))


def _delimited(text: str) -> Iterator[tuple[str, Lines]]:
    """One reading for each separator. Only the right one has the header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))  # a cell may hold a whole document
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        yield "", ((reader.line_num, cells) for cells in reader)


def _worksheets(data: bytes, path: Path) -> Iterator[tuple[str, Lines]]:
    import openpyxl

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNZIPPED:
            raise InputError(f"{path}: it unpacks to more than the limit of {MAX_UNZIPPED // 1_000_000} MB")
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some writers state a wrong size
            yield sheet.title, enumerate(list(sheet.iter_rows(values_only=True)), 1)
    except (zipfile.BadZipFile, LookupError, ValueError, TypeError, SyntaxError, OSError) as error:
        raise InputError(f"{path}: not a readable xlsx workbook: {error}") from None


def _texts(cells: Iterable[object]) -> list[str]:
    # A spreadsheet shows 15 digits, and holds noise in the rest.
    texts = ("" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells)
    return [unicodedata.normalize("NFC", text).strip().strip("\u200b\ufeff") for text in texts]


def column_names(cells: Sequence[str]) -> list[str]:
    return [re.sub(r"[\W_]+", "_", cell.casefold()).strip("_") for cell in cells]


def _under_header(lines: Lines, required: Sequence[str], path: Path) -> list[Row] | None:
    for number, cells in lines:
        header = column_names(_texts(cells))
        if set(required) <= set(header):
            break
        if number > MAX_LINES_ABOVE_HEADER:
            return None
    else:
        return None
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f"{path}: line {number}: the column {repeated[0]!r} appears twice")
    rows, first = [], header.index(required[0])
    for number, cells in lines:
        texts = _fitted(_texts(cells), header, number, path)
        is_header_again = texts[first].casefold() == required[0] and column_names(texts) == header
        if any(texts) and not is_header_again:
            rows.append(Row(number, dict(zip(header, texts, strict=False))))
    return rows
