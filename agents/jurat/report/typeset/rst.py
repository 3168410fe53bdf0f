"""reStructuredText. No directive reads a file or writes HTML, and one that docutils lacks is shown as it is typed."""

import re
from collections.abc import Iterable
from threading import Lock

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from jurat.artifact.readers.plain import headers
from jurat.report.typeset.markdown import link
from jurat.report.typeset.plain import code
from jurat.report.typeset.tree import Cursor, Element, Extent, Node, TextRun, heading, table

_SETTINGS = {"file_insertion_enabled": False, "raw_enabled": False, "syntax_highlight": "none"}
_QUIET = {"report_level": 5, "halt_level": 5, "warning_stream": False}
_CONTAINERS = {
    "bullet_list": "ul",
    "enumerated_list": "ol",
    "list_item": "li",
    "block_quote": "blockquote",
    "definition": "blockquote",
    "field_body": "blockquote",
    "thead": "thead",
    "tbody": "tbody",
}
_INLINE = {"emphasis": "em", "strong": "strong", "literal": "code", "title_reference": "em", "math": "code"}
_INLINE |= {"subscript": "sub", "superscript": "sup", "footnote_reference": "sup", "citation_reference": "sup"}
_AS_TYPED = (nodes.FixedTextElement, nodes.target, nodes.substitution_definition)
_ROLE = re.compile(r":[\w:.+-]+:`[~!]?(.*?)(?:\s*<[^<>]*>)?`", re.DOTALL)
_PARSING = Lock()  # docutils keeps its roles in globals


def parse(text: str) -> list[Element]:
    first = text.partition("\n\n")[0]
    body = len(first) if headers(first) and not first.startswith(":") else 0  # a PEP's header is no reStructuredText
    settings = frontend.get_default_settings(Parser)
    vars(settings).update(_SETTINGS | _QUIET)
    document = utils.new_document("", settings)
    with _PARSING:
        Parser().parse(text[body:], document)
    made = _Walk(text, body).each(document.children, 0)
    header = [code(text, 0, body, "aside")] if body else []
    return header + [each for each in made if isinstance(each, Element)]


class _Walk:
    """docutils keeps each block's source but not its place, so blocks are looked for in order."""

    def __init__(self, text: str, start: int) -> None:
        self._text, self._at, self._in_row = text, start, False

    def each(self, found: Iterable[nodes.Node], level: int) -> list[Node]:
        return [made for node in found if isinstance(node, nodes.Element) for made in self._typeset(node, level)]

    def _typeset(self, node: nodes.Element, level: int) -> list[Node]:
        match node:
            case nodes.section():
                return self.each(node.children, level + 1)
            case nodes.system_message():
                return self.each(node.findall(nodes.literal_block), level)
            case nodes.table():
                return [*self.each(node.findall(nodes.title), 4), table(self.each(node.children[-1:], level))]
            case nodes.row():
                return [self._row(node, level)]
            case nodes.image():
                return self._block(node, "p", "picture", node["uri"])
            case nodes.literal_block() | nodes.doctest_block() if not self._in_row:
                return [code(self._text, *extent) for extent in self._locate(node.astext())]
            case _ if isinstance(node, _AS_TYPED):
                return self._block(node, "p", "typed", node.rawsource or node.astext())
            case nodes.title() | nodes.rubric():
                return [heading(level or 4, self._inline(node, at), at) for at in self._locate(node.rawsource)]
            case nodes.term() | nodes.field_name() | nodes.label():
                return self._block(node, "p", "term")
            case nodes.TextElement():
                return self._block(node, "p", "tight" if isinstance(node, nodes.line) else "")
            case nodes.Admonition():
                name = Element("p", [TextRun(node.tagname.capitalize())], "term")
                return [Element("blockquote", [name, *self.each(node.children, 4)])]
            case _ if node.tagname in _CONTAINERS:
                first = {"start": int(node["start"])} if "start" in node else {}
                return [Element(_CONTAINERS[node.tagname], self.each(node.children, level), attributes=first)]
            case _:
                return self.each(node.children, level)

    def _row(self, row: nodes.row, level: int) -> Element:
        """A grid's cells share their lines, so each is looked for from the first line of the one before."""
        outer, self._in_row, cells, ends = self._in_row, True, list[Node](), []
        for entry in (child for child in row.children if isinstance(child, nodes.entry)):
            content = self.each(entry.children, level)
            ends += [at for each in content if isinstance(each, Element) for at in each.extent or ()]
            spans = {"colspan": entry.get("morecols", 0) + 1, "rowspan": entry.get("morerows", 0) + 1}
            cells.append(Element("th" if isinstance(row.parent, nodes.thead) else "td", content, attributes=spans))
        self._in_row, self._at = outer, max([self._at, *ends])
        return Element("tr", cells, extent=(min(ends, default=self._at), self._at))

    def _locate(self, source: str) -> list[Extent]:
        """The source's extent, or none if it is not there: docutils made it, or expanded its tabs."""
        lines = [line.strip() for line in source.split("\n") if line.strip()]
        if not lines or (start := self._text.find(lines[0], self._at)) < 0:
            return []
        end = first_end = start + len(lines[0])
        for line in lines[1:]:
            end = found + len(line) if (found := self._text.find(line, end)) >= 0 else end
        self._at = first_end if self._in_row else end
        return [(start, end)]

    def _block(self, node: nodes.Element, tag: str, kind: str, source: str | None = None) -> list[Node]:
        return [
            Element(tag, Cursor(self._text, *at).find(source) if source else self._inline(node, at), kind, at)
            for at in self._locate(source or node.rawsource or node.astext())
        ]

    def _inline(self, node: nodes.Element, extent: Extent) -> list[Node]:
        return _inline(node, Cursor(self._text, *extent))


def _inline(node: nodes.Element, cursor: Cursor) -> list[Node]:
    made: list[Node] = []
    for child in node.children:
        if not isinstance(child, nodes.Element):
            made += cursor.find(child.astext())
        elif isinstance(child, nodes.problematic) and (role := _ROLE.fullmatch(child.astext())):  # one of Sphinx's
            made.append(Element("code", cursor.find(role[1])))
        elif isinstance(child, nodes.reference) and child.rawsource.startswith(":"):  # :pep:`8` reads "PEP 8"
            series, _, number = child.astext().partition(" ")
            made += link([TextRun(f"{series} "), *cursor.find(number)], child.get("refuri", ""), None)
        elif isinstance(child, nodes.reference):
            is_bare = child.get("refuri") == child.astext()
            made += link(_inline(child, cursor), child.get("refuri", ""), None if is_bare else cursor)
        else:
            words = _inline(child, cursor) or ([TextRun("*")] if isinstance(child, nodes.footnote_reference) else [])
            made.append(Element(_INLINE.get(child.tagname, "span"), words))
    return made
