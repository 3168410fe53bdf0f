"""What a page calls a rubric's criteria, dimensions and statuses, so that every page calls them the same."""

import re
from textwrap import shorten

from markupsafe import Markup, escape

from jurat.record.model import Record
from jurat.report.words import printable
from jurat.rubric.model import Criterion, Dimension, Rubric

MAX_NAME = 64
_CODE = re.compile(r"\d|(?:^|[-_.])(?!(?:no|of|to|on|in)[-_])[^-_.]{1,2}(?:$|[-_.])")
_ID = r"\w+(?:[-./]\w+)*"
_OPENERS = ("the", "no", "not", "check", "coverage", "nothing", "text", "counting", "flagged", "rejected", "a", "over")


def in_words(id: str) -> str:
    return re.sub(r"[-_]+", " ", id)


def criterion_name(criterion: Criterion) -> str:
    """Its id where that is made of words. One like `STK-01` says nothing, so its question stands in."""
    if _CODE.search(criterion.id):
        return shorten(criterion.question, MAX_NAME, placeholder="…")
    return _capital(in_words(criterion.id))


def dimension_name(dimension: Dimension) -> str:
    return dimension.name or _capital(in_words(dimension.id))


def linked(record: Record, sentence: str) -> Markup:
    """One of the verdict code's reasons, with names for its ids and a link to each criterion and defect."""
    rubric, defects = record.rubric, {defect.id: number for number, defect in enumerate(record.defects, 1)}
    positions = {id: index for index, id in enumerate(rubric.criteria, 1)}
    names = {status.name: in_words(status.name) for status in rubric.statuses}
    names |= {d.id: dimension_name(d) for d in rubric.dimensions if not d.id.isalpha()}
    whole = "".join(f"{re.escape(d.name)}|" for d in rubric.dimensions if " " in d.name)  # it may hold a criterion's id
    pieces = []
    for index, piece in enumerate(re.split(f"({whole}{_ID})", printable(sentence).rstrip("."))):
        if criterion := rubric.criteria.get(piece):
            name = criterion_name(criterion)
            shown = f"“{name}”" if _CODE.search(piece) else name if index == 1 else in_words(piece)
            link = Markup('<a href="#about-c{}" title="{}">{}</a>')
            pieces.append(link.format(positions[piece], printable(criterion.question), printable(shown)))
        elif piece in defects:
            pieces.append(Markup('<a href="#d{0}">number {0}</a>').format(defects[piece]))
        else:  # a model's name keeps its letter case
            is_opener = index == 1 and piece in _OPENERS
            pieces.append(escape(printable(_capital(piece) if is_opener else names.get(piece, piece))))
    return Markup("").join(pieces) + "."


def names_in(rubric: Rubric) -> dict[str, dict[str, str]]:
    """By id, under `dimensions` and `criteria`."""
    return {
        "dimensions": {dimension.id: dimension_name(dimension) for dimension in rubric.dimensions},
        "criteria": {id: criterion_name(criterion) for id, criterion in rubric.criteria.items()},
    }


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
