"""A sheet as people save it (CSV with any usual separator, or xlsx), as rows under the header that was asked for."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO

from jurat.common.errors import InputError
from jurat.common.files import MAX_BYTES, decode, read_bytes

MAX_LINES_ABOVE_HEADER = 50
MAX_UNZIPPED = 500_000_000
MAX_ROWS = 2_000_000
MAX_CELLS = 25_000_000
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
)
"""What openpyxl lets out when a workbook is damaged."""
_MERGE = re.compile(rb"""<(?:\w+:)?mergeCell\s[^<>]*?ref=["']([A-Z]{1,3})(\d{1,9}):([A-Z]{1,3})(\d{1,9})["']""")

Lines = Iterator[tuple[int, Sequence[object]]]


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By column name, in lower case with underscores."""
    headings: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Each column's name as it was typed."""


class _Beside(str):
    """The text of a merged range, in any column but its first. In a header it names no second column."""

    __slots__ = ()


@dataclass(frozen=True)
class Grid:
    """A table whose column names are not known beforehand."""

    name: str
    line: int
    header: list[str]
    rows: list[tuple[int, list[str]]]
    """Each with its line, and as many cells as the header."""


def read_table(path: Path, required: Sequence[str], rate: Callable[[list[str]], int] | None = None) -> list[Row]:
    """The header is the first line with the required columns or, given `rate`, the first that it puts highest above 0.

    A merged range has its value in every cell.
    """
    best: dict[str, tuple[int, int, list[str], Lines]] = {}
    widest: list[str] = []
    try:
        for name, lines in _readings(read_bytes(path), path, merged=True):
            top = list(islice(lines, MAX_LINES_ABOVE_HEADER + 1))
            for index, (number, cells) in enumerate(top):
                texts = _texts(None if isinstance(cell, _Beside) else cell for cell in cells)
                widest = max(widest, [*filter(None, texts)], key=len)
                rating = rate(column_names(texts)) if rate else int(set(required) <= set(column_names(texts)))
                highest, line, above, _ = best.get(name, (0, 0, [], lines))
                second_storey = rating == highest > 0 and number == line + 1 and texts[:1] == above[:1] != [""]
                if rating > highest or second_storey:
                    best[name] = (rating, number, texts, chain(top[index + 1 :], lines))
        highest = max((rating for rating, *_ in best.values()), default=0)
        tables = [_under_header(n, texts, rest, path) for rating, n, texts, rest in best.values() if rating == highest]
    except csv.Error as error:
        raise InputError(f"{path}: not a readable CSV file: {error}") from None
    if not tables:
        raise InputError(
            f"{path}: found no header row with the column{'s' * (len(required) > 1)} {', '.join(required)}. "
            + (f"The columns found are {listed(widest)}." if widest else "It is empty.")
        )
    if len(filled := [table for table in tables if table]) != 1:
        raise InputError(
            f"{path}: " + ("more than one worksheet has these columns" if filled else "no rows under the header")
        )
    return filled[0]


def listed(names: Iterable[str]) -> str:
    shown = [repr(name[:40]) for name in names if name]
    return ", ".join(shown[:20]) + (f" and {len(shown) - 20:,} more" if len(shown) > 20 else "")


def read_grids(path: Path, rate: Callable[[list[str]], int], *, merged: bool = False) -> list[Grid]:
    """A table for each worksheet, or a CSV file's one. Its header is the line that `rate` puts highest, above 0.

    With `merged`, a merged range has its value in every cell.
    """
    best: dict[str, tuple[int, tuple[int, list[str]], Lines]] = {}
    try:
        for name, lines in _readings(read_bytes(path), path, merged=merged):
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


def _readings(data: bytes, path: Path, *, merged: bool = False) -> Iterator[tuple[str, Lines]]:
    return _worksheets(data, path, merged) if data.startswith(b"PK\x03\x04") else _delimited(decode(data, path))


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


def _worksheets(data: bytes, path: Path, merged: bool) -> Iterator[tuple[str, Lines]]:
    import openpyxl

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNZIPPED:
            raise InputError(f"{path}: it unpacks to more than the limit of {MAX_UNZIPPED // 1_000_000} MB")
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some writers state a wrong size
            lines: Lines = enumerate(sheet.iter_rows(values_only=True), 1)
            if merged and (ranges := _merged_ranges(sheet._get_source(), path)):  # type: ignore[attr-defined]
                lines = _spread(lines, ranges)
            yield sheet.title, _bounded(lines, 0, path)
    except _DAMAGE as error:
        raise InputError(f"{path}: not a readable xlsx workbook: {error}") from None


def _merged_ranges(source: IO[bytes], path: Path) -> dict[int, list[tuple[range, int]]]:
    """The columns and last line of each, by its first line. openpyxl gives them only by holding every cell."""
    from openpyxl.utils import column_index_from_string as index

    ranges, rest, size = defaultdict(list), b"", 0
    with source:
        while chunk := source.read(1 << 20):
            whole, _, rest = (rest[-1000:] + chunk).rpartition(b">")
            for left, top, right, bottom in _MERGE.findall(whole) if b"mergeCell" in whole else ():
                columns = range(index(left.decode()) - 1, index(right.decode()))
                ranges[int(top)].append((columns, int(bottom)))
                if (size := size + max(len(columns), MAX_CELLS // MAX_ROWS)) > MAX_CELLS:
                    raise InputError(f"{path}: past the limit of {MAX_ROWS:,} merged ranges or {MAX_CELLS:,} cells")
    return ranges


def _spread(lines: Lines, ranges: Mapping[int, list[tuple[range, int]]]) -> Lines:
    """A line with nothing of its own stays blank, so that a row merged to twice the height counts once."""
    held: dict[int, tuple[int, object]] = {}
    for number, cells in lines:
        for columns, bottom in ranges.get(number, ()):
            if columns and columns[0] < len(cells) and (value := cells[columns[0]]) is not None:
                held |= dict.fromkeys(columns, (bottom, _Beside(_texts([value])[0]))) | {columns[0]: (bottom, value)}
        if not held or all(cell is None for cell in cells):
            yield number, cells
            continue
        held = {column: each for column, each in held.items() if each[0] >= number}
        filled = [*cells, *[None] * (max(held, default=-1) + 1 - len(cells))]
        for column, (_, value) in held.items():
            filled[column] = value
        yield number, filled


def _texts(cells: Iterable[object]) -> list[str]:
    # A spreadsheet shows 15 digits, and holds noise in the rest.
    texts = ("" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells)
    return [unicodedata.normalize("NFC", text).strip().strip("\u200b\ufeff\0") for text in texts]


def spelling(name: str) -> str:
    """The same for a name however it was typed: in any letter case, spacing or width, with a full stop or without."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def column_names(cells: Sequence[str]) -> list[str]:
    return [re.sub(r"[\W_]+", "_", cell.casefold()).strip("_") for cell in cells]


def _under_header(number: int, typed: list[str], lines: Lines, path: Path) -> list[Row]:
    header = column_names(typed)
    if repeated := [name for name, times in Counter(header).items() if name and times > 1]:
        raise InputError(f"{path}: line {number}: the column {repeated[0]!r} appears twice")
    rows, headings, first = [], dict(zip(header, typed, strict=True)), header.index(next(filter(None, header)))
    for number, cells in _bounded(lines, len(header), path):
        texts = _fitted(_texts(cells), header, number, path)
        is_header_again = texts[first].casefold() == typed[first].casefold() and column_names(texts) == header
        if any(texts) and not is_header_again:
            rows.append(Row(number, dict(zip(header, texts, strict=False)), headings))
    return rows
