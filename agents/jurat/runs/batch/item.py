"""A batch's artifacts. A data set's rows wait in a temporary file, so that a large one takes little memory."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from jurat.artifact.dataset.cells import Data, UnevenColumns, read_cells
from jurat.artifact.dataset.columns import ROLES, DatasetColumns, plain_name
from jurat.artifact.dataset.read import SUFFIXES, place_in, read_dataset
from jurat.artifact.dataset.row import DataRow, RowFile
from jurat.artifact.inputs import name_of
from jurat.common.errors import InputError
from jurat.common.tables import listed
from jurat.record.model import RowStamp

MAX_ITEMS = 1_000_000


def is_dataset(path: Path, columns: Mapping[str, str], *, alone: bool) -> bool:
    """JSON objects may be an artifact too. They are rows if they are the only input, or have `text` or `path`."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path's can raise)
        return False
    if path.suffix.lower() == ".json":
        try:
            _, first = next(read_cells(path, DatasetColumns(columns).rate if alone else len), (0, None))
        except InputError as error:
            return isinstance(error, UnevenColumns)
        return isinstance(first, list) and (alone or any(plain_name(name) in ("text", "path") for name, _ in first))
    return path.suffix.lower() in SUFFIXES


def check_count(count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(f"The batch is past the limit of {MAX_ITEMS:,} artifacts")


@dataclass(frozen=True, slots=True)
class Item:
    """One artifact of a batch: a file, or a row."""

    name: str
    problem: str = ""
    dataset: "SpooledDataSet | None" = None
    offset: int = 0
    key: str | None = None

    @property
    def row(self) -> DataRow | None:
        return self.dataset.rows.at(self.offset) if self.dataset else None

    @property
    def where(self) -> str:
        if not (self.dataset and (row := self.row)):
            return self.name
        return place_in(None if self.dataset.stamp.in_memory else self.dataset.stamp.dataset, row.line)


class SpooledDataSet:
    """One data set, read once. A change to its file during the batch changes nothing."""

    def __init__(self, data: Data, columns: Mapping[str, str], notes: list[str]) -> None:
        path = Path(data) if isinstance(data, str | os.PathLike) else None
        self.folder = path.parent if path else Path()
        self.rows = RowFile()
        self.columns: dict[str, None] = {}
        """Those that come back with the results."""
        self._others: dict[str, None] = {}
        self._content = hashlib.sha256()
        self.items = list(self._items(read_dataset(data, columns), path.name if path else "row"))
        chosen = sorted((ROLES[plain_name(role)], plain_name(column)) for role, column in columns.items())
        name = name_of(path) if path else f"rows-{self._content.hexdigest()[:8]}"
        self.stamp = RowStamp(dataset=name, columns=tuple(chosen), in_memory=not path)
        if self._others:
            notes.append(f"Kept for the results, and shown to no model: {listed(self._others)}")

    def _items(self, rows: Iterator[DataRow], dataset: str) -> Iterator[Item]:
        tasks = Counter[str]()
        for number, row in enumerate(rows, 1):
            check_count(number)
            self.columns |= dict.fromkeys(row.columns)
            self._others |= dict.fromkeys(row.others)
            offset = self.rows.add(row)
            self._content.update(repr(row).encode(errors="replace"))
            if row.paths and not row.id:
                yield Item(name_of(self.folder / row.paths[0]), row.problem, self, offset)
            else:
                yield Item(row.name_in(dataset), row.problem, self, offset, None if row.id else row.key(tasks))
