"""From the tree to HTML, with defects marked on their words. Every word and attribute is escaped here."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from markupsafe import Markup, escape

from jurat.common.text import printable
from jurat.record.document import DocumentFile, Layout
from jurat.report.typeset import has_lines, is_conversation, typeset
from jurat.report.typeset.tree import Element, Extent, Node, TextRun, blocks

_PICTURE = re.compile(r"data:image/(?:png|jpeg|webp);base64,[A-Za-z0-9+/=]+")
_IMAGE_TAG = Markup('<img src="{}" alt="An image of the document">')


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    kind: str
    """Its classes in the stylesheet."""
    target: str
    """The id of the note that explains it."""
    id: str = ""
    note: Markup | None = None
    """Set under the block in which the mark ends."""


class HtmlWriter:
    """Passage 3 gets the id `anchor` + `3`, and the classes `lit[3]`."""

    def __init__(
        self, file: DocumentFile, anchor: str, marks: Sequence[Mark], lit: Mapping[int, list[str]], *, is_change: bool
    ) -> None:
        self._file, self._marks, self._lit, self._is_change = file, marks, lit, is_change
        self._elements = typeset(file, is_change=is_change)
        self._blocks = sorted(blocks(self._elements), key=lambda block: block[0])
        self._hidden = [file.extent(number) for number, layout in file.layout.items() if layout.kind == "hidden"]
        self._newlines = [match.start() for match in re.finditer("\n", file.text)]
        self._has_lines, self._has_turns, self._last_label = has_lines(file), is_conversation(file), ""
        self._ids: dict[int, list[str]] = defaultdict(list)
        self._below: dict[int, list[Markup]] = defaultdict(list)
        """Both are keyed by the `id()` of a block."""
        for number, (start, end) in enumerate(file.passages, file.first):
            self._ids[self._first_after(start)].append(f"{anchor}{number}")
            images = filter(_PICTURE.fullmatch, file.layout[number].images if number in file.layout else ())
            self._below[self._last_before(end)] += map(_IMAGE_TAG.format, images)
        for mark in sorted(marks, key=lambda mark: mark.start):
            if mark.id:
                self._ids[self._first_after(mark.start)].append(mark.id)
            if mark.note:
                self._below[self._last_before(mark.end)].append(mark.note)

    def write(self) -> Markup:
        return Markup("".join(piece for element in self._elements for piece in self.node(element)))

    def _first_after(self, at: int) -> int:
        index = bisect_right(self._blocks, at, key=lambda block: block[0][1])
        return id(self._blocks[min(index, len(self._blocks) - 1)][1]) if self._blocks else 0

    def _last_before(self, at: int) -> int:
        index = bisect_left(self._blocks, at, key=lambda block: block[0][0])
        return id(self._blocks[max(index - 1, 0)][1]) if self._blocks else 0

    def node(self, node: Node, *, in_block: bool = False) -> Iterator[str]:
        if isinstance(node, TextRun):
            yield from self._words(node)
        elif node.extent and not in_block:
            yield from self._block(node, node.extent)
        else:
            yield _opening(node.tag, {**node.attributes, "class": node.kind})
            for child in node.children:
                yield from self.node(child, in_block=in_block)
            yield "" if node.tag == "br" else f"</{node.tag}>"

    def _block(self, block: Element, extent: Extent) -> Iterator[str]:
        file, (start, end) = self._file, extent
        first = min(bisect_right(file.passages, start, key=lambda passage: passage[1]), len(file.passages) - 1)
        last = max(bisect_left(file.passages, end, key=lambda passage: passage[0]), first + 1)
        numbers = range(file.first + first, file.first + last)
        layout = file.layout.get(numbers[0], Layout())
        kinds = ["block", block.kind]
        kinds += dict.fromkeys(kind for number in numbers for kind in self._lit.get(number, ()))
        own_id, *other_ids = self._ids.get(id(block)) or [""]
        label = self._label(start, numbers[0], layout)
        lead = f'<span class="place" data-place="{label}">' + "".join(f'<i id="{name}"></i>' for name in other_ids)
        is_row = block.tag == "tr"
        yield _opening(
            block.tag, {"class": " ".join(filter(None, kinds)), "id": own_id, "dir": "" if is_row else "auto"}
        )
        yield f'<td class="gutter">{lead}</span></td>' if is_row else f"{lead}</span>"
        for child in block.children:
            yield from self.node(child, in_block=True)
        yield f"</{block.tag}>"
        if below := "".join(self._below.get(id(block), ())):
            yield f'<tr class="below"><td colspan="{len(block.children) + 1}">{below}</td></tr>' if is_row else below

    def _label(self, start: int, number: int, layout: Layout) -> str:
        """What a citation calls this place: its line, its page, or else its passage."""
        if not self._has_lines:
            label = f"p. {layout.page}" if layout.page else "" if self._has_turns else f"¶{number}"
            repeated, self._last_label = label == self._last_label, label
            return "" if repeated else label
        if self._is_change and self._file.text[start : start + 1] not in ("+", " "):
            return ""
        line = bisect_left(self._newlines, start) + 1
        if layout.line is None:
            return str(line)
        passage_start, _ = self._file.extent(number)
        removed = ("\n" + self._file.text[passage_start:start]).count("\n-") if self._is_change else 0
        return str(layout.line + line - 1 - bisect_left(self._newlines, passage_start) - removed)

    def _words(self, words: TextRun) -> Iterator[str]:
        if (start := words.at) is None:
            yield escape(printable(words.text))
            return
        end = start + len(words.text)
        marks = [mark for mark in self._marks if mark.start < end and start < mark.end]
        hidden = [extent for extent in self._hidden if extent[0] < end and start < extent[1]]
        edges = (at for extent in (*((mark.start, mark.end) for mark in marks), *hidden) for at in extent)
        cuts = sorted({start, end, *(at for at in edges if start < at < end)})
        for first, last in pairwise(cuts):
            piece = escape(printable(words.text[first - start : last - start]))
            if any(opening <= first < closing for opening, closing in hidden):
                piece = Markup('<span class="unseen">{}</span>').format(piece)
            if mark := next((mark for mark in marks if mark.start <= first < mark.end), None):  # the worst is first
                yield f'<a href="#{mark.target}" tabindex="-1"><mark class="{mark.kind}">{piece}</mark></a>'
            else:
                yield piece


def _opening(tag: str, attributes: Mapping[str, str | int]) -> str:
    given = "".join(f' {name}="{escape(printable(str(value)))}"' for name, value in attributes.items() if value != "")
    return f"<{tag}{given}>"
