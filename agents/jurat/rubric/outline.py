"""The tables and task lists of a Markdown file, under their headings. What only looks like one is an error."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.tree import SyntaxTreeNode

from jurat.common.errors import InputError
from jurat.common.files import parse_yaml
from jurat.common.sheets import SheetLine
from jurat.common.tables import Grid, grid_of
from jurat.common.text import one_line
from jurat.rubric.columns import columns_of
from jurat.rubric.rules import check_length

MAX_LINES = 30_000
MAX_NESTING = 40
"""Each level of a list counts twice."""

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w[^\n]*:.*?)\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_BOX = re.compile(r"(?:\[\s?[xX]?\s?\](?![(\[])|[☐☑☒])\s*")
_STRAY = re.compile(rf"^[ \t]*(?:\|.*\||(?:[-*+•][ \t]*)?{_BOX.pattern})|<tr\b|\|[ \t]*:?-{{3}}", re.MULTILINE)
_ASIDE = re.compile(r"legend|history|change ?log|revisions?|glossary|sign.?offs?|references|scoring|\bkey\b", re.I)
_ONLY_ASIDE = re.compile(rf"((revision|version|change) )?({_ASIDE.pattern})|see also|links", re.I)
_PASTED_BULLET = re.compile(rf"^([ \t]*)[•◦▪●][ \t]+(?![ \t]|{_BOX.pattern})", re.MULTILINE)
_BOLD_LINE = re.compile(r"\*\*([^*\n]{1,80}?):?\*\*:?")
_LISTS = ("bullet_list", "ordered_list")


@dataclass(frozen=True)
class ListItem:
    line: int
    text: str
    details: str
    """The bullets above and below it."""
    number: str = ""
    """In a numbered list with no boxes."""


@dataclass(frozen=True)
class PlainList:
    """A list with no boxes."""

    lead_in: str
    """The last line of the paragraph above it."""
    entries: list[ListItem]


@dataclass
class Section:
    headings: tuple[str, ...]
    """From the outermost to its own."""
    prose: list[str] = field(default_factory=list)
    blocks: list[Grid | ListItem] = field(default_factory=list)
    lists: list[PlainList] = field(default_factory=list)


@dataclass(frozen=True)
class Outline:
    front_matter: dict[str, Any]
    title: str
    sections: list[Section]


def outline(text: str, path: Path) -> Outline:
    check_length(text, path)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{path}: longer than the limit of {MAX_LINES:,} lines")
    text = _PASTED_BULLET.sub(r"\1- ", unicodedata.normalize("NFC", text).replace("\xa0", " "))
    front = None
    if found := _FRONT_MATTER.match(text):
        front = parse_yaml(found[1], path, as_text=True)
        text = "\n" * found[0].count("\n") + text[found.end() :]  # every line keeps its number
    nodes = _parse(text, path)
    top_headings = [node for node in nodes if node.tag == "h1"]
    title = top_headings[0] if len(top_headings) == 1 else None
    sections = _sections(nodes, title, text.split("\n"), path)
    for section in sections:
        section.blocks = [block for block in section.blocks if not _is_aside(section, block)]
        if section.headings and _ONLY_ASIDE.fullmatch(section.headings[-1]):
            section.lists = []
    return Outline(front if isinstance(front, dict) else {}, _text(title) if title else "", sections)


def _parse(text: str, path: Path) -> list[SyntaxTreeNode]:
    """Only the blocks: an item keeps its own Markdown, which judges read as it is."""
    tokens = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 3}).enable("table").disable("inline").parse(text)
    for token in tokens:  # past its own limit, the parser drops the rest of the file without a word
        if token.level > MAX_NESTING + 1 and token.map:
            raise InputError(f"{path}: line {token.map[0] + 1}: nested past the limit of {MAX_NESTING // 2} levels")
    return SyntaxTreeNode(tokens).children


def _sections(nodes: list[SyntaxTreeNode], title: SyntaxTreeNode | None, lines: list[str], path: Path) -> list[Section]:
    """Each heading starts one, and so does a line in bold that stands above a list or a table."""
    sections, above = [Section(())], dict[str, str]()
    for node in nodes:
        if node.type == "heading":
            _refuse_strays(node, path)
            above = {tag: name for tag, name in above.items() if tag < node.tag} | {node.tag: _text(node)}
            sections.append(Section(() if node is title else tuple(above.values())))
        elif node.type == "paragraph" and (bold := _BOLD_LINE.fullmatch(_text(node))):
            following = node.next_sibling
            if following and following.type in (*_LISTS, "table"):
                sections.append(Section((*above.values(), bold[1])))
        else:
            blocks = list(_blocks(node, lines, path))
            sections[-1].blocks += blocks
            sections[-1].lists += _plain_lists(node, lines, path, has_blocks=bool(blocks))
            if node.type == "paragraph" and not sections[-1].blocks:
                sections[-1].prose.append(_text(node))
    return sections


def _is_aside(section: Section, block: Grid | ListItem) -> bool:
    """A legend or a revision history: its heading says so, and no column suggests items."""
    if isinstance(block, ListItem) or not section.headings or not _ASIDE.search(section.headings[-1]):
        return False
    columns = columns_of(block.header)
    return not columns.levels and not {"id", "question", "pass"} & columns.roles.keys()


def _text(node: SyntaxTreeNode) -> str:
    return "\n".join(part.content for part in node.walk() if part.type in ("inline", "fence")).strip()


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 0


def _blocks(node: SyntaxTreeNode, lines: list[str], path: Path, context: str = "") -> Iterator[Grid | ListItem]:
    if node.type == "table":
        rows = (row for part in node.children for row in part.children)
        yield grid_of([SheetLine(_line(row), _cells(row, lines)) for row in rows], path)
    elif node.type in _LISTS:
        yield from _tasks(node, lines, path, context)
    elif node.type == "blockquote":
        for child in node.children:
            yield from _blocks(child, lines, path, context)
    else:
        _refuse_strays(node, path)


def _cells(row: SyntaxTreeNode, lines: list[str]) -> list[str]:
    cells = [re.sub(r"<br\s*/?>", " ", _text(cell)) for cell in row.children]
    # The parser silently drops the cells past the header's.
    written = escapedSplit(lines[_line(row) - 1].strip().lstrip("> ").removeprefix("|"))
    return cells + [cell.strip() for cell in written[len(cells) :] if cell.strip()]


def _tasks(node: SyntaxTreeNode, lines: list[str], path: Path, context: str) -> Iterator[Grid | ListItem]:
    """The items with a box, and the tasks and tables below any item. Beside those, one with neither is an error."""
    has_tasks, without_box = False, list[int]()
    for item in node.children:
        text = one_line(_text(item.children[0])) if item.children else ""
        parts = item.children
        if box := _BOX.match(text):
            _refuse_strays(parts[0], path, after=1)
            text, parts = text[box.end() :], parts[1:]
        nested = [(part, list(_blocks(part, lines, path, f"Part of: {text}"))) for part in parts]
        below = [block for _, blocks in nested for block in blocks]
        details = [part for part, blocks in nested if not blocks]
        if box:
            yield ListItem(_line(item), text, "\n".join(filter(None, [context, *map(_text, details)])))
        else:
            without_box += [_line(part) for part in details if part.type in _LISTS]
            if text and not below:
                without_box.append(_line(item))
        has_tasks |= bool(box or below)
        yield from below
    if has_tasks and without_box:
        raise InputError(f"{path}: line {min(without_box)}: this item of a task list has no box. Start it with `[ ]`.")


def _plain_lists(node: SyntaxTreeNode, lines: list[str], path: Path, *, has_blocks: bool) -> Iterator[PlainList]:
    """A quotation is a note, unless it holds boxes or a table too."""
    if node.type in _LISTS and not has_blocks:
        above = node.previous_sibling
        lead_in = _text(above).rpartition("\n")[2] if above and above.type == "paragraph" else ""
        yield PlainList(lead_in, list(_entries(node)))
    elif node.type == "blockquote" and has_blocks:
        for child in node.children:
            yield from _plain_lists(child, lines, path, has_blocks=any(_blocks(child, lines, path)))


def _entries(node: SyntaxTreeNode) -> Iterator[ListItem]:
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        own, *details = [_text(part) for part in item.children] or [""]
        shown = str(number) if node.type == "ordered_list" else ""
        yield ListItem(_line(item), one_line(own), "\n".join(details), shown)


def _refuse_strays(node: SyntaxTreeNode, path: Path, after: int = 0) -> None:
    if node.type == "fence":
        return
    content = node.content if node.type in ("code_block", "html_block") else _text(node)
    if (stray := _STRAY.search(content, after)) and not content.lstrip().startswith("<!--"):
        line = _line(node) + content.count("\n", 0, stray.start())
        raise InputError(
            f"{path}: line {line} looks like an item, but is in no Markdown table or task list. A table needs a "
            "header, a |---| line with as many cells, and no blank line or indent; a task starts with `- [ ] `."
        )
