"""What a batch reviews: a file at a time from folders and globs, or a row at a time from a manifest."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any

from jurat.artifact.formats import is_image
from jurat.artifact.inputs import File, files_in, name_of, within_reach
from jurat.artifact.model import Inline
from jurat.base import digest
from jurat.changed import changed_files
from jurat.errors import InputError
from jurat.files import parse_data, read_text
from jurat.intake import Input, Options, several
from jurat.tables import column_names, read_grids

MAX_ITEMS = 1_000_000
MANIFESTS = (".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx")
_DETAILS = ("title", "owner", "type", "risk")
COLUMNS = ("id", "path", "text", "context", "context_file", "author", "rubric", *_DETAILS)
_ALIASES = {"file": "path", "author_model": "author"}


@dataclass(frozen=True)
class Item:
    name: str
    artifact: tuple[Input, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    """What its row adds to the batch's options."""
    problem: str = ""

    def with_options(self, shared: Options) -> Options:
        """Authors and context add up, since leaving either out could wrong the review. The rest is replaced."""
        merged: Any = {**shared, **self.options}
        for name in ("author", "context"):
            merged[name] = [*several(shared.get(name)), *several(self.options.get(name))]
        return merged  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Shard:
    index: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        match = re.fullmatch(r"\s*([0-9]{1,5})\s*/\s*([0-9]{1,5})\s*", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise InputError(f"{text!r} is not a shard. Write i/n, from 1/n to n/n.")
        return cls(int(match[1]), int(match[2]))

    def holds(self, item: Item) -> bool:
        """By name, so that a new artifact moves no other to a shard whose store has not seen it."""
        return int(digest(item.name), 16) % self.count == self.index - 1


def find_items(inputs: Sequence[str], since: str | None, apart: Sequence[Path], notes: list[str]) -> list[Item]:
    """`apart` are the files and folders that serve the review, and are no artifacts."""
    if not inputs:
        raise InputError("Nothing to review: no folder, file or manifest was given.")
    manifests = [Path(name) for name in dict.fromkeys(inputs) if _is_manifest(Path(name))]
    others = [name for name in inputs if Path(name) not in manifests]
    if since is not None and manifests:
        raise InputError("--changed-since chooses among files, so it can't be used with a manifest")
    items = [item for manifest in manifests for item in _rows(manifest, notes)]
    files = map(File, changed_files(since, others)) if since is not None else (f for o in others for f in files_in(o))
    items += _files(files, [path.resolve() for path in apart], notes)
    _check_count(len(items))
    if not items and since is None:
        raise InputError("\n".join(["Nothing to review.", *notes]))
    for keys in ([item.name for item in items], filter(None, map(_record_key, items))):
        if repeated := [key for key, times in Counter(keys).items() if times > 1]:
            raise InputError(f"{repeated[0]} is in the batch twice, and one record would replace the other")
    return items


def _check_count(count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(f"The batch is past the limit of {MAX_ITEMS:,} artifacts")


def _is_manifest(path: Path) -> bool:
    return path.suffix.lower() in MANIFESTS and os.path.isfile(path)  # noqa: PTH113 (Path's can raise)


def _record_key(item: Item) -> str:
    """Records of files are named after the files, the rubric and the context, whatever the row's id."""
    parts = (*item.artifact, item.options.get("rubric"), *item.options.get("context", ()))
    return "" if any(isinstance(part, Inline) for part in parts) else " with ".join(str(p) for p in parts if p)


def _files(files: Iterator[File], apart: list[Path], notes: list[str]) -> Iterator[Item]:
    left_out = []
    for file in {file.name: file for file in files}.values():
        path = Path(os.path.realpath(file.name))
        if is_image(file.name) or path.name == "jurat.toml" or any(map(path.is_relative_to, apart)):
            left_out.append(file.name)
        elif file.folder and not (within_reach(path, file.folder) and path.is_file()):
            yield Item(file.name, problem="not a regular file, or a link that leads out of the folder")
        else:
            yield Item(file.name, (file.name,))
    if left_out:
        more = f" and {len(left_out) - 5:,} more" if len(left_out) > 5 else ""
        notes.append(f"Left out as images, or as files that serve the review: {', '.join(left_out[:5])}{more}")


def _rows(manifest: Path, notes: list[str]) -> list[Item]:
    items, unused = [], dict[str, None]()
    for line, cells in _json_lines(manifest) if "json" in manifest.suffix.lower() else _table(manifest):
        name = f"{manifest.stem}-{line}"
        try:
            if isinstance(cells, InputError):
                raise cells
            row = _known(cells, unused)
            name = _text(row, "id").strip() or name
            items.append(_item(name, row, manifest.parent))
        except InputError as error:
            items.append(Item(name, problem=f"{manifest}, line {line}: {error}"))
    if not items:
        raise InputError(f"{manifest}: the manifest has no rows")
    for column in unused:
        if meant := get_close_matches(column, [*COLUMNS, *_ALIASES], 1, 0.85):
            raise InputError(f"{manifest}: is the column {column!r} meant to be {meant[0]!r}? Rename it either way.")
    if unused:
        notes.append(f"Not shown to the judges, from {manifest}: {', '.join(list(unused)[:20])}")
    return items


def _json_lines(manifest: Path) -> Iterator[tuple[int, list[tuple[str, object]] | InputError]]:
    text = read_text(manifest)
    _check_count(sum(1 for _ in islice(re.finditer(r"\S.*", text), MAX_ITEMS + 1)))
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                row = parse_data(line, Path("row.json"))
                yield number, list(row.items()) if isinstance(row, dict) else InputError("not a JSON object")
            except InputError as error:
                yield number, InputError(str(error).removeprefix("row.json: "))


def _table(manifest: Path) -> Iterator[tuple[int, list[tuple[str, object]] | InputError]]:
    def rate(cells: list[str]) -> int:
        names = {_ALIASES.get(name, name) for name in column_names(cells)}
        return len(names & set(COLUMNS)) if names & {"path", "text"} else 0

    grids = read_grids(manifest, rate)
    if len(grids) != 1:
        raise InputError(f"{manifest}: a manifest needs one table, with a column `path` or `text`")
    _check_count(len(grids[0].rows))
    return ((line, list(zip(grids[0].header, cells, strict=True))) for line, cells in grids[0].rows)


def _known(cells: list[tuple[str, object]], unused: dict[str, None]) -> dict[str, object]:
    row: dict[str, object] = {}
    for name, (_, value) in zip(column_names([key for key, _ in cells]), cells, strict=True):
        if value in (None, "", []):
            continue
        if (column := _ALIASES.get(name, name)) in row:
            raise InputError(f"{column} is given twice")
        if column in COLUMNS:
            row[column] = value
        else:
            unused[name or "a column with no name"] = None
    return row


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
        raise InputError("give either path or text" + (", not both" if "path" in row else ""))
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
