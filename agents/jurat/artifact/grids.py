"""A file's tables as they were written. A renderer pads, trims or drops a faulty row; here it is a fault."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.token import Token

from jurat.artifact.metadata import front_matter
from jurat.artifact.model import Source
from jurat.artifact.readers.formats import markup_of
from jurat.artifact.readers.formatting import without_struck
from jurat.artifact.readers.markdown import Parser

_PIPE = re.compile(r"(?<!\\)\|")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_CODE = re.compile(r"`[^`\n]*`")
_CODE_OR_COMMENT = re.compile(f"{_CODE.pattern}|{_COMMENT.pattern}", re.S)
_MARKUP = re.compile(r"[*_`\[<&\\]")
_FORMATTING = re.compile(r"<!--|</?(?:a|b|code|em|i|kbd|li|mark|ol|p|span|strong|u|ul)[\s/>]", re.I)
_HTML_ROW = re.compile(r"<(?:table|tr)\b", re.I)


class GridLine(NamedTuple):
    start: int
    end: int
    cells: list[str]


@dataclass
class TextGrid:
    start: int
    lines: list[GridLine] = field(default_factory=list)
    """The header, then the rows."""
    fault: str = ""
    """Why what looks like a table is none."""


def has_grids(source: Source) -> bool:
    return markup_of(source.name) in ("markdown", "html", "word")


def grids(source: Source, shown: str) -> Iterator[TextGrid]:
    """`shown` is the source's text with what is hidden blanked."""
    return _markdown(shown, source.name) if markup_of(source.name) == "markdown" else _extracted(source)


def _split(line: str) -> list[str]:
    cells = _PIPE.split(line.strip())
    cells = cells[0 if cells[0] else 1 : None if cells[-1] else -1]
    return [without_struck(cell).replace("\\|", "|").strip() for cell in cells]


def _extracted(source: Source) -> Iterator[TextGrid]:
    for start, end in sorted(source.tables):
        grid, at = TextGrid(start), start
        for block in source.text[start:end].split("\n\n"):
            if block.startswith("|"):
                grid.lines.append(GridLine(at, at + len(block), _split(block)))
            elif grid.lines and block and not block.startswith("["):  # a note in brackets is no part of the table
                grid.fault = "a cell holds a heading, a table or a block of code"
            at += len(block) + 2
        if grid.lines:
            yield grid


def _table_rule(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """The parser's own rule, keeping each row as it was before it was made to fit the header."""
    before = len(state.tokens)
    found = table(state, first, last, silent)
    for token in state.tokens[before:]:
        if token.type == "tr_open" and token.map:
            line = token.map[0]
            token.content = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    return found


@cache
def _parsers() -> tuple[MarkdownIt, MarkdownIt]:
    blocks = Parser("commonmark").enable("table").disable(["inline", "text_join"])
    blocks.block.ruler.at("table", _table_rule, {"alt": ["paragraph", "reference"]})
    # Each `[` is tried against those within it, to this depth.
    return blocks, Parser("commonmark", {"maxNesting": 6})


class Markdown:
    """A Markdown file's blocks. What is inside each is parsed on demand, as that is most of the cost."""

    def __init__(self, text: str, name: str) -> None:
        body = front_matter(text, name)[1]
        self.starts = list(accumulate((len(line) + 1 for line in text[body:].split("\n")), initial=body))
        self._references: dict[str, Any] = {}
        self.tokens = _parsers()[0].parse(text[body:], self._references)

    def inside(self, markup: str) -> list[Token]:
        return _parsers()[1].parseInline(markup, self._references)[0].children or []

    def words(self, markup: str) -> str:
        """Without formatting. An unknown tag stays, since it may be a type such as `List<Order>`."""
        if _MARKUP.search(markup):
            shown = (p for p in self.inside(markup) if p.type != "html_inline" or not _FORMATTING.match(p.content))
            markup = "".join(" " if re.fullmatch(r"(?i)<br\s*/?>", p.content) else p.content for p in shown)
        return " ".join(markup.split())


def _markdown(text: str, name: str) -> Iterator[TextGrid]:
    parsed = Markdown(text, name)
    starts, grid, width = parsed.starts, TextGrid(0), 0
    previous = Token("", "", 0)
    for token in parsed.tokens:
        first = token.map[0] if token.map else 0
        at = starts[first]
        is_text = previous.type == "paragraph_open" or token.type in ("html_block", "code_block")
        if token.type == "table_open":
            grid = TextGrid(at)
        elif token.type == "tr_open":
            grid.lines.append(GridLine(at, starts[first + 1] - 1, [parsed.words(c) for c in _split(token.content)]))
        elif token.type == "table_close":
            width = len(grid.lines[0].cells)
            yield grid
        elif token.type == "html_block" and _HTML_ROW.search(_COMMENT.sub("", token.content)):
            yield TextGrid(at, fault="an HTML table inside Markdown is not read; write it as a Markdown table")
        elif previous.type == "heading_open":
            if previous.markup in ("-", "=") and _stray_row(token.content, width) is not None:
                yield TextGrid(at, fault="the dashes under a row make it a heading; give each column its own `---`")
            width = 0
        elif is_text and (line := _stray_row(token.content, width)) is not None:
            cause = "a row stands outside a table: look for a blank line above it, or a broken `|---|` row"
            yield TextGrid(starts[first + line], fault=cause)
        previous = token


def _stray_row(text: str, width: int) -> int | None:
    """The first line that looks like a table's row. `width` is that of the table above, if there is one."""
    if "|" not in text:
        return None
    text = _CODE_OR_COMMENT.sub(lambda found: "code" if found[0][0] == "`" else "\n" * found[0].count("\n"), text)
    lines = [line.strip() for line in text.split("\n")]
    for index, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if _PIPE.search(line) and (
            "|" in (line[0], line[-1]) or _PIPE.search(following) or 0 < width <= len(_split(line)) + 1
        ):
            return index
    return None
