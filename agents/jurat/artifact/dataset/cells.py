"""A data set's cells, a row at a time, from a file, from dicts or from a DataFrame."""

import io
import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import jiter

from jurat.common.errors import InputError
from jurat.common.files import MAX_BYTES, decode, read_text
from jurat.common.tables import Rate, open_table

Data = str | os.PathLike[str] | Iterable[Mapping[str, Any]]
"""A file, some dicts, or a DataFrame."""
Cells = list[tuple[str, Any]]
Lines = Iterator[tuple[int, Cells | InputError]]

HAS_OUTPUT = 100
"""A header that is rated above this has a column with something to review."""
_LISTS_OF_ROWS = ("data", "rows", "examples", "records", "samples", "results", "test_cases")


class UnevenColumns(InputError):
    """It is a data set, though no row of it can be read."""


def read_cells(data: Data, rate: Rate) -> Lines:
    """Each row with its line, or its place in a list. In a table, the header is the line that `rate` puts highest."""
    if not isinstance(data, str | os.PathLike):
        return _in_memory(data)
    path = Path(data)
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        return _json_lines(path)
    return _json_list(path, rate) if path.suffix.lower() == ".json" else _table(path, rate)


def is_frame(data: object) -> bool:
    return hasattr(data, "columns") and (hasattr(data, "itertuples") or hasattr(data, "iter_rows"))


def rows_within(whole: Mapping[str, Any], rate: Rate) -> list[Any] | None:
    """The rows of one object that holds a table, as pandas and ragas lay it out. None if it is a single thing."""
    whole = {str(name): _plain(value) for name, value in whole.items()}
    for listed in (whole[key] for key in _LISTS_OF_ROWS if isinstance(whole.get(key), list) and whole[key]):
        if isinstance(names := whole.get("columns"), list) and all(isinstance(row, list) for row in listed):
            listed = [dict(zip(map(str, names), row, strict=False)) for row in listed]
        if isinstance(listed[0], dict) and rate([*listed[0]]) > HAS_OUTPUT >= rate([*whole]):
            author = {"model": whole["model"]} if "model" in whole else {}
            return [author | row if isinstance(row, dict) else row for row in listed]
    return _by_column(whole, rate)


def _by_column(whole: dict[str, Any], rate: Rate) -> list[Any] | None:
    """Each column is a list, or a mapping from the same index. A list of messages is one cell, and no column."""
    values = list(whole.values())
    if len(values) > 1 and all(isinstance(each, dict) and each.keys() == values[0].keys() for each in values):
        index = list(values[0])
        numbered = all(map(str.isdecimal, index))
        if not numbered and (len(index) < 2 or "outputs" in whole):  # one row, as MLflow and LangSmith nest it
            return None
        whole = ({} if numbered else {"id": index}) | {name: [whole[name][key] for key in index] for name in whole}
    if len(whole) < 2 or not all(isinstance(cells, list) for cells in whole.values()):
        return None
    reviewed = [cell for name, cells in whole.items() if rate([name]) > HAS_OUTPUT for cell in cells]
    if not reviewed or any(isinstance(cell, dict) for cell in reviewed):
        return None
    if len({len(cells) for cells in whole.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(cells):,}" for name, cells in whole.items())
        raise UnevenColumns(
            f"The data set's columns differ in length: {lengths}. For a single row, give a list of one."
        )
    return [dict(zip(whole, cells, strict=True)) for cells in zip(*whole.values(), strict=True)]


def _in_memory(data: Any) -> Lines:
    if not is_frame(data):
        yield from enumerate(map(_cells, data), 1)
        return
    if hasattr(data, "itertuples") and data.index.name and data.index.name not in data.columns:
        data = data.reset_index()
    rows = data.itertuples(index=False, name=None) if hasattr(data, "itertuples") else data.iter_rows()
    names = [str(name) for name in data.columns]
    for number, values in enumerate(rows, 1):
        yield number, list(zip(names, map(_plain, values), strict=True))


def _cells(row: object) -> Cells | InputError:
    if not isinstance(row, Mapping):
        return InputError("not a JSON object")
    try:
        return [(str(name), _plain(value)) for name, value in row.items()]
    except RecursionError:
        return InputError("it is nested too deeply")


def _plain(value: Any) -> Any:
    """As JSON would hold it. Each way in which pandas marks a missing value is None."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if hasattr(value, "model_dump"):  # an SDK's message, among dicts
        return _plain(value.model_dump(exclude_none=True))
    return None if type(value).__name__ in ("NAType", "NaTType") else str(value)


def _parse(text: str) -> Any:
    try:
        return jiter.from_json(text.encode(), catch_duplicate_keys=True)
    except ValueError as error:
        raise InputError(f"not valid JSON: {str(error).replace('line 1 column', 'column')}") from None


def _json_lines(path: Path) -> Lines:
    for number, line in enumerate(_lines_of(path), 1):
        if line.strip():
            try:
                text = line if line.isascii() else decode(line.encode(errors="surrogateescape"), "it")
                yield number, _cells(_parse(text))
            except InputError as error:
                yield number, error


def _lines_of(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            encoding = json.detect_encoding(file.peek(4)[:4])
            with io.TextIOWrapper(file, encoding, errors="surrogateescape") as text:
                while line := text.readline(MAX_BYTES):
                    if len(line) == MAX_BYTES:
                        raise InputError(f"{path}: a line is past the limit of {MAX_BYTES // 1_000_000} MB")
                    yield line
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path}: not readable as text. Save it with the UTF-8 encoding.") from None


def _json_list(path: Path, rate: Rate) -> Lines:
    text = read_text(path)
    try:
        rows = _parse(text)
    except InputError as error:
        if re.match(r"\s*\{.*\}[ \t]*\n\s*\{", text):  # JSON lines, as `datasets` and pandas save them under this name
            return _json_lines(path)
        raise InputError(f"{path}: {error}") from None
    if isinstance(rows, dict):
        rows = rows_within(rows, rate)
    if not isinstance(rows, list):
        raise InputError(f"{path}: a data set in JSON is a list of objects, one for each row")
    return enumerate(map(_cells, rows), 1)


def _table(path: Path, rate: Rate) -> Lines:
    table = open_table(path, rate)
    header = table.header
    for line, cells in table.rows():
        yield line, cells if isinstance(cells, InputError) else list(zip(header, cells, strict=True))
