"""A manifest: an artifact in each row of a table, or in each JSON object."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any

from jurat.artifact.inputs import name_of
from jurat.artifact.model import Inline
from jurat.common.base import digest
from jurat.common.errors import InputError
from jurat.common.files import parse_data, read_data, read_text
from jurat.common.tables import column_names, open_table
from jurat.runs.batch.item import MAX_ITEMS, Item, check_count

SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx")
_DETAILS = ("title", "owner", "type", "risk")
COLUMNS = ("id", "path", "text", "context", "context_file", "author", "rubric", *_DETAILS)
_ALIASES = {"file": "path", "author_model": "author", "model": "author"}
_LONGEST_NAME = 100

Rows = Iterator[tuple[int, list[tuple[str, object]] | InputError]]


def is_manifest(path: Path, *, alone: bool) -> bool:
    """A JSON list of objects may be an artifact too. It is a manifest if it is the only input, or has our columns."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path's can raise)
        return False
    if path.suffix.lower() == ".json":
        with suppress(InputError):
            data = read_data(path)
            if isinstance(data, list) and data and isinstance(data[0], dict):
                return alone or bool({"text", "path"} & set(column_names(list(data[0]))))
    return path.suffix.lower() in SUFFIXES


def read_manifest(manifest: Path, columns: Mapping[str, str], notes: list[str]) -> list[Item]:
    """`columns` gives the manifest's own name for any of `COLUMNS`."""
    if unknown := set(column_names(list(columns))) - set(COLUMNS):
        raise InputError(f"--column takes NAME=YOURS, and {min(unknown)!r} is none of {', '.join(COLUMNS)}")
    chosen = dict(zip(column_names(list(columns.values())), column_names(list(columns)), strict=True))
    meanings = {name: name for name in COLUMNS if name == "author" or name not in chosen.values()} | _ALIASES | chosen
    items, seen, unused = [], dict[str, None](), dict[str, None]()
    for line, cells in _objects(manifest) if "json" in manifest.suffix.lower() else _table(manifest, meanings):
        name = f"{manifest.stem}-{line}"
        try:
            if isinstance(cells, InputError):
                raise cells
            named = list(zip(column_names([key for key, _ in cells]), (value for _, value in cells), strict=True))
            seen |= dict.fromkeys(key for key, _ in named)
            row, others = _sorted_out(named, meanings)
            unused |= dict.fromkeys(others)
            name = _text(row, "id").strip() or name
            short = {
                key: value for key, value in others.items() if isinstance(value, str) and len(value) < _LONGEST_NAME
            }
            item = replace(_item(name, row, manifest.parent), others=short)
        except InputError as error:
            item = Item(name, problem=f"{manifest}, line {line}: {error}")
        items.append(
            item
            if item.artifact and isinstance(item.artifact[0], str)
            else replace(item, row=(name_of(manifest), line))
        )
    if not items:
        raise InputError(f"{manifest}: the manifest has no rows")
    if seen and (absent := chosen.keys() - seen):
        raise InputError(f"{manifest} has no column {min(absent)!r}. It has {', '.join(seen)}.")
    if seen and not {"text", "path"} & {meanings.get(name) for name in seen}:
        raise InputError(
            f"{manifest} needs a column `path` or `text`, and has {', '.join(list(seen)[:20])}. "
            "Name yours, as in --column text=response --column context=prompt."
        )
    for column in unused.keys() - COLUMNS:
        if meant := get_close_matches(column, [*COLUMNS, *_ALIASES], 1, 0.85):
            raise InputError(f"{manifest}: is the column {column!r} meant to be {meant[0]!r}? Rename it either way.")
    if unused:
        names = ", ".join(name or "a column with no name" for name in list(unused)[:20])
        notes.append(f"Not shown to the judges, from {manifest}: {names}. To show one, give --column context=NAME.")
    return items


def _objects(manifest: Path) -> Rows:
    """Those of a JSON list are numbered by their place in it."""

    def cells(row: object) -> list[tuple[str, object]] | InputError:
        return list(row.items()) if isinstance(row, dict) else InputError("not a JSON object")

    text = read_text(manifest)
    if manifest.suffix.lower() == ".json":
        check_count(len(rows := parse_data(text, manifest)))
        yield from enumerate(map(cells, rows), 1)
        return
    check_count(sum(1 for _ in islice(re.finditer(r"\S.*", text), MAX_ITEMS + 1)))
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, cells(parse_data(line, Path("row.json")))
            except InputError as error:
                yield number, InputError(str(error).removeprefix("row.json: "))


def _table(manifest: Path, meanings: Mapping[str, str]) -> Rows:
    def rate(cells: list[str]) -> int:
        """With none of our columns, the first line that has several cells, so that they can be listed."""
        found = {meanings[name] for name in column_names(cells) if name in meanings}
        return 100 + len(found) if found & {"path", "text"} else min(len(cells), 2)

    table = open_table(manifest, rate).grid()
    check_count(len(table.rows))
    return ((line, list(zip(table.header, cells, strict=True))) for line, cells in table.rows)


def _sorted_out(cells: list[tuple[str, object]], meanings: Mapping[str, str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The filled cells that are ours, under our names, and the others. Authors add up."""
    row: dict[str, Any] = {}
    others: dict[str, Any] = {}
    for name, value in cells:
        if value in (None, "", []):
            continue
        if (column := meanings.get(name)) is None:
            others[name] = value
        elif column == "author":
            row[column] = [*row.get(column, ()), *(value if isinstance(value, list) else [value])]
        elif column in row:
            raise InputError(f"{column} is given twice")
        else:
            row[column] = value
    return row, others


def _text(row: dict[str, object], column: str) -> str:
    value = row.get(column, "")
    if isinstance(value, float) and value.is_integer():  # as a data frame writes it
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"{column} must be text")
    return str(value)


def _texts(row: dict[str, object], column: str) -> list[str]:
    value = row.get(column, [])
    return [_text({column: each}, column).strip() for each in (value if isinstance(value, list) else [value])]


def _item(name: str, row: dict[str, object], folder: Path) -> Item:
    if ("path" in row) == ("text" in row):
        raise InputError("give either path or text, not both" if "path" in row else "its text or path is empty")
    paths, context_files = ([name_of(folder / path) for path in _texts(row, key)] for key in ("path", "context_file"))
    if "id" not in row and paths:
        name = paths[0]
    options: dict[str, Any] = {key: _text(row, key).strip() for key in ("id", *_DETAILS) if key in row}
    options |= {"author": _texts(row, "author"), "context": context_files}
    if "risk" in options:
        options["risk"] = options["risk"].lower().replace(" ", "-")
    if rubric := _text(row, "rubric").strip():
        options["rubric"] = name_of(folder / rubric) if os.path.lexists(folder / rubric) else rubric
    if context := _text(row, "context"):
        if os.path.isfile(folder / context):  # noqa: PTH113
            raise InputError(f"context is text, but {context} is a file. Put it under context_file.")
        # Judges are shown a file's name but not its folder, so they never see the id.
        options["context"] = [*context_files, Inline(context, f"{digest(name)[:12]}/context.md")]
    if paths:
        return Item(name, tuple(paths), options)
    return Item(name, (Inline(_text(row, "text"), f"{name}.md"),), options | {"id": name})
