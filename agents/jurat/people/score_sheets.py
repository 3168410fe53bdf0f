"""A sheet of scores, long or wide, as `jurat score` and `jurat calibrate` both read it."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from jurat.common.errors import InputError, check_version
from jurat.common.tables import TableRow, column_names, listed, read_table, spelling

_ROLES = {
    "item": ("item", "item_id", "id artifact artefact document doc document_id doc_id file filename file_name path"),
    "rater": (
        "rater",
        "judge",
        "rater_id annotator reviewer grader evaluator assessor scorer labeller labeler",
        "model",
    ),
    "criterion": ("criterion", "criterion_id criteria dimension aspect metric question"),
    "score": ("score", "scores rating grade mark points"),
}
"""The headings for each role, in ranks. The first rank that a sheet has decides, and two of one rank are ambiguous."""
_OURS = re.compile(r"|item|criterion|rater|date|tier|record|rubric|text_hash|format_version|probability|p_\d+")
_ASIDE = re.compile(r"(notes?|comments?)(_.*)?|rationale|group|author|text|title")
_SUMS = {"score", "total", "total_score", "sum", "average", "avg", "mean", "median", "overall", "weight", "max"}
_SCORE = re.compile(r"([-+]?\d*[.,]?\d{1,30}(e[-+]?\d+)?) ?(\?|(/|out of) ?\d+)?|pass|fail|yes|no|n/a", re.IGNORECASE)


class SheetEntry(NamedTuple):
    """One score as it stands in a sheet."""

    item: str
    criterion: str
    who: str
    text: str
    row: TableRow
    column: str

    @property
    def wide(self) -> bool:
        return self.column != "score"

    @property
    def why_no_score(self) -> str:
        has = f"{self.text[:30]!r} for a score" if self.text else "no score"
        return f"line {self.row.line} has {has}, in the column {self.row.headings[self.column][:40]!r}"


class KnownNames:
    """The known name that a sheet means, whatever its letter case or, in a column's heading, its punctuation."""

    def __init__(self, known: Collection[str]) -> None:
        self.known = known
        self._meant: dict[str, set[str]] = {}
        for name in self.known:
            for form in (spelling(name), column_names([name])[0]):
                self._meant.setdefault(form, set()).add(name)

    def find(self, name: str) -> str | None:
        meant = {name} if name in self.known else self._meant.get(spelling(name), set())
        return next(iter(meant)) if len(meant) == 1 else None


def did_you_mean(name: str, known: Collection[str], unused: Collection[str] = ()) -> str:
    """Less likeness will do for a criterion that the sheet has no other name for."""
    for names, cutoff in ((unused, 0.45), (known, 0.6)):
        spelt = {spelling(each): each for each in names}
        if close := get_close_matches(spelling(name)[:100], spelt, 1, cutoff):
            return f" Did you mean {spelt[close[0]]}?"
    return ""


def read_entries(path: Path, who: str, criteria: Collection[str] = (), words: Collection[str] = ()) -> list[SheetEntry]:
    """A long sheet has a row for each score. A wide one has a column for each criterion, or for each scorer.

    `who` scored what no column names a scorer for. `words` are the scale's own for its levels.
    """
    known = KnownNames(criteria)
    rows = _by_role(read_table(path, ["item"], _rate), who, known, path)
    rows = [row for row in rows if not _sums_up(row.cells)] or rows
    headings = rows[0].headings
    scored = _score_columns(rows, who, known, words, path)
    named = {c: known.find(c) or (next(iter(criteria), c) if c == "score" else c) for c in scored}
    entries = []
    for row in rows:
        cells = row.cells
        check_version(cells, f"{path}: line {row.line}")
        if blank := [column for column in ("item", "criterion", "rater") if cells.get(column) == ""]:
            raise InputError(f"{path}: line {row.line}: the {headings[blank[0]].lower()} is blank")
        for column in scored:
            scorer = cells.get("rater") or (column if "criterion" in cells and column != "score" else who)
            criterion = cells.get("criterion") or named[column]
            entries.append(SheetEntry(cells["item"], criterion, scorer, cells[column], row, column))
    return entries


def _score_columns(rows: list[TableRow], who: str, known: KnownNames, words: Collection[str], path: Path) -> list[str]:
    headings, criteria = rows[0].headings, known.known
    rest = [column for column in headings if column not in ("", "item", "criterion", "rater")]
    own = ["score"] if "score" in headings else []
    if "criterion" in headings:  # long, or with a column for each rater
        scored = own if own or "rater" in headings else holding_scores(rows, rest, words)
    elif criteria:
        scored = [*filter(known.find, rest)] or (own if len(criteria) == 1 else [])
    else:
        scored = own or holding_scores(rows, rest, words, sums=())
    if not scored:
        wanted = f", or a column for each of {listed(criteria)}" if criteria else ""
        hints = (f" For {headings[c]!r}:{hint}" for c in rest[:20] if (hint := did_you_mean(c, (), criteria)))
        raise InputError(
            f"{path}: found no scores. It needs the columns item, criterion, {who} and score{wanted}. "
            f"It has {listed(headings.values())}.{''.join(hints)}"
        )
    return scored


def under_rubric(entries: list[SheetEntry], rubric: str | None, path: Path) -> list[SheetEntry]:
    """Labels belong to their rubric, whatever another calls its criteria. One that names no rubric is for any."""
    given = [_rubric_of(entry.row) for entry in entries]
    if not rubric and len(several := {_slug(name) for name in given if name}) > 1:
        raise InputError(f"{path} has labels under the rubrics {listed(sorted(several))}. Choose one with --rubric.")
    spellings = {"", (rubric or "").casefold(), _slug(rubric or "")}
    return [entry for entry, name in zip(entries, given, strict=True) if not rubric or name.casefold() in spellings]


def _rubric_of(row: TableRow) -> str:
    """Where a label has no such column, its record's name holds the rubric's, as in `doc.my-rubric.1a2b3c`."""
    parts = row.cells.get("record", "").split(".")
    return row.cells.get("rubric") or (parts[1] if len(parts) == 3 and len(parts[2]) == 12 else "")


def _slug(rubric: str) -> str:
    return re.sub(r"\W+", "-", rubric).strip("-")[:30].casefold()


def unread_columns(entries: Sequence[SheetEntry]) -> list[str]:
    """The columns that matched nothing."""
    read = {entry.column for entry in entries}
    return [column for column in entries[0].row.headings if column not in read and not _OURS.fullmatch(column)]


def holding_scores(
    rows: Sequence[TableRow], columns: Sequence[str], words: Collection[str] = (), sums: Collection[str] = _SUMS
) -> list[str]:
    """Those of the columns that hold scores, and are neither remarks nor worked out from the others."""
    return [
        column
        for column in columns
        if not (_OURS.fullmatch(column) or _ASIDE.fullmatch(column) or column in sums)
        and any(_SCORE.fullmatch(text[:70]) or text.lower() in words for text in {row.cells[column] for row in rows})
    ]


def _sums_up(cells: dict[str, str]) -> bool:
    """A row such as `Average` under the scores, which names no rater or no criterion."""
    return "" in (cells.get("rater"), cells.get("criterion")) and column_names([cells["item"]])[0] in _SUMS


def columns_for(role: str, columns: Collection[str]) -> list[str]:
    """Those with the best claim to the role."""
    return next(filter(None, ([name for name in rank.split() if name in columns] for rank in _ROLES[role])), [])


def _rate(columns: list[str]) -> int:
    """A header needs an item. A long sheet's is the likeliest, and one with no other role the least."""
    item, rater, criterion, score = (bool(columns_for(role, columns)) for role in _ROLES)
    return item * (1 + (rater or criterion or score or "item" in columns) + (criterion and score))


def _by_role(rows: list[TableRow], who: str, criteria: KnownNames, path: Path) -> list[TableRow]:
    """The same rows, with each role's column under the role's own name."""
    headings, roles = rows[0].headings, dict[str, str]()
    free = [column for column in headings if column in _ROLES or not criteria.find(column)]
    wide = len(free) < len(headings)
    for role in _ROLES:
        found = [who] if role == "rater" and who in free else columns_for(role, free)
        # Under any other heading than its own, a column needs more than that heading to have one of these roles.
        if role == "criterion" and role not in found:
            scores = criteria.known or columns_for("score", free)
            found = [c for c in found if scores and not wide and _names_criteria(rows, c, next(iter(roles)), criteria)]
        if role == "score" and role not in found and "criterion" not in roles.values():
            found = found if len(criteria.known) == 1 and not wide else []
        if len(found) > 1 or (role == "item" and not found):
            raise InputError(
                f"{path}: it is unclear which column is the {role}. Name one of "
                f"{listed(headings[column] for column in found or headings)} {role}."
            )
        roles |= dict.fromkeys(found, role)
    if all(column == role for column, role in roles.items()):
        return rows
    kept = {column: roles.get(column, column) for column in headings if column in roles or column not in _ROLES}
    renamed = {name: headings[column] for column, name in kept.items()}
    return [TableRow(row.line, {name: row.cells[column] for column, name in kept.items()}, renamed) for row in rows]


def _names_criteria(rows: list[TableRow], column: str, item: str, criteria: KnownNames) -> bool:
    """A column such as `question` may only describe each item."""
    pairs = {(row.cells[item], row.cells[column]) for row in rows}
    values = {value for _, value in pairs}
    return len(pairs) > len(dict(pairs)) or len(values) == 1 or any(map(criteria.find, values))
