"""What changed between two versions of an artifact. Passages are known by their content, never by their number."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from math import log

from jurat.artifact.model import Artifact, Passage
from jurat.common.base import digest
from jurat.engine.passes.places import moved
from jurat.verdict.findings import Candidate, Place, Span, numbers, spans

Fingerprint = tuple[str, int]
"""A hash of all that a model is shown of one passage and of its lead-ins, and the passage's length."""

_MAX_PAIRS = 4_000_000
"""Matching takes a step for each pair of equal passages, and a text that repeats itself has very many."""
MOST_RELATED = 12
"""How many distant passages are shown with each edit, for what it may contradict."""


def fingerprints_of(artifact: Artifact) -> list[Fingerprint]:
    own = [_hash(passage) for passage in artifact.passages]
    return [
        (digest([own[n - 1] for n in (*lead_ins, p.number)])[:32] if lead_ins else own[p.number - 1], p.end - p.start)
        for p, lead_ins in zip(artifact.passages, artifact.lead_ins, strict=True)
    ]


def _hash(passage: Passage) -> str:
    source, images = passage.source, [image.sha256 for image in passage.images]
    shown = (source.name, source.tier, source.subject, passage.heading, passage.text, images)
    return hashlib.sha256(repr(shown).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Revision:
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

    @property
    def new_ranges(self) -> tuple[Span, ...]:
        return spans(self.new)

    def follow_candidate(self, candidate: Candidate, artifact: Artifact) -> Candidate | None:
        """The candidate at today's places. None if the text of either side has changed."""

        def follow(place: Place) -> Place | None:
            if place.part != "artifact":
                return place
            number = self.places.get(place.passage)
            return moved(place, artifact.passages, number) if number else None

        sides = {side: tuple(map(follow, getattr(candidate, side))) for side in ("places", "conflicts_with")}
        return None if any(None in places for places in sides.values()) else candidate.model_copy(update=sides)


def around(artifact: Artifact, passages: Iterable[int]) -> set[int]:
    """These passages and their neighbours."""
    return {n for number in passages for n in (number - 1, number, number + 1) if 1 <= n <= len(artifact.passages)}


def related(artifact: Artifact, new: frozenset[int]) -> set[int]:
    """The unchanged passages that share most rare words with each run of new ones."""
    words = {passage.number: set(re.findall(r"\w+", passage.text.casefold())) for passage in artifact.passages}
    seen_in = Counter(word for found in words.values() for word in found)
    # A word that stands in a tenth of the text says nothing about which passage is meant.
    rarity = {word: log(len(words) / count) for word, count in seen_in.items() if count <= max(len(words) / 10, 3)}
    chosen: set[int] = set()
    for run in spans(new):
        telling = set().union(*(words[number] for number in numbers([run]))) & rarity.keys()
        shared = {
            n: sum(rarity[word] for word in sorted(found & telling)) for n, found in words.items() if n not in new
        }
        chosen.update(sorted(filter(shared.get, shared), key=lambda number: -shared[number])[:MOST_RELATED])
    return chosen


def compare(before: Sequence[Fingerprint], after: Sequence[Fingerprint]) -> Revision:
    if before == after:
        return Revision({number: number for number in range(1, len(after) + 1)}, frozenset(), 0)
    if len(before) * (len(after) - len(set(after))) > _MAX_PAIRS:
        return Revision({}, frozenset(range(1, len(after) + 1)), 1)
    places: dict[int, int] = {}
    added: dict[Fingerprint, list[int]] = {}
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
    return Revision(places, frozenset(new), max(removed / _length(before), written / _length(after)))


def _length(passages: Sequence[Fingerprint]) -> int:
    return max(sum(length for _, length in passages), 1)
