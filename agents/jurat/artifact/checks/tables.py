"""Checks of tables, and of the ids that their rows define and refer to."""

import re
from collections.abc import Generator, Iterable, Iterator, Mapping

from jurat.artifact.checks.base import Fault, Matcher, fault_at, quoted
from jurat.artifact.rows import ArtifactFile, RowEntry, read_tables
from jurat.rubric.checks import Ids, References, TableRule
from jurat.rubric.rows import fold, matches

_WORD = re.compile(r"\w+(?:[-.]\w+)*")
_BETWEEN_IDS = re.compile(r"[\s,;/&\u3001\uff0c]+(?:and\s+)?")


def _entries(
    files: list[ArtifactFile], heading: str, columns: Iterable[str]
) -> Generator[Fault, None, list[RowEntry] | None]:
    """The rows under a heading. None, once the cause is given, unless all are read and have these columns."""
    tables = list(read_tables(files, [heading]))
    faults = [Fault(f"{unread.file}: {unread.what}", unverified=True) for table in tables for unread in table.unread]
    if not tables:
        faults.append(Fault(f"no table under a heading {heading!r}"))
    for table in tables:
        present = set(map(fold, table.columns))
        if present and (absent := [column for column in dict.fromkeys(columns) if fold(column) not in present]):
            names = ", ".join(map(repr, absent))
            faults.append(Fault(f"{table.file.locate(table.start)}: the table under {heading!r} has no column {names}"))
    yield from faults
    return None if faults else [entry for table in tables for entry in table.entries]


def _in(entry: RowEntry, what: str) -> Fault:
    return fault_at(entry.file, entry.start, what)


def _with(where: Mapping[str, Iterable[str]]) -> str:
    return "".join(f" with {column} {' or '.join(values)}" for column, values in where.items())


def _cell(entry: RowEntry, column: str) -> str:
    return next(value for name, value in entry.cells.items() if fold(name) == fold(column))


def _is_blank(cell: str) -> bool:
    return not cell.strip(" -.?\u2013\u2014\u2026\u200b\ufeff")


def check_table(rule: TableRule, files: list[ArtifactFile]) -> Iterator[Fault]:
    entries = yield from _entries(files, rule.under, [*rule.columns, *rule.filled, *rule.values, *rule.where])
    if entries is None:
        return
    entries = [entry for entry in entries if matches(entry.cells, rule.where)]
    if len(entries) < rule.min_rows:
        kind = _with(rule.where)
        yield Fault(f"the rows under {rule.under!r}{kind} number {len(entries)}, and {rule.min_rows} is the least")
    for entry in entries:
        row = f"row {quoted(entry.name)}"
        yield from (_in(entry, f"{row} has no {column}") for column in rule.filled if _is_blank(_cell(entry, column)))
        for column, values in rule.values.items():
            if not matches(entry.cells, {column: values}):
                found = quoted(_cell(entry, column))
                yield _in(entry, f"{row} has the {column} {found}, not one of {', '.join(values)}")


def check_ids(rule: Ids, files: list[ArtifactFile], matcher: Matcher) -> Iterator[Fault]:
    needed = [column for each in rule.references for column in each.required_for or ()]
    entries = yield from _entries(files, rule.under, [rule.column, *needed])
    if entries is None:
        return
    defined: dict[str, RowEntry] = {}
    for entry in entries:
        name = _cell(entry, rule.column)
        if _is_blank(name):
            yield _in(entry, f"the row has no {rule.column}")
        elif rule.format and not matcher.fits(rule.format, name):
            yield _in(entry, f"the id {quoted(name)} does not have the form `{rule.format}`")
        if (first := defined.setdefault(name.casefold(), entry)) is not entry and not _is_blank(name):
            yield _in(entry, f"the id {quoted(name)} is already used ({first.file.locate(first.start)})")
    for references in rule.references:
        yield from _references(rule, references, defined, files)
    for file in files if rule.mentions and rule.format else ():
        seen = set(defined)
        for word in _WORD.finditer(file.standing):
            if word[0] not in seen and word[0].casefold() not in defined and matcher.fits(rule.format or "", word[0]):
                yield fault_at(file, word.start(), f"{quoted(word[0])} is no id under {rule.under!r}", word.end())
            seen.add(word[0])


def _references(
    rule: Ids, references: References, defined: dict[str, RowEntry], files: list[ArtifactFile]
) -> Iterator[Fault]:
    entries = yield from _entries(files, references.under, [references.column, *references.where])
    if entries is None:
        return
    used = set()
    for entry in entries:
        cell = _cell(entry, references.column)
        if matches(entry.cells, references.where) and not _is_blank(cell):
            names = [cell] if cell.casefold() in defined else list(filter(None, _BETWEEN_IDS.split(cell))) or [cell]
            for name in names:
                used.add(name.casefold())
                if name.casefold() not in defined:
                    row = f"row {quoted(entry.name)}"
                    yield _in(entry, f"{row} refers to {quoted(name)}, which is no id under {rule.under!r}")
    for name, entry in defined.items():
        if references.required_for is not None and name not in used and matches(entry.cells, references.required_for):
            shown = quoted(_cell(entry, rule.column))
            yield _in(entry, f"no row under {references.under!r}{_with(references.where)} refers to {shown}")
