"""People's verdicts as they stand in a sheet, or in the columns of a data set."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from jurat.artifact.dataset.cells import HAS_OUTPUT, read_cells
from jurat.artifact.dataset.values import as_text, unpacked
from jurat.common.errors import InputError
from jurat.common.tables import column_names, listed, read_table, spelling
from jurat.record.labelled.label_sheet import OVERALL, as_typed
from jurat.record.labelled.rows import RowText, headings_of

ID_COLUMNS = ("id item item_id", "row_id example_id case_id artifact document doc file filename file_name path")
RATER_COLUMNS = ("rater", "annotator reviewer labeller labeler by")
VERDICT_COLUMNS = (
    "verdict human_verdict overall_verdict",
    "human_label label pass_fail pass passed accept accepted approved ok human",
    "decision result outcome status overall",
)
COMMENT_COLUMNS = ("comment comments human_comment", "critique reason note notes feedback explanation rationale why")
"""The headings for each, in ranks. The first rank that a sheet has decides, and two of one rank are ambiguous."""
SPANS = "spans.csv"

_RESULTS = ("passed", "outcome", "status", "overall", "person_required", "reason")
"""In a batch's table of results, these hold what the models found. Each gives way to a user's column of its name."""


@dataclass(frozen=True)
class SheetVerdict:
    """One person's verdict on whatever `id` names."""

    id: str
    verdict: str
    origin: str
    line: int
    rater: str = ""
    rubric: str | None = None
    criterion: str | None = None
    comment: str = ""
    marks: tuple[str, ...] = ()
    date: str = ""
    text_hash: str = ""


def peoples_columns(names: Collection[str]) -> Collection[str]:
    """People often write their verdicts into a batch's results, where the models' must not be taken for theirs."""
    if "person_required" not in names:
        return names
    return [name for name in names if name not in _RESULTS or f"jurat_{name}" in names]


def column_for(ranks: Collection[str], names: Collection[str], file: Path) -> str | None:
    names = peoples_columns(names)
    for rank in ranks:
        if len(found := [name for name in rank.split() if name in names]) > 1:
            wanted = next(iter(ranks)).split()[0]
            raise InputError(f"{file}: each of {listed(found)} could be the {wanted}. Keep one, and name it {wanted}.")
        if found:
            return found[0]
    return None


def rate_header(header: list[str]) -> int:
    """A sheet's header is the line with an id and a verdict."""
    names = set(column_names(header))
    has_id, has_verdict = (
        not names.isdisjoint(" ".join(ranks).split()) for ranks in (ID_COLUMNS, (*VERDICT_COLUMNS, "score"))
    )
    return HAS_OUTPUT + 1 if has_id and has_verdict else min(len(names), 2) + has_id


def _verdict_in(
    cells: Mapping[str, Any], columns: Collection[str], name: str, file: Path, line: int
) -> SheetVerdict | None:
    """None for a row that nobody has judged yet. A row with a `criterion` gives a score for just that.

    `columns` are those of the whole file, since a JSON row that lacks a verdict may have a `status` or a `result`.
    """

    def text(*ranks: str) -> str:
        return text_under(ranks, cells, file)

    criterion = text("criterion")
    column = column_for(("score", *VERDICT_COLUMNS) if criterion else VERDICT_COLUMNS, columns, file)
    if not column or not (verdict := _text(cells.get(column))):
        return None
    marks = unpacked(cells.get("marks"))
    return SheetVerdict(
        id=name,
        verdict=verdict,
        origin=f"{file}: line {line}",
        line=line,
        date=text("date"),
        text_hash=text("text_hash"),
        rater=text(*RATER_COLUMNS),
        rubric=text("rubric") or None,
        criterion=criterion if criterion not in ("", OVERALL) else None,
        comment=as_typed(text(*COMMENT_COLUMNS)),
        marks=tuple(filter(None, map(as_text, marks if isinstance(marks, list) else [marks]))),
    )


def sheet_rows(file: Path) -> Iterator[tuple[int, list[str], dict[str, Any]]]:
    """Each row's line, its headings as typed, and its cells by their columns' plain names."""
    for line, cells in read_cells(file, rate_header):
        if isinstance(cells, InputError):
            raise InputError(f"{file}: line {line}: {cells}")
        headings = [name for name, _ in cells]
        yield line, headings, dict(zip(column_names(headings), (value for _, value in cells), strict=True))


def text_under(ranks: Collection[str], named: Mapping[str, Any], file: Path) -> str:
    return _text(named.get(column_for(ranks, named, file) or ""))


def _text(value: object) -> str:
    return str(value) if isinstance(value, bool) else as_text(value).strip()


def read_sheet(file: Path) -> list[SheetVerdict]:
    """Where raters are named, a rater's later row corrects their earlier one."""
    found: dict[object, SheetVerdict] = {}
    rows = list(sheet_rows(file))
    headings = list(dict.fromkeys(heading for _, as_headed, _ in rows for heading in as_headed))
    columns = column_names(headings)
    for line, _, named in rows:
        name = text_under(ID_COLUMNS, named, file)
        if said := _verdict_in(named, columns, name, file, line):
            if not name:
                raise InputError(f"{said.origin}: the verdict has no id beside it, nor an output")
            found[spelling(name), said.rubric, said.criterion, spelling(said.rater) or line] = said
    if not found:
        raise InputError(
            f"{file}: found no verdicts. It needs the columns id and verdict, and may have comment. "
            + (f"It has {listed(headings)}." if headings else "It has no rows.")
        )
    return list(found.values())


def verdicts_on(texts: Sequence[RowText], file: Path) -> Iterator[tuple[SheetVerdict, RowText]]:
    """Those in a data set's own columns."""
    rows = [dict(zip(column_names([*text.row.columns]), text.row.columns.values(), strict=True)) for text in texts]
    columns = {column for cells in rows for column in cells}
    for text, cells in zip(texts, rows, strict=True):
        if said := _verdict_in(cells, columns, text.id, file, text.row.line):
            yield replace(said, rubric=None), text


def spans_beside(file: Path) -> dict[str, list[tuple[int, int]]]:
    """The characters that people marked, by id, from a `spans.csv` with the columns id, start and end."""
    path, spans = file.with_name(SPANS), defaultdict(list)
    has_spans = path.is_file() and {"id", "start", "end"} <= headings_of(path, {})
    for row in read_table(path, ("id", "start", "end")) if has_spans else ():
        try:
            spans[spelling(row.cells["id"])].append((int(row.cells["start"]), int(row.cells["end"])))
        except ValueError:
            raise InputError(f"{path}: line {row.line}: start and end must be whole numbers") from None
    return spans


def marked(text: str, spans: list[tuple[int, int]]) -> Iterator[str]:
    """Spans that overlap, as two people's do, are one mark."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return filter(None, (text[max(start, 0) : end].strip() for start, end in joined))
