"""What calibration reads from a sheet: values, probabilities and dates. And the file that describes the items."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal

import jiter
from pydantic import ValidationError

from jurat.calibration.data import StudyItem
from jurat.common.base import exact
from jurat.common.errors import InputError
from jurat.common.files import problems, read_text
from jurat.common.tables import TableRow, column_names, spelling
from jurat.people.score_sheets import SheetEntry
from jurat.people.scoring import typed_answer
from jurat.record.labelled.versions import span_of
from jurat.record.labelled.words import passes
from jurat.rubric.model import Criterion, Rubric
from jurat.rubric.scale import MAX_LEVELS, Scale
from jurat.verdict.findings import NA, Failure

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


class ScoreReader:
    """Reads scores on one scale as `jurat score` does, and as other tools write them."""

    def __init__(self, scale: Scale) -> None:
        self._rubric = Rubric(id="any", version="0.0.0", scale=scale)
        self._criterion = Criterion(id="any", question="?")
        self._scale = scale
        self.value = lru_cache(maxsize=None)(self._value)

    def _value(self, text: str) -> Value:
        answer = typed_answer(self._rubric, self._criterion, TableRow(0, {"score": text}), "")
        if isinstance(answer, Failure):
            return self._of_a_word(text) if (value := _float(text)) is None else value
        return NA if answer.score == NA else float(answer.score)

    def _of_a_word(self, text: str) -> float | None:
        """A yes is the higher level, whichever way is better."""
        scale = self._scale
        if not scale.two_level or (passed := passes(text)) is None:
            return None
        if text.lower() in ("yes", "no", "y", "n", "true", "false", "t", "f"):
            return float(scale.max if passed else scale.min)
        return float(scale.best if passed else scale.worst)


def _float(text: str) -> float | None:
    with suppress(ValueError):
        if math.isfinite(value := float(text.replace(",", "."))):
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


def read_items(path: Path) -> Iterator[StudyItem]:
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
        yield StudyItem(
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
