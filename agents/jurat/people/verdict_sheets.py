"""People's sheet as `jurat calibrate` reads it: scores, plain verdicts or both, under one rubric."""

from collections.abc import Collection, Iterator
from pathlib import Path

from jurat.artifact.dataset.cells import read_cells
from jurat.artifact.dataset.values import as_text
from jurat.common.errors import InputError
from jurat.common.tables import TableRow, column_names
from jurat.people.score_sheets import Names, SheetEntry, read_entries
from jurat.record.labelled.label_sheet import OVERALL
from jurat.record.labelled.sheets import ID_COLUMNS, RATER_COLUMNS, column_for, rate_header, sheet_rows, text_under
from jurat.record.labelled.words import VERDICT_COLUMNS, peoples_columns

_SCORE_COLUMNS = {"score", "scores", "rating", "grade", "mark", "points"}
_CRITERION_COLUMNS = {"criterion", "criterion_id", "criteria", "dimension", "aspect", "metric", "question"}
_KEPT = ("date", "rubric", "record", "text_hash")


def read_labels(path: Path, criteria: Collection[str], words: Collection[str] = ()) -> list[SheetEntry]:
    """A verdict for the whole is an entry whose criterion is `OVERALL`."""
    known = Names(criteria)
    columns = _columns(path)
    free = [column for column in columns if not known.find(column)]
    has_scores = len(free) < len(columns) or bool(_SCORE_COLUMNS & {*free} and _CRITERION_COLUMNS & {*free})
    has_scores |= "criterion" in free or bool(_SCORE_COLUMNS & {*free} and len(criteria) == 1 and "verdict" not in free)
    # Beside scores, a column such as `overall` or `result` is usually worked out from them.
    column = column_for(VERDICT_COLUMNS[:1] if has_scores else VERDICT_COLUMNS, free, path)
    if not column and not has_scores and peoples_columns(columns) != columns:
        raise InputError(f"{path} holds only the models' results. Add a column `verdict`, with what people say.")
    if not column or "criterion" in free:
        return read_entries(path, "rater", criteria, words)
    if not has_scores:
        return list(_verdicts(path, column))
    scores = read_entries(path, "rater", criteria, words)
    rows = {entry.row.line: entry for entry in scores}.values()
    return [*scores, *(e._replace(criterion=OVERALL, text=e.row.cells[column], column=column) for e in rows)]


def _columns(path: Path) -> list[str]:
    """Those of a table's header, or all that any JSON row has. Empty if it can't be read, as `read_entries` says."""
    found: dict[str, None] = {}
    try:
        for _, cells in read_cells(path, rate_header):
            found |= dict.fromkeys(name for name, _ in cells) if isinstance(cells, list) else {}
            if "json" not in path.suffix.lower():
                break
    except InputError:
        return []
    return list(filter(None, column_names(list(found))))


def _verdicts(path: Path, column: str) -> Iterator[SheetEntry]:
    for line, _, named in sheet_rows(path):
        item, rater = text_under(ID_COLUMNS, named, path), text_under(RATER_COLUMNS, named, path)
        if verdict := as_text(named.get(column)).strip():
            if not item:
                raise InputError(f"{path}: line {line}: the verdict has no id beside it")
            kept = {name: as_text(named[name]) for name in _KEPT if name in named} | ({"rater": rater} if rater else {})
            yield SheetEntry(item, OVERALL, rater, verdict, TableRow(line, kept | {column: verdict}), column)
