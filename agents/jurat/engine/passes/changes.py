"""What changed between two versions of an artifact. Passages are known by their content, never by their number."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from jurat.artifact.leads import leads_of
from jurat.artifact.model import Artifact, Passage
from jurat.common.base import digest
from jurat.verdict.findings import Span, numbers, spans

Print = tuple[str, int]
"""A hash of all that a model is shown of one passage and of what it hangs from, and the passage's length."""

_MAX_PAIRS = 4_000_000
"""Matching takes a step for each pair of equal passages, and a text that repeats itself has very many."""


def prints_of(artifact: Artifact) -> list[Print]:
    own = [_hash(passage) for passage in artifact.passages]
    return [
        (digest([own[n - 1] for n in (*sorted(leads), p.number)])[:32] if leads else own[p.number - 1], p.end - p.start)
        for p, leads in zip(artifact.passages, leads_of(artifact), strict=True)
    ]


def _hash(passage: Passage) -> str:
    source, images = passage.source, [image.sha256 for image in passage.images]
    shown = (source.name, source.tier, source.subject, passage.heading, passage.text, images)
    return hashlib.sha256(repr(shown).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Changes:
    places: dict[int, int]
    """The number now of each earlier passage that is still there, moved or not."""
    new: frozenset[int]
    """The passages to be searched again: those added, reworded or moved, and those on either side of a cut."""
    share: float
    """How much of the text was added or removed, from 0 to 1."""

    def follow(self, earlier: Iterable[Span]) -> tuple[Span, ...]:
        """What is left of these ranges, numbered as now, in the order given."""
        return tuple(
            now for span in earlier for now in spans(self.places[n] for n in numbers([span]) if n in self.places)
        )

    def left_whole(self, earlier: Iterable[Span]) -> bool:
        return numbers(earlier) <= self.places.keys()


def compare(before: Sequence[Print], after: Sequence[Print]) -> Changes:
    if before == after:
        return Changes({number: number for number in range(1, len(after) + 1)}, frozenset(), 0)
    if len(before) * (len(after) - len(set(after))) > _MAX_PAIRS:
        return Changes({}, frozenset(range(1, len(after) + 1)), 1)
    places: dict[int, int] = {}
    added: dict[Print, list[int]] = {}
    new: set[int] = set()
    for kind, start, end, start_now, end_now in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        now = range(start_now + 1, end_now + 1)
        if kind == "equal":
            places.update(zip(range(start + 1, end + 1), now, strict=True))
        else:
            # A cut can change what the text beside it means, as when "We rejected these:" goes.
            new.update(now or {max(start_now, 1), min(start_now + 1, len(after))})
            for number in now:
                added.setdefault(after[number - 1], []).append(number)
    removed = 0
    for number, passage in enumerate(before, 1):
        if number not in places:
            if added.get(passage):
                places[number] = added[passage].pop(0)
            else:
                removed += passage[1]
    written = sum(length * len(where) for (_, length), where in added.items())
    return Changes(places, frozenset(new), max(removed / _length(before), written / _length(after)))


def _length(passages: Sequence[Print]) -> int:
    return max(sum(length for _, length in passages), 1)
