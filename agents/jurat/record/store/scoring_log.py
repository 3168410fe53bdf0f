"""The scoring log: a line of JSON for each verdict or score that a person gives. `jurat improve` learns from it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from jurat.common.base import Model, Number
from jurat.common.errors import check_version
from jurat.common.files import build, read_text
from jurat.record.model import Record
from jurat.record.naming import file_stem
from jurat.record.store.events import append_line
from jurat.record.store.history import locked
from jurat.verdict.decide import decide
from jurat.verdict.model import Verdict

FILE_NAME = "scoring.jsonl"


class Scoring(Model):
    format_version: Literal[1] = 1
    kind: Literal["settle", "override", "sign_off", "label"]
    date: str
    by: str
    item: str
    """The name under which the artifact's records are saved."""
    record: str
    reviewed: str
    """The record's date, since ids start again if the store is deleted."""
    rubric: str
    rubric_hash: str
    panel: dict[str, Number | None]
    """The raw scores before any person's decision."""
    panel_status: str
    scores: dict[str, Number | Literal["N/A"]]
    """Those that the person gave now."""
    passed: bool | None
    """Whether it passes by the decisions so far. None while that is unsettled, or for a label of scores alone."""
    reason: str = ""


def panels_verdict(record: Record) -> Verdict:
    """With no person's decision and no calibration."""
    return decide(record.rubric, record.findings.model_copy(update={"decisions": (), "calibration": None}))


def log_decision(record: Record, folder: Path) -> None:
    """Log the latest decision of a record that was just saved in `folder`."""
    last = record.findings.decisions[-1]
    settled = record.outcome in ("fail", "conditional") or (record.outcome == "pass" and record.exit_code == 0)
    scores = {last.criterion: last.score} if last.criterion else {}
    passed = record.outcome == "pass" if settled else None
    log_scoring(record, folder, last.kind, by=last.by, date=last.date, scores=scores, passed=passed, reason=last.reason)


def log_scoring(record: Record, folder: Path, kind: str, **given: object) -> None:
    """`given` is the person's part of a `Scoring`: `by`, `date`, `scores`, `passed` and `reason`."""
    panel = panels_verdict(record)
    about = {
        "kind": kind,
        "item": file_stem(record),
        "record": record.id,
        "reviewed": record.stamp.date,
        "rubric": f"{record.rubric.id}@{record.rubric.version}",
        "rubric_hash": record.rubric.hash,
        "panel": {result.id: result.score for result in panel.criteria},
        "panel_status": panel.status,
    }
    line = json.dumps(Scoring.model_validate(about | given).model_dump(mode="json"))
    with locked(folder / ".events.lock"):  # a decision holds the folder's lock already, and a label does not
        append_line(folder / FILE_NAME, f"{line}\n".encode())


def read_log(folder: Path, notes: list[str]) -> Iterator[Scoring]:
    """Oldest first."""
    path = folder / FILE_NAME
    for number, line in enumerate(read_text(path).split("\n") if path.exists() else (), 1):
        try:
            data = json.loads(line)
        except (ValueError, RecursionError):
            if line.strip():
                notes.append(f"Left out line {number} of {path}, which is cut short or is not JSON.")
            continue
        check_version(data, f"{path}: line {number}")
        yield build(Scoring, data, f"{path}: line {number}")
