"""Where records are kept. A file is whole or absent, and an earlier record is never lost."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from jurat.common.base import Json
from jurat.common.errors import InputError, check_version
from jurat.common.files import dump_yaml, make_folder, read_bytes, read_data, write_whole
from jurat.record.formats import from_data, to_data, to_json
from jurat.record.model import Record
from jurat.record.naming import file_stem, history_of
from jurat.record.store.events import append_event
from jurat.record.store.history import review_name
from jurat.record.store.index import index_of


@dataclass(frozen=True)
class Saved:
    json: Path
    yaml: Path | None = None
    report: Path | None = None
    """Neither is saved by a batch, or for a row of a data set. `jurat report` makes them."""


def prepare_folder(folder: Path) -> None:
    """Find out that records can't be saved before anything is spent on them."""
    try:
        make_folder(folder / "history")
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"{folder}: records can't be saved here: {error.strerror}") from None


def save(record: Record, report: Callable[[Record], str] | None, folder: Path) -> Saved:
    """Make it its artifact's latest record. Call it while holding the folder's lock.

    Replacing the latest JSON file is the one step that counts. The history gets no record before that step, so a
    command that is killed sooner has decided nothing. With no `report` that file is all that is written, and the
    history gets its copy when it is replaced.
    """
    latest, data = folder / f"{file_stem(record)}.json", to_data(record)
    yaml, markdown, text = latest.with_suffix(".yaml"), latest.with_suffix(".md"), to_json(data).encode()
    views = {yaml: dump_yaml(data), markdown: report(record)} if report and not record.stamp.row else {}
    index_of(folder).add(record)
    _retire(latest)
    write_whole(latest, text)
    if not views:
        append_event(record, data["seal"], folder, Path(latest.name))
        return Saved(latest)
    write_whole(folder / (copy := _copy_of(record, data)), text)
    for path, view in views.items():
        write_whole(path, view.encode())
    append_event(record, data["seal"], folder, copy)
    return Saved(latest, yaml, markdown)


def saved_at(latest: Path) -> Saved:
    views = (latest.with_suffix(suffix) for suffix in (".yaml", ".md"))
    return Saved(latest, *(view if view.is_file() else None for view in views))


def close(record: Record, folder: Path) -> Saved:
    """Put this record in the history in place of the latest, which leaves its artifact with no current review."""
    latest, data = folder / f"{file_stem(record)}.json", to_data(record)
    _retire(latest)
    write_whole(copy := folder / _copy_of(record, data), to_json(data).encode())
    _remove(latest)
    return Saved(copy)


def _copy_of(record: Record, data: Json) -> Path:
    return history_of(record, Path()) / f"{review_name(record)}-{data['seal'][:8]}.json"


def _retire(latest: Path) -> None:
    """See that the history has the record that is about to be replaced, and that no view of it outlives it."""
    if not latest.is_file():
        return
    data = copy = None
    with suppress(InputError, KeyError, TypeError):  # what is no record any more has no place in a history
        data = read_data(latest)
        copy = latest.parent / "history" / latest.stem / _copy_of(from_data(data, latest), data).name
    check_version(data, latest)  # a later release's record is sound, and this may be its only copy
    if copy and not copy.exists():
        write_whole(copy, read_bytes(latest))
    _remove(latest.with_suffix(".yaml"))
    _remove(latest.with_suffix(".md"))


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} could not be replaced: {error.strerror}") from None
