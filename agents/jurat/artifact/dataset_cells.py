"""A data set's cells, a row at a time, from a file, from dicts or from a DataFrame."""

import io
import json
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import jiter

from jurat.common.errors import InputError
from jurat.common.files import MAX_BYTES, decode, read_text
from jurat.common.tables import open_table

Data = str | os.PathLike[str] | Iterable[Mapping[str, Any]]
"""A file, some dicts, or a DataFrame."""
Cells = list[tuple[str, Any]]
Lines = Iterator[tuple[int, Cells | InputError]]

HAS_OUTPUT = 100
"""A header that is rated above this has a column with something to review."""


def read_cells(data: Data, rate: Callable[[list[str]], int]) -> Lines:
    """Each row with its line, or its place in a list. In a table, the header is the line that `rate` puts highest."""
    if not isinstance(data, str | os.PathLike):
        return _in_memory(data)
    path = Path(data)
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        return _json_lines(path)
    return _json_list(path) if path.suffix.lower() == ".json" else _table(path, rate)


def is_frame(data: object) -> bool:
    return hasattr(data, "columns") and (hasattr(data, "itertuples") or hasattr(data, "iter_rows"))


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
                yield number, _cells(_parse(decode(line.encode(errors="surrogateescape"), "it")))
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


def _json_list(path: Path) -> Lines:
    text = read_text(path)
    try:
        rows = _parse(text)
    except InputError as error:
        if re.match(r"\s*\{.*\}[ \t]*\n\s*\{", text):  # JSON lines, as `datasets` and pandas save them under this name
            return _json_lines(path)
        raise InputError(f"{path}: {error}") from None
    if not isinstance(rows, list):
        raise InputError(f"{path}: a data set in JSON is a list of objects, one for each row")
    return enumerate(map(_cells, rows), 1)


def _table(path: Path, rate: Callable[[list[str]], int]) -> Lines:
    table = open_table(path, rate)
    header = table.header
    for line, cells in table.rows():
        yield line, cells if isinstance(cells, InputError) else list(zip(header, cells, strict=True))
