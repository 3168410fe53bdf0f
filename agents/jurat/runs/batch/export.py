"""A batch's results as a table: the user's own columns, then each row's verdict, defects and rationales."""

import csv
import io
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from tempfile import TemporaryFile
from typing import Any

from jurat.artifact.dataset.criteria import EMPTY_CHECK, EMPTY_OUTPUT, own_criteria_in
from jurat.artifact.dataset.values import as_text
from jurat.common.text import one_line
from jurat.record.model import Record
from jurat.runs.batch.result import ItemResult
from jurat.verdict.model import Defect

Row = dict[str, Any]

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\N{FULLWIDTH EQUALS SIGN}")


def rows(results: Sequence[ItemResult], record_of: Callable[[ItemResult], Record | None]) -> Iterator[Row]:
    """Where one of the user's columns has a name of ours, ours starts with `jurat_`."""
    theirs = dict.fromkeys(name for result in results for name in result.columns)
    for result in results:
        record = record_of(result)
        ours = _verdict(result, record) | (
            _scores(record) if record else {f"{c}_score": s for c, s in result.scores.items()}
        )
        named = {f"jurat_{name}" if name in theirs else name: value for name, value in ours.items()}
        yield {"jurat_id" if "id" in theirs else "id": result.name} | theirs | result.columns | named


def _verdict(result: ItemResult, record: Record | None) -> Row:
    defects = [defect.what for defect in result.defects]
    if record and EMPTY_CHECK not in record.rubric.checks:
        defects = [_defect(each) for each in record.defects if each.state != "dismissed"]
    return {
        **(_texts(record) if record and result.row else {}),
        "passed": result.passed,
        "outcome": result.outcome,
        "status": result.status,
        "overall": None if result.overall is None else round(float(result.overall), 12),
        "person_required": result.person_required,
        "reason": "" if result.passed else result.reason,
        "defects": "\n".join(defects),
    }


def _texts(record: Record) -> Row:
    output = "\n\n".join(file.text for file in record.document)
    task = {part: [file.text for file in record.context if file.part == part] for part in ("input", "reference")}
    given = {part: "\n\n".join(texts) for part, texts in task.items() if texts}
    return given | {"output": "" if output == EMPTY_OUTPUT else output}


def _defect(defect: Defect) -> str:
    quotes = "".join(f' "{one_line(place.text)}"' for place in defect.places[:1])
    turn = "".join(f" turn {place.turn}" for place in defect.places[:1] if place.turn)
    fix = f" Fix: {defect.fix}" if defect.fix else ""
    return f"{defect.criterion} ({defect.severity}, {defect.state}){turn}{quotes}: {defect.what}{fix}"


def _scores(record: Record) -> Row:
    """A row's own criteria share one column, since each row has others."""
    own = {criterion.id for criterion in own_criteria_in(record.rubric)}
    cells: Row = {}
    listed = []
    for criterion in record.criteria:
        rationale = criterion.rationale or criterion.note
        if criterion.id in own:
            scale = record.rubric.scale_of(criterion.id)
            verdict = criterion.state if criterion.score is None else scale.label(criterion.score)
            listed.append(f"{verdict}: {criterion.question} ({rationale})")
        else:
            cells[f"{criterion.id}_score"] = None if criterion.score is None else float(criterion.score)
            cells[f"{criterion.id}_rationale"] = rationale
    return cells | ({"own_criteria_rationale": "\n".join(listed)} if listed else {})


def as_csv(table: Iterable[Row]) -> bytes:
    """With a byte order mark, by which Excel knows UTF-8. Rows wait in a file until every column is known."""
    columns: dict[str, None] = {}
    data = io.BytesIO()
    with TemporaryFile() as waiting, io.TextIOWrapper(data, "utf-8-sig", "replace", newline="") as text:
        count = 0
        for count, row in enumerate(table, 1):  # noqa: B007
            columns |= dict.fromkeys(row)
            pickle.dump(row, waiting)
        waiting.seek(0)
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_cell, columns))
        for row in (pickle.load(waiting) for _ in range(count)):
            writer.writerow(_cell(row.get(column)) for column in columns)
        text.flush()
        return data.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula. An apostrophe before it makes it text."""
    if isinstance(value, int | float):
        return value
    text = as_text(value)
    return f"'{text}" if text.lstrip().startswith(_STARTS_A_FORMULA) and not _is_number(text) else text


def _is_number(text: str) -> bool:
    return text.startswith("-") and text[1:].replace(".", "", 1).isdecimal()
