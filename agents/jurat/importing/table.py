"""A rubric table: a row for each criterion with a column for each level, or a row for each level."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from jurat.common.base import Json
from jurat.common.errors import InputError
from jurat.common.tables import Grid, read_grids, spelling
from jurat.importing.draft import Draft, anchors_of, number, scale_through
from jurat.rubric.checklist import PASS_FAIL
from jurat.rubric.columns import Columns, columns_of, item_columns, unmarked
from jurat.rubric.rows import fold
from jurat.rubric.rules import check_count

_TOTALS = {"total", "totals", "sum", "subtotal", "total score", "total points", "total weight", "grand total"}


@dataclass
class _Entry:
    """One criterion, from its row or rows."""

    line: int
    cells: dict[str, str]
    guidance: list[str] = field(default_factory=list)
    anchors: dict[Fraction, str] = field(default_factory=dict)


def rate_header(cells: list[str]) -> int:
    """How much a line looks like a header. Data rows hold numbers too, so levels count as one column."""
    columns = columns_of(cells)
    names = columns.roles.keys()
    if not names & {"question", "description", "id", "category", "pass"} and not (columns.levels and not cells[0]):
        return 0
    return 2 * (len(names) + bool(columns.levels)) + (sum(map(bool, cells)) > 1)


def from_sheet(path: Path) -> Draft:
    tables = [table for table in read_grids(path, rate_header) if table.rows]
    if not tables:
        raise InputError(f"{path}: found no rows under a header with a column such as Criterion, Question or Item")
    return from_tables(tables, path)


def from_tables(tables: Sequence[Grid], path: Path) -> Draft:
    draft, found = Draft(), list[tuple[_Entry, set[Fraction]]]()
    for table in tables:
        columns = item_columns(table, path)
        entries = _entries(table, columns, table.name if len(tables) > 1 else "", path, draft)
        levels = set(columns.levels.values()) | {score for entry in entries for score in entry.anchors}
        if {"pass", "fail"} & columns.roles.keys() and not columns.levels:
            levels |= {Fraction(0), Fraction(1)}
            draft.scale = draft.scale or PASS_FAIL
        elif scale := scale_through(levels):
            draft.scale = draft.scale or scale
            draft.lacks.append("direction: none is given. Higher is better unless you add `higher_is_worse` to scale.")
        found += [(entry, levels) for entry in entries]
        draft.lacks += _unused(table, columns)
    if not found:
        raise InputError(f"{path}: the table has no criteria")
    check_count(len(found), path)
    shared = next((levels for _, levels in found if len(levels) > 1), set())
    for entry, levels in found:
        _add(draft, entry, None if levels == shared else scale_through(levels), f"{path}: line {entry.line}")
    return draft


def _add(draft: Draft, entry: _Entry, own_scale: Json | None, place: str) -> None:
    cells = entry.cells
    weight = number(cells["weight"], f"{place}: weight")
    if weight is not None and weight < 0 and entry.anchors:
        raise InputError(f"{place}: with a negative weight, it is unclear which level is best. Make it positive.")
    draft.add(
        cells["question"],
        id=cells["id"],
        group=cells["category"],
        weight=weight,
        description=cells["description"],
        anchors=anchors_of(entry.anchors),
        guidance="\n".join(entry.guidance),
        scale=own_scale,
        mode=cells["mode"].lower() or ("whole" if cells["pass"] else ""),
    )
    if (stated := number(cells["category_weight"], f"{place}: category weight")) is not None:
        group = draft.groups[cells["category"]]
        if group.weight not in (None, stated):
            raise InputError(f"{place}: the category {cells['category']!r} already has another weight")
        group.weight = stated


def _entries(table: Grid, columns: Columns, category: str, path: Path, draft: Draft) -> list[_Entry]:
    if len(set(columns.levels.values())) < len(columns.levels):
        raise InputError(f"{path}: line {table.line}: two columns are headed by the same score")
    entries: dict[tuple[str, str], _Entry] = {}
    roles, last = columns.roles, None
    by_level = _has_level_rows(table, columns)
    if by_level and "anchor" not in roles:
        roles["anchor"] = roles.pop("description")
    spellings: dict[str, str] = {}
    for line, row in table.rows:
        place, cells = f"{path}: line {line}", _by_role(columns, row)
        if fold(next(filter(None, row))) in _TOTALS and not any(row[index] for index in columns.levels):
            draft.lacks.append("A row of totals is not imported: Jurat computes them.")
            continue
        category = cells["category"] or category  # merged cells are blank but for the first
        category = cells["category"] = spellings.setdefault(spelling(category), category)
        key = ("", cells["id"].casefold()) if cells["id"] else (category, fold(cells["question"]))
        if by_level and last and not cells["id"] and not cells["question"]:
            entry = last
        elif by_level and key in entries:
            entry = entries[key]
        elif not cells["question"]:
            raise InputError(f"{place}: this row does not say what to check")
        elif key in entries:
            raise InputError(f"{place}: the same criterion is on line {entries[key].line}")
        else:
            entry = entries[key] = _Entry(line, cells)
            check_count(len(entries), path)
        if cells["weight"] and entry.cells["weight"] not in ("", cells["weight"]):
            raise InputError(f"{place}: the criterion already has another weight")
        entry.cells["weight"] = entry.cells["weight"] or cells["weight"]
        entry.guidance += columns.extras(table.header, row)
        entry.anchors |= {score: row[index] for index, score in columns.levels.items() if row[index]}
        entry.anchors |= {Fraction(score): cells[role] for score, role in enumerate(("fail", "pass")) if cells[role]}
        if by_level:
            score = number(columns.cell(row, "level"), f"{place}: score")
            if score is None or score in entry.anchors:
                raise InputError(f"{place}: each row of a criterion needs a score of its own")
            entry.anchors[score] = columns.cell(row, "anchor")
        last = entry
    return list(entries.values())


def _by_role(columns: Columns, row: list[str]) -> dict[str, str]:
    """Without Markdown's emphasis around a whole id, category or question."""
    roles = ("id", "question", "description", "category", "category_weight", "weight", "mode", "pass", "fail")
    cells = {role: columns.cell(row, role) for role in roles}
    question = cells["question"]
    if question.count("**") == 2 and question.startswith("**") == question.endswith("*"):
        cells["question"] = question.strip("*")
    return cells | {role: unmarked(cells[role]) for role in ("id", "category")}


def _has_level_rows(table: Grid, columns: Columns) -> bool:
    """A Score column may instead be for a marker to fill in: then no criterion has a second row."""
    questions = [columns.cell(row, "question") for _, row in table.rows if columns.cell(row, "level")]
    repeats = len(set(filter(None, questions))) < len(questions)
    return repeats and bool({"anchor", "description"} & columns.roles.keys())


def _unused(table: Grid, columns: Columns) -> Iterator[str]:
    unread = [] if _has_level_rows(table, columns) else [columns.roles.get(role) for role in ("level", "anchor")]
    for index, heading in enumerate(table.header):
        if index in columns.others:
            yield f"The column {heading!r} has no score or known meaning, so its text is kept as guidance."
        elif index in (*unread, *columns.answers) and any(row[index] for _, row in table.rows):
            yield f"The column {heading!r} is not imported."
