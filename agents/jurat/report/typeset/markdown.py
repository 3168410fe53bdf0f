"""Markdown. Raw HTML is shown as it is typed, and a link leads nowhere."""

import re
from collections.abc import Iterator
from itertools import accumulate

from markdown_it.token import Token

from jurat.artifact.metadata import front_matter
from jurat.artifact.readers.markdown import Parser
from jurat.report.typeset.plain import LONG_LINE, code
from jurat.report.typeset.tree import Cursor, Element, Extent, Node, TextRun, heading, table

SHORT_LINE = 50
"""A line this short was ended on purpose, as in an address or a list of fields, and not by wrapping."""
_PARSER = Parser("commonmark").enable(["table", "strikethrough"]).disable("text_join")
_WORD = re.compile(r"[^\W_]")
_BOXES = {"[ ] ": "\N{BALLOT BOX} ", "[x] ": "\N{BALLOT BOX WITH CHECK} ", "[X] ": "\N{BALLOT BOX WITH CHECK} "}


def parse(text: str) -> list[Element]:
    start, end = front_matter(text, "")[1], len(text)
    starts = list(accumulate((len(line) + 1 for line in text[start:end].split("\n")), initial=start))
    root = Element("", [code(text, 0, start, "aside")] if start else [])
    stack, cursor = [root], Cursor(text, start, end)
    for token in _PARSER.parse(text[start:end]):
        extent = (starts[token.map[0]], min(starts[token.map[1]] - 1, end)) if token.map else (start, start)
        if token.nesting == 1:
            element = _opened(token, extent)
            stack[-1].children.append(table(element.children) if token.tag == "table" else element)
            stack.append(element)
            cursor = Cursor(text, *extent) if element.extent else cursor
        elif token.nesting == -1:
            if token.tag == "tr" and _WORD.search(text, cursor.at, cursor.end):  # cells past the header's are dropped
                stack[-1].children.append(Element("td", cursor.find(text[cursor.at : cursor.end].strip("| "))))
            stack.pop()
        elif token.type == "inline":
            stack[-1].children += _inline(iter(token.children or ()), cursor)
        elif token.type == "hr":
            stack[-1].children.append(Element("div", [], "rule", extent))
        else:
            stack[-1].children.append(_code(token, text, extent))
    return [element for element in root.children if isinstance(element, Element)]


def _opened(token: Token, extent: Extent) -> Element:
    if token.type == "heading_open":
        return heading(int(token.tag[1]), [], extent)
    if token.tag in ("p", "tr"):
        return Element(token.tag, [], "tight" if token.hidden else "", extent)
    first = {"start": int(token.attrs["start"])} if "start" in token.attrs else {}
    return Element(token.tag, attributes=first)


def _code(token: Token, text: str, extent: Extent) -> Element:
    start, end = extent
    if token.type == "fence" and token.content:  # without the fences
        start = end = text.index("\n", start) + 1
        for _ in token.content.removesuffix("\n").split("\n"):
            end = text.find("\n", end, extent[1]) + 1 or extent[1]
    return code(text, start, end, "aside" if token.type == "html_block" else "")


def _inline(tokens: Iterator[Token], cursor: Cursor) -> list[Node]:
    """Up to the token that closes the element which is open."""
    made: list[Node] = []
    for token in tokens:
        match token.type:
            case _ if token.nesting == -1:
                break
            case "link_open":
                words, address = _inline(tokens, cursor), str(token.attrs["href"])
                made += link(words, address, cursor if token.markup != "autolink" else None)
                made += _address(str(token.attrs.get("title", "")), cursor)
            case _ if token.nesting == 1:
                made.append(Element(token.tag, _inline(tokens, cursor)))
            case "image":
                made.append(Element("span", cursor.find(token.content), "picture"))
                made += _address(str(token.attrs["src"]), cursor)
            case "text_special" if token.info == "entity":
                cursor.find(token.markup)
                made.append(TextRun(token.content))
            case "html_inline" if token.content.lower().rstrip("/> ") == "<br":
                made.append(Element("br"))
            case "code_inline" | "html_inline":
                made.append(Element("code", cursor.find(token.content)))
            case "hardbreak" | "softbreak":
                length = cursor.at - cursor.text.rfind("\n", 0, cursor.at)
                made += [Element("br")] if token.type == "hardbreak" or length < SHORT_LINE else cursor.find("\n")
            case _ if not made and (box := _BOXES.get(token.content[:4])):
                made += [TextRun(box), *cursor.find(token.content[4:])]
            case _:
                made += cursor.find(token.content)
    return made


def link(words: list[Node], address: str, cursor: Cursor | None) -> list[Node]:
    """The address is a tooltip."""
    return [
        Element("span", words, "link", attributes={"title": address}),
        *(_address(address, cursor) if cursor else ()),
    ]


def _address(address: str, cursor: Cursor) -> list[Node]:
    """The stylesheet shows it only when a defect is marked on it."""
    if not address or (at := cursor.text.find(address, cursor.at, cursor.end)) < 0:
        return []
    cursor.at = at + len(address)
    return [Element("span", [TextRun(address[:LONG_LINE], at)], "address")]
