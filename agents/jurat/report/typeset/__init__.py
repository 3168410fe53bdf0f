"""A record's text, set for reading. Each format is parsed to one tree whose words know where they lie in the text."""

from functools import lru_cache
from pathlib import PurePosixPath

from jurat.artifact.readers.formats import markup_of
from jurat.record.document import DocumentFile
from jurat.report.typeset import plain
from jurat.report.typeset.tree import Element

MAX_PARSED = 1_000_000
"""In characters. A longer text is shown as it is typed, since parsing it would take many seconds."""


def typeset(file: DocumentFile, *, is_change: bool = False) -> list[Element]:
    is_rst = PurePosixPath(file.name).suffix.lower() in (".rst", ".rest")
    if is_change:
        return plain.change(file)
    if is_conversation(file):
        return plain.conversation(file)
    if len(file.text) <= MAX_PARSED and (markup_of(file.name) == "markdown" or is_rst):
        try:
            return plain.with_what_is_missing(file, _parsed(file.text, is_rst=is_rst))
        except Exception:  # a parser that gives up on a text must not take its review's page with it
            return plain.prose(file)
    is_prose = markup_of(file.name) == "plain" or not has_lines(file)
    return plain.prose(file) if is_prose else [plain.code(file.text, 0, len(file.text))]


def is_conversation(file: DocumentFile) -> bool:
    return any(layout.turn for layout in file.layout.values())


def has_lines(file: DocumentFile) -> bool:
    """A record from 0.1.0 does not say, so the file's kind counts too."""
    return file.has_lines and markup_of(file.name) not in ("html", "word", "pdf")


@lru_cache(maxsize=16)
def _parsed(text: str, *, is_rst: bool) -> list[Element]:
    if is_rst:
        from jurat.report.typeset.rst import parse
    else:
        from jurat.report.typeset.markdown import parse
    return parse(text)
