"""A PDF stores placed characters. These are the lines, paragraphs and headings that their places suggest."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from jurat.artifact.readers.formatting import Effects, wrap

_BROKEN_WORD = "\x02\ufffe"
"""What PDFium puts for a hyphen at the end of a line."""
_LINE = re.compile(f"[^\r\n{_BROKEN_WORD}]+[{_BROKEN_WORD}]?|[{_BROKEN_WORD}]")
_PLAIN = {
    **{code: "\ufffd" for code in range(32) if chr(code) != "\t"},
    **dict.fromkeys(map(ord, _BROKEN_WORD), "-"),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},  # ligatures
}
_MAY_BE_SCRIPT = re.compile(r"(?<=[\w)])(?=[-\u2212]?[0-9]|(?<=[0-9])[a-z])(?=(\S{1,8}))")
_ITEM = re.compile(r"[-*\u2013\u2022\u2023\u25aa\u25cf\u25e6\u30fb\uf0b7]\s|\d{1,2}[.)]\s")
_NUMBER = re.compile(r"^\s*(?:\d+(?:\.\d+)*\.?\s+)?")
_LARGER = 1.12
_MAX_HEADING = 200


@dataclass(frozen=True)
class PdfLine:
    text: str
    size: float
    left: float
    base: float
    """How far up its baseline is, along the text's own vertical, which a rotated page turns."""


def read_lines(text_page: pdfium.PdfTextPage, effects: Mapping[int, Effects]) -> tuple[list[PdfLine], bool]:
    """The page's lines, and whether its fonts leave much of them undecoded. `effects` is by character."""
    handle = text_page.raw
    # One at a time, since the text that PDFium gives in bulk doesn't line up with its character numbers.
    codes = [raw.FPDFText_GetUnicode(handle, index) for index in range(max(text_page.count_chars(), 0))]
    characters = "".join([chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes])
    lines: list[PdfLine] = []
    for match in _LINE.finditer(characters):
        if words := match[0].strip():
            first = match.end() - len(match[0].lstrip())
            size, left, base = _place(handle, first)
            size = median([size, *(_place(handle, first + at)[0] for at in (_middle(words), len(words) - 1))])
            text = _wrapped(handle, words, first, effects)
            line = PdfLine(text, round(size, 1), left, base)
            if lines and abs(lines[-1].base - base) < 0.6 * max(lines[-1].size, size):
                # PDFium breaks a line at a superscript.
                before = lines.pop()
                line = replace(max(before, line, key=lambda part: len(part.text)), left=before.left)
                if size < 0.85 * before.size and abs(base - before.base) > 0.1 * before.size and len(words) <= 8:
                    text = wrap(text, Effects(raised=base > before.base, lowered=base < before.base))
                    line = replace(before, text=before.text + text)
                else:
                    line = replace(line, text=f"{before.text} {text}")
            lines.append(line)
    sample = [index for index in range(0, len(codes), 5) if not characters[index].isspace()]
    lost = sum(
        raw.FPDFText_HasUnicodeMapError(handle, index) == 1
        or characters[index] in "\0\ufffd"
        or unicodedata.category(characters[index]) == "Co"
        for index in sample
    )
    return lines, lost > len(sample) / 10


def _wrapped(handle: object, words: str, first: int, effects: Mapping[int, Effects]) -> str:
    own = {at: effects[first + at] for at in range(len(words)) if first + at in effects} if effects else {}
    for found in _MAY_BE_SCRIPT.finditer(words):
        size, _, base = _place(handle, first + found.start() - 1)
        if abs(math.sin(raw.FPDFText_GetCharAngle(handle, first + found.start() - 1) / 2)) < 0.01:
            for at in range(*found.span(1)):
                if at in own and (own[at].raised or own[at].lowered):
                    continue
                raised, lowered = _shift(handle, first + at, size, base, is_digit=words[at].isdigit())
                if not (raised or lowered):
                    break
                own[at] = own.get(at, Effects())._replace(raised=raised, lowered=lowered)
    runs = groupby(enumerate(words), lambda entry: own.get(entry[0], Effects())) if own else ()
    texts = [("".join(character for _, character in run), effects) for effects, run in runs] or [(words, Effects())]
    return "".join(
        wrap(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_PLAIN), effects)
        for text, effects in texts
    )


def _shift(handle: object, index: int, size: float, base: float, *, is_digit: bool) -> tuple[bool, bool]:
    """Whether a character is above or below a baseline."""
    # A digit goes by where its ink is: a font's own superscript digit has the usual size and baseline.
    edges = [ctypes.c_double() for _ in range(4)]
    raw.FPDFText_GetCharBox(handle, index, *edges)
    own_base = _place(handle, index)[2]
    return (edges[2].value if is_digit else own_base) > base + size * 0.2, own_base < base - size * 0.1


def _middle(words: str) -> int:
    """A character near the middle that isn't a space, as spaces are often PDFium's own and have no size."""
    return len(words) - len(words[len(words) // 2 :].lstrip())


def _place(handle: object, index: int) -> tuple[float, float, float]:
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(handle, index, x, y)
    raw.FPDFText_GetMatrix(handle, index, matrix)
    length = math.hypot(matrix.a, matrix.b) or 1
    cos, sin = matrix.a / length, matrix.b / length
    size = abs(raw.FPDFText_GetFontSize(handle, index) * (matrix.d * cos - matrix.c * sin))
    return size or 1, x.value * cos + y.value * sin, y.value * cos - x.value * sin


def title_key(title: str) -> str:
    """A heading as the outline and the page would agree on it."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", _NUMBER.sub("", title)).casefold()))


class PageLayout:
    """What is usual in one document: the size of its running text and the distance between its lines."""

    def __init__(self, pages: Sequence[Sequence[PdfLine]]) -> None:
        sizes: Counter[float] = Counter()
        pitches: Counter[float] = Counter()
        for lines in pages:
            for line in lines:
                sizes[line.size] += len(line.text)
            for above, below in pairwise(lines):
                pitch = (above.base - below.base) / max(below.size, 1)
                if above.size == below.size and 0.9 < pitch < 2.6:
                    pitches[round(pitch, 1)] += len(above.text)
        self._body = max(max(sizes, key=sizes.__getitem__, default=1), 1)
        self._pitch = max(pitches, key=pitches.__getitem__, default=1.2)
        larger = sorted((size for size in sizes if size >= self._body * _LARGER), reverse=True)
        self._levels = {size: rank for rank, size in enumerate(larger)}

    def blocks(
        self, lines: Sequence[PdfLine], outline: Mapping[str, int]
    ) -> Iterator[tuple[list[PdfLine], int | None]]:
        """A page's paragraphs, each with its level if it is a heading. `outline` has the page's bookmarks."""
        bookmarks = dict(outline)
        start = 0
        for end in range(1, len(lines) + 1):
            at_bookmark = bookmarks and any(title_key(line.text) in bookmarks for line in lines[end - 1 : end + 1])
            if end < len(lines) and not at_bookmark and not self._parts(lines[end - 1], lines[end]):
                continue
            group, start = list(lines[start:end]), end
            text = " ".join(line.text for line in group)
            level = None
            if len(text) <= _MAX_HEADING and any(map(str.isalpha, text)):
                level = self._levels.get(group[0].size)
                depth = bookmarks.pop(title_key(text), None)
                if level is None and depth is not None:  # no larger than the text, so below all that are
                    level = len(self._levels) + depth
            yield group, level

    def _parts(self, above: PdfLine, below: PdfLine) -> bool:
        size = max(above.size, below.size, self._body)  # code within a sentence is often set smaller
        drop = (above.base - below.base) / size
        indented = 0.8 < (below.left - above.left) / size < 4 and above.text.endswith((".", "?", "!", "\u3002"))
        resized = self._levels.get(above.size) != self._levels.get(below.size)
        return resized or indented or not 0 < drop <= self._pitch * 1.15 + 0.05 or bool(_ITEM.match(below.text))
