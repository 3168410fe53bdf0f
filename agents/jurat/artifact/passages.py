"""From a reader's blocks to passages of a size worth citing."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from jurat.artifact.document import Block, Document
from jurat.artifact.model import Image, Passage, Source

MAX_PASSAGE = 1200
TINY = 40
"""A passage this short is not worth a number of its own, so it takes in the next block of its section."""

_MARGIN = 200
"""No piece of a split block is shorter than this."""
_MAX_INDENT = 80
_SCRAP = 8
_INK = re.compile(r"\S")
_WORD = re.compile(r"[^\W_]")
_BREAKS = (
    re.compile(r"\n"),
    re.compile(r"""[.!?]["'\u201d\u2019)\]]*\s|[\u3002\uff01\uff1f\u0964\u061f\u06d4\u1362][\u300d\u300f\uff09]*"""),
    re.compile(r"[\s\u3001\uff0c]"),
)


def passages_of(source: Source, document: Document, images: list[tuple[int, Image]], after: int) -> Iterator[Passage]:
    """Together they hold all of the text but white space, once and in order. `images` each have their place in it."""
    text = document.text
    spans = [
        (block, *span)
        for block, start, end in _joined(document)
        for span in ([(start, end)] if document.divided else pieces(text, start, end))
    ]
    starts, placed = [start for _, start, _ in spans], defaultdict(list)
    for at, image in images:
        placed[max(bisect_right(starts, at) - 1, 0)].append(image)
    last_line, counted = 1, 0
    for index, (block, start, end) in enumerate(spans):
        first_line = last_line + text.count("\n", counted, start)
        last_line, counted = first_line + text.count("\n", start, end), end
        yield Passage(
            number=after + index + 1,
            source=source,
            start=start,
            end=end,
            heading=block.heading,
            is_heading=block.is_heading,
            lines=block.lines or ((first_line, last_line) if document.has_lines else None),
            page=block.page,
            kind=block.kind,
            turn=block.turn,
            images=tuple(placed[index]),
        )


def pieces(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """The start and end of each passage that a stretch of text makes."""
    end = len(text) if end is None else end
    while end - start > MAX_PASSAGE:
        cut = _cut(text, start + _MARGIN, min(start + MAX_PASSAGE, end - _MARGIN))
        yield _trim(text, start, cut)
        start = _skip_space(text, cut, end)
    yield start, end


def _joined(document: Document) -> list[tuple[Block, int, int]]:
    text = document.text
    joined: list[tuple[Block, int, int]] = []
    for block, following in pairwise([Block(0), *document.blocks, Block(len(text))]):
        start, end = _trim(text, block.start, following.start)
        if start == end:
            continue
        if joined and not document.divided and _belongs(text, joined[-1], block, start, end):
            block, start, _ = joined.pop()
        joined.append((block, start, end))
    return joined


def _belongs(text: str, held: tuple[Block, int, int], block: Block, start: int, end: int) -> bool:
    first, held_start, held_end = held
    if first.is_heading or first._replace(start=block.start) != block:
        return False
    scrap = end - start <= _SCRAP or not _WORD.search(text, start, end)  # a page number, a rule, a closing bracket
    return end - held_start <= MAX_PASSAGE and (held_end - held_start < TINY or scrap)


def _skip_space(text: str, start: int, end: int) -> int:
    """The first character that is not white space, or the indentation before it, which carries meaning in code."""
    ink = _INK.search(text, start, end)
    if not ink:
        return end
    line = text.rfind("\n", max(ink.start() - _MAX_INDENT, 0), ink.start()) + 1
    return line if line >= start and ink.start() - line <= _MAX_INDENT else ink.start()


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    start = _skip_space(text, start, end)
    return start, start + len(text[start:end].rstrip())


def _cut(text: str, low: int, high: int) -> int:
    """The last good place to cut: after a line, else a sentence, else a word, else a whole character."""
    for pattern in _BREAKS:
        for match in reversed(list(pattern.finditer(text, low, high))):
            if match[0] == "\n" or not _continues(text, match.end()):
                return match.end()
    return next((at for at in range(high, low, -1) if not _continues(text, at)), high)


def _continues(text: str, at: int) -> bool:
    """Whether the code point here is part of the character before it."""
    point = text[at]
    if "\U0001f1e6" <= point <= "\U0001f1ff":  # a flag is a pair of these
        before = text[max(at - MAX_PASSAGE, 0) : at]
        return (len(before) - len(before.rstrip("".join(map(chr, range(0x1F1E6, 0x1F200)))))) % 2 == 1
    return (
        unicodedata.category(point).startswith("M")
        or "\u200d" in (point, text[at - 1])
        or "\u1160" <= point <= "\u11ff"  # the vowel or final of a decomposed Hangul syllable
        or "\uff9e" <= point <= "\uff9f"  # half-width voicing marks
        or "\U0001f3fb" <= point <= "\U0001f3ff"  # skin tones
        or "\U000e0020" <= point <= "\U000e007f"  # emoji tags
    )
