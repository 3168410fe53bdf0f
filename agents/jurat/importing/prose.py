"""A rubric written as prose. A model points at its parts, and code keeps only what is really in the text."""

import re
import unicodedata
from fractions import Fraction
from typing import Any

from pydantic import BaseModel, ConfigDict, FiniteFloat

from jurat.common.base import exact
from jurat.common.errors import CallError, InputError
from jurat.common.text import first_few, one_line
from jurat.engine.runner import ask_once
from jurat.importing.draft import MAX_NAMED, Draft, anchors_of, scale_through
from jurat.providers.answers import InvalidReply
from jurat.providers.base import Request
from jurat.providers.prompts import render
from jurat.providers.targets import Target

_WORD = re.compile(r"\d+(?:[.,]\d+)?|[^\W\d_]+|[<>≤≥]")
_SPELLED = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


class _Reply(BaseModel):
    model_config = ConfigDict(defer_build=True, json_schema_extra={"additionalProperties": False})


class StatedFigure(_Reply):
    quote: str
    number: FiniteFloat


class ProseItem(_Reply):
    name: str
    quote: str
    category: str
    is_fault: bool
    weight: StatedFigure | None
    levels: list[StatedFigure]


class Reading(_Reply):
    criteria: list[ProseItem]
    lowest: StatedFigure | None
    highest: StatedFigure | None
    pass_mark: StatedFigure | None


class _Source:
    """Finds quotations word for word, whatever their letter case, punctuation and line breaks."""

    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFC", text)
        self._words = list(_WORD.finditer(self.text))
        self._flat = f" {_flat(self.text)} "
        self._used: set[int] = set()

    def _span(self, quote: str) -> range | None:
        words = _flat(quote)
        if not words or (at := self._flat.find(f" {words} ")) < 0:
            return None
        first = self._flat.count(" ", 0, at)
        return range(first, first + words.count(" ") + 1)

    def cut(self, quote: str) -> str:
        """The source's own text for a quotation, or nothing."""
        if not (span := self._span(quote)):
            return ""
        self._used.update(span)
        start, end = self._words[span[0]].start(), self._words[span[-1]].end()
        end += len(self.text[end : end + 3]) - len(self.text[end : end + 3].lstrip("%).?\"'"))
        return one_line(self.text[start:end])

    def figure(self, figure: StatedFigure, about: tuple[str, ...] = ()) -> Fraction | None:
        """The number, if its quotation is real, states it and, given `about`, shares a paragraph with one of those."""
        value, words = exact(figure.number), _flat(figure.quote)
        stated = {Fraction(word.replace(",", ".")) for word in words.split() if word[0].isdecimal() and len(word) < 30}
        stated |= {Fraction(_SPELLED.index(word)) for word in words.split() if word in _SPELLED}
        if abs(value) not in stated or not self._span(figure.quote):
            return None
        if about:
            paragraphs = [f" {_flat(part)} " for part in re.split(r"\n\s*\n(?![ \t]*[-*\d])", self.text)]
            near = [f"{a} {b}" if len(a) < 80 else b for a, b in zip(["", *paragraphs], paragraphs, strict=False)]
            if not any(f" {words} " in part and f" {_flat(name)} " in part for part in near for name in about if name):
                return None
        self.cut(figure.quote)
        return value

    def unused(self) -> list[str]:
        """The start of each sentence from which nothing was taken."""
        rest = list(self.text)
        for index in self._used:
            rest[self._words[index].start()] = "\0"
        sentences = (part.split() for part in re.split(r"(?<=[.!?])\s+|\n\s*[\n*-]", "".join(rest)) if "\0" not in part)
        return [f'"{" ".join(words[:8])}…"' for words in sentences if len(words) > 3 and not words[0].startswith("#")]


def _flat(text: str) -> str:
    return " ".join(word.casefold() for word in _WORD.findall(unicodedata.normalize("NFC", text)))


def from_prose(text: str, target: Target) -> Draft:
    request = Request(render("import_system"), (), render("import_rubric", source=text), Reading.model_json_schema())
    try:
        return ask_once(target, request, lambda reply: _verified(Reading.model_validate(reply), _Source(text)))
    except CallError as error:
        raise InputError(f"{target.name} could not read the rubric, and nothing was written: {error}") from None


def _verified(reading: Reading, source: _Source) -> Draft:
    draft, scores = Draft(), set[Fraction]()

    def figure(found: StatedFigure | None, what: str, *about: str) -> Fraction | None:
        value = source.figure(found, about) if found else None
        if found and value is None:
            draft.lacks.append(f"Left out, as the source does not bear it out: the model's {what}.")
        return value

    for position, item in enumerate(reading.criteria, 1):
        if not (question := source.cut(item.quote)):
            draft.lacks.append(f"Left out, as it is not in the source: the model's criterion number {position}.")
            continue
        name = source.cut(item.name)
        label = name or f"criterion {position}"
        levels = ((figure(level, f"anchor for {label}"), level.quote) for level in item.levels)
        anchors = {score: source.cut(quote) for score, quote in levels if score is not None}
        scores |= anchors.keys()
        weight = figure(item.weight, f"weight for {label}", name, question)
        fields: dict[str, Any] = {"anchors": anchors_of(anchors), "group": source.cut(item.category)}
        if item.is_fault and weight:
            fields["weight"] = -abs(weight)
        else:
            fields |= {"weight": weight and abs(weight), "avoid": item.is_fault}
        draft.add(question, id="-".join(_flat(name).split()), **fields)
    if not draft.groups:
        raise InvalidReply("no criterion was quoted word for word from the source")
    low, high = figure(reading.lowest, "lowest score"), figure(reading.highest, "highest score")
    if low is not None and high is not None and low < high:
        scores |= {low, min(low + 1, high), high}
    draft.scale = scale_through(scores)
    if (mark := figure(reading.pass_mark, "pass mark")) is not None and reading.pass_mark:
        quote = source.cut(reading.pass_mark.quote)
        if draft.scale and min(scores) < mark <= max(scores) and not re.search("%|per ?cent|total|sum", quote):
            draft.pass_at = mark
            draft.lacks.append(f'statuses: read as the lowest passing weighted mean. Check it against "{quote}"')
        else:
            draft.lacks.append(f'statuses: this is not a mean on the scale, so it is not imported: "{quote}"')
    if unused := source.unused():
        draft.lacks.append(f"Nothing was taken from: {first_few(unused, MAX_NAMED)}")
    return draft
