"""From what a model points at to the text itself. A passage that it was not shown makes its reply invalid."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from jurat.artifact.model import Passage
from jurat.verdict.findings import Part, Place, Span, spans

_RANGE = re.compile(r"(S?)(\d{1,9})(?:\s*[-\u2013]\s*S?(\d{1,9}))?", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_ELLIPSIS = re.compile(r"\.{3}|\u2026")
_NEIGHBOURS = 2
"""How far from the passage that it names a model's words are still looked for."""


@dataclass(frozen=True)
class PointedRanges:
    """Runs of passages, in the model's order."""

    artifact: tuple[Span, ...]
    sources: tuple[Span, ...]


def read_ranges(text: str, shown: Collection[int], shown_sources: Collection[int]) -> PointedRanges:
    artifact: list[Span] = []
    sources: list[Span] = []
    for item in filter(None, (item.strip(" []") for item in re.split(r"[,;]", text))):
        match = _RANGE.fullmatch(item)
        if not match or int(match[2]) > int(match[3] or match[2]):
            raise ValueError(f"{item[:40]!r} is not a passage's number, or a range such as 3-5")
        letter, first, last = match[1].upper(), int(match[2]), int(match[3] or match[2])
        offered, found = (shown_sources, sources) if letter else (shown, artifact)
        for number in (first, last):
            if number not in offered:
                raise ValueError(
                    f"it cites passage {letter}{number}, which does not exist in what was shown (out of range)"
                )
        found += spans(filter(offered.__contains__, range(first, last + 1)))
    return PointedRanges(tuple(dict.fromkeys(artifact)), tuple(dict.fromkeys(sources)))


def cut(passages: Sequence[Passage], named: Iterable[Span], words: str, part: Part = "artifact") -> tuple[Place, ...]:
    """The model's words where they stand in or beside the passages that it named, or else those passages."""
    named = list(named)
    runs = [run for first, last in named for run in _runs(passages[first - 1 : last])]
    if found := next(filter(None, (_find(run, words, part) for run in runs)), None):
        return (found,)
    around = [passages[max(first - 1 - _NEIGHBOURS, 0) : last + _NEIGHBOURS] for first, last in named]
    nearby = {found for wide in around for run in _runs(wide) if (found := _find(run, words, part))}
    if len(nearby) == 1:
        return tuple(nearby)
    return tuple(_place(run, run[0].start, run[-1].end, part) for run in runs)


def moved(place: Place, passages: Sequence[Passage], number: int) -> Place | None:
    """The place in a later version, where its passage has this number. None if its words are no longer there."""
    first = passages[number - 1]
    start = first.source.text.find(place.text, first.start, first.end + len(place.text))
    if not first.start <= start < first.end:
        return None
    run = next(_runs(passages[number - 1 :]))
    return _place(run, start, start + len(place.text), place.part)


def _runs(passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    """A place never crosses from one file, page, turn or kind of text to another."""
    for _, run in groupby(passages, lambda p: (p.source.name, p.page, p.turn, p.kind)):
        yield list(run)


def _find(run: Sequence[Passage], words: str, part: Part) -> Place | None:
    """White space, letter case and markup may differ from the text, and an ellipsis may stand for the middle."""
    text, start, end = run[0].source.text, run[0].start, run[-1].end
    words = words.strip()[:2_000]
    if not words:
        return None
    exact = re.escape(words)
    whole_words = rf"(?<!\w){exact}(?!\w)"
    if match := re.compile(whole_words).search(text, start, end) or re.compile(exact).search(text, start, end):
        return _place(run, match.start(), match.end(), part)
    found: list[re.Match[str]] = []
    for piece in filter(None, map(_WORD.findall, _ELLIPSIS.split(words))):
        loose = re.compile(r"(?<![^\W_])" + r"[\W_]*".join(map(re.escape, piece)), re.IGNORECASE)
        if not (match := loose.search(text, found[-1].end() if found else start, end)):
            return None
        found.append(match)
    return _place(run, found[0].start(), found[-1].end(), part) if found else None


def _place(run: Sequence[Passage], start: int, end: int, part: Part) -> Place:
    first = next(passage for passage in run if start < passage.end or passage is run[-1])
    last = next(passage for passage in run if end <= passage.end or passage is run[-1])
    source = first.source
    return Place(
        file=source.name,
        text=source.text[start:end],
        lines=(_line(first, start), _line(last, end - 1)) if first.lines and last.lines else None,
        page=first.page,
        turn=first.turn,
        part=part,
        passage=first.number,
        start=start,
        end=end,
    )


def _line(passage: Passage, offset: int) -> int:
    """Never past the passage's own last line, since the lines that a change removed have no numbers of their own."""
    assert passage.lines
    return min(passage.lines[0] + passage.source.text.count("\n", passage.start, offset), passage.lines[1])
