"""Which reader a file needs. Each is imported on use, with its libraries."""

import pkgutil
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from jurat.artifact.document import Block, Document, Picture, check_length, clean, hide
from jurat.artifact.risk_and_authors import authors, stated_in_opening, stated_risk
from jurat.common.errors import InputError
from jurat.common.files import decode, one_line_end
from jurat.common.plugins import installed
from jurat.verdict.findings import Unread


@dataclass(frozen=True)
class Format:
    markup: str
    """The kind of text that its reader gives, which tells the checks where to find tables and links."""
    suffixes: tuple[str, ...]
    reader: str | Callable[[Any, str], Document | None]
    """`read(content, file name)`, or its place as `module:function`. If it gives None, the next format is tried."""
    binary: bool = False
    """Its reader takes bytes, and not text."""

    def read(self, content: str | bytes, name: str) -> Document | None:
        read = pkgutil.resolve_name(self.reader) if isinstance(self.reader, str) else self.reader
        document: Document | None = read(content, name)
        if document is None:
            return None
        # In code, and below the top level of data, a `risk` is about something else.
        if self.markup not in _DATA:
            document.fields += stated_in_opening(document)
        return hide(document, [found.span() for found in _INVISIBLE.finditer(document.text)])


MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mdx", ".mkd", ".qmd", ".rmd")
_DATA = ("code", "conversation", "json", "yaml")
_PDF = Format("pdf", (".pdf",), "jurat.artifact.readers.pdf:read", binary=True)
FORMATS = [
    Format("conversation", (".json", ".jsonl", ".ndjson"), "jurat.artifact.readers.conversation:read"),
    Format("html", (".html", ".htm", ".xhtml"), "jurat.artifact.readers.html:read"),
    Format("json", (".json",), "jurat.artifact.readers.structured:read_json"),
    Format("markdown", MARKDOWN_SUFFIXES, "jurat.artifact.readers.markdown:read"),
    Format("markdown", (".ipynb",), "jurat.artifact.readers.notebook:read"),
    Format("plain", (".rst", ".rest", ".txt", ".text", ".adoc", ""), "jurat.artifact.readers.plain:read"),
    Format("word", (".docx", ".docm", ".dotx"), "jurat.artifact.readers.word:read", binary=True),
    Format("yaml", (".yaml", ".yml"), "jurat.artifact.readers.structured:read_yaml"),
    _PDF,
]
"""Tried in order, so a format that takes only some files of a suffix stands above the one that takes them all."""
_ADDED: dict[str, Format] = {}
_CODE = Format("code", (), "jurat.artifact.readers.plain:read_code")

_IMAGES = {".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
_OTHER_IMAGES = {".avif", ".emf", ".heic", ".wmf"}
_OFFICE = {".doc", ".epub", ".odp", ".ods", ".odt", ".pages", ".ppt", ".pptx", ".rtf", ".vsdx", ".xls", ".xlsx"}
_ICONS_AND_FONTS = {".ico", ".eot", ".otf", ".ttf", ".woff", ".woff2"}
_WORDLESS = {*_ICONS_AND_FONTS, ".a", ".class", ".dll", ".dylib", ".exe", ".o", ".pyc", ".so", ".wasm"}
_INVISIBLE = re.compile("[\U000e0020-\U000e007e]{8,}")
"""Unicode's tag characters spell words that models read and no font draws. A flag has fewer."""


class NothingToRead(InputError):
    """An error for a file that the user named. A file that was only found in a folder is listed as unread."""

    def __init__(self, name: str, cause: str, *, text: bool, image: bool = False) -> None:
        super().__init__(f"{name}: {cause}")
        self.unread = Unread(file=name, what=cause, text=text, unseen_image=image)


@lru_cache(maxsize=1024)  # it is asked for each passage and quotation of a file
def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


def add_reader(suffix: str, function: Callable[[bytes], str]) -> None:
    """Read the files whose names end in `suffix` with a function that turns their bytes into Markdown."""
    if not isinstance(suffix, str) or not re.fullmatch(r"\.?\w+", suffix) or not callable(function):
        raise InputError("add_reader takes a suffix, such as '.csv', and a function")

    def read(data: bytes, name: str) -> Document:
        from jurat.artifact.readers import markdown

        try:
            text = function(data)
        except Exception as error:  # the user's code may raise anything
            raise InputError(f"{name}: the reader for {suffix} files failed: {error!r}") from error
        if not isinstance(text, str) or not text.strip():
            raise NothingToRead(name, f"the reader for {suffix} files gave no text", text=True)
        check_length(len(text), name)
        return replace(markdown.read(one_line_end(clean(text)), name), has_lines=False)

    _ADDED["." + suffix.lstrip(".").lower()] = Format("markdown", (), read, binary=True)


def _formats(name: str) -> list[Format]:
    """An added reader, else the built-in ones, else one that an installed package offers."""
    suffix = _suffix(name)
    built_in = [each for each in FORMATS if suffix in each.suffixes]
    if not built_in and suffix not in _ADDED and (offered := installed("jurat.readers", suffix[1:])):
        add_reader(suffix, offered)
    return [_ADDED[suffix]] if suffix in _ADDED else built_in


def is_image(name: str) -> bool:
    return _suffix(name) in _IMAGES


def is_picture(name: str) -> bool:
    """Whether or not a model could take it."""
    return _suffix(name) in _IMAGES | _OTHER_IMAGES | {".svg"}


def is_picture_or_font(name: str) -> bool:
    return _suffix(name) in _IMAGES | _OTHER_IMAGES | _ICONS_AND_FONTS


def markup_of(name: str) -> str | None:
    """The most general of the formats that a file of this name can have."""
    return next((each.markup for each in reversed(_formats(name))), None)


def read_image(data: bytes, name: str) -> Document:
    return Document(f"[image: {PurePath(name).name}]", [Block(0)], [Picture(0, name, data)], has_lines=False)


def read_file(data: bytes, name: str) -> Document:
    suffix = _suffix(name)
    if not data:
        raise NothingToRead(name, "the file is empty", text=False)
    for each in [_PDF] if data.startswith(b"%PDF-") and suffix not in _ADDED else _formats(name):
        if each.binary and (document := each.read(data, name)):
            return document
    if suffix in _OFFICE:
        raise NothingToRead(name, f"{suffix} files can't be read. Save it as PDF, .docx or text.", text=True)
    if suffix in _OTHER_IMAGES:
        raise NothingToRead(name, f"{suffix} images can't be read. Save it as PNG.", text=False, image=True)
    binary = NothingToRead(name, "a binary file of a kind that can't be read", text=suffix not in _WORDLESS)
    if suffix in _WORDLESS:
        raise binary
    try:
        text = decode(data, name)
    except InputError:
        if b"\0" in data:
            raise binary from None
        raise
    if "\0" in text and suffix and markup_of(name):
        line = text.count("\n", 0, text.index("\0")) + 1
        raise NothingToRead(name, f"line {line} holds a NUL character, as a binary file does", text=True)
    if "\0" in text:
        raise binary
    return read_text(text, name)


def read_text(text: str, name: str) -> Document:
    if not text.strip():
        raise NothingToRead(name, "the file is blank", text=False)
    check_length(len(text), name)
    document = next(filter(None, _attempts(text, name)))
    if document.blank:
        cause = "the file has only front matter" if document.has_lines else "the file has no text"
        if stated_risk(document.fields) or authors(document.fields, name):
            raise InputError(f"{name}: {cause}, yet states a risk or an author. State that in a file with text.")
        has_more = any(may_hold_text for _, may_hold_text in document.unread)
        raise NothingToRead(name, cause, text=has_more, image=bool(document.pictures or document.unseen))
    return document


def _attempts(text: str, name: str) -> Iterator[Document | None]:
    """Text under the name of a PDF or a Word file is read as code, like any that no format takes."""
    for each in (*_formats(name), _CODE):
        if not each.binary:
            yield each.read(text, name)
        elif _suffix(name) in _ADDED:
            yield each.read(text.encode(), name)
