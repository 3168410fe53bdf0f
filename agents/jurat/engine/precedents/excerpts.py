"""Cuts a precedent down to what it takes to follow people's verdict. All sizes are in tokens."""

import re

from jurat.engine.passes.case import Precedent
from jurat.engine.precedents.similarity import bearing_on
from jurat.providers.base import count_tokens
from jurat.record.labelled.model import Labelled

OTHER_TEXT, OTHER_INPUT, OTHER_SOURCES, OTHER_COMMENT = 200, 40, 90, 100
_SENTENCE = re.compile(r"\S.{0,240}?(?:[.!?](?=\s)|[。\uff01\uff1f]|$|(?<=.{160})[,;](?=\s))|\S.{0,239}", re.MULTILINE)
_TURN = re.compile(r"\n\n(?=(?:System|User|Assistant|Tool)[^\n:]*\(turn \d)")
"""Where a passage of a conversation begins, as its reader writes it."""
_GAP = " […] "


def tells_elsewhere(entry: Labelled) -> bool:
    """A bare verdict on a text of which only a scrap can be shown tells a judge of another input nothing."""
    return bool(_point(entry) or entry.excerpt) or count_tokens(entry.work.text) <= 5 * OTHER_TEXT


def on_the_same_input(entry: Labelled, verdict: str, budget: int) -> Precedent:
    """Whole, unless it would take over a third of the budget. The judge already has its input and sources."""
    return _precedent(entry, verdict, text=budget // 3, comment=budget // 12).model_copy(update={"same_input": True})


def on_another_input(entry: Labelled, verdict: str, share: float = 1) -> Precedent:
    """`share` is how much of the usual room each part gets."""
    text, task, cited, comment = (int(share * size) for size in (OTHER_TEXT, OTHER_INPUT, OTHER_SOURCES, OTHER_COMMENT))
    sources, point = "\n".join(entry.work.sources), _point(entry)
    context = {
        "input": cut(entry.work.input, point, task),
        # With nothing to choose them by, a few sentences would make a sound output look unsupported.
        "sources": cut(sources, point, cited) if point or count_tokens(sources) <= cited else "",
    }
    return _precedent(entry, verdict, text=text, comment=comment).model_copy(update=context)


def _precedent(entry: Labelled, verdict: str, *, text: int, comment: int) -> Precedent:
    marks, room = [], comment
    for mark in entry.marks:
        if room > 0:
            marks.append(_start_of(mark, max(room, 20)))
            room -= count_tokens(mark)
    return Precedent(
        id=entry.id,
        text=cut(entry.excerpt or _what_was_done(entry.work.text, text), _point(entry), text),
        verdict=verdict,
        criterion=entry.criterion,
        comment=_start_of(entry.comment, comment),
        marks=tuple(marks),
    )


def _what_was_done(text: str, limit: int) -> str:
    """Of a conversation that is too long, the assistant's part. Its instructions are the same in every run."""
    turns = _TURN.split(text) if count_tokens(text) > limit else []
    own = [turn for turn in turns[1:] if turn.startswith("Assistant")]
    if count_tokens("".join(own)) > limit:
        own = [turn for turn in own[:-1] if turn.startswith("Assistant calls")] + own[-1:]
    return "\n\n".join(own) or text


def _point(entry: Labelled) -> str:
    return " ".join(filter(None, (*entry.marks, entry.comment)))


def cut(text: str, point: str, limit: int) -> str:
    """The sentences that bear on the point, in their order. If none does, the text's beginning and end."""
    if count_tokens(text := text.strip()) <= limit:
        return text
    spans = [match.span() for match in _SENTENCE.finditer(text)]
    sentences = [text[start:end] for start, end in spans]
    from_both_ends = sorted(range(len(spans)), key=lambda index: min(index, len(spans) - 1 - index))
    kept, room = list[int](), limit
    ranked = (bearing_on(point, sentences) if point else []) or from_both_ends
    for index in ranked:
        if (room := room - count_tokens(sentences[index]) - 2) < 0:
            break
        kept.append(index)
    if not kept:
        return _start_of(sentences[ranked[0]], limit)
    pieces, previous = [], -1
    for index in sorted(kept):
        follows = index == previous + 1
        pieces += [text[spans[previous][1] : spans[index][0]] if follows else _GAP, sentences[index]]
        previous = index
    return "".join([*pieces, _GAP * (previous < len(spans) - 1)]).strip()


def _start_of(text: str, limit: int) -> str:
    tokens = count_tokens(text)
    return text if tokens <= limit else text[: len(text) * limit // tokens] + _GAP.rstrip()
