"""What the columns of other people's tables mean, and ids made from their words."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from jurat.common.errors import InputError
from jurat.common.tables import Grid
from jurat.rubric.rows import fold

# Where two columns could take a role, the one whose name comes first here does.
_NAMES = {
    "id": "id, item id, criterion id, check id, #, no, nr, num, number, ref, reference, code, key",
    "question": "question, behavior, behaviour, check, requirement, criterion, criteria, checklist item, item, rule, "
    "statement, control, task, test, what to check, criterion name, name, title, aspect, trait",
    "description": "description, details, detail, definition, explanation",
    "pass": "pass if, passes if, pass when, passes when, pass criteria, pass criterion, pass condition, acceptance, "
    "acceptance criteria, success criteria, done when, expected, expected result, expected behavior, "
    "expected behaviour, pass",
    "fail": "fail if, fails if, fail when, fails when, fail criteria, fail condition, fail",
    "category": "category, dimension, section, group, area, domain, theme",
    "category_weight": "category weight, dimension weight, section weight, group weight, domain weight",
    "weight": "weight, weights, weighting, wt, max points, points",
    "mode": "mode",
    "level": "score, level, rating",
    "anchor": "anchor, descriptor, level description, meaning",
}
# What a filled-in copy says of some other artifact. A judge must not see it.
_ANSWERS = "result, results, status, verdict, outcome, done, checked, met, ok, pass fail, pass fail n a, yes no, y n, "
_ANSWERS += "yes, n a, na, reason, comment, comments, notes, note, evidence, reviewer, owner, date"
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split(", ")}
_RANKS = {name: rank for names in _NAMES.values() for rank, name in enumerate(names.split(", "))}
_NUMBER = re.compile(r"(?<![\d.])[-+]?\d{1,6}(?:[.,]\d{1,6})?(?!\d)")
_TICK = re.compile(r"\W*(x|y|n|yes|no|n/?a|pass|fail)?\W*", re.IGNORECASE)
_SHORT_ID = re.compile(r"(?=.*\d)\w[\w.:/-]{0,19}")
_LEVEL_WORDS = {"", "l", "level", "score", "anchor", "point", "points", "pt", "pts", "rating", "band", "grade"}


@dataclass(frozen=True)
class Columns:
    """Each by its index in the header."""

    roles: dict[str, int]
    levels: dict[int, Fraction]
    """The columns that are headed by a score, such as "Good (3)"."""
    answers: list[int]
    others: list[int]

    def cell(self, cells: Sequence[str], role: str) -> str:
        text = cells[self.roles[role]] if role in self.roles else ""
        return "" if role in ("pass", "fail") and _TICK.fullmatch(text) else text

    def extras(self, header: Sequence[str], cells: Sequence[str]) -> list[str]:
        """A row's text in the columns of no known meaning, each after its heading."""
        return [f"{header[index]}: {cells[index]}".removeprefix(": ") for index in self.others if cells[index]]


def _name(heading: str) -> str:
    return "#" if heading.strip("*` ") == "#" else fold(re.sub(r"\(.*\)", "", heading))


def columns_of(header: Sequence[str]) -> Columns:
    names, levels = [_name(heading) for heading in header], _levels(header)
    known = [index for index, name in enumerate(names) if name in _ROLES and index not in levels]
    roles: dict[str, int] = {}
    for index in sorted(known, key=lambda index: _RANKS[names[index]]):
        roles.setdefault(_ROLES[names[index]], index)
    rest = [index for index in range(len(header)) if index not in levels and index not in roles.values()]
    answers = [index for index in rest if names[index] in _ANSWERS.split(", ")]
    return Columns(roles, levels, answers, [index for index in rest if index not in answers])


def _levels(header: Sequence[str]) -> dict[int, Fraction]:
    numbered = {i: found[0] for i, h in enumerate(header) if len(found := _NUMBER.findall(_minus(h))) == 1}
    words = {fold(_NUMBER.sub("", header[index])) for index in numbered}
    are_levels = len(numbered) > 1 and (len(words) > 1 or words <= _LEVEL_WORDS)  # "Example 1", "Example 2" are not
    return {index: Fraction(text.replace(",", ".")) for index, text in numbered.items()} if are_levels else {}


def item_columns(table: Grid, path: Path) -> Columns:
    """The columns of a table whose rows are criteria. One of them has the role `question`."""
    columns = columns_of(table.header)
    roles, others = columns.roles, columns.others
    named = [fold(heading) for heading in table.header]
    for index in roles.values():
        if named[index] and named.count(named[index]) > 1:
            raise InputError(f"{path}: line {table.line}: the column {table.header[index]!r} appears twice")
    others[:] = [index for index in others if any(not _TICK.fullmatch(cells[index]) for _, cells in table.rows)]
    if "id" not in roles and all(_SHORT_ID.fullmatch(unmarked(cells[0])) for _, cells in table.rows):
        _take_first_as_ids(columns)
    if "question" not in roles:
        roles["question"] = _take_question(columns, table, path)
    return columns


def _take_first_as_ids(columns: Columns) -> None:
    """If it has no role, or is headed as the question, such as "Item", and another column could ask that."""
    roles, others = columns.roles, columns.others
    if 0 in others:
        others.remove(0)
        roles["id"] = 0
    elif roles.get("question") == 0 and (others or {"description", "pass"} & roles.keys()):
        roles["id"] = roles.pop("question")


def _take_question(columns: Columns, table: Grid, path: Path) -> int:
    """The likeliest column to say what to check. It gives up the role that it had."""
    roles, others = columns.roles, columns.others
    asking = [index for index in others if _ROLES.get(_name(table.header[index])) == "question"]
    if columns.levels and "category" in roles and not asking:
        return roles.pop("category")  # in a grid of levels, "Dimension" often names the criterion
    if "description" in roles and not asking:
        return roles.pop("description")
    if others and (columns.levels or {"id", "pass", "weight"} & roles.keys()):
        return others.pop(others.index(asking[0]) if asking else 0)
    if "category" in roles and "weight" in roles:
        return roles.pop("category")
    if "pass" in roles:
        return roles.pop("pass")
    raise InputError(
        f"{path}: line {table.line}: no column of this table says what to check. "
        "Name one Item, Check, Criterion or Question."
    )


def _minus(text: str) -> str:
    # The dash of "Level-1" or "Good - 3" is no sign.
    return re.sub(r"(?<=\w)-", " ", text.replace("\N{MINUS SIGN}", "-"))


def unmarked(text: str) -> str:
    """Without the Markdown emphasis or backticks around it."""
    return text.strip("*_` ")


def slug(text: str, taken: Container[str] = (), fallback: str = "item") -> str:
    """An id from the first words of the text, and none of those taken."""
    stem = "-".join(fold(text).split()[:6])[:60].strip("-") or fallback
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    return name
