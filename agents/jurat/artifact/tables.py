"""A file's tables as they were written. A renderer pads, trims or drops a faulty row; here it is a fault."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from markdown_it.token import Token

from jurat.artifact.metadata import front_matter
from jurat.artifact.model import Source
from jurat.artifact.readers.formats import markup_of
from jurat.artifact.readers.formatting import without_struck
from jurat.artifact.readers.markdown import Markdown

_PIPE = re.compile(r"(?<!\\)\|")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_CODE_OR_COMMENT = re.compile(rf"`[^`\n]*`|{_COMMENT.pattern}", re.S)
_HTML_ROW = re.compile(r"<(?:table|tr)\b", re.I)


class WrittenRow(NamedTuple):
    start: int
    end: int
    cells: list[str]


@dataclass
class WrittenTable:
    start: int
    rows: list[WrittenRow] = field(default_factory=list)
    """The header first."""
    fault: str = ""
    """Why what looks like a table is none."""


def written_tables(source: Source, shown: str) -> list[WrittenTable] | None:
    """None for a format whose tables can't be read. `shown` is the source's text with what is hidden blanked."""
    markup = markup_of(source.name)
    if markup == "markdown":
        return list(_markdown(shown, source.name))
    return list(_extracted(source)) if markup in ("html", "word") else None


def _split(line: str) -> list[str]:
    cells = _PIPE.split(line.strip())
    cells = cells[0 if cells[0] else 1 : None if cells[-1] else -1]
    return [without_struck(cell).replace("\\|", "|").strip() for cell in cells]


def _extracted(source: Source) -> Iterator[WrittenTable]:
    for start, end in sorted(source.tables):
        table, at = WrittenTable(start), start
        for block in source.text[start:end].split("\n\n"):
            if block.startswith("|"):
                table.rows.append(WrittenRow(at, at + len(block), _split(block)))
            elif table.rows and block and not block.startswith("["):  # a note in brackets is no part of the table
                table.fault = "a cell holds a heading, a table or a block of code"
            at += len(block) + 2
        if table.rows:
            yield table


def _markdown(text: str, name: str) -> Iterator[WrittenTable]:
    parsed = Markdown(text, front_matter(text, name)[1])
    starts, table, width = parsed.starts, WrittenTable(0), 0
    previous = Token("", "", 0)
    for token in parsed.tokens:
        first = token.map[0] if token.map else 0
        at = starts[first]
        is_text = previous.type == "paragraph_open" or token.type in ("html_block", "code_block")
        if token.type == "table_open":
            table = WrittenTable(at)
        elif token.type == "tr_open":
            table.rows.append(WrittenRow(at, starts[first + 1] - 1, [parsed.words(c) for c in _split(token.content)]))
        elif token.type == "table_close":
            width = len(table.rows[0].cells)
            yield table
        elif token.type == "html_block" and _HTML_ROW.search(_COMMENT.sub("", token.content)):
            yield WrittenTable(at, fault="an HTML table inside Markdown is not read; write it as a Markdown table")
        elif previous.type == "heading_open":
            if previous.markup in ("-", "=") and _stray_row(token.content, width) is not None:
                yield WrittenTable(at, fault="the dashes under a row make it a heading; give each column its own `---`")
            width = 0
        elif is_text and (line := _stray_row(token.content, width)) is not None:
            cause = "a row stands outside a table: look for a blank line above it, or a broken `|---|` row"
            yield WrittenTable(starts[first + line], fault=cause)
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
