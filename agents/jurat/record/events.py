"""The event log: one line of JSON for each saved record that validates, for other tools to follow."""

import json
import os
from pathlib import Path
from typing import Literal

from filelock import FileLock

from jurat.base import Model, Number
from jurat.errors import InputError
from jurat.record.collect import name_of, open_record
from jurat.record.formats import to_data
from jurat.record.model import Record
from jurat.record.save import file_stem
from jurat.verdict.model import Outcome

FILE_NAME = "events.jsonl"
LOCK_SECONDS = 60


class Event(Model):
    """Holds no quotation and no rationale: those stay in the record."""

    format_version: Literal[1] = 1
    event: Literal["reviewed"] = "reviewed"
    date: str
    record: str
    path: str
    """From the log's folder to the record's copy in the history, which no later review replaces."""
    seal: str
    subject: str
    rubric: str
    rubric_version: str
    outcome: Outcome
    status: str
    overall: Number | None
    coverage: Number
    person_required: bool
    reassess: bool


def append_event(record: Record, saved_json_path: Path, folder: Path) -> Event | None:
    """Log a record that was just saved in `folder`. One that is altered, or already stale, gets no event."""
    try:
        kept = open_record(saved_json_path)
        # Another review of the same artifact may have replaced the file since, so the history is what counts.
        seal = kept.seal if kept.record.id == record.id else to_data(record)["seal"]
        copy = next((folder / "history" / file_stem(record)).glob(f"*-{record.id}-{seal[:8]}.json"), None)
        if copy and seal != kept.seal:
            kept = open_record(copy)
        if copy is None or kept.staleness():
            return None
    except InputError:
        return None
    record = kept.record
    event = Event(
        date=record.stamp.date,
        record=record.id,
        path=copy.relative_to(folder).as_posix(),
        seal=seal,
        subject=name_of(record),
        rubric=record.rubric.id,
        rubric_version=record.rubric.version,
        outcome=record.outcome,
        status=record.status,
        overall=record.overall,
        coverage=record.coverage,
        person_required=record.human_review.required,
        reassess=record.stamp.reassess,
    )
    _append(folder / FILE_NAME, json.dumps(event.model_dump(mode="json")).encode() + b"\n")
    return event


def _append(log: Path, line: bytes) -> None:
    try:
        with FileLock(log.with_name(".events.lock"), timeout=LOCK_SECONDS), log.open("a+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            # A line that a crash or a full disk cut short must not swallow this one.
            file.write(line if file.read(1) in (b"", b"\n") else b"\n" + line)
    except OSError as error:
        raise InputError(f"The record is saved, but {log} could not be written: {error.strerror or error}") from None
