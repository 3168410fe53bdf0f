"""Counted rows: narrow yes/no questions about each row of a table, whose answers code counts."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field

from jurat.common.base import Model, Number

Where = dict[str, tuple[str, ...]]
"""For each column, the values of which a row must have one. Letter case and punctuation don't matter."""


def fold(text: str) -> str:
    """The form in which headings, column names and cell values are compared."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def matches(cells: Mapping[str, str], where: Where) -> bool:
    folded = {fold(column): fold(value) for column, value in cells.items()}
    return all(folded.get(fold(column)) in set(map(fold, values)) for column, values in where.items())


class RowQuestion(Model):
    id: str
    tables: Annotated[tuple[str, ...], Field(min_length=1)]
    """The headings under which the tables stand."""
    where: Where = Field(default_factory=dict)
    question: str
    flag_on: Literal["yes", "no"] = "yes"
    """The answer that flags the row."""
    remedy: str = ""


class Count(Model):
    """Scores a criterion by the share of rows that these questions flag."""

    questions: Annotated[tuple[str, ...], Field(min_length=1)]
    shares: tuple[Number, ...]
    """One for each level but the worst, best first: the largest share that still earns it."""


class RowSeat(Model):
    """A reviewer's concern as a rule: it approves only if it has rows to judge and none is flagged."""

    id: str
    questions: Annotated[tuple[str, ...], Field(min_length=1)]
    where: Where = Field(default_factory=dict)
    reject_above: Number | None = None
    """With more than this share of its rows flagged it rejects, instead of requesting changes."""
