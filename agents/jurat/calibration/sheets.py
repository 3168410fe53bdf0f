"""What calibration reads from a sheet: people's labels, probabilities and dates. And the file of items."""

import math
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Literal

import jiter
from pydantic import ValidationError

from jurat.artifact.dataset.cells import read_cells
from jurat.artifact.dataset.values import as_text
from jurat.calibration.data import CalibrationItem
from jurat.common.base import exact
from jurat.common.errors import InputError
from jurat.common.files import problems, read_text
from jurat.common.tables import TableRow, column_names, spelling
from jurat.people.score_sheets import KnownNames, SheetEntry, columns_for, read_entries
from jurat.record.labelled.label_sheet import OVERALL
from jurat.record.labelled.sheets import (
    ID_COLUMNS,
    RATER_COLUMNS,
    VERDICT_COLUMNS,
    column_for,
    peoples_columns,
    rate_header,
    sheet_rows,
    text_under,
)
from jurat.record.labelled.versions import span_of
from jurat.record.labelled.words import level_of_word, parse_score
from jurat.rubric.scale import MAX_LEVELS, Scale
from jurat.verdict.findings import NA

_KEPT = ("date", "rubric", "record", "text_hash")
"""The columns that say what a verdict is about."""

Value = float | Literal["N/A"] | None


def parse_scale(text: str, *, higher_is_worse: bool = False) -> Scale:
    """`1-5` has whole levels, and `0.0-1.0` is continuous."""
    bound = r"(-?\d{1,9}(?:\.\d{1,9})?)"
    if not (found := re.fullmatch(rf"\s*{bound}\s*(?:-|\N{{EN DASH}}|\.\.|to|:)\s*{bound}\s*", text)):
        raise InputError(f"--scale: {text!r} is not a scale such as 1-5, 0-1 or, for a continuous one, 0.0-1.0")
    low, high = (exact(float(end)) for end in found.groups())
    continuous = "." in found[1] + found[2] or high - low >= MAX_LEVELS
    try:
        return Scale(min=low, max=high, continuous=continuous, higher_is_worse=higher_is_worse)
    except ValidationError as error:
        raise InputError(f"--scale: {problems(error)[0]}") from None


def score_reader(scale: Scale) -> Callable[[str], Value]:
    """Reads scores as `jurat score` does, and as other tools write them."""

    @cache
    def value(text: str) -> Value:
        for found in (parse_score(text, scale), _float(text), level_of_word(text, scale)):
            if found is not None:
                return NA if found == NA else float(found)
        return None

    return value


def _float(text: str) -> float | None:
    with suppress(ValueError):
        if abs(value := float(text.replace(",", "."))) < 1e150:  # its square must be finite too
            return value
    return None


def probabilities_of(entry: SheetEntry, path: Path) -> dict[float, float]:
    """From the columns p_1, p_2 and so on, or from `probability`, which is that of the score."""
    found = {}
    for column, text in entry.row.cells.items():
        if text and column.startswith("p") and re.fullmatch(r"p_\d{1,9}|probability", column):
            level, value = _float(entry.text if column == "probability" else column[2:]), _float(text)
            if value is None or not 0 <= value <= 1 + 1e-6:
                raise InputError(f"{path}: line {entry.row.line}: {column} is {text[:30]!r}, not a number from 0 to 1")
            if level is not None and (column != "probability" or level.is_integer()):
                found[level] = value
    return found


def read_labels(path: Path, criteria: Collection[str], words: Collection[str] = ()) -> list[SheetEntry]:
    """Scores, plain verdicts or both. A verdict for the whole is an entry whose criterion is `OVERALL`."""
    known = KnownNames(criteria)
    columns = _columns(path)
    free = [column for column in columns if not known.find(column)]
    a_score_column = bool(columns_for("score", free))
    wide = len(free) < len(columns)
    long = "criterion" in free or (a_score_column and bool(columns_for("criterion", free)))
    of_the_one_criterion = a_score_column and len(criteria) == 1 and "verdict" not in free
    has_scores = wide or long or of_the_one_criterion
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


def latest(entries: list[SheetEntry], path: Path) -> list[SheetEntry]:
    """In a dated sheet, a rater's later score replaces their earlier one. In any other, every row is a rating."""
    if not entries or not entries[0].row.cells.keys() >= {"date", "rater"}:
        return entries
    kept: dict[tuple[str, str, str], SheetEntry] = {}
    for entry in entries:
        key = (entry.item, entry.criterion, spelling(entry.who))
        other = kept.get(key, entry)
        if other.row.cells["date"] == entry.row.cells["date"] or _date(other, path) <= _date(entry, path):
            kept[key] = entry
    return list(kept.values())


def _date(entry: SheetEntry, path: Path) -> datetime:
    return span_of(entry.row.cells["date"], f"{path}: line {entry.row.line}")[0]


def read_items(path: Path) -> Iterator[CalibrationItem]:
    """JSON lines with `id` and any of `group`, `author`, `text` and `picked`."""
    for line, source in enumerate(read_text(path).split("\n"), 1):
        if not source.strip():
            continue
        try:
            given = jiter.from_json(source.encode(), catch_duplicate_keys=True)
        except ValueError as error:
            raise InputError(f"{path}: line {line} is not valid JSON: {error}") from None
        data = dict(zip(column_names(list(given)), given.values(), strict=True)) if isinstance(given, dict) else {}
        if not (name := _name(data.get("id", data.get("item")))):
            raise InputError(f"{path}: line {line} is not an object with an id")
        text = data["text"] if isinstance(data.get("text"), str) else ""
        authors = data["author"] if isinstance(data.get("author"), list) else [data.get("author")]
        yield CalibrationItem(
            id=name,
            group=_name(data.get("group")) or None,
            authors=tuple(filter(None, map(_name, authors))),
            length=len(text) or None,
            text=text,
            picked=_name(data.get("picked")).lower() in ("true", "yes", "1"),
        )


def _name(value: object) -> str:
    """A data frame writes 12 as 12.0, and a missing value as NaN."""
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value).strip()
