"""What a Markdown file holds and its rendered page doesn't show."""

import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from markdown_it.common.utils import normalizeReference

Stretch = tuple[int, int]

CODE_SPAN = r"(?<!`)(?P<ticks>`++).{1,5000}?(?<!`)(?P=ticks)(?!`)"
_TAG = r"""<(?P<closes>/?)(?P<tag>[A-Za-z][\w:-]*+)(?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+>"""
_IN_HTML = re.compile(rf"(?P<comment><!--.*?(?:-->|\Z))|{_TAG}", re.S)
_IN_PROSE = re.compile(rf"\\.|{CODE_SPAN}|{_IN_HTML.pattern}", re.S)
_MAY_HIDE = re.compile(r"style|hidden|color|<(?:template|noscript|dialog|script)", re.I)
_ATTRIBUTE = re.compile(r"""\s(?P<name>[\w:.-]++)\s*+=\s*+(?P<value>"[^"]*+"|'[^']*+'|[^\s"'>]++)""")
_LAYOUT = {"class", "d", "href", "media", "points", "rel", "sizes", "src", "srcset", "style", "transform", "viewbox"}
_TITLE = r"""(?P<title>"(?:[^"\\]|\\.)++"|'(?:[^'\\]|\\.)++'|\([^()]++\))"""
_ADDRESS = r"(?:<[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\)){1,2000}+)"
_LINK_TITLE = re.compile(rf"\\.|{CODE_SPAN}|\]\(\s*+{_ADDRESS}\s++{_TITLE}\s*+\)", re.S)
_DEFINED_TITLE = re.compile(rf"\]:\s*+{_ADDRESS}\s++{_TITLE}", re.S)
_LABEL = re.compile(r"\[([^\[\]]++)\](?!:)")
_VOID = {"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_MAX_DEPTH = 200


def markup_in(text: str, stretches: Iterable[tuple[int, int, bool]]) -> Iterator[re.Match[str]]:
    """The tags and comments in some stretches of text, each of which is a block of HTML or else prose."""
    for start, end, is_html in stretches:
        for found in (_IN_HTML if is_html else _IN_PROSE).finditer(text, start, end):
            if found["tag"] or (found["comment"] and (is_html or found[0].endswith("-->"))):
                yield found


def attributes_of(tag: str) -> dict[str, str]:
    found: dict[str, str] = {}

    class AttributeReader(HTMLParser):
        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            found.update((key, value or "") for key, value in reversed(attrs))

    AttributeReader().feed(tag)
    return found


def link_titles(text: str, start: int, end: int) -> Iterator[Stretch]:
    """The tooltips in a stretch of prose, as in `[words](address "title")`."""
    return (found.span("title") for found in _LINK_TITLE.finditer(text, start, end) if found["title"])


def unseen_definitions(text: str, references: dict[str, Any], starts: list[int]) -> Iterator[Stretch]:
    """Of a link's definition only the address has an effect, and only if it is used. `[//]: # (note)` is a comment."""
    defined = references.get("references", {})
    used = set(map(normalizeReference, _LABEL.findall(text))) if defined else set()
    for label, link in (*defined.items(), *((each["label"], each) for each in references.get("duplicate_refs", ()))):
        start, end = starts[link["map"][0]], starts[link["map"][1]] - 1
        if label not in used or link["href"] in ("#", ""):
            yield start, end
        elif not label.startswith("^") and (found := _DEFINED_TITLE.search(text, start, end)):  # `^` is a footnote
            yield found.span("title")


def _words_in_attributes(text: str, tag: re.Match[str]) -> Iterator[Stretch]:
    for found in _ATTRIBUTE.finditer(text, *tag.span()):
        name, words = found["name"].lower(), found["value"].strip("\"'").split()
        if words and (name in ("alt", "title") or (len(words) > 1 and name not in _LAYOUT)):
            yield found.span("value")


def hidden_stretches(text: str, markup: list[re.Match[str]]) -> Iterator[Stretch]:
    yield from (found.span() for found in markup if found["comment"])
    tags = [found for found in markup if found["tag"]]
    yield from (stretch for tag in tags for stretch in _words_in_attributes(text, tag))
    if not any(_MAY_HIDE.search(found[0]) for found in tags):
        return
    from jurat.artifact.readers.css import Style, StyleCascade

    root, places = _tree(tags, len(text))
    sheets = [text[slice(*places[sheet])].partition(">")[2] for sheet in root.iter("style")]
    try:
        cascade = StyleCascade(root, sheets)
    except RecursionError:
        yield 0, len(text)  # what such styles hide is not known
        return
    pending = [(root, Style())]
    while pending:
        parent, above = pending.pop()
        for element in parent:
            style = cascade.style(element, above)
            if style.effects.hidden or element.tag in ("script", "style"):
                yield places[element]
            else:
                pending.append((element, style))


def _tree(tags: list[re.Match[str]], end: int) -> tuple[Element, dict[Element, Stretch]]:
    opened, places = [Element("page")], dict[Element, Stretch]()
    for found in tags:
        tag = found["tag"].lower()
        if not found["closes"]:
            element = SubElement(opened[-1], tag, attributes_of(found[0]) if len(found[0].split()) > 1 else {})
            is_whole = tag in _VOID or len(opened) > _MAX_DEPTH
            places[element] = (found.start(), found.end() if tag in _VOID else end)
            opened += [] if is_whole else [element]
        while found["closes"] and any(element.tag == tag for element in opened[1:]):
            element = opened.pop()
            places[element] = (places[element][0], found.end())
            if element.tag == tag:
                break
    return opened[0], places
