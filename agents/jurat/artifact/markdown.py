"""Markdown: CommonMark with tables and front matter."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from jurat.artifact.document import Block, Document, Headings, Picture
from jurat.artifact.metadata import front_matter
from jurat.artifact.plain import headers

_IMG = re.compile(r"<img\b", re.I)
_MARKUP = re.compile(r"[*_`\[<&\\]")
_BLOCKS = {"paragraph_open", "list_item_open", "tr_open", "fence", "code_block", "html_block", "hr"}


class Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Nothing is rendered, and an image that can't be read must still be seen to be listed."""
        return True

    def normalizeLink(self, url: str) -> str:
        return url


def read(text: str, name: str) -> Document:
    document, body = front_matter(text, name)
    starts = list(accumulate((len(line) + 1 for line in text[body:].split("\n")), initial=body))
    # Inline parsing is most of the cost, and only headings and images need it.
    inline = Parser("commonmark")
    references: dict[str, Any] = {}
    tokens = Parser("commonmark").enable("table").disable(["inline", "text_join"]).parse(text[body:], references)
    if tokens and tokens[0].type == "paragraph_open":
        document.fields += headers(tokens[1].content)
    headings = Headings()
    at = last = -1
    for index, token in enumerate(tokens):
        if token.map:
            at = starts[token.map[0]]
        if token.type == "heading_open" and token.map and token.level == 0:
            title = tokens[index + 1].content
            headings.enter(int(token.tag[1]), _words(inline, title, references) if _MARKUP.search(title) else title)
            last = min(starts[token.map[1]], len(text))
            document.blocks += [Block(at, headings.path, is_heading=True), Block(last, headings.path)]
        elif (token.type in _BLOCKS or token.type == "heading_open") and at > last:
            document.blocks.append(Block(at, headings.path))
            last = at
        if token.type in ("inline", "html_block") and ("![" in token.content or _IMG.search(token.content)):
            parts = inline.parseInline(token.content, references)[0].children if token.type == "inline" else [token]
            end = starts[token.map[1]] if token.map else at
            for link in _images(parts or [], name):
                at = max(text.find(link, at, min(end, at + 100_000 + len(link))), at)
                document.pictures.append(Picture(at, link, link))
    return document


def _words(parser: MarkdownIt, markup: str, references: dict[str, Any]) -> str:
    parts = parser.parseInline(markup[:1000], references)[0].children or []
    return "".join(" " if p.type == "softbreak" else p.content for p in parts if p.type not in ("html_inline", "image"))


def _images(tokens: list[Token], name: str) -> Iterator[str]:
    for token in tokens:
        if token.type == "image":
            yield str(token.attrs["src"])
        elif token.type.startswith("html_") and _IMG.search(token.content):
            from jurat.artifact.html import image_links

            yield from image_links(token.content, name)
