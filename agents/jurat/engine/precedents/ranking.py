"""People's verdicts under one rubric, and the choice among them for each artifact."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, zip_longest

from jurat.engine.passes.case import Precedent
from jurat.engine.precedents.excerpts import on_another_input, on_the_same_input, tells_elsewhere
from jurat.engine.precedents.similarity import WordIndex
from jurat.engine.precedents.verdicts import meaning_of
from jurat.record.labelled.model import Labelled, Work, fingerprint
from jurat.rubric.model import Rubric
from jurat.verdict.findings import Hold

SHORT_ANSWER = 200
"""In characters. "Yes" is right for one question and wrong for another, so its label holds only for its own."""
_COMPARED = 2_000
"""How many characters of an output decide what it is like. Its input and sources give a quarter as many each."""
_SHARES = (2, 1, 0.85, 0.7)
"""Of the usual room for each. A small set is shown more fully, and one that nearly fits is cut a little more."""
ENOUGH_ON_ONE_INPUT = 2
"""With this many on the same input, those on others would treble the bill and tell the judge little more."""
UNCACHED_SHARE = 1 / 3
"""Of the budget, for precedents on other inputs that differ from row to row, and so are paid for in full."""
_MISSES = 3
"""The search ends when this many have not fitted."""

Shown = tuple[Labelled, Precedent]


@dataclass(frozen=True)
class Choice:
    shown: tuple[Shown, ...]
    holds: tuple[Hold, ...]
    as_for_others: bool
    """These are all that there are, so other artifacts are shown the same."""


class PrecedentIndex:
    def __init__(self, entries: Sequence[Labelled], rubric: Rubric, budget: int) -> None:
        """`budget` is in tokens. The order of the entries changes nothing."""
        self._entries = sorted(entries, key=lambda entry: (entry.work.text_key, entry.hash, entry.id))
        self._meanings = [meaning_of(entry, rubric) for entry in self._entries]
        self._budget = budget
        self._cut: dict[tuple[int, bool], tuple[Precedent, int]] = {}
        self._by_text: dict[str, set[int]] = defaultdict(set)
        self._by_input: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index, entry in enumerate(self._entries):
            work = entry.work
            for key in (work.text_key, fingerprint(entry.excerpt) or work.text_key):
                self._by_text[key].add(index)
            if work.input_key or work.source_keys:
                self._by_input[work.input_key, min(work.source_keys, default="")].append(index)

    def choose(self, work: Work) -> Choice:
        """First those on the same input, then the most similar, passes and fails in turn. Never the text's own."""
        own = self._by_text.get(work.text_key, set())
        same = self._on_the_input_of(work) - own
        taken = own | same | self._only_for_their_input
        if self._share_at_which_all_fit:
            first: Iterable[int] = sorted(same)
            others: Iterable[int] = (index for index in range(len(self._entries)) if index not in taken)
            most_for_others = self._budget
        else:
            nearest = self._index.nearest_first(_gist(work))
            first = self._in_turn([index for index in nearest if index in same] if same else [], set())
            others, most_for_others = self._in_turn(nearest, taken), int(self._budget * UNCACHED_SHARE)
        shown, room = self._that_fit(first, self._budget, same_input=True)
        if len(shown) < ENOUGH_ON_ONE_INPUT:
            shown += self._that_fit(others, min(room, most_for_others), same_input=False)[0]
        return Choice(tuple(shown), tuple(self._holds(work, own)), not same and len(shown) == len(self._entries))

    def _that_fit(self, ranked: Iterable[int], room: int, *, same_input: bool) -> tuple[list[Shown], int]:
        """With the room that is left."""
        shown, misses = [], 0
        for index in ranked:
            precedent, size = self._precedent(index, same_input)
            if size <= room:
                shown.append((self._entries[index], precedent))
                room -= size
            elif (misses := misses + 1) == _MISSES:
                break
        return shown, room

    def _on_the_input_of(self, work: Work) -> set[int]:
        """The review may have more sources, as when a batch adds one to every row."""
        found = (index for key in ("", *work.source_keys) for index in self._by_input.get((work.input_key, key), ()))
        return {index for index in found if self._entries[index].work.source_keys <= work.source_keys}

    def _holds(self, work: Work, own: set[int]) -> Iterator[Hold]:
        for index in sorted(own):
            theirs = self._entries[index].work
            another_question = theirs.input_key and work.input_key and theirs.input_key != work.input_key
            counts = theirs.text_key == work.text_key and not (another_question and len(work.text) < SHORT_ANSWER)
            if counts and (hold := self._meanings[index].hold):
                yield hold

    def _in_turn(self, ranked: Sequence[int], without: set[int]) -> Iterator[int]:
        """A fail, a pass, a fail and so on, each kind in its order, so that the judge sees both sides of the line."""

        def those(favourable: bool) -> Iterator[int]:
            if favourable in self._kinds:
                yield from (i for i in ranked if self._meanings[i].favourable == favourable and i not in without)

        return (index for pair in zip_longest(those(False), those(True)) for index in pair if index is not None)

    def _precedent(self, index: int, same_input: bool) -> tuple[Precedent, int]:
        if (index, same_input) not in self._cut:
            entry, verdict = self._entries[index], self._meanings[index].verdict
            if same_input:
                made = on_the_same_input(entry, verdict, self._budget)
            else:
                made = on_another_input(entry, verdict, self._share_at_which_all_fit or 1)
            self._cut[index, same_input] = made, made.tokens
        return self._cut[index, same_input]

    @cached_property
    def _only_for_their_input(self) -> set[int]:
        return {index for index, entry in enumerate(self._entries) if not tells_elsewhere(entry)}

    @cached_property
    def _kinds(self) -> set[bool]:
        return {meaning.favourable for meaning in self._meanings}

    @cached_property
    def _share_at_which_all_fit(self) -> float | None:
        """Every row is then shown the same ones in the same order, so that providers can cache that part."""
        for share in _SHARES:
            pairs = zip(self._entries, self._meanings, strict=True)
            sizes = (on_another_input(entry, meaning.verdict, share).tokens for entry, meaning in pairs)
            if all(total <= self._budget for total in accumulate(sizes)):
                return share
        return None

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex([_gist(entry.work, entry.excerpt) for entry in self._entries])


def _gist(work: Work, excerpt: str = "") -> str:
    sources = " ".join(source[: _COMPARED // 4] for source in work.sources[:4])
    return f"{(excerpt or work.text)[:_COMPARED]} {work.input[: _COMPARED // 4]} {sources[: _COMPARED // 4]}"
