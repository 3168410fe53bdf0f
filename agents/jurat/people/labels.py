"""People's own scores, given blind, in a sheet that `jurat calibrate` reads."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

from jurat.common.base import digest, plain
from jurat.common.config import REVIEWS, STATE_FOLDER
from jurat.common.errors import InputError, check_version
from jurat.common.files import read_bytes, write_whole
from jurat.common.tables import read_table
from jurat.people.queue import PAGE
from jurat.people.shelf import Glance, find, glance_at
from jurat.people.typed import Typed, criterion_of, person, score_of
from jurat.record.collect import Kept
from jurat.record.formats import load_record
from jurat.record.history import locked
from jurat.record.model import Record, now
from jurat.record.naming import file_stem
from jurat.record.scoring_log import log_label
from jurat.report.words import label_of
from jurat.verdict.findings import NA, Judgement

LABELS = Path(STATE_FOLDER, "labels.csv")
COLUMNS = ("item", "criterion", "rater", "score", "date", "record", "text_hash", "format_version")

_HEADER = ",".join(COLUMNS).encode() + b"\n"
# A spreadsheet set to another separator starts a cell after it, even within quotes.
_FORMULA = re.compile(r"""(^|[;|,])(?=[\s"]*[-=+@])""")

Cells = dict[str, str]


@dataclass(frozen=True)
class Compared:
    """A label beside the judges' scores, for after it is saved."""

    criterion: str
    yours: str
    panel: str | None
    judges: dict[str, str]
    agrees: bool | None


def text_hash(record: Record) -> str:
    """Names the version of the text, with its context. A new review of the same text has the same one."""
    return "sha256:" + digest([[file.role, file.blob] for file in record.stamp.files])[:16]


def version_of(record: Record) -> str:
    """All that a labeller is shown, and nothing of the judges."""
    return digest([text_hash(record), record.stamp.rubric.hash])[:16]


def label(
    record: str | Path,
    scores: Mapping[str, Typed],
    *,
    by: str,
    seen: str | None = None,
    replace: bool = False,
    out: str | Path | None = None,
    labels: str | Path | None = None,
) -> list[Compared]:
    """Save a person's scores for the text in a record, and only then say what the judges gave. No record changes.

    `seen` is the `version_of` the record that the person read.
    """
    path = find(record, Path(out or REVIEWS))
    found, sheet, rater = load_record(path), Path(labels or LABELS), person(by)
    if seen is not None and seen != version_of(found):
        raise InputError("Nothing was saved: the text or the rubric has changed since you opened it. Read it again.")
    given: Cells = {}
    for name, typed in scores.items():
        criterion = criterion_of(found.rubric, name)
        if criterion.count or criterion.id in given:
            raise InputError(f"{criterion.id} is {'counted by code' if criterion.count else 'given twice'}")
        score = score_of(found.rubric, criterion, typed)
        given[criterion.id] = NA if score == NA else str(plain(score))
    if not given:
        raise InputError("No score is given.")
    date = now()
    about = (date, file_stem(found), text_hash(found), "1")
    rows = [dict(zip(COLUMNS, (_item(found), n, _inert(rater), s, *about), strict=True)) for n, s in given.items()]
    with locked(sheet.with_name(f".{sheet.name}.lock")):
        if not replace and (again := [name for name in labels_by(rater, found, sheet) if name in given]):
            raise InputError(f"{rater} has already labelled {', '.join(again)}. To correct a slip, use --replace.")
        _append(sheet, rows)
        folder = Kept(path, found, "").folder or Path(out or REVIEWS)
        log_label(found, {n: s if s == NA else Fraction(s) for n, s in given.items()}, rater, date, folder)
    return compare(found, given)


def labels_by(rater: str, record: Record, sheet: Path) -> Cells:
    """This person's scores for this version of the text, by criterion."""
    rows, text = _rows_by(rater, sheet).get(file_stem(record), ()), text_hash(record)
    asked = record.rubric.judged.criteria
    return {
        row["criterion"]: row["score"] for row in rows if row.get("text_hash") == text and row["criterion"] in asked
    }


def compare(record: Record, given: Cells) -> list[Compared]:
    rubric, found = record.rubric, []
    for result in (result for result in record.criteria if result.id in given):
        try:
            yours = label_of(rubric, result.id, score_of(rubric, rubric.criteria[result.id], given[result.id]))
        except InputError:  # the scale has changed since
            yours = given[result.id]
        score = NA if result.state == "na" else result.score
        panel = None if score is None else label_of(rubric, result.id, score)
        answers = ((seat.name, seat.answers.get(result.id)) for seat in record.findings.seats)
        judges = {name: label_of(rubric, result.id, a.score) for name, a in answers if isinstance(a, Judgement)}
        found.append(Compared(result.id, yours, panel, judges, None if panel is None else panel == yours))
    return found


def to_label(rater: str, folder: Path, sheet: Path) -> tuple[list[Glance], list[Glance]]:
    """What this person has yet to label, and has labelled.

    The order is a fixed shuffle. It says nothing of the verdicts, any first few are a random sample, and two people
    meet the same items, so that their agreement can be measured. The first page's worth are opened, and those with
    nothing to ask are left out, so that the next one can always be labelled.
    """
    mine, waiting, done = _rows_by(rater, sheet), list[Glance](), list[Glance]()
    for glance in sorted(glance_at(folder)[0], key=lambda glance: digest(glance.name)):
        finished, rows = False, mine.get(glance.name, ())
        if rows or len(waiting) < PAGE:
            text, asked = _asked(folder / f"{glance.name}.json", glance)
            if not asked:
                continue
            finished = asked <= {row["criterion"] for row in rows if row.get("text_hash") == text}
        (done if finished else waiting).append(glance)
    return waiting, done


@lru_cache(maxsize=20_000)
def _asked(path: Path, _version: Glance) -> tuple[str, frozenset[str]]:
    try:
        record = load_record(path)
    except InputError:  # `jurat calibrate` names it
        return "", frozenset()
    return text_hash(record), frozenset(record.rubric.judged.criteria)


def _item(record: Record) -> str:
    """The path, since ids and file names repeat between folders. Text given in memory has only its id."""
    inline = any(file.inline for file in record.stamp.artifact_files)
    name = record.artifact.id if inline else record.artifact.uri
    # Calibration knows an item by its words alone too, which it would not behind an apostrophe.
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_") or "_" if _FORMULA.search(name) else name


def _inert(text: str) -> str:
    return _FORMULA.sub(r"\1'", text)


def _rows(sheet: Path) -> list[Cells]:
    if not sheet.exists() or read_bytes(sheet).strip() in (b"", _HEADER.strip()):
        return []
    rows = read_table(sheet, COLUMNS[:4])
    for row in rows:
        check_version(row.cells, f"{sheet}: line {row.line}")
    return [row.cells for row in rows]


def _rows_by(rater: str, sheet: Path) -> dict[str, list[Cells]]:
    found, me = defaultdict(list), _inert(rater).casefold().lstrip("'")
    for row in _rows(sheet):
        if row["rater"].casefold().lstrip("'") == me and row["score"]:
            found[row.get("record", "")].append(row)
    return found


def _append(sheet: Path, rows: list[Cells]) -> None:
    old = read_bytes(sheet) if sheet.exists() else b""
    if old.startswith(b"PK\x03\x04"):
        raise InputError(f"{sheet}: labels are added to a CSV file, not a workbook")
    if old.startswith(_HEADER):
        return write_whole(sheet, old.rstrip(b"\r\n") + b"\n" + _csv(COLUMNS, rows))
    # New, with more columns, or saved by a spreadsheet in a form of its own, which is kept as a copy.
    earlier = _rows(sheet)
    columns = list(dict.fromkeys([*COLUMNS, *filter(None, earlier[0] if earlier else ())]))
    rewritten = _csv(columns, [dict(zip(columns, columns, strict=True)), *earlier])
    if earlier and rewritten != old:
        write_whole(sheet.with_name(f"{sheet.name}.{digest(earlier)[:6]}.bak"), old)
    return write_whole(sheet, rewritten + _csv(columns, rows))


def _csv(columns: Iterable[str], rows: Iterable[Cells]) -> bytes:
    csv.DictWriter(text := io.StringIO(), list(columns), lineterminator="\n", extrasaction="ignore").writerows(rows)
    return text.getvalue().encode()
