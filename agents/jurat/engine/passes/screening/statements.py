"""An artifact as the statements that the embedded models read, and which of them they can't: they know only English."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

from jurat.artifact.model import Artifact, Passage
from jurat.artifact.readers.formatting import without_struck

MAX_CHARACTERS = 400
"""A longer sentence becomes several statements, so that all of it is read."""
_MAX_LABEL = 80

_BULLET = re.compile(r"\s*(?:[-*+\u2022]|\d{1,2}[.)])\s+")
_FIELD = re.compile(r"[*_\s]*\w[\w /()'-]{0,40}[*_]*:(?:[*_]|\s|$)")
_RULE = re.compile(r"[\s|:=*_+-]*|\s*(?:```|~~~).*")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()\s]*\)")
_MARKS = re.compile(r"[*`]|(?<!\w)_+|_+(?!\w)|^[#>\s]+", re.M)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|vs)\.)(?<!e\.g\.)(?<!i\.e\.)\s+(?=[^a-z\s])")
_BOLD_LEAD_IN = re.compile(r"^\s*[*_]{2}([^*_]{1,40})\.[*_]{2}(?=\s+\S)")
_LEAD_IN = re.compile(r"((?:[^\s:.]{1,25} ){0,3}[^\s:.]{1,25}): (.+)")
_NUMBERING = re.compile(r"^[\d.]+\s+")
_MIN_BYTES = 40
"""Names and labels are shorter than this, and their language says nothing about the document's."""
_SURE = 0.9


@dataclass(frozen=True)
class Statement:
    passage: int
    label: str
    """The heading, field name or lead-in above it."""
    words: str

    @property
    def text(self) -> str:
        return f"{self.label}: {self.words}" if self.label else self.words


def statements(artifact: Artifact) -> list[Statement]:
    """Everything that the artifact says, in order. A bare heading says nothing."""
    found: list[Statement] = []
    # These judges only ever give credit, and only the artifact's own visible words earn it.
    own = (passage for passage in artifact.passages if passage.kind == "own")
    for _, group in groupby(own, lambda p: (p.source.name, p.heading, p.is_heading)):
        section = list(group)
        if not section[0].is_heading:
            found += _section(section)
        elif ":" in section[0].text or len(section[0].text) > _MAX_LABEL:
            found += _sentences(section[0].number, "", without_struck(section[0].text))
    return found


def _section(passages: list[Passage]) -> Iterator[Statement]:
    heading, lead_in = _heading(passages[0]), ""
    for number, block, listed in _blocks(passages):
        label, words = lead_in or heading, _plain(_BOLD_LEAD_IN.sub(r"\1:", block))
        if match := _LEAD_IN.fullmatch(words):
            label, words = f"{label}, {match[1]}" if label else match[1], match[2]
        # Plain text, PDF and email have their headings as short lines.
        is_short = not listed and not match and len(words.split()) <= 3
        is_heading = is_short and (words.endswith(":") or (words[-1:].isalpha() and not label))
        if not is_heading:
            yield from _sentences(number, label, words)
        if not listed:
            introduces = is_heading or (words.endswith(":") and len(words) <= _MAX_LABEL)
            lead_in = words.rstrip(":") if introduces else ""


def _heading(passage: Passage) -> str:
    """The two nearest headings. A long title is left out: it would lend its subject to every sentence."""
    path = passage.heading.split(" > ")
    is_title = path[0] == passage.source.metadata.get("title") and (len(path) > 1 or len(path[0].split()) > 3)
    if is_title or path[0] == "Front matter":
        path = path[1:]
    return ", ".join(_NUMBERING.sub("", name)[:_MAX_LABEL] for name in path[-2:])


def _blocks(passages: list[Passage]) -> list[tuple[int, str, bool]]:
    """Each paragraph, list item, field and table row: its passage, its text, and whether it is part of a list."""
    blocks: list[tuple[int, str, bool]] = []
    columns: list[str] = []
    for passage in passages:
        is_open = False
        for line in without_struck(passage.text).split("\n"):
            if _RULE.fullmatch(line):
                is_open = False
            elif line.lstrip().startswith("|"):
                cells = [_plain(cell) for cell in line.strip().strip("|").split("|")]
                blocks.append((passage.number, _row(cells, columns), True))
                columns, is_open = columns or cells, False
            elif (bullet := _BULLET.match(line)) or not is_open or _starts_field(line, blocks[-1][1]):
                blocks.append((passage.number, line[bullet.end() if bullet else 0 :], bool(bullet)))
                columns, is_open = [], True
            else:
                blocks[-1] = (passage.number, f"{blocks[-1][1]}\n{line}", blocks[-1][2])
    return blocks


def _starts_field(line: str, before: str) -> bool:
    """Whether this is a `Name: value` line, and not wrapped prose that happens to hold a colon."""
    return bool(_FIELD.match(line)) and (not line.lstrip()[0].islower() or bool(_FIELD.match(before)))


def _row(cells: list[str], columns: list[str]) -> str:
    if len(cells) == 2:
        return ": ".join(cells)
    if len(cells) != len(columns):
        return ", ".join(cells)
    return ", ".join(f"{column} = {cell}" for column, cell in zip(columns, cells, strict=True))


def _sentences(passage: int, label: str, block: str) -> Iterator[Statement]:
    for sentence in _SENTENCE_END.split(_plain(block)):
        for words in textwrap.wrap(sentence, MAX_CHARACTERS):
            if any(character.isalnum() for character in words):
                yield Statement(passage, label, words)


def _plain(markup: str) -> str:
    return " ".join(_MARKS.sub("", _LINK.sub(r"\1", markup)).split())


def foreign_passages(statements: Sequence[Statement]) -> list[int]:
    """The passages that are not in English, or all of them if the text as a whole is not."""
    passages = {
        number: " ".join(statement.words for statement in group)
        for number, group in groupby(statements, lambda statement: statement.passage)
    }
    found = [number for number, text in passages.items() if _is_foreign(text)]
    if not found and _is_foreign(" ".join(statement.text for statement in statements)[:20_000]):
        return list(passages)
    return found


def _is_foreign(text: str) -> bool:
    if len(text.encode()) < _MIN_BYTES:
        return False
    # Close relatives, such as Danish and Norwegian, share their probability, so no one language need be sure.
    ranking = _identifier().rank(text)
    return dict(ranking)["en"] < 1e-3 and sum(chance for _, chance in ranking[:3]) > _SURE and ranking[0][0] != "zxx"


@cache
def _identifier() -> Any:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
