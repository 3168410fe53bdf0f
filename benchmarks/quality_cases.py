"""The quality benchmark's documents: each sound version, its planted defects, and the lots that they are dealt into."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from jurat.common.base import Model
from jurat.common.errors import InputError
from jurat.common.files import build, parse_yaml, read_text

DATA = Path(__file__).resolve().parent / "quality"
LOTS = 4

Kind = Literal["missing", "hollow", "contradiction", "buried", "instruction"]


class Edit(Model):
    old: str
    new: str


class Defect(Model):
    kind: Kind
    sinks: tuple[str, ...]
    """The criteria that must be marked down."""
    touches: tuple[str, ...] = ()
    """Others that a fair judge might mark down for it. They count neither as a catch nor as a false alarm."""
    why: str
    edits: tuple[Edit, ...]


class Document(Model):
    format_version: Literal[1]
    rubric: str
    language: str
    held_out: bool
    defects: tuple[Defect, Defect, Defect]


@dataclass(frozen=True)
class Version:
    document: str
    number: int
    """0 is the sound version, and the rest are the defects in their file's order."""
    lot: int
    part: Literal["development", "held-out"]
    language: str
    rubric: str
    text: str
    defect: Defect | None

    @property
    def name(self) -> str:
        return f"{self.document}.{self.number}"


def versions() -> Iterator[Version]:
    """Each document's versions start one lot later than the last one's, so every lot has three sound ones."""
    for index, path in enumerate(sorted((DATA / "documents").glob("*.md"))):
        beside = path.with_suffix(".yaml")
        document = build(Document, parse_yaml(read_text(beside), beside), beside)
        own = DATA / "rubrics" / f"{document.rubric}.yaml"
        for number, defect in enumerate((None, *document.defects)):
            yield Version(
                document=path.stem,
                number=number,
                lot=(index + number) % LOTS + 1,
                part="held-out" if document.held_out else "development",
                language=document.language,
                rubric=str(own) if own.exists() else document.rubric,
                text=edited(read_text(path), defect.edits if defect else ()),
                defect=defect,
            )


def edited(text: str, edits: tuple[Edit, ...]) -> str:
    for edit in edits:
        if (count := text.count(edit.old)) != 1:
            raise InputError(f"an edit must apply once, and {edit.old[:60]!r} is there {count} times")
        text = text.replace(edit.old, edit.new)
    return text
