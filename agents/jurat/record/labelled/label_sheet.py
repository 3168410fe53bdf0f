"""The sheet in which Jurat keeps people's labels."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from jurat.common.base import digest
from jurat.common.errors import InputError, check_version
from jurat.common.files import STATE_FOLDER, read_bytes, write_whole
from jurat.common.tables import column_names, read_table
from jurat.record.model import Record

LABELS = Path(STATE_FOLDER, "labels.csv")
COLUMNS = ("item", "criterion", "rater", "score", "date", "record", "text_hash", "format_version", "rubric", "comment")
OVERALL = "(overall)"
"""Stands for the criterion in a label that is a plain pass or fail. No criterion can have this id."""

# A spreadsheet set to another separator starts a cell after it, even within quotes.
_CELL_START, _FORMULA_START = r"(^|[;|,\t\n])", r"""(?=[\s"]*[-=+@])"""
FORMULA = re.compile(_CELL_START + _FORMULA_START)
_DISARMED = re.compile(f"{_CELL_START}'{_FORMULA_START}")

Cells = dict[str, str]


def text_hash(record: Record) -> str:
    """Names the version of the text, with its context. A new review of the same text has the same one."""
    return "sha256:" + digest([[file.role, file.blob] for file in record.stamp.files])[:16]


def inert(text: str) -> str:
    """As a cell that no spreadsheet runs."""
    return FORMULA.sub(r"\1'", text)


def as_typed(cell: str) -> str:
    return _DISARMED.sub(r"\1", cell)


def label_rows(sheet: Path) -> list[Cells]:
    """Oldest first. A later row corrects an earlier one."""
    first, _, rest = (read_bytes(sheet) if sheet.exists() else b"").strip().partition(b"\n")
    only_a_header = not rest and column_names(first.decode(errors="replace").split(","))[:4] == [*COLUMNS[:4]]
    if not first or only_a_header:
        return []
    rows = read_table(sheet, COLUMNS[:4])
    for row in rows:
        check_version(row.cells, f"{sheet}: line {row.line}")
    return [row.cells for row in rows]


def append_labels(sheet: Path, rows: list[Cells]) -> None:
    old = read_bytes(sheet) if sheet.exists() else b""
    if old.startswith(b"PK\x03\x04"):
        raise InputError(f"{sheet}: labels are added to a CSV file, not a workbook")
    if old.startswith(_header(COLUMNS)):
        return write_whole(sheet, old.rstrip(b"\r\n") + b"\n" + _csv(COLUMNS, rows))
    # New, with more columns, or saved by a spreadsheet in a form of its own, which is kept as a copy.
    earlier = label_rows(sheet)
    columns = list(dict.fromkeys([*COLUMNS, *filter(None, earlier[0] if earlier else ())]))
    rewritten = _header(columns) + _csv(columns, earlier)
    ours = old.startswith(_header(COLUMNS[:8]))
    if earlier and rewritten != old and not ours:
        write_whole(sheet.with_name(f"{sheet.name}.{digest(earlier)[:6]}.bak"), old)
    return write_whole(sheet, rewritten + _csv(columns, rows))


def _header(columns: Sequence[str]) -> bytes:
    return _csv(columns, [{name: name for name in columns}])


def _csv(columns: Sequence[str], rows: Iterable[Cells]) -> bytes:
    csv.DictWriter(text := io.StringIO(), columns, lineterminator="\n", extrasaction="ignore").writerows(rows)
    return text.getvalue().encode()
