"""The revisions of an artifact that have been judged since it last passed."""

from collections.abc import Iterable

from jurat.common.base import digest
from jurat.record.model import Record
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


def earlier_rounds(record: Record, reviews: Iterable[Record]) -> tuple[Round, ...]:
    """A round is a revision that judges gave a verdict on. Running the same text again is the same round.

    `reviews` are the artifact's earlier ones, newest first.
    """
    current, rounds = as_round(record).blob, dict[str, Round]()
    for earlier in reviews:
        found = as_round(earlier)
        if found.blob != current and earlier.outcome == "pass":
            break
        if found.blob != current and earlier.findings.seats and earlier.outcome != "unverified":
            rounds.setdefault(found.blob, found)
    return tuple(reversed(rounds.values()))
