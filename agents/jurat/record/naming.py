"""What a record is called, by people and on disk."""

import hashlib
import re
from pathlib import Path, PurePosixPath

from jurat.record.model import Record


def subject_of(record: Record) -> str:
    """The id that the user gave the artifact, or else its paths."""
    return stated_id(record) or " + ".join(record.stamp.inputs) or record.artifact.id


def stated_id(record: Record) -> str | None:
    """From `--id`, a row or the artifact itself. None where the file's name stands in for one."""
    return record.artifact.id if record.artifact.id != PurePosixPath(record.artifact.uri).stem else None


def is_row(record: Record) -> bool:
    """Whether some of what was reviewed is text in a row of a data set, and so means nothing apart from it."""
    return record.stamp.row is not None and any(file.inline for file in record.stamp.files)


def scope_of(record: Record) -> list[str]:
    """What was asked about the artifact. Reviews that differ in this never replace each other."""
    scope = [record.rubric.id, *sorted(record.rubric.overlay_ids)]
    if record.stamp.rubric.only or record.stamp.rubric.skip:
        scope += record.rubric.criteria
    return scope if is_row(record) else scope + [file.name for file in record.stamp.context_files]


def file_stem(record: Record) -> str:
    """The name of its files and of its history."""
    return record.saved_as or fresh_stem(record)


def fresh_stem(record: Record, attempt: int = 0) -> str:
    """Readable, and different for any two artifacts or rubrics, so that one review never stands in for another."""
    identity: list[object] = [*(record.stamp.inputs or [record.artifact.id]), *scope_of(record)]
    label = PurePosixPath(str(identity[0])).stem
    if (row := record.stamp.row) and is_row(record):
        identity.append((row.dataset, sorted(row.columns), record.artifact.id))
    if attempt:
        identity.append(attempt)
    readable = ".".join(re.sub(r"\W+", "-", part).strip("-")[:30] or "artifact" for part in (label, record.rubric.id))
    return f"{readable}.{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}"


def history_of(record: Record, folder: Path) -> Path:
    """Where a records folder keeps the earlier reviews of this artifact on this rubric."""
    return folder / "history" / file_stem(record)
