"""A text, and what people said of it."""

import hashlib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from jurat.common.base import digest
from jurat.common.text import squeezed

DEFECT, NO_DEFECT = "a defect", "not a defect"
"""The verdicts on a few words, where a person confirmed or dismissed a defect."""


def fingerprint(text: str) -> str:
    """The same for the same text, white space aside. Empty for no text."""
    plain = squeezed(unicodedata.normalize("NFC", text.replace("\ufeff", "").replace("\u200b", "")))
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:24] if plain else ""


def is_under(named: str | None, rubric_id: str) -> bool:
    """Whether a label is for this rubric. One that names no rubric is for any."""
    return named is None or named.casefold() == rubric_id.casefold()


@dataclass(frozen=True)
class Work:
    """An output or a document, with what it was to answer."""

    text: str
    input: str = ""
    sources: tuple[str, ...] = ()

    @cached_property
    def text_key(self) -> str:
        return fingerprint(self.text)

    @cached_property
    def input_key(self) -> str:
        return fingerprint(self.input)

    @cached_property
    def source_keys(self) -> frozenset[str]:
        return frozenset(filter(None, map(fingerprint, self.sources)))

    @property
    def key(self) -> tuple[str, str, frozenset[str]]:
        return self.text_key, self.input_key, self.source_keys


@dataclass(frozen=True)
class Labelled:
    id: str
    work: Work
    verdicts: tuple[str, ...]
    """Each person's, as it was typed. What it means depends on the rubric."""
    origin: str
    """The file and line, for messages."""
    rubric: str | None = None
    """The id of the rubric that it was given under, if that is known."""
    criterion: str | None = None
    comment: str = ""
    marks: tuple[str, ...] = ()
    excerpt: str = ""
    """The part of the text that the verdict is about, if not the whole."""

    @cached_property
    def hash(self) -> str:
        """The text's fingerprint, a dot, and a hash of all else that a model could be shown of it."""
        about = [self.work.input_key, sorted(self.work.source_keys), self.criterion, self.excerpt]
        return f"{self.work.text_key}.{digest([about, sorted(self.verdicts), self.comment, self.marks])[:12]}"


def pooled(found: Iterable[Labelled]) -> list[Labelled]:
    """Several people's verdicts on one thing become one entry, under whatever ids they were given."""
    entries: dict[object, Labelled] = {}
    for new in found:
        about_words = new.verdicts[0] in (DEFECT, NO_DEFECT)
        key = new.work.key, new.rubric, new.criterion, (new.excerpt, new.marks) if about_words else None
        if old := entries.get(key):
            comment = " / ".join(dict.fromkeys(filter(None, (old.comment, new.comment))))
            marks = tuple(dict.fromkeys((*old.marks, *new.marks)))
            new = replace(old, verdicts=(*old.verdicts, *new.verdicts), comment=comment, marks=marks)
        entries[key] = new
    return list(entries.values())
