"""The event log: one line of JSON for each saved record that validates, for other tools to follow."""

import json
import os
from pathlib import Path
from typing import Literal

from jurat.common.base import Model, Number
from jurat.common.errors import InputError
from jurat.record.model import Record
from jurat.record.naming import subject_of
from jurat.record.staleness import file_changes, working_folder
from jurat.verdict.model import Outcome

FILE_NAME = "events.jsonl"


class Event(Model):
    """Holds no quotation and no rationale: those stay in the record."""

    format_version: Literal[1] = 1
    event: Literal["reviewed"] = "reviewed"
    date: str
    record: str
    path: str
    """From the log's folder to the record's copy in the history. A batch's record has none until it is replaced."""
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


def append_event(record: Record, seal: str, folder: Path, copy: Path) -> None:
    """Log a record that was just saved in `folder`, unless its files changed while it was being reviewed."""
    if any(file_changes(record, working_folder(record, folder / copy))):
        return
    event = Event(
        date=record.stamp.date,
        record=record.id,
        path=copy.as_posix(),
        seal=seal,
        subject=subject_of(record),
        rubric=record.rubric.id,
        rubric_version=record.rubric.version,
        outcome=record.outcome,
        status=record.status,
        overall=record.overall,
        coverage=record.coverage,
        person_required=record.human_review.required,
        reassess=record.stamp.reassess,
    )
    append_line(folder / FILE_NAME, json.dumps(event.model_dump(mode="json")).encode() + b"\n")


def append_line(log: Path, line: bytes) -> None:
    """Call it while holding a lock that all who write this log take."""
    try:
        with log.open("a+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            # A line that a crash or a full disk cut short must not swallow this one.
            file.write(line if file.read(1) in (b"", b"\n") else b"\n" + line)
    except OSError as error:
        raise InputError(f"The record is saved, but {log} could not be written: {error.strerror or error}") from None
