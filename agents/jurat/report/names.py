"""What a page calls a rubric's criteria, dimensions and statuses, so that every page calls them the same."""

import re
from collections.abc import Mapping

from markupsafe import Markup, escape

from jurat.common.base import plain
from jurat.common.text import printable, shortened
from jurat.record.model import Record
from jurat.rubric.model import Criterion, Dimension, Rubric

MAX_NAME = 60
_CODE = re.compile(r"\d|(?:^|[-_.])(?!(?:no|of|to|on|in)[-_])[^-_.]{1,2}(?:$|[-_.])")
_ID = r"\w+(?:[-./]\w+)*"
_OPENERS = ("the", "no", "not", "check", "coverage", "nothing", "text", "counting", "flagged", "rejected", "a", "over")


def in_words(id: str) -> str:
    return re.sub(r"[-_]+", " ", id)


def criterion_name(rubric: Rubric, criterion: Criterion) -> str:
    """Its id where that is made of words. One like `STK-01` says nothing, so its question or dimension stands in."""
    if not _CODE.search(criterion.id):
        return _capital(in_words(criterion.id))
    dimension = next(each for each in rubric.dimensions if any(its.id == criterion.id for its in each.criteria))
    if len(dimension.criteria) == len(rubric.columns):
        return f"{dimension_name(dimension)}: {rubric.columns[dimension.criteria.index(criterion)]}"
    if len(criterion.question) <= MAX_NAME or len(rubric.dimensions) == 1:
        return f"“{shortened(criterion.question, MAX_NAME)}”"
    return f"{dimension_name(dimension)} ({criterion.id})"


def dimension_name(dimension: Dimension) -> str:
    return dimension.name or _capital(in_words(dimension.id))


def linked(record: Record, sentence: str) -> Markup:
    """One of the verdict code's reasons, with names for its ids and a link to each criterion and defect."""
    rubric, defects = record.rubric, {defect.id: number for number, defect in enumerate(record.defects, 1)}
    positions = {id: index for index, id in enumerate(rubric.criteria, 1)}
    names = {status.name: in_words(status.name) for status in rubric.statuses}
    names |= {d.id: dimension_name(d) for d in rubric.dimensions if not d.id.isalpha()}
    whole = "".join(f"{re.escape(d.name)}|" for d in rubric.dimensions if " " in d.name)  # it may hold a criterion's id
    sentence, pieces = _with_levels_named(record, sentence), []
    for index, piece in enumerate(re.split(f"({whole}{_ID})", printable(sentence).rstrip("."))):
        if criterion := rubric.criteria.get(piece):
            shown = criterion_name(rubric, criterion) if index == 1 or _CODE.search(piece) else in_words(piece)
            link = Markup('<a href="#about-c{}" title="{}">{}</a>')
            pieces.append(link.format(positions[piece], printable(criterion.question), printable(shown)))
        elif piece in defects:
            pieces.append(Markup('<a href="#d{0}">number {0}</a>').format(defects[piece]))
        else:  # a model's name keeps its letter case
            is_opener = index == 1 and piece in _OPENERS
            pieces.append(escape(printable(_capital(piece) if is_opener else names.get(piece, piece))))
    return Markup("").join(pieces) + "."


def _with_levels_named(record: Record, sentence: str) -> str:
    for result in record.criteria:
        if result.range:
            scale = record.rubric.scale_of(result.id)
            (worst, best), start = result.range, f"{result.id} is open between"
            in_levels = f"{start} {scale.label(worst)} and {scale.label(best)}:"
            sentence = sentence.replace(f"{start} {plain(worst)} and {plain(best)}:", in_levels)
    return sentence


def named(sentence: str, names: Mapping[str, str]) -> str:
    """With the criteria's names for those of their ids that are no words, where there is nothing to link to."""

    def name(word: re.Match[str]) -> str:
        return word[0] if word[0].isalpha() else names.get(word[0], word[0])

    return re.sub(_ID, name, sentence)


def names_in(rubric: Rubric) -> dict[str, dict[str, str]]:
    """By id, under `rubric`, `dimensions` and `criteria`."""
    return {
        "rubric": {rubric.id: rubric.title or rubric.id},
        "dimensions": {dimension.id: dimension_name(dimension) for dimension in rubric.dimensions},
        "criteria": {id: criterion_name(rubric, criterion) for id, criterion in rubric.criteria.items()},
    }


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
