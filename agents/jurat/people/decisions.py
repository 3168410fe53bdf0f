"""Settling, overriding and signing off. Each adds a decision to the latest record, and code decides again."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.common.files import read_data
from jurat.engine.review import Review
from jurat.people.shelf import find
from jurat.people.typed import Typed, criterion_of, person, reason_of, score_of
from jurat.record.build import revise
from jurat.record.collect import Kept, open_record
from jurat.record.history import basis, lock_of, locked
from jurat.record.model import Record, now
from jurat.record.naming import file_stem, history_of
from jurat.record.save import save
from jurat.record.scoring_log import log_decision
from jurat.record.signing import VARIABLE, signing_key
from jurat.record.validation import validate
from jurat.report.markdown import markdown
from jurat.verdict.decisions import objection
from jurat.verdict.findings import Decision

Reference = str | Path
"""A record's file, its id, or the path of its artifact."""


class Overtaken(InputError):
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
    return _add(record, seen, out, lambda r: _scoring("settle", r, criterion, score, by, reason))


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
    return _add(record, seen, out, lambda r: _scoring("override", r, criterion, score, by, reason))


def sign_off(record: Reference, *, by: str, seen: str, reason: str = "", out: str | Path | None = None) -> Review:
    """Accept the verdict of the record whose seal starts with `seen`. It changes no score, so a fail stays a fail."""
    return _add(
        record, seen or "", out, lambda _: Decision(kind="sign_off", by=person(by), date="", reason=reason_of(reason))
    )


def _scoring(
    kind: Literal["settle", "override"], record: Record, name: str, typed: Typed, by: str, reason: str
) -> Decision:
    criterion = criterion_of(record.rubric, name)
    score = score_of(record.rubric, criterion, typed)
    return Decision(kind=kind, criterion=criterion.id, score=score, by=person(by), date="", reason=reason_of(reason))


def _add(reference: Reference, seen: str | None, out: str | Path | None, make: Callable[[Record], Decision]) -> Review:
    default = Path(out or REVIEWS)
    given = open_record(find(reference, default))
    stem, decision = file_stem(given.record), make(given.record)
    folder = given.path.parent if given.path.stem == stem and not out else given.folder or default
    if not (folder / f"{stem}.json").is_file():
        raise InputError(f"{given.path} is a copy, and {folder} does not hold its review. Give the folder with --out.")
    with locked(lock_of(given.record, folder)):
        latest = open_record(folder / f"{stem}.json")
        record = latest.record
        if hindrance := obstacle(latest):
            raise InputError(hindrance)
        _check_unchanged(_as_seen(seen, given, latest, folder), record, decision)
        if refusal := objection(record.rubric, record.findings, record, decision):
            raise InputError(f"Nothing was saved: {refusal}.")
        # Dated under the lock, so that the dates are in the order of the decisions.
        decision = decision.model_copy(update={"date": now()})
        record = revise(
            record, record.findings.model_copy(update={"decisions": (*record.findings.decisions, decision)})
        )
        saved = save(record, markdown(record), folder)
        log_decision(record, folder)
        return Review(**dict(record), saved=saved)


def obstacle(kept: Kept) -> str | None:
    """Why no decision can be added to this record. Saving one seals it anew, which must never mend a bad record."""
    if stale := kept.staleness():
        return f"{kept.record.id} is stale: {'; '.join(stale)}. Run the review again."
    if not kept.inline and not (found := validate(kept.path)).valid:  # text given in memory has no file to compare
        return f"{kept.record.id} is {found.state}: {'; '.join(found.details)}"
    if "signature" in read_data(kept.path) and signing_key() is None:
        return f"{kept.record.id} is signed, and would lose its signature. Set {VARIABLE}."
    return None


def _as_seen(seen: str | None, given: Kept, latest: Kept, folder: Path) -> Record | None:
    if seen is None:
        return given.record
    if not re.fullmatch(r"[0-9a-f]{8,64}", seen := seen.strip().lower()):
        raise InputError("`seen` must be the first 8 or more characters of the record's seal, as `jurat queue` shows.")
    earlier = map(open_record, history_of(latest.record, folder).glob(f"*-{seen[:8]}.json"))
    return next((kept.record for kept in (latest, given, *earlier) if kept.seal.startswith(seen)), None)


def _check_unchanged(seen: Record | None, latest: Record, decision: Decision) -> None:
    """Scores for different criteria pass each other, and so do sign-offs. Anything else needs another look."""
    known, current = seen.findings.decisions if seen else (), latest.findings.decisions
    if seen is None or basis(seen) != basis(latest) or current[: len(known)] != known:
        raise Overtaken(
            f"Nothing was saved: the latest review is {latest.id}, which is not what you saw. Read it first."
        )
    for other in current[len(known) :]:
        both = {other.criterion, decision.criterion}
        if both != {None} and (None in both or len(both) == 1):
            did = f"scored {other.criterion}" if other.criterion else "signed off"
            raise Overtaken(f"Nothing was saved: {other.by} has {did} since you looked. Read the review again first.")
