"""What two reviews have in common: their inputs, panel, words and defects. White space is no part of words."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import get_args

from jurat.common.base import digest
from jurat.common.text import squeezed
from jurat.record.document import DocumentFile
from jurat.record.model import Record, Since
from jurat.verdict.findings import Part, Place, numbers
from jurat.verdict.model import Defect

SURELY_ALIKE, PROBABLY_ALIKE = 0.7, 0.4
"""The share of their words that two sentences have in common, where they name the same absence."""

Range = tuple[Part, int, int]
"""Where words lie in a part's text, once its files are joined and its white space is taken out."""


def inputs_of(record: Record) -> object:
    return record.stamp.files, record.stamp.rubric.hash


def panel_of(record: Record) -> object:
    """Who was asked, and how."""
    return record.stamp.prompts, record.stamp.models, record.artifact.authors, record.stamp.calibration


def basis(record: Record) -> object:
    """All that a person's decision rests on: the inputs, who was asked, and every answer to the letter."""
    answers = record.findings.model_dump(mode="json", exclude={"decisions", "earlier_rounds", "holds"})
    rounds = [(earlier.blob, earlier.status) for earlier in record.findings.earlier_rounds]
    return inputs_of(record), panel_of(record), answers, rounds


def _words_hash(record: Record) -> str:
    """Equal for two reviews of the same words and linked images, whatever the files are called."""
    texts = [(file.part, squeezed(file.text)) for file in (*record.document, *record.context)]
    return digest([texts, sorted(file.blob for file in record.stamp.files if file.role == "image")])


def is_revision(earlier: Record, record: Record) -> bool:
    """Texts that are given in memory with no id all have one name, though most have nothing to do with each other."""
    if record.stamp.inputs or record.stamp.given.id:
        return True
    return not set(Wording(earlier).passages.values()).isdisjoint(Wording(record).passages.values())


def same_question(earlier: Record, record: Record) -> bool:
    """The same words on the same rubric, though white space or the files' names may differ."""
    if earlier.stamp.rubric.hash != record.stamp.rubric.hash or record.stamp.reassess:
        return False
    if not earlier.context and earlier.stamp.context_files:  # only its hashes were kept
        blobs = [[file.blob for file in each.stamp.context_files] for each in (earlier, record)]
        return blobs[0] == blobs[1] and _words_hash(earlier) == _words_hash(record.model_copy(update={"context": ()}))
    return _words_hash(earlier) == _words_hash(record)


class Wording:
    """A record's text without its white space."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self._files = (*record.document, *record.context)

    @cached_property
    def parts(self) -> dict[Part, str]:
        return {part: "".join(squeezed(f.text) for f in self._files if f.part == part) for part in get_args(Part)}

    @cached_property
    def passages(self) -> dict[int, str]:
        """The artifact's, by number."""
        return {number: squeezed(text) for f in self.record.document for number, text in f.passage_texts().items()}

    def evidence(self, criterion: str) -> set[str]:
        """The passages that anyone cited for it."""
        results = (result for result in self.record.criteria if result.id == criterion)
        cited = (quote.passages for result in results for quote in result.evidence)
        return {self.passages[number] for number in numbers(cited) if number in self.passages}

    def range(self, place: Place, start: int, end: int) -> Range:
        """Of these characters of the place's file."""
        before = 0
        for file in (file for file in self._files if file.part == place.part):
            if file.name == place.file:
                before += len(squeezed(file.text[:start]))
                return place.part, before, before + len(squeezed(file.text[start:end]))
            before += len(squeezed(file.text))
        return place.part, 0, 0

    def file_of(self, place: Place) -> DocumentFile | None:
        return next((file for file in self._files if (file.part, file.name) == (place.part, place.file)), None)


class Edit:
    """From one review's text to another's."""

    def __init__(self, before: Wording, after: Wording) -> None:
        self.before, self.after = before, after
        self._follow = cache(self._search)
        self._locate = cache(lambda place: after.range(place, place.start, place.end))

    @property
    def same_words(self) -> bool:
        return self.before.parts["artifact"] == self.after.parts["artifact"]

    def changed_evidence(self, criterion: str) -> bool:
        """A passage that was there all along, and is only newly cited or no longer cited, is no change."""
        gone = any(text not in self.after.parts["artifact"] for text in self.before.evidence(criterion))
        return gone or any(text not in self.before.parts["artifact"] for text in self.after.evidence(criterion))

    def untouched(self, defect: Defect) -> bool:
        """Whether the words of both its sides are still there."""
        return all(map(self._follow, (*defect.places, *defect.conflicts_with)))

    def pairs(self, earlier: Sequence[Defect], *, loosely: bool = False) -> dict[str, Defect]:
        """For each earlier defect that was raised again, by its id: the one that it now is. The surest match first.

        `loosely` is for telling what remains. A person's ruling must never pass to another defect.
        """
        tests: list[Callable[[Defect, Defect], bool]] = [
            lambda old, new: old.id == new.id and self._overlap(old, new),
            lambda old, new: old.criterion == new.criterion and self._overlap(old, new),
        ]
        if loosely:
            tests += [lambda old, new: bool(old.places) and self._overlap(old, new), _probably_same]
        paired, free = dict[str, Defect](), list(self.after.record.defects)
        for same in tests:
            for old in earlier:
                if old.id not in paired and (new := next((new for new in free if same(old, new)), None)):
                    paired[old.id] = new
                    free.remove(new)
        return paired

    def _overlap(self, old: Defect, new: Defect) -> bool:
        if not old.places or not new.places:
            return old.places == new.places and _likeness(old.what, new.what) >= SURELY_ALIKE
        if not (old.conflicts_with and new.conflicts_with):
            return self._meet(old.places, new.places)
        as_before = self._meet(old.places, new.places) and self._meet(old.conflicts_with, new.conflicts_with)
        return as_before or (self._meet(old.places, new.conflicts_with) and self._meet(old.conflicts_with, new.places))

    def _meet(self, old: Iterable[Place], new: Iterable[Place]) -> bool:
        """Whether two of them share half of the shorter one's words, since a model quotes differently each time."""
        return any(
            part == other_part and 2 * (min(end, other_end) - max(start, other)) >= min(end - start, other_end - other)
            for part, start, end in filter(None, map(self._follow, old))
            for other_part, other, other_end in map(self._locate, new)
        )

    def _search(self, place: Place) -> Range | None:
        """Where an earlier place's words are now, or None if they were edited."""
        if (file := self.before.file_of(place)) is None:
            return None
        part, start, end = self.before.range(place, place.start, place.end)
        then, now = self.before.parts[part], self.after.parts[part]
        around = [span for span in file.passages if span[0] < place.end and place.start < span[1]]
        _, first, last = self.before.range(place, around[0][0], around[-1][1]) if around else (part, start, end)
        # A few words may stand in several places, so they are known by their passage if that is whole.
        for low, high in ((min(first, start), max(last, end)), (start, end)):
            earlier, later = _starts(then, then[low:high]), _starts(now, then[low:high])
            if earlier and len(earlier) == len(later):
                shift = later[earlier.index(low)] - low
                return part, start + shift, end + shift
        return None


def _probably_same(old: Defect, new: Defect) -> bool:
    if old.places or new.places:
        return old.id == new.id
    return old.criterion == new.criterion and _likeness(old.what, new.what) >= PROBABLY_ALIKE


def _likeness(one: str, other: str) -> float:
    """By the first letters of their longer words, so that "gives" is "given", and "the" counts for nothing."""
    these, those = ({word[:4] for word in re.findall(r"\w{4,}|\d+", text.casefold())} for text in (one, other))
    return len(these & those) / len(these | those) if these or those else float(one == other)


def _starts(text: str, words: str) -> list[int]:
    found, at = [], text.find(words) if words else -1
    while at >= 0:
        found.append(at)
        at = text.find(words, at + 1)
    return found


def since(earlier: Record, record: Record) -> Since | None:
    """What became of the earlier review's defects. None if neither review has any."""
    if not (earlier.defects or record.defects):
        return None
    edit = Edit(Wording(earlier), Wording(record))
    paired = edit.pairs(earlier.defects, loosely=True)
    standing = [defect for defect in earlier.defects if defect.state != "dismissed"]
    remaining = {paired[old.id].id for old in standing if old.id in paired and paired[old.id].state != "dismissed"}
    gone = [old for old in standing if old.id not in paired]
    fixed = [old for old in gone if (not edit.untouched(old) if old.places else not edit.same_words)]
    return Since(
        record=earlier.id,
        edited=edit.before.parts != edit.after.parts,
        fixed=tuple(fixed),
        not_raised=tuple(old for old in gone if old not in fixed),
        remaining=tuple(defect.id for defect in record.defects if defect.id in remaining),
        new=tuple(d.id for d in record.defects if d.id not in remaining and d.state != "dismissed"),
    )
