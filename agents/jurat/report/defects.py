"""A record's defects in words, the same in every view."""

from collections.abc import Iterator
from typing import Literal

from jurat.common.text import count, one_line, shortened
from jurat.record.model import Action, Record
from jurat.verdict.findings import Place
from jurat.verdict.model import Defect

QUOTE_LENGTH = 300
_PARTS = {"artifact": "", "input": "the input, ", "source": "the source ", "reference": "the reference, "}


def not_dismissed(record: Record) -> list[Defect]:
    """Worst first."""
    return [defect for defect in record.defects if defect.state != "dismissed"]


def other_actions(record: Record) -> list[Action]:
    """What to do about the criteria that fell short with no defect to show for it."""
    explained = {defect.criterion for defect in not_dismissed(record)}
    dismissed = {defect.fix for defect in record.defects if defect.state == "dismissed"}
    return [a for a in record.summary.next_actions if a.criterion not in explained and a.text not in dismissed]


def where(place: Place) -> str:
    """`design.md:12`, as editors and terminals link it."""
    if place.lines:
        return f"{place.file}:{place.lines[0]}" + (f" (turn {place.turn})" if place.turn else "")
    within = f"turn {place.turn}" if place.turn else f"page {place.page}" if place.page else f"passage {place.passage}"
    return f"{place.file}, {within}"


def other_side(place: Place) -> str:
    return _PARTS[place.part] + where(place)


def location(record: Record, defect: Defect) -> str:
    """Where it is or, for something absent, the artifact."""
    return where(defect.places[0]) if defect.places else record.artifact.uri


def what(record: Record, defect: Defect) -> str:
    """On one line, without the name of the file that `location` gives."""
    return one_line(defect.what.removeprefix(f"{location(record, defect)}: "))


def quoted(place: Place) -> str:
    return shortened(place.text, QUOTE_LENGTH)


def grade(defect: Defect) -> str:
    return defect.severity + ("" if defect.state == "confirmed" else f", {defect.state}")


def age(record: Record, defect: Defect) -> Literal["new", "remains"] | None:
    """None for a first review."""
    if not record.since or defect.state == "dismissed":
        return None
    return "remains" if defect.id in record.since.remaining else "new"


def tags(record: Record, defect: Defect) -> str:
    """Its criterion, whether it is new, and the id by which a person names it."""
    return ", ".join(filter(None, [defect.criterion, age(record, defect), f"id {defect.id}"]))


def details(defect: Defect) -> Iterator[tuple[str, str]]:
    """What follows a defect's first line, each with its label."""
    for index, place in enumerate(defect.places):
        yield f"and {where(place)}" if index else "text", f'"{quoted(place)}"'
    for place in defect.conflicts_with:
        yield f"conflicts with {other_side(place)}", f'"{quoted(place)}"'
    if defect.fix:
        yield "fix", defect.fix
    if defect.note:
        yield "note", defect.note


def count_text(record: Record) -> str:
    """`3 defects (2 major), 1 dismissed`. Blank where none was raised."""
    if not record.defects:
        return ""
    listed = not_dismissed(record)
    major = sum(defect.severity == "major" for defect in listed)
    text = count(len(listed), "major defect" if major == len(listed) else "defect") if listed else "no defects"
    text += f" ({major} major)" if 0 < major < len(listed) else ""
    dismissed = len(record.defects) - len(listed)
    return text + (f", {dismissed} dismissed" if dismissed else "")


def since_text(record: Record) -> str:
    """`Since EVAL-ADR-0003: 2 fixed, 1 new, 1 remains`. Blank where there is nothing to compare."""
    since = record.since
    if not since or not (since.fixed or since.not_raised or since.new or since.remaining):
        return ""
    remaining = f"{len(since.remaining)} {'remains' if len(since.remaining) == 1 else 'remain'}"
    dropped = f", {len(since.not_raised)} not raised again though not edited" if since.not_raised else ""
    return f"Since {since.record}: {len(since.fixed)} fixed, {len(since.new)} new, {remaining}{dropped}"
