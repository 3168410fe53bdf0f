"""The revisions of an artifact that have been judged since it last passed."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from jurat.common.base import digest
from jurat.record.formats import load_record
from jurat.record.model import Record
from jurat.record.naming import history_of
from jurat.verdict.findings import Round


def as_round(record: Record) -> Round:
    files = record.stamp.artifact_files
    return Round(
        record=record.id,
        version=record.artifact.version,
        blob=files[0].blob if len(files) == 1 else digest([file.blob for file in files]),
        status=record.status,
        overall=record.overall,
        reason=record.reasons[0],
    )


def earlier_rounds(record: Record, folder: Path) -> tuple[Round, ...]:
    """A round is a revision that judges gave a verdict on. Running the same text again is the same round."""
    current, rounds = as_round(record).blob, dict[str, Round]()
    for earlier in _reviews(history_of(record, folder)):
        found = as_round(earlier)
        if found.blob != current and earlier.outcome == "pass":
            break
        if found.blob != current and earlier.findings.seats and earlier.outcome != "unverified":
            rounds.setdefault(found.blob, found)
    return tuple(reversed(rounds.values()))


def _reviews(history: Path) -> Iterator[Record]:
    """Newest first, each as people last left it. The versions of one review differ in name only by their seal."""
    paths = sorted(history.glob("*.json"), reverse=True)
    for _, versions in groupby(paths, lambda path: path.stem.rpartition("-")[0]):
        yield max(map(load_record, versions), key=lambda version: len(version.findings.decisions))
