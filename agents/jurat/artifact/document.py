"""What each format's reader gives back: text, and the places where its blocks begin.

A block has no end of its own: it runs to the next one. So no reader can lose text between two blocks.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from jurat.common.errors import InputError
from jurat.common.files import one_line_end
from jurat.common.text import one_line

MAX_CHARACTERS = 20_000_000
MAX_LABEL = 120
SIZEABLE = 50_000
"""An image of this many pixels, such as 250 by 200, can hold enough to change a verdict."""

Kind = Literal["own", "background", "hidden"]
Fields = list[tuple[str, object]]

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Block(NamedTuple):
    start: int
    heading: str = ""
    is_heading: bool = False
    page: int | None = None
    kind: Kind = "own"
    turn: int | None = None
    lines: tuple[int, int] | None = None
    """Its lines in the real file, where those are not its lines in the text."""


@dataclass(frozen=True)
class Picture:
    at: int
    """Where it stands in the text."""
    label: str
    """What to call it if it goes unread."""
    content: str | bytes
    """A link, or an image file's bytes."""
    may_hold_text: bool = False


@dataclass
class Document:
    text: str = ""
    blocks: list[Block] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    fields: Fields = field(default_factory=list)
    """What the file states about itself, under its own keys. Of two that mean the same, the first counts."""
    unread: list[tuple[str, bool]] = field(default_factory=list)
    """What was not read, and whether it may hold text."""
    unseen: list[str] = field(default_factory=list)
    """Sizeable pictures that a reader sees and no model can be shown."""
    includes: list[str] = field(default_factory=list)
    """Files whose text a reader sees as part of this one, by their paths from its folder."""
    attachments: dict[str, str] = field(default_factory=dict)
    """The name and git blob hash of each other file that its reader used, such as a style sheet."""
    tables: list[tuple[int, int]] = field(default_factory=list)
    """Where each table starts and ends in extracted text, which has a block `| a | b |` for each row."""
    has_lines: bool = True
    divided: bool = False
    """Each block is a passage as it stands, to be neither joined nor split."""
    blank: bool = False
    """It has nothing to review, although `text` may hold front matter or markers."""


def clean(text: str) -> str:
    """Text that any encoder and any provider accepts."""
    return _NOT_TEXT.sub("\ufffd", text)


def label(text: str) -> str:
    """One short line, as a heading is repeated with every passage under it."""
    line = one_line(clean(text))
    return line if len(line) <= MAX_LABEL else line[: MAX_LABEL - 1] + "…"


def check_length(characters: int, name: str) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(f"{name}: the artifact's text is past the limit of {MAX_CHARACTERS:,} characters")


def _merged(stretches: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(stretches):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(merged.pop()[1], end)
        merged.append((start, end))
    return merged


def blanked(text: str, stretches: Iterable[tuple[int, int]]) -> str:
    """The text with spaces for these stretches, so that every place in it stays where it was."""
    parts, done = [], 0
    for start, end in _merged(stretches):
        parts += [text[done:start], re.sub(".", " ", text[start:end])]
        done = end
    return "".join([*parts, text[done:]])


def hide(document: Document, stretches: Iterable[tuple[int, int]]) -> Document:
    """Make blocks of their own of the stretches of its text that no reader sees."""
    old = [Block(0), *document.blocks]
    starts = [block.start for block in old]
    blocks, done = [], 1
    for start, end in _merged(stretches):
        first, last = bisect_right(starts, start), bisect_right(starts, end)
        hidden = old[first - 1]._replace(start=start, is_heading=False, kind="hidden")
        blocks += [*old[done:first], hidden, old[last - 1]._replace(start=end)]
        done = last
    document.blocks = [*blocks, *old[done:]]
    return document


class Headings:
    """The headings above the place that a reader has reached."""

    def __init__(self) -> None:
        self.path = ""
        self._open: list[tuple[int, str]] = []

    def enter(self, level: int, title: str) -> None:
        self._open = [*(entry for entry in self._open if entry[0] < level), (level, label(title))]
        self.path = " > ".join(title for _, title in self._open if title)


class Writer:
    """Builds the document of a format whose text has to be extracted."""

    def __init__(self, name: str) -> None:
        self.document = Document(has_lines=False, blank=True)
        self.page: int | None = None
        self._name = name
        self._headings = Headings()
        self._parts: list[str] = []
        self._length = 0
        self._tables: list[int] = []

    def add(self, text: str, *, level: int | None = None, marker: bool = False) -> None:
        """Append a block: a heading if it has a `level`, a `marker` if the words are not the document's own."""
        text = one_line_end(clean(text.replace("\0", ""))).rstrip().lstrip("\n")
        if not text:
            return
        if level is not None:
            self._headings.enter(level, text)
        self.append(text, is_heading=level is not None)
        self.document.blank &= marker

    def add_hidden(self, text: str) -> None:
        """Append words that no reader sees."""
        if text.strip():
            self.add(f"[hidden] {text}", marker=True)
            self.document.blocks[-1] = self.document.blocks[-1]._replace(kind="hidden")

    def append(self, text: str, *, is_heading: bool = False, kind: Kind = "own", turn: int | None = None) -> None:
        """A block of text that is clean already."""
        self.document.blocks.append(Block(self._length, self._headings.path, is_heading, self.page, kind, turn))
        self._parts.append(text)
        self._length += len(text) + 2
        check_length(self._length, self._name)

    def open_table(self) -> None:
        self._tables.append(self._length)

    def close_table(self) -> None:
        self.document.tables.append((self._tables.pop(), self._length))

    def leave_sections(self) -> None:
        """What follows stands under no heading."""
        self._headings = Headings()

    def attach(self, name: str, content: str | bytes, *, may_hold_text: bool = False) -> None:
        """Put a picture on the block that was added last."""
        self.document.pictures.append(Picture(max(self._length - 3, 0), name, content, may_hold_text))

    def skip(self, what: str, *, text: bool) -> None:
        self.document.unread.append((what, text))

    def finish(self) -> Document:
        self.document.text = "\n\n".join(self._parts)
        return self.document
