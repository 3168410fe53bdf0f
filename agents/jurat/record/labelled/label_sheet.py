"""The sheet in which Jurat keeps people's labels."""

import re
from pathlib import Path

from jurat.common.base import digest
from jurat.common.errors import check_version
from jurat.common.files import STATE_FOLDER, read_bytes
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
    first, _, rest = read_bytes(sheet).strip().partition(b"\n") if sheet.exists() else (b"", b"", b"")
    if not first or (not rest and column_names(first.decode(errors="replace").split(","))[:4] == [*COLUMNS[:4]]):
        return []
    rows = read_table(sheet, COLUMNS[:4])
    for row in rows:
        check_version(row.cells, f"{sheet}: line {row.line}")
    return [row.cells for row in rows]
