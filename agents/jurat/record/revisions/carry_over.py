"""What a new review takes over from earlier ones: its name, people's decisions, and what still waits for them."""

from collections.abc import Iterable, Iterator
from heapq import merge
from pathlib import Path

from jurat.record.build import amend
from jurat.record.model import Record
from jurat.record.revisions.carried_decisions import DecidedReview, with_decisions
from jurat.record.revisions.matching import Edit, Wording, is_revision, panel_of, same_question, since
from jurat.record.store.collect import moment_of
from jurat.record.store.history import History
from jurat.record.store.index import index_of
from jurat.verdict.decisions import signed_off
from jurat.verdict.findings import Decision, Hold, Round


def continued(record: Record, folder: Path) -> Record:
    """A new review as the next in its artifact's history. Call it while holding the folder's lock."""
    index = index_of(folder)
    history = History(folder, index.name_for(record))
    record = record.model_copy(update={"saved_as": history.name})
    if record.rubric.max_rounds and (rounds := _earlier_rounds(record, history.reviews())):
        record = amend(record, earlier_rounds=rounds)
    related = [History(folder, name) for name in sorted(index.decided_about(record) - {history.name})]
    found = [(kept, each is history) for each in (*related, history) for kept in each.decided()]
    previous = next((earlier for earlier in history.reviews() if _was_judged(earlier)), None)
    if found:
        wording = Wording(record)
        found.sort(key=lambda each: each[0].moment)
        earlier = [DecidedReview(Edit(Wording(kept.record), wording), own) for kept, own in found]
        record = with_decisions(record, earlier, previous)
    holds = tuple(_still_waiting(record, history.reviews()))
    if related and not holds:
        holds = tuple(_still_waiting(record, _with_risk_marks(history, related)))
    if holds:
        record = amend(record, holds=(*record.findings.holds, *holds))
    if previous and _was_judged(record) and is_revision(previous, record):
        record = record.model_copy(update={"since": since(previous, record)})
    return _with_caveat(record, history)


def _was_judged(record: Record) -> bool:
    return record.outcome != "unverified" and bool(record.findings.seats)


def _earlier_rounds(record: Record, reviews: Iterable[Record]) -> tuple[Round, ...]:
    """A round is a revision that judges gave a verdict on. Running the same text again is the same round.

    `reviews` are the artifact's earlier ones, newest first.
    """
    current, rounds = record.as_round().blob, dict[str, Round]()
    for earlier in reviews:
        found = earlier.as_round()
        if found.blob != current and earlier.outcome == "pass":
            break
        if found.blob != current and _was_judged(earlier):
            rounds.setdefault(found.blob, found)
    return tuple(reversed(rounds.values()))


def _still_waiting(record: Record, reviews: Iterable[Record]) -> Iterator[Hold]:
    """Asking again is no way past a person: not without the risk mark, and not in the hope of another answer."""
    if signed_off(record.findings, record):
        return
    for earlier in (earlier for earlier in reviews if _was_judged(earlier) or earlier.findings.risk != "normal"):
        if signed_off(earlier.findings, earlier) or not is_revision(earlier, record):
            return
        if earlier.findings.risk != "normal" and record.findings.risk == "normal":
            mark = "high-risk" if earlier.findings.risk == "high" else earlier.findings.risk
            yield Hold(reason=f"it was marked {mark} in {earlier.id}, which no one has signed off")
            return
        held = {hold.reason for hold in earlier.findings.holds}
        reasons = [reason for reason in earlier.human_review.reasons if reason not in held]
        asked_again = panel_of(earlier) == panel_of(record) and same_question(earlier, record)
        if earlier.exit_code == 4 and reasons and asked_again and not record.human_review.required:
            yield Hold(reason=f"{earlier.id} asked the same judges about the same words, and still waits: {reasons[0]}")
            return
        if not held:
            return


def _with_risk_marks(history: History, related: Iterable[History]) -> Iterator[Record]:
    """Its reviews, newest first, among those of the same artifact with other criteria or context that marked a risk."""
    marked = ((review for review in each.reviews() if review.findings.risk != "normal") for each in related)
    return merge(history.reviews(), *marked, key=moment_of, reverse=True)


def _with_caveat(record: Record, history: History) -> Record:
    """Say so if the last record's decisions are not all in this one."""
    if history.latest_lost_decisions:
        caveat = "People's decisions in the last record were not kept, because it does not validate."
    elif history.latest and (lapsed := _lapsed(history.latest.record, record)):
        caveat = lapsed
    else:
        return record
    summary = record.summary.model_copy(update={"caveats": (*record.summary.caveats, caveat)})
    return record.model_copy(update={"summary": summary})


def _lapsed(earlier: Record, record: Record) -> str | None:
    def gist(decision: Decision) -> object:
        return decision.kind, decision.criterion, decision.by, decision.date, decision.reason

    current = {(d.criterion, d.defect): d for d in earlier.findings.decisions}.values()
    kept = list(map(gist, record.findings.decisions))
    people = ", ".join(dict.fromkeys(decision.by for decision in current if gist(decision) not in kept))
    if not people:
        return None
    if record.stamp.reassess:
        why = "the rubric asks for a new review each time"
    elif same_question(earlier, record):
        why = "the panel, its answers or the review's settings differ"
    else:
        why = "the files or the rubric have changed"
    what = "Some of what" if kept else "What"
    return f"{what} {people} decided on {earlier.id} ({earlier.status}) does not apply to this review: {why}."
