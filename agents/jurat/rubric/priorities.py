"""Must and Should in a checklist. A missed Must fails the review, and a missed Should makes it conditional."""

import re
from collections.abc import Container, Sequence
from typing import Literal

from jurat.common.base import Json
from jurat.rubric.rows import fold

Priority = Literal["must", "should"]

_WORDS: dict[str, Priority] = {
    **dict.fromkeys(("must", "must have", "must not", "shall", "required", "mandatory", "blocking"), "must"),
    **dict.fromkeys(("should", "should have", "should not", "recommended", "non blocking"), "should"),
    **dict.fromkeys(("could", "could have", "optional", "nice to have"), "should"),
}
_LETTERS: dict[str, Priority] = {"m": "must", "s": "should", "c": "should"}
_TAG = re.compile(r"[(\[]([^()\[\]]{1,20})[)\]][\W_]*$|^[\W_]*([A-Za-z -]{1,20}?)[*_`]*[:)\]]")
"""In brackets at the end, or as a label at the start. A "should" within the sentence is only a manner of speaking."""


def in_text(text: str) -> Priority | None:
    return _strictest([_WORDS.get(fold(tag[1] or tag[2])) for tag in _TAG.finditer(text)])


def in_row(header: Sequence[str], cells: Sequence[str], apart: Container[int]) -> Priority | None:
    columns = (column for column in range(len(header)) if column not in apart)
    return _strictest([_in_cell(fold(header[column]), fold(cells[column])) for column in columns])


def of_group(headings: Sequence[str]) -> Priority | None:
    """From the nearest heading that gives one, such as "Nice to have"."""
    return next(filter(None, (_WORDS.get(fold(heading)) or in_text(heading) for heading in reversed(headings))), None)


def apply(items: Sequence[Json]) -> list[Json]:
    """The statuses. Each item's `priority` gives way to a gate, where one is needed to tell Must from Should."""
    musts = [item for item in items if item.pop("priority", None) != "should"]
    passing = {"name": "PASS", "outcome": "pass"}
    if len(musts) == len(items):
        return [{"name": "FAIL", "outcome": "fail", "when": {"overall_below": 1}}, passing]
    for item in musts:
        item["gate"] = {"severity": "major", "threshold": 1}
    failing = [{"name": "FAIL", "outcome": "fail", "when": {"gate_failed": "major"}}] if musts else []
    return [*failing, {"name": "CONDITIONAL", "outcome": "conditional", "when": {"overall_below": 1}}, passing]


def _in_cell(heading: str, cell: str) -> Priority | None:
    if heading in ("moscow", "must should", "m s"):
        return _WORDS.get(cell) or _LETTERS.get(cell)
    if heading in _WORDS and cell in ("yes", "y", "x"):
        return _WORDS[heading]
    if _WORDS.get(heading) == "must" and cell in ("no", "n"):
        return "should"
    return _WORDS.get(cell)


def _strictest(found: Sequence[Priority | None]) -> Priority | None:
    return "must" if "must" in found else "should" if "should" in found else None
