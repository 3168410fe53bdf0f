"""Markdown: CommonMark with tables and front matter."""

import re
from collections.abc import Iterator, MutableMapping
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.helpers import parseLinkDestination
from markdown_it.rules_block import StateBlock, table
from markdown_it.token import Token

from jurat.artifact.document import Block, Document, Headings, Picture, blanked, hide
from jurat.artifact.metadata import front_matter
from jurat.artifact.readers.images import without_image_data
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
from jurat.common.text import one_line

_BLOCKS = {"paragraph_open", "list_item_open", "tr_open", "fence", "code_block", "html_block", "hr"}
_ODD_SPACE = re.compile(r"^( {0,3}#{1,6})[\xa0\u2000-\u200a\u202f\u3000]", re.M)
_TAG_OR_LINK = re.compile(r"<|!\[|\]\(")
_MAY_BE_MARKUP = re.compile(r"[*_`\[<&\\]")
_FORMATTING = re.compile(r"<!--|</?(?:a|b|code|em|i|kbd|li|mark|ol|p|span|strong|u|ul)[\s/>]", re.I)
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


def _table_rule(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """The parser's own rule, keeping each row as it was before it was made to fit the header."""
    before = len(state.tokens)
    found = table(state, first, last, silent)
    for token in state.tokens[before:]:
        if token.type == "tr_open" and token.map:
            line = token.map[0]
            token.content = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    return found


@cache
def _parsers() -> tuple[MarkdownIt, MarkdownIt]:
    """For blocks, and for what is inside one. Making them takes longer than reading a short text."""
    blocks = Parser("commonmark").enable("table").disable(["inline", "text_join"])
    blocks.block.ruler.at("table", _table_rule, {"alt": ["paragraph", "reference"]})
    inline = Parser("commonmark", {"maxNesting": 6})  # each `[` is tried against those within it, to this depth
    for parser in (blocks, inline):
        parser.parse("*a*")  # its first use sorts its rules, which two threads must not do at once
    return blocks, inline


class Markdown:
    """The blocks of a text, from where its `body` starts. What is inside each is most of the cost, so it can wait."""

    def __init__(self, text: str, body: int) -> None:
        self.starts = list(accumulate((len(line) + 1 for line in text[body:].split("\n")), initial=body))
        """Of each of the body's lines, in the whole text."""
        self.references: dict[str, Any] = {}
        self.tokens = _parsers()[0].parse(text[body:], self.references)

    def inside(self, markup: str) -> list[Token]:
        return _parsers()[1].parseInline(markup, self.references)[0].children or []

    def words(self, markup: str) -> str:
        """Without formatting. An unknown tag stays, since it may be a type such as `List<Order>`."""
        if _MAY_BE_MARKUP.search(markup):
            shown = (p for p in self.inside(markup) if p.type != "html_inline" or not _FORMATTING.match(p.content))
            markup = "".join(" " if re.fullmatch(r"(?i)<br\s*/?>", p.content) else p.content for p in shown)
        return one_line(markup)


def read(text: str, name: str) -> Document:
    text, embedded = without_image_data(text)
    document, body = front_matter(text, name)
    parsed = Markdown(text, body)
    tokens, starts, references = parsed.tokens, parsed.starts, parsed.references
    prose = {
        (starts[token.map[0]], starts[token.map[1]], token.type == "html_block"): None
        for token in tokens
        if token.map and token.type in ("inline", "html_block") and _TAG_OR_LINK.search(token.content)
    }
    markup = list(markup_in(text, prose))
    hidden = [*hidden_stretches(text, markup), *unseen_definitions(text, references, starts)]
    shown = blanked(text, hidden)
    paragraphs = [(start, end) for start, end, is_html in prose if not is_html]
    images = [image for stretch in paragraphs for image in _images(shown, *stretch, references)]
    images += _html_images(markup, shown)
    hidden += (image.alt for image in images if image.alt)
    hidden += (title for stretch in paragraphs for title in link_titles(shown, *stretch))
    document.blocks += _blocks(parsed, text, shown)
    if opening := next((token for token in tokens if token.type not in ("html_block", "paragraph_open")), None):
        document.fields += headers(opening.content) if opening.type == "inline" else []

    linked = [Picture(at, link, link) for at, link, _ in images if link and not link.endswith(";base64,…")]
    document.pictures = sorted([*linked, *embedded], key=lambda picture: picture.at)
    return hide(document, hidden)


def _blocks(parsed: Markdown, text: str, shown: str) -> list[Block]:
    tokens, starts = parsed.tokens, parsed.starts
    blocks, headings = [], Headings()
    at = last = -1
    for index, token in enumerate(tokens):
        at = starts[token.map[0]] if token.map else at
        if token.type == "heading_open" and token.map and token.level == 0:
            last, title = min(starts[token.map[1]], len(text)), tokens[index + 1].content
            if shown[at:last] != text[at:last]:
                title = shown[at:last].strip("#=- \n")
                if not title:
                    continue
            headings.enter(int(token.tag[1]), _title(parsed.inside(title[:1000])))
            blocks += [Block(at, headings.path, is_heading=True), Block(last, headings.path)]
        elif (token.type in _BLOCKS or token.type == "heading_open") and at > last:
            blocks.append(Block(at, headings.path))
            last = at
    return blocks


def _title(parts: list[Token]) -> str:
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
