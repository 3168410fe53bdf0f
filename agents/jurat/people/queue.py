"""The reviews that need a person, the most consequential first."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.people.latest_records import RecordHead, on_arrival, read_heads
from jurat.record.naming import subject_of
from jurat.record.staleness import selected_rubric
from jurat.record.store.collect import RecordFile, open_record
from jurat.record.summary import overall_text

PAGE = 25
SEEN = 12
"""How much of a seal people are shown."""

_ORDER = ("veto", "diverged", "critical", "pass", "scored", "conditional", "fail", "unverified")


@dataclass(frozen=True)
class QueueEntry:
    path: str
    record: str
    seen: str
    """Names this version of the record, for a decision's `seen`."""
    title: str
    subject: str
    rubric: str
    date: str
    risk: str
    outcome: str
    status: str
    overall: str
    open: tuple[str, ...]
    reasons: tuple[str, ...]
    """Why a person is required."""
    stale: tuple[str, ...]


@dataclass(frozen=True)
class Queue:
    records: int
    waiting: int
    matching: int
    """How many there are to list, of which `reviews` is one stretch."""
    reviews: tuple[QueueEntry, ...]
    problems: tuple[str, ...]
    """Files that are damaged, and listed records that are altered."""
    statuses: tuple[str, ...] = ()
    """Those that the list can be filtered by."""


def queue(
    out: str | Path | None = None,
    *,
    limit: int | None = PAGE,
    offset: int = 0,
    search: str = "",
    status: str | None = None,
    everything: bool = False,
) -> Queue:
    """Only the reviews that are returned are opened in full, recomputed and compared with their files."""
    folder = Path(out or REVIEWS)
    heads, problems = read_heads(folder)
    listed = in_order(folder, heads, search=search, status=status, everything=everything)
    reviews, load = [], cache(selected_rubric)
    for head in listed[offset:][:limit]:
        try:
            kept = open_record(folder / f"{head.name}.json")
            reviews.append(_waiting(kept, kept.staleness(load)))
        except InputError as error:
            problems.append(str(error))
    waiting = sum(head.person_required for head in heads)
    statuses = sorted({head.status for head in heads if everything or head.person_required})
    return Queue(len(heads), waiting, len(listed), tuple(reviews), tuple(problems), tuple(statuses))


def in_order(
    folder: Path, heads: list[RecordHead], *, search: str = "", status: str | None = None, everything: bool = False
) -> list[RecordHead]:
    """A review keeps the place that it had on arrival, however many decisions it has taken since."""

    def rank(head: RecordHead) -> tuple[bool, bool, int, int, str]:
        first = on_arrival(folder, head) if head.person_required else head
        kind = next((index for index, kind in enumerate(_ORDER) if kind == first.outcome or kind in first.tripped), 0)
        return not head.person_required, head.risk == "normal", kind, first.written, head.name

    wanted = [h for h in heads if (everything or h.person_required) and status in (None, h.status)]
    return sorted(search_in(wanted, search), key=rank)


def search_in(heads: list[RecordHead], search: str) -> list[RecordHead]:
    """A whole id or path finds that review alone. Otherwise each word must be in its title, path or artifact's id."""
    if not (words := search.casefold().split()):
        return heads
    whole = " ".join(words)
    named = [h for h in heads if whole in (h.subject.casefold(), h.uri.casefold(), h.id.casefold())]
    return named or [h for h in heads if all(word in f"{h.subject} {h.title} {h.uri}".casefold() for word in words)]


def _waiting(kept: RecordFile, stale: tuple[str, ...]) -> QueueEntry:
    record = kept.record
    return QueueEntry(
        path=kept.path.as_posix(),
        record=record.id,
        seen=kept.seal[:SEEN],
        title=record.artifact.title,
        subject=subject_of(record),
        rubric=record.rubric.id,
        date=record.stamp.date,
        risk=record.artifact.risk,
        outcome=record.outcome,
        status=record.status,
        overall=overall_text(record.rubric, record.overall),
        open=tuple(result.id for result in record.criteria if result.state == "open"),
        reasons=record.human_review.reasons,
        stale=stale,
    )
