"""Text with no markup to parse: code, a change, a conversation, and what was extracted from Word, HTML or a PDF."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

from jurat.record.document import DocumentFile, Layout
from jurat.report.typeset.tree import Element, Extent, Node, TextRun, blocks, heading, table

LONG_LINE = 200
"""A longer line of code is wrapped. Shorter ones scroll, which keeps diagrams and indentation whole."""

_LINE = re.compile(r"^.*$", re.M)
_PARAGRAPH = re.compile(r"(?:^[^\S\n]*\S.*(?:\n|\Z))+", re.M)
_CELL = re.compile(r"\|((?:\\\||[^|])*)(?=\|)")
_BULLET = re.compile(r"( *)- ")
_TITLE = re.compile(r"(\S.*)\n([=~^-])\2{2,}")
_LAID_OUT = re.compile(r"\S {3,}\S.*\n.*\S {3,}\S|[+|][-=]{3}|[\u2500-\u257f]|^(?: {4}|\t).*\n(?: {4}|\t)", re.M)
_SIGNS = {"+": "added", "-": "removed", " ": ""}


def code(text: str, start: int, end: int, kind: str = "") -> Element:
    line_start = text.rfind("\n", 0, start) + 1
    start = line_start if not text[line_start:start].strip() else start
    lines = list(_LINE.finditer(text[start:end].rstrip("\n")))
    indent = min((len(line[0]) - len(line[0].lstrip(" ")) for line in lines if line[0].strip()), default=0)
    made = (_line(line[0][indent:], start + min(line.start() + indent, line.end())) for line in lines)
    return Element("div", [Element("div", list(made))], f"code {kind}")


def _line(words: str, at: int, kind: str = "") -> Element:
    return Element("div", [TextRun(words, at)], kind + " long" * (len(words) > LONG_LINE), (at, at + len(words)))


def change(file: DocumentFile) -> list[Element]:
    """Each line starts with its sign. One with none is a header or a gap."""
    lines = (line for line in _LINE.finditer(file.text) if line[0])
    made = (_line(line[0], line.start(), _SIGNS.get(line[0][0], "gap")) for line in lines)
    return [Element("div", [Element("div", list(made))], "code diff")]


def conversation(file: DocumentFile) -> list[Element]:
    """Each passage starts with a label that names its speaker, and its later lines are indented."""
    turns = []
    for number, (start, end) in enumerate(file.passages, file.first):
        label, _, said = file.text[start:end].partition(": ")
        layout, at = file.layout.get(number, Layout()), start + len(label) + 2
        is_tool = not label.startswith(("User", "System", "Assistant (", "Assistant thinks"))
        words: list[Node] = []
        for index, line in enumerate(said.split("\n")):
            shown = line.removeprefix("  ") if index else line
            words += [TextRun("\n")] * bool(index) + [TextRun(shown, at + len(line) - len(shown))]
            at += len(line) + 1
        speaker = Element("span", [TextRun(label, start)], "speaker")
        kind = f"turn {'own' if layout.kind == 'own' else 'other'}{' tool' * is_tool}"
        turns.append(Element("div", [speaker, Element("span", words)], kind, (start, end)))
    return turns


def prose(file: DocumentFile) -> list[Element]:
    made: list[Element] = []
    for is_table, run in groupby(_paragraphs(file), lambda element: element.tag == "tr"):
        elements = list(run)
        made += [table([*elements])] if is_table else elements
    return made


def _paragraphs(file: DocumentFile) -> Iterator[Element]:
    levels = {file.extent(number)[0]: layout.level for number, layout in file.layout.items() if layout.level}
    in_table = False
    for paragraph in _PARAGRAPH.finditer(file.text):
        at, words = paragraph.start(), paragraph[0].rstrip()
        extent = (at, at + len(words))
        is_row = words.startswith("|") and words.endswith("|") and "\n" not in words
        if at in levels:
            yield heading(levels[at], [TextRun(words, at)], extent)
        elif title := _TITLE.fullmatch(words):
            yield heading(1 if title[2] == "=" else 2, [TextRun(title[1], at)], extent)
        elif is_row:
            cells = (TextRun(cell[1], at + cell.start(1)) for cell in _CELL.finditer(words))
            yield Element("tr", [Element("td" if in_table else "th", [cell]) for cell in cells], extent=extent)
        elif _LAID_OUT.search(words[:2000]):
            yield code(file.text, *extent)
        elif (bullet := _BULLET.match(words)) and "\n" not in words:
            item = TextRun(words[bullet.end() :], at + bullet.end())
            yield Element("p", [item], "bullet nested" if bullet[1] else "bullet", extent)
        else:
            yield Element("p", [TextRun(words, at)], "lines", extent)
        in_table = is_row


def with_what_is_missing(file: DocumentFile, elements: list[Element]) -> list[Element]:
    """A parser drops some text, such as a link's definition. The judges read it, so it is put back as it is typed."""
    extents = sorted(extent for extent, _ in blocks(elements))
    placed = [(_start(element), element) for element in elements]
    for start, end in _gaps(extents, len(file.text)):
        if any(map(_has_own_words, file.text[start:end].split("\n"))):
            at = start + len(file.text[start:end]) - len(file.text[start:end].lstrip())
            index = bisect_right(placed, at, key=lambda pair: pair[0])
            placed.insert(index, (at, code(file.text, at, at + len(file.text[at:end].rstrip()), "aside")))
    return [element for _, element in placed]


def _start(element: Element) -> int:
    return next((start for (start, _), _ in blocks([element])), 0)


def _gaps(extents: list[Extent], length: int) -> Iterator[Extent]:
    reached = 0
    for start, end in [*extents, (length, length)]:
        if start > reached:
            yield reached, start
        reached = max(reached, end)


def _has_own_words(line: str) -> bool:
    """More than a fence, a list's number or the name of a directive."""
    markup = r"[\W_]*(?:```|~~~)\S*\s*|\W*\w{1,3}[.)\]]\W*|\s*\.\. +[\w-]+::\s*\S*\s*|\s+:[\w-]+:.{0,30}|[\W_]*"
    return len(line) > LONG_LINE or not re.fullmatch(markup, line)
