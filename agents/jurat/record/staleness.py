"""What has changed since a review: in its files, its rubric, or its row of a data set."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from jurat.artifact.dataset.criteria import own_criteria_in, own_rubric
from jurat.artifact.dataset.read import read_dataset
from jurat.artifact.dataset.row import DataRow, RowFile
from jurat.artifact.document import clean
from jurat.artifact.inputs import gather
from jurat.artifact.model import Artifact
from jurat.artifact.read import read_artifact
from jurat.artifact.under_review import read_change_again
from jurat.common.errors import InputError
from jurat.common.files import STATE_FOLDER, blob_hash, read_bytes
from jurat.record.model import FileStamp, Record
from jurat.rubric.compose import select
from jurat.rubric.load import Rubrics, load_rubric, rubrics_in
from jurat.rubric.locate import built_ins
from jurat.rubric.model import Rubric

_IF_GONE = ". If it has moved, review it there. If not, `jurat dismiss` takes its review out of the queue"
_ROWS_OWN = re.compile(r"output\.md|conversation\.json|(?:input|reference|source-\d+)\.txt")
"""The names of a row's texts. The batch's own context is stamped beside them."""
_BESIDE = ("input", "context", "reference", "manifest")
"""The roles of files that are no part of the artifact."""


def working_folder(record: Record, path: Path) -> Path:
    """The folder that the stamp's paths start from."""
    above = path.resolve().parents
    if state := next((folder for folder in above if folder.name == STATE_FOLDER), None):
        return state.parent
    stamp = record.stamp
    if stamp.row and is_from_a_file(record):
        landmark = stamp.row.dataset
    elif stamp.is_change:
        landmark = stamp.inputs[0] if stamp.inputs else ".git"
    else:
        landmark = stamp.files[0].name if stamp.files else "."
    return next((folder for folder in (Path(), *above) if (folder / landmark).exists()), Path())


def rubric_changes(
    record: Record,
    base: Path,
    rubric: Rubrics | None = None,
    overlays: Sequence[str | Path] = (),
    load: Callable[..., Rubric] | None = None,
) -> Iterator[str]:
    """`load` may be `selected_rubric` with a cache, since loading one takes longer than all the other checks."""
    stamp = (record.stamp.row and record.stamp.row.rubric) or record.stamp.rubric
    if not stamp.sources and not rubric:
        return  # it was given in memory, so there is no file that could change
    named = [name if name in built_ins() else base / name for name in stamp.sources]
    count = len(record.rubric.parts) or 1
    rubrics, overlays = tuple(rubrics_in(rubric) if rubric else named[:count]), tuple(overlays or named[count:])
    if any(isinstance(each, Rubric) for each in rubrics):  # it has no hash that a cache could use
        load = None
    elif all(name in built_ins() for name in (*rubrics, *overlays)):
        load = _built_in_rubric
    try:
        current = (load or selected_rubric)(rubrics, overlays, stamp.only, stamp.skip)
    except InputError as error:
        yield f"its rubric can't be loaded ({error}). If it has moved, `jurat validate` takes it as --rubric"
        return
    if current.hash != stamp.hash:
        then, now = (f"{each.id}@{each.version}" for each in (record.rubric, current))
        yield f"the rubric has changed since the review (then {then}, now {now})"


def selected_rubric(
    rubrics: Rubrics, overlays: Sequence[str | Path], only: Sequence[str], skip: Sequence[str]
) -> Rubric:
    return select(load_rubric(rubrics, overlays), only, skip)


_built_in_rubric = lru_cache(maxsize=32)(selected_rubric)


def file_changes(record: Record, base: Path, artifact: Artifact | None = None) -> Iterator[str]:
    """With `artifact`, that is compared in place of the artifact's stamped files, wherever it now lies."""
    stamp = record.stamp
    if artifact:
        blobs = [*(source.blob for source in artifact.sources), *artifact.attachments.values()]
        if set(blobs) != {file.blob for file in stamp.files if file.role not in _BESIDE}:
            names = ", ".join(source.name for source in artifact.sources)
            yield f"{names} has changed since the review, or is another artifact"
    elif stamp.given.diff or (stamp.is_change and stamp.inputs):
        yield from _edits_since(record, base)
    elif is_from_a_file(record):
        yield from _row_changes(record, base)
    for file in stamp.files:
        if (not artifact or file.role in _BESIDE) and (change := _change_to(file, base)):
            yield change
    # The record holds the calibration's estimates, so its file need not be at hand.
    if (
        (fit := stamp.calibration)
        and (base / fit.name).is_file()
        and blob_hash(read_bytes(base / fit.name)) != fit.blob
    ):
        yield f"the calibration {fit.name} has changed since the review"
    artifact_inputs = () if artifact or stamp.is_change else stamp.inputs
    context_folders = dict.fromkeys(file.found_in for file in stamp.files if file.found_in)
    for inputs in filter(None, (artifact_inputs, context_folders)):
        with suppress(InputError):  # an input that is gone has been reported already
            yield from _additions(record, base, [base / name for name in inputs])


def _change_to(file: FileStamp, base: Path) -> str | None:
    if file.inline:  # text that was given in memory has no file that could change
        return None
    if file.in_change:  # its blob is of the patch, which is compared as a whole
        return None
    if not (base / file.name).is_file():
        return f"{file.name} is gone{_IF_GONE if file.role == 'artifact' else ''}"
    is_same = blob_hash(read_bytes(base / file.name)) == file.blob
    return None if is_same else f"{file.name} has changed since the review"


def _edits_since(record: Record, base: Path) -> Iterator[str]:
    """How a change differs from the one reviewed. Committing the same work makes no difference."""
    try:
        change = read_change_again(record.stamp.given.diff, record.stamp.inputs, base)
    except InputError as error:
        yield f"the change can't be read as it was ({error})"
        return
    then = {file.name: file.blob for file in record.stamp.artifact_files}
    now = {source.name: source.blob for source in change.sources}
    yield from (f"{name} has changed since the review" for name in then | now if then.get(name) != now.get(name))
    unsent = (unread for unread in change.unread if unread.text and unread.file not in now)
    yield from (f"{each.file} has been added since the review" for each in unsent if each not in record.findings.unread)


def _additions(record: Record, base: Path, inputs: list[Path]) -> Iterator[str]:
    """What a review of these paths would now read, or fail to read, that this one knew nothing of."""
    stamped = {file.name for file in record.stamp.files if not file.inline}
    if not record.findings.unread and set(inputs) <= {base / name for name in stamped}:
        return
    read = {(base / name).resolve() for name in stamped}
    passed_over = {(base / unread.file).resolve(): unread.text for unread in record.findings.unread}
    for file in gather(inputs):
        if (path := Path(file.name).resolve()) not in read and path not in passed_over:
            yield f"{file.name} has been added since the review"
            read.add(path)
    if not passed_over:
        return
    now = read_artifact(inputs)
    for name in (*(source.name for source in now.sources), *now.attachments):
        if Path(name).resolve() not in read:
            yield f"{name} was blank or could not be read, and now holds something that no judge has seen"
    for unread in now.unread:
        if unread.text and (path := Path(unread.file).resolve()) not in read and passed_over.get(path) is False:
            yield f"{unread.file} held no text, and now may: {unread.what}"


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


def _row_changes(record: Record, base: Path) -> Iterator[str]:
    try:
        row = current_row(record, base)
        criteria = [*own_rubric(row.criteria).criteria.values()] if row.criteria else []
    except InputError as error:
        yield str(error)
        return
    columns = (
        ("output", "artifact", [part.text for part in row.artifact]),
        ("input", "input", [row.input] if row.input else []),
        ("sources", "context", row.sources or ()),
        ("reference", "reference", [row.reference] if row.reference else []),
    )
    stamped = [f for f in record.stamp.files if f.inline and _ROWS_OWN.fullmatch(f.name)]
    changed = [
        column
        for column, role, texts in columns
        if [blob_hash(clean(text).encode()) for text in texts] != [file.blob for file in stamped if file.role == role]
    ]
    reviewed = own_criteria_in(record.rubric)
    edited = not {(c.question, c.weight) for c in reviewed} <= {(c.question, c.weight) for c in criteria}
    added_to = len(reviewed) < len(criteria) and not (record.stamp.rubric.only or record.stamp.rubric.skip)
    if edited or added_to:
        changed.append("criteria")
    if changed:
        yield f"the row {record.artifact.id} has changed since the review: its {', '.join(changed)}"
