"""Reading an artifact: files, folders, globs and text in memory, into numbered passages."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from jurat.artifact.document import Block, Document, check_length, clean, label
from jurat.artifact.inputs import File, LeftOut, LinkedFiles, NotShown, gather
from jurat.artifact.metadata import describe
from jurat.artifact.model import Artifact, Image, Inline, Input, Passage, Source
from jurat.artifact.passages import passages_of
from jurat.artifact.readers import formats
from jurat.artifact.readers.formats import NothingToRead
from jurat.artifact.readers.images import Drawing, ImageReader
from jurat.artifact.risk_and_authors import authors
from jurat.common.errors import InputError
from jurat.common.files import blob_hash, one_line_end, read_bytes
from jurat.common.text import one_line
from jurat.verdict.findings import Unread


def read_artifact(inputs: Sequence[Input]) -> Artifact:
    """Read all of the inputs as one artifact, or raise `InputError`. What could not be read is in `unread`."""
    left_out: LeftOut = {}
    items = gather(inputs, left_out)
    # Image files come last, so that one which a document links to stands where the link does.
    images = _image_files(items)
    builder = _ArtifactBuilder(LinkedFiles(item.name for item in items if isinstance(item, File)))
    builder.unread += (
        Unread(file=name, what=f"left out, as it is {why.cause}", text=why.is_link) for name, why in left_out.items()
    )
    for item in items:
        if item not in images:
            builder.add(item)
    if not builder.sources:
        causes = [f"{unread.file}: {unread.what}" for unread in builder.unread]
        causes += (f"{image.name}: an image is read only beside a document" for image in images)
        raise InputError("\n".join(["Nothing to review.", *causes[:10]]))
    for image in images:
        if image.name not in builder.linked.attachments:
            builder.add(image, is_image=True)
    unread = tuple(dict.fromkeys([*builder.unread, *builder.includes_left_out()]))
    return Artifact(tuple(builder.sources), tuple(builder.passages), unread, builder.linked.attachments)


def _image_files(items: list[File | Inline]) -> list[File]:
    """An SVG is an image beside a document. By itself, it is code to review."""
    files = [item for item in items if isinstance(item, File)]
    images = [file for file in files if formats.is_image(file.name)]
    drawings = [file for file in files if file.name.lower().endswith(".svg")]
    return images + drawings if len(images) + len(drawings) < len(items) else images


def _content(item: File | Inline) -> bytes:
    if isinstance(item, Inline):
        return clean(item.text).encode()
    if item.folder and not os.path.isfile(item.name):  # noqa: PTH113 (Path's can raise)
        raise NothingToRead(item.name, "not a regular file", text=True)
    return read_bytes(Path(item.name))


def _open(item: File | Inline, data: bytes) -> Document:
    if isinstance(item, Inline):
        return formats.read_text(one_line_end(data.decode().removeprefix("\ufeff")), item.name)
    return formats.read_file(data, item.name)


class _ArtifactBuilder:
    def __init__(self, linked: LinkedFiles) -> None:
        self.sources: list[Source] = []
        self.passages: list[Passage] = []
        self.unread: list[Unread] = []
        self.linked = linked
        self._image_reader = ImageReader(linked)
        self._characters = 0
        self._includes: list[tuple[str, str]] = []

    def add(self, item: File | Inline, *, is_image: bool = False) -> None:
        name = clean(item.name)
        try:
            data = _content(item)
            document = formats.read_image(data, name) if is_image and data else _open(item, data)
        except NothingToRead as error:
            if isinstance(item, Inline) or not item.folder:
                raise InputError(str(error)) from None
            self.unread.append(error.unread)
            return
        images = self._images(document, item)
        self._characters += len(document.text)
        check_length(self._characters, name)
        self.unread += (Unread(file=name, what=clean(what), text=False, unseen_image=True) for what in document.unseen)
        self.unread += (Unread(file=name, what=clean(what), text=is_text) for what, is_text in document.unread)
        self.linked.attachments |= document.attachments
        self._includes += ((name, link) for link in document.includes if isinstance(item, File))
        source = _source(name, data, document)
        self.sources.append(source)
        self.passages += passages_of(source, document, images, after=len(self.passages))

    def includes_left_out(self) -> Iterator[Unread]:
        """An include is never followed, since it could name any file. So the user has to name it too."""
        read = {os.path.realpath(source.name) for source in self.sources} if self._includes else set()
        for name, link in self._includes:
            path = Path(link.lstrip("/")) if link.startswith("/") else Path(name).parent / link
            if os.path.isfile(path) and os.path.realpath(path) not in read:  # noqa: PTH113 (Path's can raise)
                yield Unread(file=name, what=f"the included file {label(link)}. Name it too", text=True)

    def _images(self, document: Document, item: File | Inline) -> list[tuple[int, Image]]:
        """The document's images, each with its place in the text. The words of an SVG are added to the text."""
        images = []
        name = clean(item.name)
        tried: set[str | bytes] = set()
        for picture in document.pictures:
            if picture.content in tried and not picture.may_hold_text:
                continue
            tried.add(picture.content)
            shown = label(picture.label.partition(",")[0] if picture.label.startswith("data:") else picture.label)
            try:
                image = self._image_reader.read(picture, Path(name).parent if isinstance(item, File) else Path())
            except NotShown as cause:
                if isinstance(item, File) and formats.is_image(name) and not item.folder:
                    raise InputError(f"{name}: {cause}") from None
                what = f"image {shown}: {cause}"
                self.unread.append(
                    Unread(file=name, what=what, text=picture.may_hold_text, unseen_image=cause.may_matter)
                )
                continue
            if isinstance(image, Drawing):
                _add_words(document, picture.at, shown, image)
            elif image:
                images.append((picture.at, image))
        return images


def _source(name: str, data: bytes, document: Document) -> Source:
    first_heading = next((block.heading for block in document.blocks if block.is_heading), "")
    return Source(
        name,
        document.text,
        blob_hash(data),
        metadata=describe([*document.fields, ("title", first_heading)]),
        authors=authors(document.fields, name),
        fields=tuple(document.fields),
        tables=tuple(document.tables),
    )


def _add_words(document: Document, at: int, shown: str, drawing: Drawing) -> None:
    """At the end, so that no place in the file's own text moves."""
    if drawing.unseen:
        document.unseen.append(f"image {shown}: an SVG drawing, which no model takes. Link a PNG of it")
    else:
        document.unread.append((f"the drawing of the SVG {shown} (any words in it were read)", False))
    line = document.text.count("\n", 0, at) + 1
    words = drawing.words
    ends = [*(block.start for block in words.blocks), len(words.text)][1:]
    for kind in ("own", "hidden"):
        texts = [words.text[b.start : end] for b, end in zip(words.blocks, ends, strict=True) if b.kind == kind]
        if texts:
            lines = (line, line) if document.has_lines else None
            document.blocks.append(Block(len(document.text), f"Image {shown}", kind=kind, lines=lines))
            document.text += f"\n\n[words in the image {shown}] {one_line(' '.join(texts))}"
