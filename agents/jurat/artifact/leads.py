"""What a passage hangs from. "Rejected:" above a list, or a table's header, gives every line under it its meaning."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jurat.artifact.model import Passage

_ENTRY = re.compile(r"([ \t>]*)(?:\||(?:[-*+\u2022]|\w{1,3}[.)]) )|([ \t]+)")
"""A list item, a table's row, or anything indented."""
_ANNOUNCES = re.compile(r"[:\uff1a][*_]*$|^([*_]{2})[^\n]+\1$", re.MULTILINE)
"""A line that ends in a colon, or that is all bold, speaks for the rest of its section."""


def leads_of(passages: Iterable["Passage"]) -> Iterator[set[int]]:
    before: Passage | None = None
    announcer, opener, parents = list[int](), list[int](), list[tuple[int, int]]()
    for passage in passages:
        text = passage.text
        if not before or passage.is_heading or before.source is not passage.source:
            announcer, opener, parents, before = [], [], [], None
        entry = _ENTRY.match(text)
        adjoins = before is not None and passage.source.text.count("\n", before.end, passage.start) < 2
        if not entry and not adjoins:
            opener, parents = [], []
        depth = len(entry[1] or entry[2] or "") if entry else 0
        parents = [(above, number) for above, number in parents if above < depth]
        yield {*announcer, *opener, *(number for _, number in parents)}
        if not passage.is_heading:
            parents.append((depth, passage.number))
            if not adjoins and (not entry or "|" in text):  # a paragraph, or the first row of a table
                opener = [*opener[:1], passage.number]
            if not entry and _ANNOUNCES.search(text):
                announcer = [passage.number]
            before = passage
