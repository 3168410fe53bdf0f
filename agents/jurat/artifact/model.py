"""An artifact: files read into numbered passages. Models point at numbers, and code cuts the text."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Annotated

from pydantic import Field

from jurat.artifact.document import Kind
from jurat.common.base import Model
from jurat.common.errors import InputError
from jurat.rubric.model import Tier
from jurat.verdict.findings import Span, Unread

_ENTRY = re.compile(r"([ \t>]*)(?:\||(?:[-*+\u2022]|\w{1,3}[.)]) )|([ \t]+)")
"""A list item, a table's row, or anything indented."""
_ANNOUNCES = re.compile(r"[:\uff1a][*_]*$|^([*_]{2})[^\n]+\1$", re.MULTILINE)
"""A line that ends in a colon, or that is all bold, speaks for the rest of its section."""


@dataclass(frozen=True)
class Inline:
    """Text held in memory, to be read as a file of this name would be."""

    text: str
    name: str = "output.md"

    def __post_init__(self) -> None:
        if wrong := [part for part in (self.text, self.name) if not isinstance(part, str)]:
            raise InputError(f"Inline takes text, not {type(wrong[0]).__name__}")


class GitChange(Model):
    """Which change in a git checkout was reviewed."""

    ref: str
    """As the user gave it."""
    base: Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
    """The commit at which the branch left the ref."""
    head: Annotated[str, Field(pattern=r"^[^-]")] | None = None
    """What the base is compared with, if not the working tree."""
    title: str
    paths: tuple[str, ...] = ()
    """If any, the change is only what lies under these."""
    apart: tuple[str, ...] = ()
    """Files that serve the review. They are no part of the change unless git tracks them."""


Input = str | os.PathLike[str] | Inline
Inputs = Input | Sequence[Input]


@dataclass(frozen=True)
class Image:
    media_type: str
    """PNG or JPEG, already within every provider's limits."""
    data: bytes
    may_hold_text: bool = False
    """A page with no text layer. If a model can't see it, text went unread."""
    sizeable: bool = False
    """Large enough to be a diagram or a page. If no judge can see it, a pass needs a person."""

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


@dataclass(frozen=True)
class Source:
    name: str
    """The file as records and prompts name it, with forward slashes."""
    text: str
    """A text file's own text; for HTML, PDF and Word, what was extracted."""
    blob: str
    """The git blob hash of the file's bytes."""
    metadata: Mapping[str, str] = field(default_factory=dict)
    """Of `id`, `title`, `owner`, `type`, `version`, `risk`, `tier` and `subject`, those that the file states."""
    authors: tuple[str, ...] = ()
    """Each `author_model` that the file declares."""
    tier: Tier | None = None
    subject: str | None = None
    """Whom the file is about, where a rubric judges several subjects together."""
    fields: tuple[tuple[str, object], ...] = ()
    """All that the file states about itself, under its own keys."""
    tables: tuple[tuple[int, int], ...] = ()
    """For HTML and Word, where each table starts and ends in `text`."""
    in_change: bool = False
    """It was read from a patch or from git, so `text` and `blob` are not those of the file on disk."""


@dataclass(frozen=True)
class Passage:
    number: int
    """From 1, across all the files."""
    source: Source
    start: int
    end: int
    heading: str = ""
    """The headings (or YAML keys) above it, outermost first, joined by " > "."""
    is_heading: bool = False
    lines: tuple[int, int] | None = None
    """First and last line, where the file has lines."""
    page: int | None = None
    images: tuple[Image, ...] = ()
    kind: Kind = "own"
    """`background` earns neither credit nor blame, but can be cited as a source: a user turn, a tool result, or code
    that a change left alone. `hidden` is text that no reader sees, which can count only against the artifact."""
    turn: int | None = None
    """In a conversation, from 1."""

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @cached_property
    def size(self) -> int:
        """Of its text, in bytes."""
        return len(self.text.encode())


class Quote(Model):
    """Text cut from an artifact by code, with its place."""

    file: str
    text: str
    passages: Span
    heading: str = ""
    lines: tuple[int, int] | None = None
    page: int | None = None


@dataclass(frozen=True)
class Artifact:
    sources: tuple[Source, ...]
    passages: tuple[Passage, ...]
    unread: tuple[Unread, ...] = ()
    attachments: Mapping[str, str] = field(default_factory=dict)
    """The name and git blob hash of each image file that the sources link to and that was read."""
    change: GitChange | None = None
    whole_files: "Artifact | None" = None
    """For a change: the files that it edits, as it leaves them, for judges to cite."""

    @cached_property
    def lead_ins(self) -> list[tuple[int, ...]]:
        """For each passage, the earlier ones without which it could be misread. Its headings are not among them."""
        return [tuple(sorted(numbers)) for numbers in lead_ins_of(self.passages)]

    def with_lead_ins(self, numbers: Iterable[int]) -> list[Passage]:
        chosen = set(numbers)
        return self.select(chosen.union(*(self.lead_ins[number - 1] for number in chosen)))

    def with_sources(self, sources: Mapping[str, Source]) -> "Artifact":
        """With each source replaced by the one that is given under its name."""
        passages = tuple(replace(passage, source=sources[passage.source.name]) for passage in self.passages)
        return replace(self, sources=tuple(sources.values()), passages=passages)

    def select(self, numbers: Iterable[int]) -> list[Passage]:
        return [self.passages[number - 1] for number in sorted(set(numbers))]

    def tier(self, numbers: Iterable[int]) -> Tier | None:
        """The strongest tier among these passages' sources."""
        return min((p.source.tier for p in self.select(numbers) if p.source.tier), default=None)

    def cut(self, span: Span) -> list[Quote]:
        """The text of a run of passages: one quote for each file and page that it touches."""
        quotes = []
        for _, group in groupby(self.passages[span[0] - 1 : span[1]], lambda p: (p.source.name, p.page)):
            run = list(group)
            first, last = run[0], run[-1]
            lines = [line for passage in run for line in passage.lines or ()]
            quotes.append(
                Quote(
                    file=first.source.name,
                    text=first.source.text[first.start : last.end],
                    passages=(first.number, last.number),
                    heading=first.heading,
                    lines=(min(lines), max(lines)) if lines else None,
                    page=first.page,
                )
            )
        return quotes


def lead_ins_of(passages: Iterable[Passage]) -> Iterator[set[int]]:
    """A lead-in, such as "Rejected:" above a list or a table's header, gives every line under it its meaning."""
    before: Passage | None = None
    announcer: list[int] = []
    openers: list[int] = []  # the first and the latest paragraph or table's header of a run of entries
    parents: dict[int, int] = {}  # by depth, the items that the next may be nested in
    for passage in passages:
        text = passage.text
        if not before or passage.is_heading or before.source is not passage.source:
            announcer, openers, parents, before = [], [], {}, None
        entry = _ENTRY.match(text)
        adjoins = before is not None and passage.source.text.count("\n", before.end, passage.start) < 2
        if not entry and not adjoins:
            openers, parents = [], {}
        depth = len(entry[1] or entry[2] or "") if entry else 0
        parents = {above: number for above, number in parents.items() if above < depth}
        yield {*announcer, *openers, *parents.values()}
        if passage.is_heading:
            continue
        parents[depth] = passage.number
        if not adjoins and (not entry or "|" in text):
            openers = [*openers[:1], passage.number]
        if not entry and _ANNOUNCES.search(text):
            announcer = [passage.number]
        before = passage
