"""One row of a data set, with each of its columns understood."""

import json
import os
import pickle
import re
import weakref
from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import PurePath
from tempfile import TemporaryFile
from threading import Lock
from typing import Any

from jurat.artifact.dataset.criteria import EMPTY_OUTPUT, OwnCriterion
from jurat.artifact.dataset.values import Message, has_reply
from jurat.artifact.model import Inline
from jurat.common.base import digest

_SEEN = re.compile(r"[^\s\0\u200b-\u200f\u2060\ufeff]")


@dataclass(frozen=True, slots=True)
class DataRow:
    line: int
    """In its file, or its place in a list, from 1."""
    id: str = ""
    """Blank if the row gives none."""
    problem: str = ""
    """Why it can't be read, with its line. Only `line`, `id` and `columns` are then set."""
    output: str | None = None
    """Blank if the model wrote nothing, and None if the row has no such column."""
    conversation: list[Message] | None = None
    preamble: dict[str, Any] = field(default_factory=dict)
    """The conversation's system prompt and tools, where they are not among its messages."""
    paths: tuple[str, ...] = ()
    """The artifact's files, from the data set's folder, in place of an output."""
    input: str | None = None
    sources: tuple[str, ...] | None = None
    """None if the row gives none, and empty if it says that there are none."""
    context_files: tuple[str, ...] = ()
    reference: str | None = None
    criteria: tuple[OwnCriterion, ...] = ()
    authors: tuple[str, ...] = ()
    details: dict[str, str] = field(default_factory=dict)
    """Of `rubric`, `title`, `owner`, `type` and `risk`, those that it gives."""
    others: dict[str, Any] = field(default_factory=dict)
    """The columns that mean nothing to Jurat, as they were typed. They go to no model."""
    columns: dict[str, Any] = field(default_factory=dict)
    """What comes back with the results: `others`, with the author's and the details' columns."""

    def name_in(self, dataset: str) -> str:
        return self.id or f"{PurePath(dataset).stem}-{self.line}"

    def key(self, seen: Counter[str]) -> str:
        """In place of an id: the same in another file that has this task, wherever it stands there."""
        opening = takewhile(lambda message: not has_reply([message]), self.conversation or ())
        task = digest(self.input or [*opening] or self.sources)[:16]
        seen[task] += 1
        return f"{task}-{seen[task]}"

    @property
    def is_empty(self) -> bool:
        """The model wrote nothing, which is a failure and no bad input."""
        return self.output is not None and not _SEEN.search(self.output) and not self.conversation

    @property
    def artifact(self) -> tuple[Inline, ...]:
        """Under names that are the same for every row, so that what a model is sent depends on the text alone."""
        parts = []
        if self.conversation:
            whole = self.preamble | {"messages": self.conversation} if self.preamble else self.conversation
            parts.append(Inline(json.dumps(whole, ensure_ascii=False, indent=1), "conversation.json"))
        if self.output is not None:
            parts.append(Inline(EMPTY_OUTPUT if self.is_empty else self.output, "output.md"))
        return tuple(parts)

    @property
    def context(self) -> tuple[Inline, ...] | None:
        if self.sources is None:
            return None
        return tuple(Inline(text, f"source-{number}.txt") for number, text in enumerate(self.sources, 1))


class RowFile:
    """Rows set aside in a temporary file, so that a large data set takes little memory."""

    def __init__(self) -> None:
        self._file, self._lock = TemporaryFile(), Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, row: DataRow) -> int:
        """The offset at which it can be found again."""
        with self._lock:
            offset = self._file.seek(0, os.SEEK_END)
            pickle.dump(row, self._file)
        return offset

    def at(self, offset: int) -> DataRow:
        with self._lock:
            self._file.seek(offset)
            row: DataRow = pickle.load(self._file)
        return row
