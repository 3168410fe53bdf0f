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
from jurat.common.tables import Grid, grid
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
_LISTS = ("bullet_list", "ordered_list")


@dataclass(frozen=True)
class OutlineTask:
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
    entries: list[OutlineTask]


@dataclass
class Section:
    headings: tuple[str, ...]
    """From the outermost to its own."""
    prose: list[str] = field(default_factory=list)
    blocks: list[Grid | OutlineTask] = field(default_factory=list)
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
    text, front = unicodedata.normalize("NFC", text).replace("\xa0", " "), {}
    text = _PASTED_BULLET.sub(r"\1- ", text)
    if found := _FRONT_MATTER.match(text):
        front = parse_yaml(found[1], path, as_text=True)
        text = "\n" * found[0].count("\n") + text[found.end() :]
    lines, sections, above = text.split("\n"), [Section(())], dict[str, str]()
    # Only the blocks are parsed: an item keeps its own Markdown, which judges read as it is.
    tokens = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 3}).enable("table").disable("inline").parse(text)
    for token in tokens:  # past its own limit, the parser drops the rest of the file without a word
        if token.level > MAX_NESTING + 1 and token.map:
            raise InputError(f"{path}: line {token.map[0] + 1}: nested past the limit of {MAX_NESTING // 2} levels")
    nodes = SyntaxTreeNode(tokens).children
    titles = [node for node in nodes if node.tag == "h1"]
    for node in nodes:
        if node.type == "heading":
            _refuse_strays(node, path)
            above = {tag: name for tag, name in above.items() if tag < node.tag} | {node.tag: _text(node)}
            sections.append(Section(() if titles == [node] else tuple(above.values())))
        elif node.type == "paragraph" and (bold := re.fullmatch(r"\*\*([^*\n]{1,80}?):?\*\*:?", _text(node))):
            following = node.next_sibling
            if following and following.type in (*_LISTS, "table"):
                sections.append(Section((*above.values(), bold[1])))
        else:
            blocks = list(_blocks(node, lines, path, ""))
            sections[-1].blocks += blocks
            sections[-1].lists += _plain_lists(node, lines, path, has_blocks=bool(blocks))
            if node.type == "paragraph" and not sections[-1].blocks:
                sections[-1].prose.append(_text(node))
    for section in sections:
        section.blocks = [block for block in section.blocks if not _is_aside(section, block)]
        section.lists = [] if section.headings and _ONLY_ASIDE.fullmatch(section.headings[-1]) else section.lists
    title = _text(titles[0]) if len(titles) == 1 else ""
    return Outline(front if isinstance(front, dict) else {}, title, sections)


def _is_aside(section: Section, block: Grid | OutlineTask) -> bool:
    """A legend or a revision history: its heading says so, and no column suggests items."""
    if isinstance(block, OutlineTask) or not section.headings or not _ASIDE.search(section.headings[-1]):
        return False
    columns = columns_of(block.header)
    return not columns.levels and not {"id", "question", "pass"} & columns.roles.keys()


def _text(node: SyntaxTreeNode) -> str:
    return "\n".join(part.content for part in node.walk() if part.type in ("inline", "fence")).strip()


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 0


def _blocks(node: SyntaxTreeNode, lines: list[str], path: Path, context: str) -> Iterator[Grid | OutlineTask]:
    if node.type == "table":
        rows = [(_line(row), _cells(row, lines)) for part in node.children for row in part.children]
        yield grid("", rows, path)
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


def _tasks(node: SyntaxTreeNode, lines: list[str], path: Path, context: str) -> Iterator[Grid | OutlineTask]:
    has_tasks, without_box = False, list[int]()
    for item in node.children:
        own = " ".join(" ".join(_text(part) for part in item.children[:1]).split())
        box = _BOX.match(own)
        if box:
            _refuse_strays(item.children[0], path, after=1)
        own, below, details = own[box.end() :] if box else own, list[Grid | OutlineTask](), list[str]()
        for part in item.children[1 if box else 0 :]:
            inner = list(_blocks(part, lines, path, f"Part of: {own}"))
            below += inner
            details += [] if inner else [_text(part)]
            without_box += [_line(part)] if not (box or inner) and part.type in _LISTS else []
        if box:
            yield OutlineTask(_line(item), own, "\n".join(filter(None, [context, *details])))
        elif own and not below:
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
            yield from _plain_lists(child, lines, path, has_blocks=any(_blocks(child, lines, path, "")))


def _entries(node: SyntaxTreeNode) -> Iterator[OutlineTask]:
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        own, *details = [_text(part) for part in item.children] or [""]
        shown = str(number) if node.type == "ordered_list" else ""
        yield OutlineTask(_line(item), " ".join(own.split()), "\n".join(details), shown)


def _refuse_strays(node: SyntaxTreeNode, path: Path, after: int = 0) -> None:
    content = node.content if node.type in ("code_block", "html_block") else "" if node.type == "fence" else _text(node)
    if (stray := _STRAY.search(content, after)) and not content.lstrip().startswith("<!--"):
        line = _line(node) + content.count("\n", 0, stray.start())
        raise InputError(
            f"{path}: line {line} looks like an item, but is in no Markdown table or task list. A table needs a "
            "header, a |---| line with as many cells, and no blank line or indent; a task starts with `- [ ] `."
        )
