"""The tree that every format is parsed to. Its tags and classes come from our code, never from a document."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

MAX_MARKUP = 5_000
"""The most characters that are passed over between two words, which keeps the search linear."""

Extent = tuple[int, int]
"""A start and an end in a file's text, in characters."""


@dataclass(frozen=True, slots=True)
class TextRun:
    text: str
    at: int | None = None
    """Where they stand in the file's text. None for words that a parser made, such as a decoded entity."""


@dataclass(slots=True)
class Element:
    tag: str
    children: list["Node"] = field(default_factory=list)
    kind: str = ""
    """Its classes in the stylesheet."""
    extent: Extent | None = None
    """Set on a block, such as a paragraph, a row or a line of code: what is numbered, lit and commented on."""
    attributes: Mapping[str, str | int] = field(default_factory=dict)


Node = Element | TextRun


def blocks(nodes: Iterable[Node]) -> Iterator[tuple[Extent, Element]]:
    for node in nodes:
        if isinstance(node, Element):
            yield from [(node.extent, node)] if node.extent else blocks(node.children)


def heading(level: int, children: list[Node], extent: Extent) -> Element:
    """Below the page's own headings, so that its outline stays whole."""
    return Element(f"h{min(level + 2, 6)}", children, f"level-{min(level, 4)}", extent)


def table(rows: list[Node]) -> Element:
    return Element("div", [Element("table", rows)], "scroll")


class Cursor:
    """Parsers give a block's words without their places. This finds them again, in order, within the block."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text, self.at, self.end = text, start, end

    def find(self, shown: str) -> list[Node]:
        found: list[Node] = []
        for line in re.split("(\n)", shown):
            whole = self._take(line)
            as_typed = whole.at is not None or not line.strip()
            found += [whole] if as_typed else map(self._take, re.split(r"(\W)", line))
        return found

    def _take(self, words: str) -> TextRun:
        if words.isspace():  # it is too common to be looked for
            at = self.at if self.text.startswith(words, self.at) else -1
        else:
            at = self.text.find(words, self.at, min(self.end, self.at + len(words) + MAX_MARKUP))
        if at < 0:
            return TextRun(words)
        self.at = at + len(words)
        return TextRun(words, at)
