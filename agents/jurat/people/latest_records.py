"""The heads of the latest records. There is no index that could go out of date: the files are the truth."""

import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

import jiter

from jurat.common.errors import InputError, check_version
from jurat.common.files import read_data
from jurat.record.formats import is_record

_HEAD_BYTES = 4096
_HEAD = {"id", "artifact", "outcome", "status", "human_review", "gates"}


@dataclass(frozen=True)
class RecordHead:
    """What a record says at its top, unchecked. Enough to choose and order records, never to decide on one."""

    name: str
    """The file's name, without `.json`."""
    written: int
    id: str
    subject: str
    """The artifact's own id, such as a row's."""
    title: str
    uri: str
    risk: str
    outcome: str
    status: str
    person_required: bool
    tripped: frozenset[str]
    """The severities of the gates that failed."""


def read_heads(folder: Path) -> tuple[list[RecordHead], list[str]]:
    """Every record directly in the folder, and why any file that may be one can't be read."""
    found, problems = [], []
    try:
        entries = [e for e in os.scandir(folder) if e.name.endswith(".json") and not e.name.startswith(".")]
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Review something first, or give the records' folder.") from None
    for entry in entries:
        try:
            stat = entry.stat()
            if entry.is_file() and (head := _head(entry.path, stat.st_mtime_ns, stat.st_ino, stat.st_size)):
                found.append(head)
        except InputError as error:
            problems.append(str(error))
        except (OSError, LookupError, TypeError):
            problems.append(f"{entry.path}: not a readable record")
    return found, sorted(problems)


@lru_cache(maxsize=200_000)
def _head(path: str, written: int, *_identity: int) -> RecordHead | None:
    if not is_record(data := _first_keys(path)):
        return None
    check_version(data, path)
    about = data["artifact"]
    return RecordHead(
        name=os.path.basename(path).removesuffix(".json"),  # noqa: PTH119 (Path is slow, by the ten thousand)
        written=written,
        id=str(data["id"]),
        subject=str(about["id"]),
        title=str(about["title"]),
        uri=str(about["uri"]),
        risk=str(about["risk"]),
        outcome=str(data["outcome"]),
        status=str(data["status"]),
        person_required=bool(data["human_review"]["required"]),
        tripped=frozenset(gate["severity"] for gate in data["gates"] if gate["result"] == "fail"),
    )


@lru_cache(maxsize=200_000)
def on_arrival(folder: Path, head: RecordHead) -> RecordHead:
    """The review as it was first saved, before any decision."""
    with suppress(OSError, InputError, LookupError, TypeError, ValueError):
        versions = [entry for entry in os.scandir(folder / "history" / head.name) if f"{head.id}-" in entry.name]
        first = min(versions, key=lambda entry: entry.stat().st_mtime_ns)
        # A row is copied there only when it is replaced, but a copy's name starts with the second of its review.
        reviewed = datetime.strptime(first.name[:14] + "Z", "%Y%m%d%H%M%S%z") + timedelta(seconds=2)
        if (written := min(first.stat().st_mtime_ns, int(reviewed.timestamp()) * 10**9)) < head.written:
            return _head(first.path, written) or head
    return head


def _first_keys(path: str) -> Any:
    """A record starts with its verdict, and the rest is a hundred times as long."""
    with open(path, "rb", buffering=0) as file, suppress(ValueError, TypeError):  # noqa: PTH123
        start = file.read(_HEAD_BYTES)
        for more in (0, 8 * _HEAD_BYTES):
            data = jiter.from_json(start := start + file.read(more), partial_mode=True)
            if set(list(data)[:-1]) >= _HEAD:  # the last value may be cut short
                return data
    return read_data(Path(path))


def find(reference: str | os.PathLike[str], folder: Path) -> Path:
    """The record that a person means by its file, its report, its id, or its artifact's path or id."""
    path, name = Path(reference), os.fspath(reference).strip()
    if path.suffix.lower() in (".json", ".yaml", ".yml", ".md"):
        for file in (path, path.with_suffix(".json")) if path.suffix != ".md" else (path.with_suffix(".json"),):
            if os.path.isfile(file) and is_record(read_data(file)):  # noqa: PTH113 (Path's can raise)
                return file
    heads = read_heads(folder)[0] if folder.is_dir() else []
    names = sorted(h.name for h in heads if h.id.casefold() == name.casefold() or h.uri == path.as_posix())
    names = names or sorted(h.name for h in heads if h.subject == name)
    if len(names) > 1:
        raise InputError(f"{name} could be {' or '.join(str(folder / f'{each}.json') for each in names[:5])}")
    if not names:
        raise InputError(f"{name}: not a record, nor the id or artifact of a latest review in {folder}")
    return folder / f"{names[0]}.json"
