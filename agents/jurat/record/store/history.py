"""An artifact's saved records. One review is saved several times, once more for each decision."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from jurat.common.errors import InputError
from jurat.common.files import read_bytes
from jurat.record.model import Record
from jurat.record.store.collect import RecordFile, open_record
from jurat.record.store.events import FILE_NAME as EVENTS

LOCK_SECONDS = 60
_NO_DECISIONS = re.compile(rb'"decisions": ?\[\]')


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold this lock file against other threads and processes."""
    try:
        with FileLock(path).acquire(timeout=LOCK_SECONDS, poll_interval=0.005):
            yield
    except OSError as error:
        raise InputError(f"{path.parent} could not be written: {error.strerror or error}") from None


def lock_of(folder: Path) -> Path:
    """Whoever reads a folder's records in order to save the next one holds this."""
    return folder / ".lock"


class History:
    """The records under one name in a folder. Only those that were once its latest count: they were saved in full."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name
        self.latest_path = folder / f"{name}.json"
        self._opened: dict[Path, RecordFile | None] = {}

    @property
    def latest(self) -> RecordFile | None:
        return self._open(self.latest_path)

    @property
    def latest_lost_decisions(self) -> bool:
        """Whether the latest record holds decisions, but has been altered."""
        return self.latest is None and self.latest_path.is_file() and _may_hold_decisions(self.latest_path)

    def reviews(self) -> Iterator[Record]:
        """Newest first, each as people last left it. They are opened only as they are asked for."""
        return (kept.record for versions in self._by_review if (kept := self._last_of(versions)))

    def decided(self) -> list[RecordFile]:
        """The reviews that hold decisions, as people last left them."""
        found = (self._last_of(versions) for versions in self._by_review if any(map(_may_hold_decisions, versions)))
        return [kept for kept in found if kept and kept.record.findings.decisions]

    @cached_property
    def _by_review(self) -> list[list[Path]]:
        """The versions of one review differ in name only by their seal."""
        groups: dict[str, list[Path]] = {}
        for path in (self.folder / "history" / self.name).glob("*.json"):
            groups.setdefault(path.stem.rpartition("-")[0], []).append(path)
        if self.latest:
            groups.pop(review_name(self.latest.record), None)
        newest_first = sorted(groups, key=lambda name: (name[:14], len(name), name), reverse=True)
        return [[self.latest_path]] * bool(self.latest) + [groups[name] for name in newest_first]

    def _last_of(self, versions: list[Path]) -> RecordFile | None:
        completed = [kept for path in versions if (kept := self._open(path)) and self._completed(kept)]
        return max(completed, key=lambda kept: len(kept.record.findings.decisions), default=None)

    def _completed(self, kept: RecordFile) -> bool:
        """Release 0.1.0, whose records have no `saved_as`, wrote the history first and the event log last."""
        if kept.path == self.latest_path or kept.record.saved_as or not kept.record.findings.decisions:
            return True
        log = self.folder / EVENTS
        return log.is_file() and kept.seal.encode() in log.read_bytes()

    def _open(self, path: Path) -> RecordFile | None:
        if path not in self._opened:
            self._opened[path] = None
            with suppress(InputError):
                self._opened[path] = open_record(path)
        return self._opened[path]


def review_name(record: Record) -> str:
    """How the names of a review's copies in the history start."""
    return re.sub(r"\D", "", record.stamp.date)[:14] + "-" + re.sub(r"[^\w-]", "", record.id)


def _may_hold_decisions(path: Path) -> bool:
    with suppress(InputError):
        return not _NO_DECISIONS.search(read_bytes(path))
    return False
