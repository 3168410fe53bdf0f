"""Checks that links to local files and anchors lead somewhere. Nothing is fetched."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import regex

from jurat.artifact.checks.base import Fault, quoted
from jurat.artifact.metadata import front_matter
from jurat.artifact.readers.formats import MARKDOWN_SUFFIXES, markup_of, read_file
from jurat.artifact.readers.markdown import Markdown
from jurat.artifact.rows import ArtifactFile
from jurat.artifact.sending import within_reach
from jurat.common.files import blob_hash, decode, read_bytes, read_text

_ELSEWHERE = re.compile(r"[a-zA-Z][a-zA-Z\d+.-]*:|//")
_ODD_SECTION = re.compile(r"<!\[(?!CDATA\[)")
"""A browser takes it for a comment, and Python's parser may raise an error."""
_OWN_ANCHOR = re.compile(r"\{#([^\s{}]+)\}$")


class _LinkedPage(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.links: list[tuple[int, str]] = []
        """Each with its line."""
        self.anchors = {"", "top"}

    def add_html(self, html: str, first_line: int) -> None:
        self.reset()
        self._above = first_line - 1
        self.feed(_ODD_SECTION.sub("<! [", html))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for key, value in attrs:
            if value and (key == "id" or (tag, key) == ("a", "name")):
                self.anchors.add(value.lower())
            elif value and (tag, key) in (("a", "href"), ("img", "src")):
                self.links.append((self._above + self.getpos()[0], value.strip()))


def _read_page(text: str, name: str) -> _LinkedPage:
    page = _LinkedPage()
    if markup_of(name) == "html":
        page.add_html(text, 1)
        return page
    parsed, slugs = Markdown(text, front_matter(text, name)[1]), Counter[str]()
    above = text.count("\n", 0, parsed.starts[0])
    for index, token in enumerate(parsed.tokens):
        line = above + 1 + (token.map[0] if token.map else 0)
        if token.type == "heading_open":  # named as GitHub names it
            title = parsed.words(parsed.tokens[index + 1].content).lower()
            slug = regex.sub(r"[^\w\- ]", "", title).replace(" ", "-")
            page.anchors |= {f"{slug}-{slugs[slug]}" if slugs[slug] else slug, *_OWN_ANCHOR.findall(title)}
            slugs[slug] += 1
        has_markup = token.type == "inline" and ("[" in token.content or "<" in token.content)
        for part in parsed.inside(token.content) if has_markup else [token]:
            if part.type in ("link_open", "image"):
                page.links.append((line, str(part.attrs.get("href", part.attrs.get("src")))))
            elif part.type.startswith("html_"):
                page.add_html(part.content, line)
            line += part.type in ("softbreak", "hardbreak")
    return page


def _linked_text(path: Path) -> str:
    """The headings of a notebook, or of a format that a user added, are in the Markdown that its reader makes."""
    if path.suffix.lower() in MARKDOWN_SUFFIXES or markup_of(path.name) == "html":
        return read_text(path)
    return read_file(read_bytes(path), path.as_posix()).text


def check_links(file: ArtifactFile) -> Iterator[Fault]:
    source = file.source
    markup, path, text = markup_of(source.name), Path(source.name), source.text
    if markup == "html":  # the extracted text has lost its local links
        if blob_hash(data := read_bytes(path)) != source.blob:
            yield Fault(f"{source.name}: the file is not the text under review", unverified=True)
            return
        text = decode(data, path)
    elif markup != "markdown":
        yield Fault(f"{source.name}: links are read from Markdown and HTML only", unverified=True)
        return
    pages = {path: _read_page(text, source.name)}
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    for line, link in pages[path].links:
        if _ELSEWHERE.match(link):
            continue
        address, _, anchor = link.partition("#")
        name = unquote(address.partition("?")[0]).replace("\0", "\ufffd")
        target = Path(name.lstrip("/")) if name.startswith("/") else path.parent / name if name else path
        said = f"{source.name}, line {line}: the link {quoted(link)}"
        broken = partial(Fault, file=file, start=starts[line - 1]) if markup == "markdown" else Fault
        if name and not within_reach(target, path.parent):
            yield Fault(f"{said} leads out of the working folder, so it was not followed", unverified=True)
        elif name and not os.path.exists(target):  # noqa: PTH110 (Path's can raise)
            yield broken(f"{said} leads to no file")
        elif anchor and (not name or (markup_of(name) in ("markdown", "html") and target.is_file())):
            if target not in pages:
                pages[target] = _read_page(_linked_text(target), name)
            if unquote(anchor).lower() not in pages[target].anchors:
                yield broken(f"{said} leads to no heading or anchor")
