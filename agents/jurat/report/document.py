"""A record's document, set for reading: each passage with the criteria that it is evidence for. Markup stays text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from jurat.record.document import DocumentFile
from jurat.record.model import Record
from jurat.verdict.findings import numbers

Style = Literal["prose", "heading", "source"]

_PROSE = {"", ".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc", ".html", ".htm", ".pdf", ".docx"}
_HEADING = re.compile(r"#{1,6} +(.+)|(?:[=~^-]{3,}\n)?(\S.*)\n([=~^'\"*+-])\3{2,}")
_LAID_OUT = re.compile(r"\A(?: {2}|\t|---\n)|^[ \t]{0,8}(?:```|~~~|\||\+[-=]{2}|={3})", re.MULTILINE)
_WRAP = re.compile(r"(?<=\S)\n[ \t]*+(?![-*+>#] |\d+[.)] |[\w-]*:[\w ]|\n)")


@dataclass(frozen=True)
class Shown:
    number: int
    line: int | None
    text: str
    style: Style
    marks: tuple[str, ...]
    """`e3` is evidence for the record's third criterion, and `a3` evidence against it."""


def documents(record: Record) -> dict[str, list[Shown]]:
    marks = defaultdict(list)
    for index, result in enumerate(record.criteria, 1):
        for quote in result.evidence:
            for number in numbers([quote.passages]):
                marks[number].append(f"{'a' if quote.stance == 'against' else 'e'}{index}")
    return {file.name: list(_passages(file, marks)) for file in record.document}


def _passages(file: DocumentFile, marks: dict[int, list[str]]) -> Iterator[Shown]:
    suffix = PurePosixPath(file.name).suffix.lower()
    has_lines = suffix not in (".html", ".htm", ".pdf", ".docx")
    line, counted, fenced = 1, 0, False
    for number, (start, end) in enumerate(file.passages, file.first):
        line, counted = line + file.text.count("\n", counted, start), start
        text = file.text[start:end]
        shown, style = _set(text) if suffix in _PROSE and not fenced else (text, "source")
        fenced ^= len(re.findall(r"^```", text, re.MULTILINE)) % 2 == 1
        yield Shown(number, line if has_lines else None, shown, style, tuple(marks.get(number, ())))


def _set(text: str) -> tuple[str, Style]:
    if not text.startswith("---\n") and (heading := _HEADING.fullmatch(text)):  # front matter only looks like one
        return heading[1] or heading[2], "heading"
    return (text, "source") if _LAID_OUT.search(text) else (_WRAP.sub(" ", text), "prose")
