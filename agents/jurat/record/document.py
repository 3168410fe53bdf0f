"""The record's own copy of what was read, with all that a page needs to show it."""

import base64
import io
from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from pydantic import Field

from jurat.artifact.model import Artifact, Image, Passage
from jurat.common.base import Model
from jurat.verdict.findings import Part

MAX_PICTURE = 150_000
"""In bytes. A larger image is kept as a smaller copy."""
MAX_PICTURES = 3_000_000
"""In characters, for one artifact. Past this, a page only says that an image stood there."""
_SIDE = 1100


class Layout(Model):
    """What a passage's text does not say about it."""

    kind: Literal["own", "background", "hidden"] = "own"
    turn: int | None = None
    page: int | None = None
    line: int | None = None
    """Its first line, where that is not its line in the text, as in a diff."""
    level: int | None = None
    """Of a heading in extracted text, from 1."""
    images: tuple[str, ...] = ()
    """As `data:` URIs."""


class DocumentFile(Model):
    """A file's text as it was reviewed, so that the record can be read when the file has changed or gone."""

    name: str
    text: str
    first: int
    """The number of its first passage."""
    passages: tuple[tuple[int, int], ...]
    """Where each passage starts and ends in the text, in characters."""
    part: Part = "artifact"
    has_lines: bool = True
    """False where the text was extracted, so that its lines are not the file's."""
    layout: dict[int, Layout] = Field(default_factory=dict)
    """By passage number, for those that have any."""

    def extent(self, number: int) -> tuple[int, int]:
        """Where the passage with this number starts and ends."""
        return self.passages[number - self.first]

    def lines_of(self, start: int, end: int) -> tuple[int, int]:
        """The first and last line of these characters, in the text as it is kept."""
        first = self.text.count("\n", 0, start) + 1
        return first, first + self.text.count("\n", start, end)

    def passage_texts(self) -> dict[int, str]:
        return {number: self.text[start:end] for number, (start, end) in enumerate(self.passages, self.first)}


def document_of(artifact: Artifact, part: Part = "artifact") -> Iterator[DocumentFile]:
    pictures = dict(_pictures(artifact))
    for _, group in groupby(artifact.passages, lambda passage: passage.source.name):
        passages = list(group)
        yield DocumentFile(
            name=passages[0].source.name,
            text=passages[0].source.text,
            first=passages[0].number,
            passages=tuple((passage.start, passage.end) for passage in passages),
            part=part,
            has_lines=any(passage.lines for passage in passages),
            layout=dict(_layouts(passages, pictures)),
        )


def _layouts(passages: list[Passage], pictures: dict[int, tuple[str, ...]]) -> Iterator[tuple[int, Layout]]:
    default, line, counted = Layout(), 1, 0
    for passage in passages:
        line, counted = line + passage.source.text.count("\n", counted, passage.start), passage.start
        layout = Layout(
            kind=passage.kind,
            turn=passage.turn,
            page=passage.page,
            line=passage.lines[0] if passage.lines and passage.lines[0] != line else None,
            level=passage.heading.count(" > ") + 1 if passage.is_heading and not passage.lines else None,
            images=pictures.get(passage.number, ()),
        )
        if layout != default:
            yield passage.number, layout


def _pictures(artifact: Artifact) -> Iterator[tuple[int, tuple[str, ...]]]:
    room = MAX_PICTURES
    for passage in (passage for passage in artifact.passages if passage.images):
        uris = tuple(map(_data_uri, passage.images))
        if (room := room - sum(map(len, uris))) < 0:
            return
        yield passage.number, uris


def _data_uri(image: Image) -> str:
    media_type, data = image.media_type, image.data
    if len(data) > MAX_PICTURE:
        from PIL import Image as Pillow

        with Pillow.open(io.BytesIO(data)) as opened:
            opened.thumbnail((_SIDE, _SIDE))
            opened.save(smaller := io.BytesIO(), "WEBP", quality=75, method=1)
        media_type, data = "image/webp", smaller.getvalue()
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
