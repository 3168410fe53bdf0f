"""Saved records, for the commands that work on many: finding them, opening them and telling them apart."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from jurat.common.base import several
from jurat.common.errors import InputError
from jurat.common.files import read_data
from jurat.record.formats import from_data, is_record
from jurat.record.integrity import alterations
from jurat.record.model import Record
from jurat.record.naming import file_stem, subject_of
from jurat.record.staleness import file_changes, rubric_changes, working_folder
from jurat.rubric.model import Rubric

_TWINS = (".json", ".yaml", ".yml")
"""The forms in which one record is saved, the quickest to read first."""


def moment_of(record: Record) -> tuple[str, int, str, int]:
    """Sorts oldest first. Within one second the ids count up, and within one review the decisions do."""
    return record.stamp.date, len(record.id), record.id, len(record.findings.decisions)


@dataclass(frozen=True)
class RecordFile:
    path: Path
    record: Record
    seal: str

    @property
    def moment(self) -> tuple[str, int, str, int]:
        return moment_of(self.record)

    @property
    def folder(self) -> Path | None:
        """The records folder that holds it, unless it is a loose copy."""
        above = self.path.parent if len(self.path.parents) > 2 else self.path.resolve().parent
        if above.parent.name == "history" and above.name == file_stem(self.record):
            return above.parent.parent
        return self.path.parent if (above / "history").is_dir() else None

    @property
    def base(self) -> Path:
        return working_folder(self.record, self.path)

    @property
    def inline(self) -> bool:
        return any(file.inline for file in self.record.stamp.files)

    @property
    def gone(self) -> bool:
        """Whether no file holds what was reviewed any more."""
        stamp, base = self.record.stamp, self.base
        names = [file.name for file in stamp.artifact_files if not file.inline]
        if stamp.is_change:  # which may well delete all of its files
            names = ["."] if stamp.given.diff else list(stamp.inputs)
        if not names and stamp.row:
            names = [stamp.row.dataset]
        return not any((base / name).exists() for name in names)

    def staleness(self, load: Callable[..., Rubric] | None = None) -> tuple[str, ...]:
        """What has changed since the review. `load` is as for `rubric_changes`."""
        base = self.base
        return (*file_changes(self.record, base), *rubric_changes(self.record, base, load=load))


def open_record(path: Path, data: object = None) -> RecordFile:
    """Refuses a record whose seal is broken or whose verdict does not follow from its judgements."""
    data = read_data(path) if data is None else data
    record = from_data(data, path)
    assert isinstance(data, dict)
    if fault := next(alterations(record, data), None):
        raise InputError(f"{path}: the record has been altered: {fault}")
    return RecordFile(path, record, data["seal"])


def collect(paths: Iterable[str | Path], rubric: str | Sequence[str] | None = None) -> list[RecordFile]:
    """Each record once, oldest first, and with `rubric` only those of those ids. A folder is the records in it."""
    given, found = list(map(Path, paths)), list[RecordFile]()
    for path in given:
        if not path.is_dir():
            # A shell's `*` also matches the report and the event log that are saved beside each record.
            if len(given) == 1 or not _is_companion(path):
                found.append(open_record(path))
            continue
        for file in _candidates(path):
            if is_record(data := read_data(file)):
                found.append(open_record(file, data))
    if not found:
        raise InputError(f"{', '.join(map(str, given)) or 'No path is given'}: no record is there")
    once = {kept.seal: kept for kept in reversed(found)}
    return of_rubric(sorted(once.values(), key=lambda kept: kept.moment), rubric)


def of_rubric(found: list[RecordFile], rubric: str | Sequence[str] | None) -> list[RecordFile]:
    ids = {kept.record.rubric.id for kept in found}
    wanted = {name.strip().casefold() for name in several(rubric or None)}
    if found and (missing := wanted.difference(map(str.casefold, ids))):
        raise InputError(f"No record is of the rubric {min(missing)}. They are of {', '.join(sorted(ids))}.")
    return [kept for kept in found if not wanted or kept.record.rubric.id.casefold() in wanted]


def _is_companion(path: Path) -> bool:
    if path.suffix == ".jsonl":
        return (path.parent / "history").is_dir()
    return path.suffix == ".md" and path.with_suffix(".json").is_file()


def _candidates(folder: Path) -> list[Path]:
    """One file of each name, in the form that is quickest to read."""
    try:
        files = sorted(file for file in folder.iterdir() if file.is_file() and not file.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    return list({f.stem: f for suffix in reversed(_TWINS) for f in files if f.suffix.lower() == suffix}.values())


def names(records: Sequence[Record]) -> list[str]:
    """With the record's id added where two would be alike."""
    counts = Counter(map(subject_of, records))
    return [name if counts[name := subject_of(record)] == 1 else f"{name} ({record.id})" for record in records]
