"""Reading an artifact: files, folders, globs and text in memory, into numbered passages."""

import os
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path

from jurat.artifact import formats, metadata
from jurat.artifact.document import Document, check_length, clean, label
from jurat.artifact.formats import NothingToRead
from jurat.artifact.images import Gallery, NotShown
from jurat.artifact.inputs import File, gather, within_reach
from jurat.artifact.model import Artifact, Image, Inline, Passage, Source
from jurat.artifact.passages import divide
from jurat.common.errors import InputError
from jurat.common.files import blob_hash, decode, read_bytes
from jurat.verdict.findings import Unread


def read_artifact(inputs: Sequence[str | os.PathLike[str] | Inline]) -> Artifact:
    """Read all of the inputs as one artifact, or raise `InputError`. What could not be read is in `unread`."""
    items = gather(inputs)
    # Image files come last, so that one which a document links to stands where the link does.
    images = [item for item in items if isinstance(item, File) and formats.is_image(item.name)]
    reading = _Reading()
    for item in items:
        if item not in images:
            reading.add(item)
    if not reading.sources:
        causes = [f"{unread.file}: {unread.what}" for unread in reading.unread]
        causes += (f"{image.name}: an image is read only beside a document" for image in images)
        raise InputError("\n".join(["Nothing to review.", *causes[:10]]))
    for image in images:
        if image.name not in reading.gallery.attachments:
            reading.add(image)
    unread = tuple(dict.fromkeys(reading.unread))
    return Artifact(tuple(reading.sources), tuple(reading.passages), unread, reading.gallery.attachments)


def _open(item: File | Inline) -> tuple[Document, bytes]:
    if isinstance(item, Inline):
        data = clean(item.text).encode()
        return formats.read_text(decode(data, item.name), item.name), data
    path = Path(item.name)
    if item.folder and not within_reach(path, item.folder):
        raise NothingToRead(item.name, "a link that leads out of the folder", text=True)
    if item.folder and not os.path.isfile(path):  # noqa: PTH113 (Path's can raise)
        raise NothingToRead(item.name, "not a regular file", text=True)
    data = read_bytes(path)
    return formats.read_file(data, item.name), data


class _Reading:
    def __init__(self) -> None:
        self.sources: list[Source] = []
        self.passages: list[Passage] = []
        self.unread: list[Unread] = []
        self.gallery = Gallery()
        self._characters = 0

    def add(self, item: File | Inline) -> None:
        name = clean(item.name)
        try:
            document, data = _open(item)
        except NothingToRead as error:
            if isinstance(item, Inline) or not item.folder:
                raise InputError(str(error)) from None
            self.unread.append(Unread(file=name, what=error.cause, text=error.text))
            return
        text = document.text
        self._characters += len(text)
        check_length(self._characters, name)
        self.unread += (Unread(file=name, what=clean(what), text=is_text) for what, is_text in document.unread)
        first_heading = next((block.heading for block in document.blocks if block.is_heading), "")
        described = metadata.describe([*document.fields, ("title", first_heading)])
        authors = metadata.authors(document.fields, name)
        source = Source(
            name,
            text,
            blob_hash(data),
            described,
            authors,
            fields=tuple(document.fields),
            tables=tuple(document.tables),
        )
        self.sources.append(source)

        spans = list(divide(document))
        images = self._images(document, item, [start for _, start, _ in spans])
        line, counted = 1, 0
        for index, (block, start, end) in enumerate(spans):
            first = line + text.count("\n", counted, start)
            line, counted = first + text.count("\n", start, end), end
            self.passages.append(
                Passage(
                    number=len(self.passages) + 1,
                    source=source,
                    start=start,
                    end=end,
                    heading=block.heading,
                    is_heading=block.is_heading,
                    lines=(first, line) if document.has_lines else block.lines,
                    page=block.page,
                    kind=block.kind,
                    turn=block.turn,
                    images=tuple(images.get(index, ())),
                )
            )

    def _images(self, document: Document, item: File | Inline, starts: list[int]) -> dict[int, list[Image]]:
        """The document's images, by the index of the passage where each stands."""
        images: dict[int, list[Image]] = {}
        name = clean(item.name)
        tried: set[str | bytes] = set()
        for picture in document.pictures:
            if picture.content in tried and not picture.may_hold_text:
                continue
            tried.add(picture.content)
            try:
                image = self.gallery.take(picture, Path(name).parent if isinstance(item, File) else Path())
            except NotShown as cause:
                if isinstance(item, File) and formats.is_image(name) and not item.folder:
                    raise InputError(f"{name}: {cause}") from None
                shown = picture.label.partition(",")[0] if picture.label.startswith("data:") else picture.label
                self.unread.append(Unread(file=name, what=f"image {label(shown)}: {cause}", text=picture.may_hold_text))
                continue
            if image:
                images.setdefault(max(bisect_right(starts, picture.at) - 1, 0), []).append(image)
        return images
