"""A record's texts for a page: defects marked on their words, and each criterion's evidence ready to be lit."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Literal

from markupsafe import Markup, escape

from jurat.artifact.readers.formats import markup_of
from jurat.common.text import printable
from jurat.record.document import DocumentFile, Layout
from jurat.record.model import CriterionResult, Record
from jurat.report.tones import defect_tone
from jurat.report.typeset import has_lines
from jurat.report.typeset.writer import HtmlWriter, Mark
from jurat.report.words import lines_text
from jurat.verdict.findings import Part, Place, Span, numbers, spans
from jurat.verdict.model import Defect

Stance = Literal["against", "challenged", "for"]

LONG_CONTEXT = 5_000
"""In characters."""

_ANCHORS: dict[Part, str] = {"artifact": "p", "input": "input-", "source": "source-", "reference": "reference-"}
_CODE_SPAN = re.compile(r"(?<![`:])(``?)([^`\n]+)\1(?![`_])")  # no reStructuredText role or link
_ORDER: tuple[Part, ...] = ("input", "artifact", "source", "reference")


@dataclass(frozen=True)
class ShownFile:
    name: str
    part: Part
    html: Markup
    folded: bool
    """Long context with no mark on it, which would push the artifact or the scores far down."""


@dataclass(frozen=True)
class Cited:
    stance: Stance
    passage: int
    file: str
    place: str
    text: str


def plain_files(record: Record) -> list[ShownFile]:
    """With nothing that a model said."""
    return _files(record, {}, {})


def marked_files(record: Record, notes: Mapping[str, Markup]) -> list[ShownFile]:
    """Each defect's note, by its id, is set under its first place. `for3` is evidence for the third criterion."""
    marks, lit = defaultdict(list), defaultdict[int, list[str]](list)
    for number, defect in enumerate(record.defects, 1):
        for place, mark in _marks(defect, number, notes.get(defect.id)) if defect.state != "dismissed" else ():
            marks[place.part, place.file].append(mark)
    for index, result in enumerate(record.criteria, 1):
        for stance, passages in _stances(record, result).items():
            for passage in passages:
                lit[passage] += [stance, f"{stance}{index}"] if stance != "for" else ["cited", f"for{index}"]
    return _files(record, marks, lit)


def _files(
    record: Record, marks: Mapping[tuple[Part, str], list[Mark]], lit: Mapping[int, list[str]]
) -> list[ShownFile]:
    shown, changed = [], {file.name for file in record.stamp.files if file.in_change}
    for file in sorted((*record.document, *record.context), key=lambda file: _ORDER.index(file.part)):
        is_own, its_marks = file.part == "artifact", marks.get((file.part, file.name), ())
        is_change = is_own and file.name in changed
        html = HtmlWriter(file, _ANCHORS[file.part], its_marks, lit if is_own else {}, is_change=is_change).write()
        folded = not (is_own or its_marks) and len(file.text) > LONG_CONTEXT
        shown.append(ShownFile(file.name, file.part, html, folded))
    return shown


def _marks(defect: Defect, number: int, note: Markup | None) -> Iterator[tuple[Place, Mark]]:
    target = f"d{number}"
    for index, place in enumerate(defect.places):
        below = None if index else note
        yield place, Mark(place.start, place.end, defect_tone(defect), target, f"{target}-at{index}", below)
    for index, place in enumerate(defect.conflicts_with):
        yield place, Mark(place.start, place.end, "plain", target, f"{target}-against{index}")


def _stances(record: Record, result: CriterionResult) -> dict[Stance, set[int]]:
    """A citation's own stance is for its whole run of passages, which may hold one that speaks against the rest."""
    found = record.findings.evidence.get(result.id)
    said_against = (quote.passages for quote in result.evidence if quote.stance == "against")
    against = numbers(found.against if found else said_against)
    challenged = numbers(span for ruling in result.challenges for span in ruling.challenge.cited) - against
    cited = numbers(quote.passages for quote in result.evidence)
    return {"against": against, "challenged": challenged, "for": cited - against - challenged}


def evidence(record: Record, result: CriterionResult) -> list[Cited]:
    """What speaks against it comes first."""
    found = []
    for stance, passages in _stances(record, result).items():
        for file in record.document:
            for run in spans(passages.intersection(range(file.first, file.first + len(file.passages)))):
                start, end = file.extent(run[0])[0], file.extent(run[1])[1]
                name = f"{file.name}, " if len(record.document) > 1 else ""
                place = name + _where(file, run, start, end)
                found.append(Cited(stance, run[0], file.name, place, file.text[start:end]))
    return found


def quoted(cited: Sequence[Cited]) -> Sequence[Cited]:
    """The first of each stance or, where all have one stance, the first two."""
    firsts = [next(group) for _, group in groupby(cited, attrgetter("stance"))]
    return firsts if len(firsts) > 1 else cited[:2]


def quotation(text: str, file: str) -> Markup:
    """Words cut from a file, with code set as code, as in the document."""
    shown = str(escape(printable(text)))
    if markup_of(file) is None:
        return Markup(f'<code class="listing">{shown}</code>')
    return Markup(_CODE_SPAN.sub(r"<code>\2</code>", shown) if file.lower().endswith((".md", ".rst")) else shown)


def place_name(record: Record, place: Place) -> str:
    """As the margin of the page numbers it."""
    is_plain = place.part == "artifact" and len(record.document) == 1
    within = _numbered(place.lines, place.turn, place.page, (place.passage, place.passage))
    return within if is_plain else f"{place.file}, {within}"


def _where(file: DocumentFile, run: Span, start: int, end: int) -> str:
    layout, lines = file.layout.get(run[0], Layout()), None
    if has_lines(file):
        lines = (layout.line, layout.line) if layout.line else file.lines_of(start, end)
    return _numbered(lines, layout.turn, layout.page, run)


def _numbered(lines: Span | None, turn: int | None, page: int | None, passages: Span) -> str:
    if turn or page:
        return f"turn {turn}" if turn else f"page {page}"
    if lines:
        return lines_text(*lines)
    first, last = passages
    return f"¶{first}" if first == last else f"¶{first}-{last}"
