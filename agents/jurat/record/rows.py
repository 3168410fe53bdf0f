"""A row's record beside its data set as that is now."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from jurat.artifact.dataset.criteria import own_criteria_in, own_rubric
from jurat.artifact.dataset.read import read_dataset
from jurat.artifact.dataset.row import DataRow, RowFile
from jurat.artifact.readers.document import clean
from jurat.common.errors import InputError
from jurat.common.files import blob_hash
from jurat.record.model import Record


def is_from_a_file(record: Record) -> bool:
    """Whether its text is a row of a data set that was saved."""
    row = record.stamp.row
    return bool(row and not row.in_memory and any(file.inline for file in record.stamp.artifact_files))


def current_row(record: Record, base: Path) -> DataRow:
    """For a record that `is_from_a_file`. Raises `InputError` if the row is no longer there."""
    assert record.stamp.row
    name, path = record.stamp.row.dataset, base / record.stamp.row.dataset
    if not path.is_file():
        raise InputError(f"{name} is gone")
    state = path.stat()
    rows, offsets = _rows_of(path.resolve(), record.stamp.row.columns, state.st_mtime_ns, state.st_size)
    if record.artifact.id not in offsets:
        raise InputError(f"{name} no longer has the row {record.artifact.id}")
    if (row := rows.at(offsets[record.artifact.id])).problem:
        raise InputError(row.problem)
    return row


@lru_cache(maxsize=2)
def _rows_of(path: Path, columns: tuple[tuple[str, str], ...], *_version: int) -> tuple[RowFile, dict[str, int]]:
    """With each row's offset, by its name."""
    rows = RowFile()
    return rows, {row.name_in(path.name): rows.add(row) for row in read_dataset(path, dict(columns))}


def row_changes(record: Record, base: Path) -> Iterator[str]:
    try:
        row = current_row(record, base)
        criteria = [*own_rubric(row.criteria).criteria.values()] if row.criteria else []
    except InputError as error:
        yield str(error)
        return
    texts = {
        "artifact": [part.text for part in row.artifact],
        "input": [row.input] if row.input else [],
        "context": list(row.sources or ()),
        "reference": [row.reference] if row.reference else [],
    }
    changed = [
        {"artifact": "output", "context": "sources"}.get(role, role)
        for role, now in texts.items()
        if [*map(_blob, now)]
        != [f.blob for f in record.stamp.files if f.role == role and _is_the_rows(f.name, f.inline)]
    ]
    reviewed = own_criteria_in(record.rubric)
    edited = not {(c.question, c.weight) for c in reviewed} <= {(c.question, c.weight) for c in criteria}
    added_to = len(reviewed) < len(criteria) and not (record.stamp.rubric.only or record.stamp.rubric.skip)
    if edited or added_to:
        changed.append("criteria")
    if changed:
        yield f"the row {record.artifact.id} has changed since the review: its {', '.join(changed)}"


def _is_the_rows(name: str, inline: bool) -> bool:
    """The batch's own context is stamped beside it."""
    return inline and name.endswith((".txt", "output.md", "conversation.json"))


def _blob(text: str) -> str:
    return blob_hash(clean(text).encode())
