"""Which history a review continues, and which others hold people's decisions about the same artifact.

The index is a line for each saved record. It only says where to look, and is made again from the records if deleted.
"""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from glob import glob
from itertools import chain, count, islice, pairwise
from pathlib import Path
from zlib import crc32

from jurat.common.base import digest
from jurat.common.errors import InputError
from jurat.common.files import write_whole
from jurat.common.text import squeezed
from jurat.record.formats import load_record
from jurat.record.model import Record
from jurat.record.naming import file_stem, fresh_stem, is_row, scope_of, stated_id
from jurat.record.staleness import working_folder
from jurat.record.store.events import append_line
from jurat.record.store.history import History

FILE_NAME = ".index"
SKETCH, SKETCH_KEYS, SKETCHED_WORDS = 32, 4, 20_000
"""How many hashes stand for a text, how many of them it can be found by, and how far it is read for them."""
RIVALS = 20
"""How many of the histories that share a key are looked at, the newest first."""


@dataclass(frozen=True)
class _Line:
    name: str
    rubric: str
    scope: str
    inputs: list[str]
    id: str | None
    words: str
    decided: bool
    """People decided something on it, or it waits for them."""
    sketch: list[int]
    """The lowest hashes of its pairs of words, by which an edited text is still known."""
    parts: list[str] = field(default_factory=list)
    """The ids of its rubrics, if it has several."""

    @classmethod
    def of(cls, record: Record) -> "_Line":
        # A row's id and paths mean something only within its data set.
        own_id = None if record.stamp.row else record.stamp.given.id or stated_id(record)
        words = [squeezed(file.text) for file in record.document]
        return cls(
            name=file_stem(record),
            rubric=record.rubric.id,
            scope=digest(scope_of(record))[:16],
            inputs=[] if is_row(record) else list(record.stamp.inputs),
            id=own_id,
            words=digest([words, [file.blob for file in record.stamp.context_files]])[:32],
            decided=concerns_people(record),
            sketch=[] if is_row(record) else _sketch(record),
            parts=[part.id for part in record.rubric.parts],
        )

    @property
    def keys(self) -> list[tuple[str, ...]]:
        known_by = {"inputs": "\0".join(self.inputs), "id": self.id, "words": self.words}
        return [(self.rubric, kind, value) for kind, value in known_by.items() if value]

    @property
    def keys_by_rubric(self) -> list[tuple[str, ...]]:
        """What people said under one rubric holds wherever that one applies, alone or beside others."""
        return [(rubric, *key[1:]) for rubric in (self.rubric, *self.parts) for key in self.keys]

    @property
    def sketch_keys(self) -> list[tuple[str, ...]]:
        return [(self.rubric, "sketch", str(value)) for value in self.sketch[:SKETCH_KEYS]]

    def likeness(self, other: "_Line") -> float:
        """An estimate of the share of their text that they have in common."""
        sample = sorted({*self.sketch, *other.sketch})[:SKETCH]
        return len(set(sample).intersection(self.sketch, other.sketch)) / (len(sample) or 1)

    def is_gone(self, base: Path) -> bool:
        """Whether it had files, and none of them is there."""
        there = ((base / name).exists() or "*" in name or glob(name, root_dir=base) for name in self.inputs)  # noqa: PTH207
        return bool(self.inputs) and not any(there)

    def __bytes__(self) -> bytes:
        return json.dumps(vars(self)).encode() + b"\n"


def concerns_people(record: Record) -> bool:
    return bool(record.findings.decisions or record.findings.holds) or record.findings.risk != "normal"


def _sketch(record: Record) -> list[int]:
    words = chain.from_iterable(file.text.split(maxsplit=SKETCHED_WORDS) for file in record.document)
    pairs = pairwise(islice(words, SKETCHED_WORDS))
    return sorted({crc32(f"{first} {second}".encode()) for first, second in pairs})[:SKETCH]


class Index:
    """Use it while holding the folder's lock."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / FILE_NAME
        self._forget()

    def _forget(self) -> None:
        self._read, self._last = 0, b""
        self._latest: dict[str, _Line] = {}
        self._names: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        self._decided: dict[tuple[str, ...], set[str]] = defaultdict(set)

    def name_for(self, record: Record) -> str:
        """That of the history with its id, or else its paths, or else of a file much like it that is gone."""
        if is_row(record):
            return fresh_stem(record)
        new = _Line.of(record)
        names = dict.fromkeys(
            name for key in (*new.keys, *new.sketch_keys) for name in islice(reversed(self._names.get(key, {})), RIVALS)
        )
        others = [line for name in names if (line := self._latest[name]).scope == new.scope]
        same_id = [line for line in others if line.id == new.id and new.id]
        same_paths = [line for line in others if line.inputs == new.inputs and new.inputs]
        # Two files may state one id, as when both come from a template, so only an id that the user gave joins them.
        if same := [*(same_id if record.stamp.given.id else ()), *same_paths]:
            return same[0].name
        if new.inputs:
            base = working_folder(record, self._path)
            gone = [line for line in others if line.is_gone(base)]
            alike = [line for line in gone if line.words == new.words or line.likeness(new) >= 1 / 2]
            if moved := [line for line in gone if line in same_id] or sorted(alike, key=new.likeness, reverse=True):
                return moved[0].name
        stems = (fresh_stem(record, attempt) for attempt in count())
        return next(stem for stem in stems if stem not in self._latest or not new.inputs)

    def decided_about(self, record: Record) -> set[str]:
        """The histories with a decision or a risk mark about these paths, this id or these words."""
        if not self._decided:
            return set()
        line = _Line.of(record)
        keys = [key for key in line.keys_by_rubric if key[1] != "id" or record.stamp.given.id]
        return {name for key in keys for name in self._decided.get(key, ())}

    def add(self, record: Record) -> None:
        if concerns_people(record) or not is_row(record):
            append_line(self._path, bytes(_Line.of(record)))

    def catch_up(self) -> None:
        """Read the lines that were added since the last look, by this process or another."""
        if not self._path.exists():
            write_whole(self._path, self._from_records())
        with self._path.open("rb") as file:
            file.seek(self._read - len(self._last))
            if file.read(len(self._last)) != self._last:  # it is another file now
                self._forget()
                file.seek(0)
            for text in file:
                self._read, self._last = self._read + len(text), text
                with suppress(ValueError, TypeError):  # a crash cut it short, before its record was saved
                    self._learn(_Line(**json.loads(text)))

    def _learn(self, line: _Line) -> None:
        self._latest[line.name] = line
        for key in (*line.keys, *line.sketch_keys):
            self._names[key].pop(line.name, None)
            self._names[key][line.name] = None
        for key in line.keys_by_rubric if line.decided else ():
            self._decided[key].add(line.name)

    def _from_records(self) -> bytes:
        lines: list[bytes] = []
        for history in sorted(self._folder.glob("history/*/")):  # decisions outlive the review that they were made on
            lines += (bytes(_Line.of(kept.record)) for kept in reversed(History(self._folder, history.name).decided()))
        for path in sorted(self._folder.glob("*.json")):
            with suppress(InputError):
                if file_stem(record := load_record(path)) == path.stem:
                    lines.append(bytes(_Line.of(record)))
        return b"".join(lines)


_index_at = lru_cache(maxsize=16)(Index)


def index_of(folder: Path) -> Index:
    index = _index_at(folder.absolute())
    index.catch_up()
    return index
