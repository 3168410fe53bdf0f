"""Rows that would go unread: inside a stray quotation mark, above the header, or on another worksheet."""

import csv
import re
from collections.abc import Sequence

Cells = Sequence[str]

_WIDE = 3
"""A title, or a note with its label, has fewer cells than this."""
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_FILE = re.compile(r"\S+(\.[A-Za-z]\w{1,4})")


def swallows_rows(lines: list[str], cells: Cells, separator: str) -> bool:
    """Whether a record that runs over these lines does so only because a quotation mark was left open."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    # A second stray mark, such as a ditto or an inch sign, closes the first. Then each line is a whole row by itself.
    if len(cells) < _WIDE or sum(line.count('"') for line in lines) != 2:
        return False
    first, *later = ([cell.strip('"\n') for cell in line.split(separator)] for line in lines if line.strip())
    if any(len(row) != len(cells) for row in (first, *later)):
        return False
    is_prose = any(cell.startswith(" ") for row in later for cell in row[:-1])
    return bool(later) and not is_prose and all(_alike(first, row) for row in later)


def is_like_a_row(cells: Cells, rows: Sequence[Cells]) -> bool:
    """Whether a line outside a table fills the columns that one of its rows does, with values of the same kind."""
    filled = _filled(cells)
    return len(filled) > 1 and any(filled == _filled(row) and _alike(cells, row) for row in rows)


def is_a_table(lines: Sequence[Cells], header: Cells) -> bool:
    """Whether another worksheet has rows under a header of its own, and is no mere page of notes."""
    least = max(2, min(_WIDE, len(_filled(header))))
    return sum(len(_filled(cells)) >= least for cells in lines) > 1


def _filled(cells: Cells) -> list[int]:
    return [column for column, cell in enumerate(cells) if cell]


def _alike(one: Cells, other: Cells) -> bool:
    return any(left and _kind(left) == _kind(right) for left, right in zip(one, other, strict=False))


def _kind(cell: str) -> str:
    """All numbers are of one kind, and so are files with one extension. Any other text is like only itself."""
    if _NUMBER.fullmatch(cell):
        return "0"
    return file[1] if (file := _FILE.fullmatch(cell[:300])) else cell
