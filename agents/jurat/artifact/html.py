"""HTML: the text that a reader of the page would see, in blocks."""

import re
from collections.abc import Mapping

from lxml import etree

from jurat.artifact.document import Document, Writer, label
from jurat.artifact.metadata import Fields, front_matter
from jurat.common.errors import InputError

_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main"),
    *("nav", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"),
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_NOT_SHOWN = {"script", "style"}
_FALLBACKS = {"iframe", "noembed", "noframes"}
_APART = {"button", "option", "text", "textarea", "title", "desc"}
_AROUND = {"del": "~~", "s": "~~", "strike": "~~"}
_BEFORE = {"sup": "^", "sub": "_"}
_EMBEDS = {
    "embed": True,
    "frame": True,
    "iframe": True,
    "object": True,
    "audio": False,
    "canvas": False,
    "video": False,
}
_SPACE = re.compile(r"[ \t\n\f\r]+")


def read(text: str, name: str) -> Document:
    matter, body = front_matter(text, name)
    writer = Writer(name)
    writer.document.fields += matter.fields
    writer.add(text[:body], marker=True)
    return _parse(text[body:], writer, name)


def image_links(fragment: str, name: str) -> list[str]:
    """Where the images of some HTML within Markdown point."""
    return [str(picture.content) for picture in _parse(fragment, Writer(name), name).pictures]


def _parse(text: str, writer: Writer, name: str) -> Document:
    page = _Page(writer)
    # Events, not a tree: a tree loses whatever is nested too deep or follows </html>.
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    etree.fromstring(text.encode() + b"\n", parser)
    for error in parser.error_log:
        if error.level == etree.ErrorLevels.FATAL:
            raise InputError(f"{name}: the HTML can't be read past line {error.line}: {error.message}")
    return page.writer.finish()


class _Page:
    """The target of the parser's events."""

    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self._parts: list[str] = []
        self._has_words = False
        self._images: list[str] = []
        self._bullet = ""
        self._level: int | None = None
        self._lists: list[int | None] = []
        """The next number of each open list, or None where it has bullets."""
        self._links: list[tuple[str, int]] = []
        self._depth = dict.fromkeys((*_NOT_SHOWN, *_FALLBACKS, "pre", "svg", "title", "tr"), 0)
        self._title: list[str] = []
        self._fields: Fields = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._boundary(tag)
        if tag in self._depth:
            self._depth[tag] += 1
        self._level = _HEADINGS.get(tag, self._level)
        self._parts.append(_AROUND.get(tag) or _BEFORE.get(tag, ""))
        match tag:
            case "br":
                self._parts.append(" " if self._depth["tr"] else "\n")
            case "table":
                self.writer.open_table()
            case "td" | "th":
                self._parts.append(" | ")
            case "ul" | "ol":
                first = attributes.get("start", "")
                self._lists.append(None if tag == "ul" else int(first) if re.fullmatch(r"\d{1,9}", first) else 1)
            case "li":
                number = self._lists[-1] if self._lists else None
                self._bullet = "  " * min(len(self._lists) - 1, 8) + ("- " if number is None else f"{number}. ")
                if number is not None:
                    self._lists[-1] = number + 1
            case "a":
                self._links.append((attributes.get("href", ""), len(self._parts)))
            case "meta" if "name" in attributes:
                key = re.sub(r"(?i)^dc(terms)?[.:]", "", attributes["name"])
                self._fields.append((key, attributes.get("content")))
            case "img":
                alt = " ".join(attributes.get("alt", "").split())
                self._parts.append(f"[image: {alt}]" if alt else "[image]")
                if link := (attributes.get("src") or attributes.get("srcset", "").strip().partition(" ")[0]).strip():
                    self._images.append(link)
            case "input" if attributes.get("type", "").lower() in ("checkbox", "radio"):
                self._parts.append("[x] " if "checked" in attributes else "[ ] ")
            case "input" if attributes.get("type", "").lower() not in ("hidden", "password"):
                self.data(f" {attributes.get('value', '')} ")
            case "option" if "selected" in attributes:
                self._parts.append("[x] ")
            case "svg":
                self.writer.skip("inline SVG drawings (their words were read)", text=False)
            case "script":
                self.writer.skip("scripts, which are never run", text=False)
            case _ if tag in _EMBEDS:
                link = attributes.get("src") or attributes.get("data") or ""
                self.writer.skip(label(f"embedded <{tag}> {link}"), text=_EMBEDS[tag])

    def end(self, tag: str) -> None:
        self._parts.append(_AROUND.get(tag, ""))
        if tag == "a" and self._links:
            link, first = self._links.pop()
            if (
                link.startswith(("http:", "https:"))
                and self._level is None
                and link not in self._parts[first : first + 9]
            ):
                self._parts.append(f" <{link}>")
        elif tag in ("ul", "ol") and self._lists:
            self._lists.pop()
        elif tag == "tr":
            self._parts.append(" |")
        self._boundary(tag)
        if tag == "table":
            self.writer.close_table()
        if tag in self._depth:
            self._depth[tag] -= 1
        if tag in _HEADINGS:
            self._level = None
        elif tag == "li":
            self._bullet = ""

    def data(self, text: str) -> None:
        if self._depth["title"] and not self._depth["svg"]:
            self._title.append(text)
        elif not any(self._depth[tag] for tag in (*_NOT_SHOWN, *_FALLBACKS)):
            if not self._depth["pre"]:
                text = _SPACE.sub(" ", text.replace("|", "\\|") if self._depth["tr"] else text)
            self._parts.append(text)
            self._has_words = self._has_words or bool(text.strip())

    def close(self) -> None:
        self._flush()
        self.writer.document.fields += [("title", "".join(self._title)), *self._fields]

    def _boundary(self, tag: str) -> None:
        """A row stays one block whatever its cells hold, short of headings, tables and code."""
        if tag in _HEADINGS or tag in ("tr", "table", "pre") or (tag in _BLOCKS and not self._depth["tr"]):
            self._flush()
        elif tag in _BLOCKS or tag in _APART:
            self._parts.append(" ")

    def _flush(self) -> None:
        text = "".join(self._parts)
        if not self._depth["pre"]:
            text = "\n".join(re.sub("  +", " ", line).strip() for line in text.split("\n")).strip()
        if self._has_words or text.strip("|~^_ \n"):
            level = self._level if self._has_words else None
            self.writer.add(self._bullet + text, level=level, marker=not self._has_words)
            self._bullet = ""
        for link in self._images:
            self.writer.attach(link, link)
        self._parts, self._images, self._has_words = [], [], False
