"""What a record is called, by people and on disk."""

import hashlib
import re
from pathlib import Path, PurePosixPath

from jurat.record.model import Record


def subject_of(record: Record) -> str:
    """The id that the user gave the artifact, or else its paths."""
    stated = record.artifact.id != PurePosixPath(record.artifact.uri).stem
    return record.artifact.id if stated or not record.stamp.inputs else " + ".join(record.stamp.inputs)


def file_stem(record: Record) -> str:
    """Readable, and different for any two artifacts or rubrics, so that one review never stands in for another."""
    overlays = sorted(record.rubric.overlay_ids)
    identity = [*(record.stamp.inputs or [record.artifact.id]), record.rubric.id, *overlays]
    if record.stamp.rubric.only or record.stamp.rubric.skip:
        identity += record.rubric.criteria
    identity += [file.name for file in record.stamp.context_files]
    label = PurePosixPath(identity[0]).stem
    readable = ".".join(re.sub(r"\W+", "-", part).strip("-")[:30] or "artifact" for part in (label, record.rubric.id))
    return f"{readable}.{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}"


def history_of(record: Record, folder: Path) -> Path:
    """Where a records folder keeps every review of this artifact on this rubric."""
    return folder / "history" / file_stem(record)
