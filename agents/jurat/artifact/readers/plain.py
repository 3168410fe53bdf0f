"""reStructuredText, plain text and source code: blocks end at blank lines."""

import re

from jurat.artifact.document import Block, Document, Fields, Headings, Picture, hide
from jurat.artifact.metadata import front_matter
from jurat.artifact.readers.images import without_image_data
from jurat.artifact.risk_and_authors import AUTHOR_KEY, RISK_KEY, is_level

_PARAGRAPH = re.compile(r"(?:^[^\S\n]*\S.*\n?)+", re.M)
_TITLE = re.compile(
    r"""(?:(?P<over>[-=~^"'`#*+_.:])(?P=over){2,}+[ \t]*\n[ \t]*)?"""
    r"""(?P<title>\S.*)\n(?P<rule>(?P<under>[-=~^"'`#*+_.:])(?P=under){2,}+)[ \t]*(?:\n|\Z)"""
)
_ITEM = re.compile(r"^[ \t]*(?:[-*+\u2022]|\d{1,3}[.)]|#\.)[ \t]", re.M)
_IMAGE = re.compile(r"^[ \t]*(?:[-*] +)*\.\. +(?:\|[^|\n]+\| +)?(?:image|figure)::\s+(\S.*)", re.M)
_INCLUDE = re.compile(r"^[ \t]*\.\. +(?:literal)?include::[ \t]+(\S.*)", re.M)
_COMMENT = re.compile(r"^\.\.(?: +(?![_\[| ]|[\w:.+-]+ ?::).*|(?=\n[ \t]+\S))(?:\n++[ \t]+.*)*", re.M)
_ALT_TEXT = re.compile(r"^( ++):alt:.*(?:\n\1 ++\S.*)*", re.M)
_HEADER = re.compile(r"^:?([A-Za-z][\w-]*(?: [\w-]+){0,2}):(?!//|:)[ \t]*(.*(?:\n[ \t]+\S.*)*)\n?", re.M)


def read_code(text: str, name: str) -> Document:
    return Document(text, [Block(paragraph.start()) for paragraph in _PARAGRAPH.finditer(text)])


def read(text: str, name: str) -> Document:
    text, embedded = without_image_data(text)
    document, body = front_matter(text, name)
    headings = Headings()
    levels: dict[tuple[str | None, str], int] = {}
    at_top = True
    for paragraph in _PARAGRAPH.finditer(text, body):
        start, end = paragraph.span()
        while (title := _TITLE.match(text, start, end)) and _is_title(title):
            headings.enter(levels.setdefault((title["over"], title["under"]), len(levels)), title["title"])
            document.blocks.append(Block(start, headings.path, is_heading=True))
            start = title.end()
        if at_top and start < end and not text.startswith(".. ", start):
            document.fields += headers(text[start:end])
            at_top = False
        document.blocks.append(Block(start, headings.path))
        document.blocks += (Block(item.start(), headings.path) for item in _ITEM.finditer(text, start, end))
    links = ((found.start(1), found[1].strip()) for found in _IMAGE.finditer(text, body))
    document.pictures = [*(Picture(at, link, link) for at, link in links if not link.endswith(",…")), *embedded]
    document.includes = [found[1].strip() for found in _INCLUDE.finditer(text, body)]
    unseen = (_COMMENT, _ALT_TEXT) if name.lower().endswith((".rst", ".rest")) else ()
    return hide(document, [found.span() for pattern in unseen for found in pattern.finditer(text, body)])


def _is_title(match: re.Match[str]) -> bool:
    title = match["title"].strip()
    return any(map(str.isalnum, title)) and len(match["rule"]) >= min(len(title), 4) and match["rule"] != "```"


def headers(paragraph: str) -> Fields:
    """`Key: value` lines, as a PEP or an rST field list has them. Among prose, only an author counts."""
    fields: Fields = [(match[1], match[2]) for match in _HEADER.finditer(paragraph)]
    if _HEADER.sub("", paragraph).strip():
        fields = [field for field in fields if re.fullmatch(AUTHOR_KEY, field[0], re.I)]
    return [_header(key, str(value)) for key, value in fields]


def _header(key: str, value: str) -> tuple[str, object]:
    if key.upper() == "PEP":
        return "id", f"PEP {value}"
    if re.fullmatch(AUTHOR_KEY, key, re.I):  # people write a list here as they would in YAML
        return key, [part.strip("-[]\"' \t") for part in re.split(r"[,\n]", value)]
    if re.fullmatch(RISK_KEY, key, re.I) and not is_level(value):
        return f"{key}, in words", value
    return key, value
