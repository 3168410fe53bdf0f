"""What judges are shown beside the artifact: the input, the sources and the reference."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from jurat.artifact.inputs import files_in, name_of
from jurat.artifact.model import Artifact, Inline, Input
from jurat.artifact.read import read_artifact
from jurat.common.base import several
from jurat.common.errors import InputError
from jurat.record.model import FileStamp

NO_SOURCES = Artifact(sources=(), passages=())

_FILE_NAME = re.compile(r"\S+|\S*[/\\].*|.*\.[A-Za-z]\w{0,7}")
"""One word, or a folder's name and more, or anything that ends in a file's extension."""


@dataclass(frozen=True)
class Context:
    """Each part is None where it was not given."""

    input: Artifact | None
    sources: Artifact | None
    reference: Artifact | None
    stamps: tuple[FileStamp, ...]


def read_context(input: object, sources: object, reference: object) -> Context:
    """`input` and `reference` are text, a `Path` or an `Inline`. An empty list of sources says that there are none."""
    given: dict[Literal["input", "context", "reference"], list[Input]] = {
        "input": _text_or_file("input", input),
        "context": list(_sources(sources)),
        "reference": _text_or_file("reference", reference),
    }
    read = {role: read_artifact(items) for role, items in given.items() if items}
    found_in = {file.name: name for name in _folders(given["context"]) for file in files_in(name)}
    stamps = (
        FileStamp(
            name=source.name,
            role=role,
            blob=source.blob,
            inline=source.name in inline_names(given[role]),
            found_in=found_in.get(source.name),
        )
        for role, part in read.items()
        for source in part.sources
    )
    no_sources = None if sources is None else NO_SOURCES
    return Context(read.get("input"), read.get("context", no_sources), read.get("reference"), tuple(stamps))


def _folders(items: list[Input]) -> list[str]:
    """Those that are folders or globs."""
    return [name_of(Path(item)) for item in items if not isinstance(item, Inline) and not Path(item).is_file()]


def inline_names(items: list[Input]) -> set[str]:
    return {item.name for item in items if isinstance(item, Inline)}


def _text_or_file(option: str, given: object) -> list[Input]:
    if isinstance(given, str):
        given = Inline(given, f"{option}.md")
    items = several(given)
    if wrong := [item for item in items if not isinstance(item, Inline | os.PathLike)]:
        raise InputError(f"{option} must be text, a Path or an Inline, not {type(wrong[0]).__name__}")
    return [item for item in items if not _is_blank(item)]


def _sources(given: object) -> Iterator[Input]:
    for number, item in enumerate(several(given), 1):
        if not isinstance(item, str | Inline | os.PathLike):
            raise InputError(f"context must hold paths or text, not {type(item).__name__}")
        source = Inline(item) if isinstance(item, str) and not _names_a_file(item) else item
        if isinstance(source, Inline) and source.name == Inline.name:
            source = replace(source, name=f"source-{number}.md")
        if not _is_blank(source):
            yield source


def _names_a_file(given: str) -> bool:
    """A mistyped name must be an error, and never be shown to the judges as if it were the source."""
    return "\n" not in given and (os.path.lexists(given) or bool(_FILE_NAME.fullmatch(given[:1000])))


def _is_blank(item: object) -> bool:
    return isinstance(item, Inline) and not item.text.strip()
