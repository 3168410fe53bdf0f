"""A sheet as people save it (CSV with any usual separator, or xlsx), as rows under the header that was asked for."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from jurat.errors import InputError
from jurat.files import MAX_BYTES, decode, read_bytes

MAX_LINES_ABOVE_HEADER = 50
MAX_UNZIPPED = 500_000_000
MAX_ROWS = 2_000_000
MAX_CELLS = 25_000_000
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
)
"""What openpyxl lets out when a workbook is damaged."""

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
    best: dict[str, tuple[int, tuple[int, list[str]], Lines]] = {}
    try:
        for name, lines in _readings(read_bytes(path), path):
            top = list(islice(_filled(islice(lines, MAX_ROWS)), MAX_LINES_ABOVE_HEADER))
            for index, (_, texts) in enumerate(top):
                if (rating := rate(texts)) > best.get(name, (0,))[0]:
                    best[name] = (rating, top[index], chain(top[index + 1 :], lines))
        return [
            grid(name, [header, *_filled(_bounded(rest, len(header[1]), path))], path)
            for name, (_, header, rest) in best.items()
        ]
    except csv.Error as error:
        raise InputError(f"{path}: not a readable CSV file: {error}") from None


def _filled(lines: Lines) -> Iterator[tuple[int, list[str]]]:
    return ((number, texts) for number, cells in lines if any(texts := _texts(cells)))


def _bounded(lines: Lines, width: int, path: Path) -> Lines:
    """The same lines, counted before any work is spent on them. A short one counts as `width` cells."""
    taken, cells = [], 0
    for line in lines:
        taken.append(line)
        cells += max(len(line[1]), width)
        if len(taken) > MAX_ROWS or cells > MAX_CELLS:
            raise InputError(f"{path}: past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells")
    return iter(taken)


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
    if text.startswith("```") and text.rstrip().endswith("\n```"):  # as copied from a chat
        text = text[text.index("\n") :].rstrip().removesuffix("```")

    def lines(separator: str) -> Lines:
        reader = csv.reader(
            (line[0] for line in re.finditer(r".*\n|.+", text)), delimiter=separator, skipinitialspace=True
        )
        return ((reader.line_num, cells) for cells in reader)

    return (("", lines(separator)) for separator in ",;\t|")


def _worksheets(data: bytes, path: Path) -> Iterator[tuple[str, Lines]]:
    import openpyxl

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNZIPPED:
            raise InputError(f"{path}: it unpacks to more than the limit of {MAX_UNZIPPED // 1_000_000} MB")
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some writers state a wrong size
            yield sheet.title, _bounded(enumerate(sheet.iter_rows(values_only=True), 1), 0, path)
    except _DAMAGE as error:
        raise InputError(f"{path}: not a readable xlsx workbook: {error}") from None


def _texts(cells: Iterable[object]) -> list[str]:
    # A spreadsheet shows 15 digits, and holds noise in the rest.
    texts = ("" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells)
    return [unicodedata.normalize("NFC", text).strip().strip("\u200b\ufeff\0") for text in texts]


def spelling(name: str) -> str:
    """The same for a name however it was typed: in any letter case, spacing or width, with a full stop or without."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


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
    if repeated := [name for name, times in Counter(header).items() if name and times > 1]:
        raise InputError(f"{path}: line {number}: the column {repeated[0]!r} appears twice")
    rows, first = [], header.index(required[0])
    for number, cells in _bounded(lines, len(header), path):
        texts = _fitted(_texts(cells), header, number, path)
        is_header_again = texts[first].casefold() == required[0] and column_names(texts) == header
        if any(texts) and not is_header_again:
            rows.append(Row(number, dict(zip(header, texts, strict=False))))
    return rows
