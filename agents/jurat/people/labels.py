"""People's own verdicts and scores, given blind, in a sheet that `jurat calibrate` and `--precedents` read."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

from jurat.common.base import digest, plain
from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.common.tables import column_names
from jurat.people.latest_records import RecordHead, find, read_heads
from jurat.people.queue import PAGE
from jurat.people.user_input import Typed, criterion_of, person, reason_of, score_of
from jurat.record.formats import load_record
from jurat.record.labelled.label_sheet import (
    FORMULA,
    LABELS,
    OVERALL,
    Cells,
    append_labels,
    as_typed,
    inert,
    label_rows,
    text_hash,
)
from jurat.record.labelled.words import parse_verdict, passes, verdict_word
from jurat.record.model import Record, now
from jurat.record.naming import file_stem
from jurat.record.store.collect import RecordFile
from jurat.record.store.history import locked
from jurat.record.store.scoring_log import log_scoring
from jurat.report.words import label_of
from jurat.verdict.findings import NA, Judgement


@dataclass(frozen=True)
class LabelComparison:
    """A label beside the judges' scores, for after it is saved."""

    criterion: str
    yours: str
    panel: str | None
    judges: dict[str, str]
    agrees: bool | None


def version_of(record: Record) -> str:
    """All that a labeller is shown, and nothing of the judges."""
    return digest([text_hash(record), record.stamp.rubric.hash])[:16]


def label(
    record: str | Path,
    scores: Mapping[str, Typed] | None = None,
    *,
    by: str,
    verdict: str | bool | None = None,
    comment: str = "",
    seen: str | None = None,
    replace: bool = False,
    out: str | Path | None = None,
    labels: str | Path | None = None,
) -> list[LabelComparison]:
    """Save a person's pass or fail, scores or both for the text in a record. Only then say what the judges gave.

    No record changes. `seen` is the `version_of` the record that the person read. The comment goes with the verdict
    or, where there is none, with each score.
    """
    path = find(record, Path(out or REVIEWS))
    found, sheet, rater = load_record(path), Path(labels or LABELS), person(by)
    if seen is not None and seen != version_of(found):
        raise InputError("Nothing was saved: the text or the rubric has changed since you opened it. Read it again.")
    scored, comment = _scores(found, scores or {}), reason_of(comment)
    given = scored if verdict is None else {OVERALL: verdict_word(parse_verdict(verdict, found.rubric))} | scored
    if not given:
        raise InputError("No verdict or score is given.")
    date = now()
    about = {"item": _item(found), "rater": inert(rater), "date": date, "rubric": found.rubric.id}
    about |= {"record": file_stem(found), "text_hash": text_hash(found), "format_version": "1"}
    comments = dict.fromkeys([OVERALL] if OVERALL in given else given, inert(comment))
    rows = [about | {"criterion": n, "score": score, "comment": comments.get(n, "")} for n, score in given.items()]
    with locked(sheet.with_name(f".{sheet.name}.lock")):
        if not replace and (again := [name for name in labels_by(rater, found, sheet) if name in given]):
            what = ", ".join("this text" if name == OVERALL else name for name in again)
            raise InputError(f"{rater} has already labelled {what}. To correct a slip, use --replace.")
        append_labels(sheet, rows)
        folder = RecordFile(path, found, "").folder or Path(out or REVIEWS)
        logged = {name: score if score == NA else Fraction(score) for name, score in scored.items()}
        passed = passes(given.get(OVERALL))
        log_scoring(found, folder, "label", by=rater, date=date, scores=logged, passed=passed, reason=comment)
    return compare(found, given)


def _scores(record: Record, typed: Mapping[str, Typed]) -> Cells:
    given: Cells = {}
    for name, value in typed.items():
        criterion = criterion_of(record.rubric, name)
        if criterion.count or criterion.id in given:
            raise InputError(f"{criterion.id} is {'counted by code' if criterion.count else 'given twice'}")
        score = score_of(record.rubric, criterion, value)
        given[criterion.id] = NA if score == NA else str(plain(score))
    return given


def labels_by(rater: str, record: Record, sheet: Path) -> Cells:
    """This person's scores for this version of the text, by criterion, and their pass or fail under `OVERALL`."""
    return {name: row["score"] for name, row in _latest_rows(rater, record, sheet).items()}


def comment_by(rater: str, record: Record, sheet: Path) -> str:
    """What this person last said of this version of the text."""
    rows = _latest_rows(rater, record, sheet)
    said = [rows[OVERALL]] if OVERALL in rows else sorted(rows.values(), key=lambda row: row.get("date", ""))
    return as_typed(said[-1].get("comment", "")) if said else ""


def _latest_rows(rater: str, record: Record, sheet: Path) -> dict[str, Cells]:
    rows, text = _rows_by(rater, sheet).get(file_stem(record), ()), text_hash(record)
    asked = {OVERALL, *record.rubric.judged.criteria}
    return {row["criterion"]: row for row in rows if row.get("text_hash") == text and row["criterion"] in asked}


def compare(record: Record, given: Cells) -> list[LabelComparison]:
    rubric, found = record.rubric, []
    if OVERALL in given:
        outcome = record.outcome if record.outcome in ("pass", "conditional", "fail") else None
        agrees = None if outcome is None else (outcome == "pass") == passes(given[OVERALL])
        found.append(LabelComparison(OVERALL, given[OVERALL], outcome, {}, agrees))
    for result in (result for result in record.criteria if result.id in given):
        try:
            yours = label_of(rubric, result.id, score_of(rubric, rubric.criteria[result.id], given[result.id]))
        except InputError:  # the scale has changed since
            yours = given[result.id]
        score = NA if result.state == "na" else result.score
        panel = None if score is None else label_of(rubric, result.id, score)
        answers = ((seat.name, seat.answers.get(result.id)) for seat in record.findings.seats)
        judges = {name: label_of(rubric, result.id, a.score) for name, a in answers if isinstance(a, Judgement)}
        found.append(LabelComparison(result.id, yours, panel, judges, None if panel is None else panel == yours))
    return found


def to_label(rater: str, folder: Path, sheet: Path) -> tuple[list[RecordHead], list[RecordHead]]:
    """What this person has yet to label, and has labelled.

    The order is a fixed shuffle. It says nothing of the verdicts, any first few are a random sample, and two people
    meet the same items, so that their agreement can be measured. The first page's worth are opened, and those with
    nothing to ask, or that this person has decided on, are left out, so that the next one can always be labelled.
    """
    mine, waiting, done = _rows_by(rater, sheet), list[RecordHead](), list[RecordHead]()
    for head in sorted(read_heads(folder)[0], key=lambda head: digest(head.name)):
        finished, rows = False, mine.get(head.name, ())
        if rows or len(waiting) < PAGE:
            text, asked, deciders = _asked(folder / f"{head.name}.json", head)
            if not asked or (not rows and rater.casefold() in deciders):
                continue
            answered = {row["criterion"] for row in rows if row.get("text_hash") == text}
            finished = OVERALL in answered or asked <= answered
        (done if finished else waiting).append(head)
    return waiting, done


@lru_cache(maxsize=20_000)
def _asked(path: Path, _version: RecordHead) -> tuple[str, frozenset[str], frozenset[str]]:
    try:
        record = load_record(path)
    except InputError:  # `jurat calibrate` names it
        return "", frozenset(), frozenset()
    return text_hash(record), frozenset(record.rubric.judged.criteria), _deciders(record)


def has_decided(rater: str, record: Record) -> bool:
    """Then they have seen what the judges said, and their label would not be blind."""
    return rater.casefold() in _deciders(record)


def _deciders(record: Record) -> frozenset[str]:
    return frozenset(decision.by.casefold() for decision in record.findings.decisions)


def _item(record: Record) -> str:
    """The path, since ids and file names repeat between folders. Text given in memory has only its id."""
    inline = any(file.inline for file in record.stamp.artifact_files)
    name = record.artifact.id if inline else record.artifact.uri
    # Calibration knows an item by its words alone too, which it would not behind an apostrophe.
    return column_names([name])[0] or "_" if FORMULA.search(name) else name


def _rows_by(rater: str, sheet: Path) -> dict[str, list[Cells]]:
    found, me = defaultdict(list), inert(rater).casefold().lstrip("'")
    for row in label_rows(sheet):
        if row["rater"].casefold().lstrip("'") == me and row["score"]:
            found[row.get("record", "")].append(row)
    return found
