"""HTML: the text that a reader of the page would see, in blocks."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder

from lxml import etree

from jurat.artifact.document import SIZEABLE, Document, Fields, Writer, label
from jurat.artifact.inputs import LinkedFiles, NotShown
from jurat.artifact.metadata import front_matter
from jurat.artifact.readers import html_exports
from jurat.artifact.readers.css import USUAL_CLASSES, Style, StyleCascade
from jurat.artifact.readers.formatting import Effects, render, wrap
from jurat.common.errors import InputError
from jurat.common.files import decode

_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main"),
    *("nav", "ol", "p", "section", "summary", "ul", "ac:layout-cell", "ac:rich-text-body", "ac:task"),
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_CODE = {"pre", "xmp", "listing", "plaintext", "ac:plain-text-body"}
_NOT_TEXT = {"script", "style", "iframe", "noembed", "noframes", "ac:task-id", "ac:task-uuid", "ac:task-status"}
_APART = {"button", "option", "text", "textarea", "title", "desc", "rt", "ac:parameter"}
_EMBEDS = {"embed": True, "frame": True, "iframe": True, "object": True, "audio": False, "video": False}
_MATHEMATICS = {"msup": ("^",), "msub": ("_",), "mfrac": ("/",), "msubsup": ("_", "^"), "mroot": (" root ",)}
_SPACE = re.compile(r"[ \t\n\f\r]+")


def read(text: str, name: str) -> Document:
    matter, body = front_matter(text, name)
    writer = Writer(name)
    writer.document.fields += matter.fields
    writer.add(text[:body], marker=True)
    if "<!--" in text:
        writer.skip("comments, which no reader sees", text=False)
    root = _parse(text[body:], name)
    try:
        cascade = StyleCascade(root, list(_style_sheets(root, name, writer)))
    except RecursionError:
        raise InputError(f"{name}: its elements or its styles are nested too deeply") from None
    _HtmlReader(writer, cascade).read(root)
    return writer.finish()


class _HtmlTree(TreeBuilder):
    """Built from the parser's events, as its own tree loses whatever is nested too deep or follows </html>."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> Element:
        return super().start(tag, dict(attributes))

    def close(self) -> None:  # type: ignore[override]
        self.end("")


def _parse(text: str, name: str) -> Element:
    tree = _HtmlTree()
    root = tree.start("page", {})
    parser = etree.HTMLParser(target=tree, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    etree.fromstring(html_exports.with_cdata_as_text(text).encode() + b"\n", parser)
    for error in parser.error_log:
        if error.level == etree.ErrorLevels.FATAL:
            raise InputError(f"{name}: the HTML can't be read past line {error.line}: {error.message}")
    return root


def _style_sheets(root: Element, name: str, writer: Writer) -> Iterator[str]:
    files = LinkedFiles()
    for element in root.iter():
        if element.get("media", "").strip().lower() == "print":
            continue
        if element.tag == "style":
            yield element.text or ""
        elif element.tag == "link" and element.get("rel", "").strip().lower() == "stylesheet":
            link = element.get("href", "")
            try:
                yield decode(files.read(link, Path(name).parent), link)
            except (NotShown, InputError):
                writer.skip(f"the style sheet {label(link)}, which is not at hand", text=False)
                yield USUAL_CLASSES
    writer.document.attachments = files.attachments


class _HtmlReader:
    def __init__(self, writer: Writer, cascade: StyleCascade) -> None:
        self._writer, self._cascade = writer, cascade
        self._parts: list[str] = []
        self._has_words = False
        self._images: list[str] = []
        self._bullet = ""
        self._level: int | None = None
        self._lists: list[int | None] = []
        """The next number of each open list, or None where it has bullets."""
        self._depth = dict.fromkeys(("code", "svg", "tr"), 0)
        self._fields: Fields = []

    def read(self, root: Element) -> None:
        """With a stack of its own, since pages nest deeper than Python's."""
        visits = [self._visit(root, root, Style())]
        while visits:
            if inner := next(visits[-1], None):
                visits.append(self._visit(*inner))
            else:
                visits.pop()
        self._flush()
        self._writer.document.fields += self._fields

    def _visit(self, element: Element, parent: Element, above: Style) -> Iterator[tuple[Element, Element, Style]]:
        """Write an element, pausing at each one inside it."""
        tag, style = element.tag, self._cascade.style(element, above)
        effects = style.effects
        if tag == "title" and not self._depth["svg"]:
            self._fields.insert(0, ("title", "".join(element.itertext())))
            return
        self._note(element, effects)
        if tag in _NOT_TEXT:
            return
        self._boundary(tag, effects)
        self._open(element, effects)
        if (done := html_exports.task_state(element, parent)) is not None:
            self._append("[x] " if done else "[ ] ", effects)
        self._append(self._cascade.generated(element, "before"), effects)
        self._words(html_exports.words_of(element) + (element.text or ""), effects)
        signs = ("", *_MATHEMATICS.get(tag, ()))
        for index, inner in enumerate(element):
            is_term = len(signs) > 1 and len(inner) > 0
            self._append("".join(signs[index : index + 1]) + "(" * is_term, effects)
            yield inner, element, style
            self._words(")" * is_term + (inner.tail or ""), effects)
        self._append(self._cascade.generated(element, "after"), effects)
        self._close(element, effects)

    def _note(self, element: Element, effects: Effects) -> None:
        """What an element states about the page, or holds that can't be read."""
        tag, skip = element.tag, self._writer.skip
        if tag == "meta" and "name" in element.attrib:
            self._fields.append((re.sub(r"(?i)^dc(terms)?[.:]", "", element.attrib["name"]), element.get("content")))
        elif tag == "script":
            skip("scripts, which are never run", text=False)
        elif tag in _EMBEDS:
            skip(label(f"embedded <{tag}> {element.get('src') or element.get('data') or ''}"), text=_EMBEDS[tag])
        elif html_exports.fetches_its_content(element):
            skip(label(f"the {element.get('ac:name')} macro, whose content is not in the file"), text=True)
        elif tag == "canvas" and not effects.hidden:
            self._writer.document.unseen.append("embedded <canvas>, which a script draws")
        elif tag == "svg" and not effects.hidden and _is_wordless_drawing(element):
            self._writer.document.unseen.append("an inline SVG drawing with no words")
        elif tag == "svg":
            skip("inline SVG drawings (their words were read)", text=False)

    def _open(self, element: Element, effects: Effects) -> None:
        tag = element.tag
        if (group := "code" if tag in _CODE else tag) in self._depth:
            self._depth[group] += 1
        self._level = _HEADINGS.get(tag, self._level)
        match tag:
            case "br":
                self._append(" " if self._depth["tr"] else "\n", effects)
            case "table":
                self._writer.open_table()
            case "td" | "th":
                self._parts.append(" | ")
            case "ul" | "ol":
                self._lists.append(None if tag == "ul" else _number(element.get("start", ""), 1))
            case "li" if not effects.hidden:
                number = self._lists[-1] if self._lists else None
                if number is not None:
                    number = _number(element.get("value", ""), number)
                    self._lists[-1] = number + 1
                self._bullet = "  " * min(len(self._lists) - 1, 8) + ("- " if number is None else f"{number}. ")
            case "img" | "image" | "ac:image":
                self._append("[image]", effects)
                if alt := element.get("alt") or element.get("ac:alt"):
                    self._append(f" {alt} ", Effects(hidden=True))
                if not effects.hidden and (link := html_exports.image_link(element)):
                    self._images.append(link)
            case "input" if element.get("type", "").lower() not in ("checkbox", "radio", "hidden", "password"):
                self._words(f" {element.get('value', '')} ", effects)
            case "option" if "selected" in element.attrib:
                self._append("[x] ", effects)
            case "msqrt":
                self._append("√", effects)

    def _close(self, element: Element, effects: Effects) -> None:
        tag, link = element.tag, element.get("href", "")
        if tag == "a" and link.startswith(("http:", "https:")) and self._level is None:
            self._append("" if link in self._parts[-9:] else f" <{link}>", effects)
        elif tag in ("ul", "ol"):
            self._lists.pop()
        elif tag == "tr":
            self._parts.append(" |")
        self._boundary(tag, effects)
        if tag == "table":
            self._writer.close_table()
        if (group := "code" if tag in _CODE else tag) in self._depth:
            self._depth[group] -= 1
        if tag in _HEADINGS:
            self._level = None
        elif tag == "li":
            self._bullet = ""

    def _words(self, text: str, effects: Effects) -> None:
        if not self._depth["code"]:
            text = _SPACE.sub(" ", text.replace("|", "\\|") if self._depth["tr"] else text)
        self._append(text, effects)
        self._has_words = self._has_words or (bool(text.strip()) and not effects.hidden)

    def _append(self, text: str, effects: Effects) -> None:
        if text:
            # White space has no ink, so it parts the words around it whatever its colour or size.
            self._parts.append(wrap(text, effects) + " " * effects.hidden if text.isspace() else wrap(text, effects))

    def _boundary(self, tag: str, effects: Effects) -> None:
        """A row stays one block whatever its cells hold, short of headings, tables and code."""
        if tag in _HEADINGS or tag in _CODE or tag in ("tr", "table") or (tag in _BLOCKS and not self._depth["tr"]):
            self._flush()
        elif tag in _BLOCKS or tag in _APART:
            self._append(" ", effects)

    def _flush(self) -> None:
        text, hidden = render("".join(self._parts))
        if not self._depth["code"]:
            text = "\n".join(re.sub("  +", " ", line).strip() for line in text.split("\n")).strip()
        if self._has_words or text.strip("| \n"):
            level = self._level if self._has_words else None
            self._writer.add(self._bullet + text, level=level, marker=not self._has_words)
            self._bullet = ""
        for link in self._images:
            self._writer.attach(link, link)
        self._writer.add_hidden(hidden)
        self._parts, self._images, self._has_words = [], [], False


def _is_wordless_drawing(svg: Element) -> bool:
    area = _number(svg.get("width", ""), 0) * _number(svg.get("height", ""), 0)
    return area >= SIZEABLE and not any(
        inner.tag.lower() in ("text", "foreignobject") for inner in islice(svg.iter(), 5000)
    )


def _number(text: str, default: int) -> int:
    match = re.match(r"\d{1,9}", text)
    return int(match[0]) if match else default
