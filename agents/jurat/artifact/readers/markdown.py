"""Markdown: CommonMark with tables and front matter."""

import re
from collections.abc import Iterator, MutableMapping
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.helpers import parseLinkDestination
from markdown_it.token import Token

from jurat.artifact.images import without_image_data
from jurat.artifact.metadata import front_matter
from jurat.artifact.readers.document import Block, Document, Headings, Picture, blanked, hide
from jurat.artifact.readers.markdown_hidden import (
    CODE_SPAN,
    Stretch,
    attributes_of,
    hidden_stretches,
    link_titles,
    markup_in,
    unseen_definitions,
)
from jurat.artifact.readers.plain import headers

_BLOCKS = {"paragraph_open", "list_item_open", "tr_open", "fence", "code_block", "html_block", "hr"}
_ODD_SPACE = re.compile(r"^( {0,3}#{1,6})[\xa0\u2000-\u200a\u202f\u3000]", re.M)
_MARKUP = re.compile(r"<|!\[|\]\(")
_IMAGE = re.compile(
    rf"\\.|{CODE_SPAN}|!\[(?P<alt>(?:[^\[\]\\]|\\.|\[[^\[\]]*+\])*+)\](?:(?P<inline>\(\s*+)|\[(?P<label>[^\[\]]*+)\])?",
    re.S,
)
"""The parser's own rule tries every `![` against all those after it."""
_EMBED = re.compile(r"\[([^|#]+\.(?:png|jpe?g|gif|webp|bmp|tiff?|svg))(?:\\?[|#].*)?\]", re.I)
"""What follows the first bracket of a wiki's `![[flow.png|300]]`."""


class _LinkedImage(NamedTuple):
    at: int
    link: str
    alt: Stretch | None = None


class Parser(MarkdownIt):
    def parse(self, src: str, env: MutableMapping[str, Any] | None = None) -> list[Token]:
        """A Mac types a no-break space if the key for `#` is still down, and pasted text has them too."""
        return super().parse(_ODD_SPACE.sub(r"\1 ", src), env)

    def validateLink(self, url: str) -> bool:
        """Nothing is rendered, and an image that can't be read must still be seen to be listed."""
        return True

    def normalizeLink(self, url: str) -> str:
        return url


@cache
def _parser(*, blocks_only: bool) -> Parser:
    """Making one takes longer than reading a short text."""
    parser = Parser("commonmark")
    if blocks_only:
        parser.enable("table").disable(["inline", "text_join"])
    parser.parse("*a*")  # its first use sorts its rules, which two threads must not do at once
    return parser


def read(text: str, name: str) -> Document:
    text, embedded = without_image_data(text)
    document, body = front_matter(text, name)
    starts = list(accumulate((len(line) + 1 for line in text[body:].split("\n")), initial=body))
    # Inline parsing is most of the cost, and only headings need it.
    references: dict[str, Any] = {}
    tokens = _parser(blocks_only=True).parse(text[body:], references)
    prose = {
        (starts[token.map[0]], starts[token.map[1]], token.type == "html_block"): None
        for token in tokens
        if token.map and token.type in ("inline", "html_block") and _MARKUP.search(token.content)
    }
    markup = list(markup_in(text, prose))
    hidden = [*hidden_stretches(text, markup), *unseen_definitions(text, references, starts)]
    shown = blanked(text, hidden)
    paragraphs = [(start, end) for start, end, is_html in prose if not is_html]
    images = [image for stretch in paragraphs for image in _images(shown, *stretch, references)]
    images += _html_images(markup, shown)
    hidden += (image.alt for image in images if image.alt)
    hidden += (title for stretch in paragraphs for title in link_titles(shown, *stretch))
    document.blocks += _blocks(tokens, starts, text, shown, references)
    if opening := next((token for token in tokens if token.type not in ("html_block", "paragraph_open")), None):
        document.fields += headers(opening.content) if opening.type == "inline" else []

    linked = [Picture(at, link, link) for at, link, _ in images if link and not link.endswith(";base64,…")]
    document.pictures = sorted([*linked, *embedded], key=lambda picture: picture.at)
    return hide(document, hidden)


def _blocks(tokens: list[Token], starts: list[int], text: str, shown: str, references: dict[str, Any]) -> list[Block]:
    blocks, headings, inline = [], Headings(), _parser(blocks_only=False)
    at = last = -1
    for index, token in enumerate(tokens):
        at = starts[token.map[0]] if token.map else at
        if token.type == "heading_open" and token.map and token.level == 0:
            last, title = min(starts[token.map[1]], len(text)), tokens[index + 1].content
            if shown[at:last] != text[at:last]:
                title = shown[at:last].strip("#=- \n")
                if not title:
                    continue
            headings.enter(int(token.tag[1]), _words(inline, title, references))
            blocks += [Block(at, headings.path, is_heading=True), Block(last, headings.path)]
        elif (token.type in _BLOCKS or token.type == "heading_open") and at > last:
            blocks.append(Block(at, headings.path))
            last = at
    return blocks


def _words(parser: MarkdownIt, markup: str, references: dict[str, Any]) -> str:
    parts = parser.parseInline(markup[:1000], references)[0].children or []
    return "".join(" " if p.type == "softbreak" else p.content for p in parts if p.type not in ("html_inline", "image"))


def _images(text: str, start: int, end: int, references: dict[str, Any]) -> Iterator[_LinkedImage]:
    for found in _IMAGE.finditer(text, start, end):
        if found["alt"] is None:
            continue
        alt, after_alt = found.span("alt") if found["alt"].strip() else None, found.end("alt")
        if found["inline"]:
            yield _LinkedImage(after_alt, parseLinkDestination(text, found.end(), min(end, len(text))).str, alt)
        elif defined := references.get("references", {}).get(normalizeReference(found["label"] or found["alt"])):
            yield _LinkedImage(after_alt, defined["href"], alt)
        elif embedded := _EMBED.fullmatch(found["alt"]):
            yield _LinkedImage(found.start(), embedded[1].rstrip())


def _html_images(markup: list[re.Match[str]], shown: str) -> Iterator[_LinkedImage]:
    for found in markup:
        if (found["tag"] or "").lower() == "img" and shown[found.start()] == "<":
            attributes = attributes_of(found[0])
            link = attributes.get("src") or attributes.get("srcset", "").strip().partition(" ")[0]
            yield _LinkedImage(found.start(), link.strip())
