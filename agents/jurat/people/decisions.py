"""What people decide about a review. Each decision is added to the latest record, and code decides again."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.common.files import read_data
from jurat.engine.review import Review
from jurat.people.latest_records import find
from jurat.people.user_input import Typed, criterion_of, defect_of, person, reason_of, score_of
from jurat.record.build import amend
from jurat.record.formats import KEY_VARIABLE, signing_key
from jurat.record.model import Record, now
from jurat.record.naming import file_stem, history_of, subject_of
from jurat.record.revisions.matching import basis
from jurat.record.store.collect import RecordFile, open_record
from jurat.record.store.history import lock_of, locked
from jurat.record.store.save import close, save, saved_at
from jurat.record.store.scoring_log import log_decision
from jurat.record.validation import validate
from jurat.report.markdown import markdown
from jurat.verdict.decisions import objection
from jurat.verdict.findings import Decision

Reference = str | Path
"""A record's file, its id, or the path of its artifact."""


class RecordChanged(InputError):
    """The record is no longer what the person saw, in a way that bears on their decision."""


def settle(
    record: Reference,
    criterion: str,
    score: Typed,
    *,
    by: str,
    reason: str,
    seen: str | None = None,
    out: str | Path | None = None,
) -> Review:
    """Give an open criterion its score. `seen` is the start of the seal of the record that the person read."""
    return _add(record, seen, out, lambda r: [_scoring("settle", r, criterion, score, by, reason)])


def override(
    record: Reference,
    criterion: str,
    score: Typed,
    *,
    by: str,
    reason: str,
    seen: str | None = None,
    out: str | Path | None = None,
) -> Review:
    """Replace a criterion's score. The judges' answers stay in the record."""
    return _add(record, seen, out, lambda r: [_scoring("override", r, criterion, score, by, reason)])


def sign_off(record: Reference, *, by: str, seen: str, reason: str = "", out: str | Path | None = None) -> Review:
    """Accept the verdict of the record whose seal starts with `seen`. It changes no score, so a fail stays a fail."""
    return decide(record, by=by, seen=seen, sign_off=reason, out=out)


def dismiss(
    record: Reference, defect: str, *, by: str, reason: str, seen: str | None = None, out: str | Path | None = None
) -> Review:
    """Say that a defect is none. Later reviews keep it dismissed while its text is unchanged."""
    return decide(record, by=by, seen=seen, defects={defect: ("dismiss", reason)}, out=out)


def confirm(
    record: Reference, defect: str, *, by: str, reason: str, seen: str | None = None, out: str | Path | None = None
) -> Review:
    """Say that a defect is real, whatever the judges voted."""
    return decide(record, by=by, seen=seen, defects={defect: ("confirm", reason)}, out=out)


def decide(
    record: Reference,
    *,
    by: str,
    seen: str | None = None,
    scores: Mapping[str, tuple[Typed, str]] | None = None,
    defects: Mapping[str, tuple[Literal["confirm", "dismiss"], str]] | None = None,
    sign_off: str | None = None,
    out: str | Path | None = None,
) -> Review:
    """Save several decisions, all or none. Each score or ruling comes with its reason, and `sign_off` is a note.

    A score settles its criterion if that is open, and otherwise overrides it. The sign-off comes last.
    """

    def decisions(read: Record) -> Iterator[Decision]:
        for name, (kind, reason) in (defects or {}).items():
            yield Decision(kind=kind, defect=defect_of(read, name).id, by=person(by), date="", reason=reason_of(reason))
        for name, (score, reason) in (scores or {}).items():
            criterion = criterion_of(read.rubric, name).id
            is_open = any(result.id == criterion and result.state == "open" for result in read.criteria)
            yield _scoring("settle" if is_open else "override", read, name, score, by, reason)
        if sign_off is not None:
            yield Decision(kind="sign_off", by=person(by), date="", reason=reason_of(sign_off))

    if not (scores or defects) and sign_off is None:
        raise InputError("Nothing was saved: no decision is given.")
    # A sign-off must say what was seen, so for one, none is as bad as a wrong one.
    return _add(record, seen if sign_off is None else seen or "", out, decisions)


def dismiss_review(record: Reference, *, by: str, reason: str, out: str | Path | None = None) -> Review:
    """Take a review whose artifact is gone out of the queue. It stays in the history, and passes nothing."""
    given, folder = _locate(record, out)
    decision = Decision(kind="dismiss", by=person(by), date=now(), reason=reason_of(reason))
    if not decision.reason:
        raise InputError("Nothing was saved: give a reason.")
    with locked(lock_of(folder)):
        latest = open_record(folder / f"{file_stem(given.record)}.json")
        if not latest.gone:
            raise InputError(
                f"Nothing was saved: {subject_of(latest.record)} is still there, so its review can't be dismissed. "
                "To dismiss one of its defects, add the defect's id."
            )
        if hindrance := _unsignable(latest):
            raise InputError(hindrance)
        closed = amend(latest.record, decisions=(*latest.record.findings.decisions, decision))
        return Review(**dict(closed), saved=close(closed.model_copy(update={"saved_as": file_stem(closed)}), folder))


def _scoring(
    kind: Literal["settle", "override"], record: Record, name: str, typed: Typed, by: str, reason: str
) -> Decision:
    criterion = criterion_of(record.rubric, name)
    score = score_of(record.rubric, criterion, typed)
    return Decision(kind=kind, criterion=criterion.id, score=score, by=person(by), date="", reason=reason_of(reason))


def _locate(reference: Reference, out: str | Path | None) -> tuple[RecordFile, Path]:
    """The record that is meant, and the folder that holds its artifact's latest."""
    default = Path(out or REVIEWS)
    given = open_record(find(reference, default))
    stem = file_stem(given.record)
    folder = given.path.parent if given.path.stem == stem and not out else given.folder or default
    if not (folder / f"{stem}.json").is_file():
        raise InputError(f"{given.path} is a copy, and {folder} does not hold its review. Give the folder with --out.")
    return given, folder


def _add(
    reference: Reference, seen: str | None, out: str | Path | None, make: Callable[[Record], Iterable[Decision]]
) -> Review:
    given, folder = _locate(reference, out)
    decisions = list(make(given.record))
    with locked(lock_of(folder)):
        latest = open_record(folder / f"{file_stem(given.record)}.json")
        if hindrance := obstacle(latest):
            raise InputError(hindrance)
        as_seen = _as_seen(seen, given, latest, folder)
        if _is_repeat(as_seen, latest.record, decisions):
            return Review(**dict(latest.record), saved=saved_at(latest.path))
        for decision in decisions:
            _check_unchanged(as_seen, latest.record, decision)
        # Dated under the lock, so that the dates are in the order of the decisions.
        record, date, steps = latest.record.model_copy(update={"saved_as": latest.path.stem}), now(), []
        for decision in decisions:
            if refusal := _objection(record, decision):
                raise InputError(f"Nothing was saved: {refusal}.")
            made = (*record.findings.decisions, decision.model_copy(update={"date": date}))
            record = amend(record, decisions=made)
            steps.append(record)
        saved = save(record, markdown, folder)
        for step in steps:
            if step.findings.decisions[-1].defect is None:
                log_decision(step, folder)
        return Review(**dict(record), saved=saved)


def _objection(record: Record, decision: Decision) -> str | None:
    if decision.defect is None:
        return objection(record.rubric, record.findings, record, decision)
    if {"check", "row"} & set(defect_of(record, decision.defect).raised_by):
        return "code found that defect by a rule of the rubric, so mend the text or change the rubric"
    return None if decision.reason else f"to {decision.kind} a defect, give a reason"


def _is_repeat(seen: Record | None, latest: Record, decisions: Sequence[Decision]) -> bool:
    """As after a double click: all that happened since the person looked is these very decisions."""
    if seen is None or basis(seen) != basis(latest):
        return False

    def gist(decision: Decision) -> object:  # the second click finds the criterion settled, and so would override it
        return decision.model_dump(exclude={"date", "kind"} if decision.criterion else {"date"})

    return list(map(gist, latest.findings.decisions[len(seen.findings.decisions) :])) == list(map(gist, decisions))


def obstacle(kept: RecordFile) -> str | None:
    """Why no decision can be added to this record. Saving one seals it anew, which must never mend a bad record."""
    if stale := kept.staleness():
        close_it = f", or close it with `jurat dismiss {kept.record.id}`" if kept.gone else ""
        return f"{kept.record.id} is stale: {'; '.join(stale)}. Run the review again{close_it}."
    if not kept.inline and not (found := validate(kept.path)).valid:  # text given in memory has no file to compare
        return f"{kept.record.id} is {found.state}: {'; '.join(found.details)}"
    return _unsignable(kept)


def _unsignable(kept: RecordFile) -> str | None:
    if "signature" in read_data(kept.path) and signing_key() is None:
        return f"{kept.record.id} is signed, and would lose its signature. Set {KEY_VARIABLE}."
    return None


def _as_seen(seen: str | None, given: RecordFile, latest: RecordFile, folder: Path) -> Record | None:
    if seen is None:
        return given.record
    if not re.fullmatch(r"[0-9a-f]{8,64}", seen := seen.strip().lower()):
        raise InputError("`seen` must be the first 8 or more characters of the record's seal, as `jurat queue` shows.")
    earlier = map(open_record, history_of(latest.record, folder).glob(f"*-{seen[:8]}.json"))
    return next((kept.record for kept in (latest, given, *earlier) if kept.seal.startswith(seen)), None)


def _check_unchanged(seen: Record | None, latest: Record, decision: Decision) -> None:
    """Decisions on different things pass each other, and so do sign-offs. Anything else needs another look."""
    known, current = seen.findings.decisions if seen else (), latest.findings.decisions
    if seen is None or basis(seen) != basis(latest) or current[: len(known)] != known:
        raise RecordChanged(
            f"Nothing was saved: the latest review is {latest.id}, which is not what you saw. Read it first."
        )
    for other in current[len(known) :]:
        theirs, ours = other.criterion or other.defect, decision.criterion or decision.defect  # None for a sign-off
        if (theirs is None) != (ours is None) or (theirs is not None and theirs == ours):
            ruled = f"ruled on the defect {other.defect}" if other.defect else "signed off"
            did = f"scored {other.criterion}" if other.criterion else ruled
            raise RecordChanged(
                f"Nothing was saved: {other.by} has {did} since you looked. Read the review again first."
            )
