"""Reviews that people have passed judgement on, from the scoring log and from a sheet of verdicts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from jurat.calibration.records import ItemNames, items_of, peoples_verdict
from jurat.common.base import digest
from jurat.common.errors import InputError
from jurat.common.text import count
from jurat.record.labelled.label_sheet import text_hash
from jurat.record.labelled.model import is_under
from jurat.record.labelled.sheets import SheetVerdict, read_sheet
from jurat.record.labelled.versions import LabelVersionCheck
from jurat.record.labelled.words import most_pass, parse_verdict, passes
from jurat.record.model import Record
from jurat.record.naming import file_stem
from jurat.record.store.collect import collect, open_record
from jurat.record.store.scoring_log import Scoring, read_log
from jurat.rubric.model import Rubric
from jurat.verdict.findings import NA


@dataclass(frozen=True)
class Example:
    """One version of an artifact, with the panel's review and what people said."""

    item: str
    """The same for every version of the artifact."""
    record: Record
    scores: dict[str, float]
    """The mean of people's own scores, on the criteria that they scored."""
    reasons: dict[str, str]
    passed: bool | None
    comments: tuple[str, ...] = ()
    """What people said of the whole, or of a defect."""


@dataclass
class _LabelsOfOneText:
    """Each person's latest word on one version."""

    record: Record
    scores: dict[tuple[str, str], Fraction | str] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    passed: dict[str, bool] = field(default_factory=dict)
    comments: dict[object, str] = field(default_factory=dict)

    def add(self, line: Scoring) -> None:
        person, criteria = line.by.casefold(), self.record.rubric.criteria
        self.scores |= {(name, person): score for name, score in line.scores.items() if name in criteria}
        self.reasons |= dict.fromkeys(line.scores if line.reason else (), line.reason)
        if not line.scores:  # a later label corrects an earlier one
            self.comments[person if line.kind == "label" else line.reason] = line.reason
        if line.kind != "label":  # decisions build on each other, so the last one has the whole verdict
            self.passed = {} if line.passed is None else {person: line.passed}
        elif line.passed is not None:
            self.passed[person] = line.passed

    def example(self) -> Example:
        ratings = defaultdict(list)
        for (name, _), score in self.scores.items():
            if isinstance(score, Fraction):
                ratings[name].append(float(score))
        passed = most_pass(self.passed.values()) if self.passed else None
        if passed is None:
            not_applicable = {name for (name, _), score in self.scores.items() if score == NA}
            outcome = peoples_verdict(self.record.rubric, ratings, not_applicable).outcome
            passed = outcome == "pass" if outcome in ("pass", "conditional", "fail") else None
        means = {name: fmean(values) for name, values in ratings.items()}
        comments = tuple(filter(None, self.comments.values()))
        return Example(file_stem(self.record), self.record, means, self.reasons, passed, comments)


def read_examples(rubric: Rubric, folder: Path, verdicts: Path | None, notes: list[str]) -> list[Example]:
    versions: dict[tuple[str, str], _LabelsOfOneText] = {}

    def labels_of(record: Record) -> _LabelsOfOneText:
        return versions.setdefault((file_stem(record), text_hash(record)), _LabelsOfOneText(record))

    for record, line in _from_log(rubric, folder, notes):
        labels_of(record).add(line)
    for record, rows in _from_sheet(verdicts, rubric, folder, notes) if verdicts else ():
        labels_of(record).passed = {row.origin: bool(passes(row.verdict, rubric)) for row in rows}
        labels_of(record).comments |= {row.origin: row.comment for row in rows}
    return [version.example() for version in versions.values()]


def _from_log(rubric: Rubric, folder: Path, notes: list[str]) -> list[tuple[Record, Scoring]]:
    logged = list(read_log(folder, notes))
    lines = [line for line in logged if line.rubric_hash == rubric.hash]
    if others := len(logged) - len(lines):
        notes.append(f"Left out {count(others, 'scoring record')} of another rubric, version or overlay.")
    record_of = cache(partial(_record_of, folder, rubric.hash))
    found = [(record, line) for line in lines if (record := record_of(line.item, line.record, line.reviewed))]
    if lost := len(lines) - len(found):
        notes.append(f"Left out {count(lost, 'scoring record')} whose review is no longer in {folder}.")
    return found


def _record_of(folder: Path, rubric_hash: str, item: str, id: str, date: str) -> Record | None:
    name = Path(item).name
    history = (path for path in sorted((folder / "history" / name).glob("*.json")) if f"-{id}-" in path.name)
    records = (open_record(path).record for path in (*history, folder / f"{name}.json") if path.is_file())
    return next((r for r in records if (r.id, r.stamp.date, r.rubric.hash) == (id, date, rubric_hash)), None)


def _from_sheet(
    path: Path, rubric: Rubric, folder: Path, notes: list[str]
) -> Iterator[tuple[Record, list[SheetVerdict]]]:
    """Each row is one person's verdict, and counts if it is on the artifact as it was last reviewed."""
    records = [kept.record for kept in collect([folder])]
    items = items_of([record for record in records if record.rubric.hash == rubric.hash])
    names, given, unreviewed = ItemNames(items), defaultdict[str, list[SheetVerdict]](list), list[SheetVerdict]()
    for row in (row for row in read_sheet(path) if not row.criterion and is_under(row.rubric, rubric.id)):
        if len(meant := names.meant_by(row.id)) > 1:
            raise InputError(f"{row.origin}: {row.id!r} could be {' or '.join(meant[:5])}")
        parse_verdict(row.verdict, rubric, row.origin)
        (given[meant[0]] if meant else unreviewed).append(row)
    if unreviewed:
        fault = f"{unreviewed[0].origin}: {unreviewed[0].id!r} has no review with this rubric in {folder}"
        if not given:
            raise InputError(fault)
        notes.append(f"Left out {count(len(unreviewed), 'verdict')}. {fault}.")
    reviewed, outdated = LabelVersionCheck(path, records, [folder]), 0
    for record, rows in ((item.record, given[item.id]) for item in items if item.record and item.id in given):
        current = [r for r in rows if reviewed.is_about(record, r.line, {"date": r.date, "text_hash": r.text_hash})]
        outdated += len(rows) - len(current)
        if current:
            yield record, current
    if outdated:
        notes.append(f"Left out {count(outdated, 'verdict')} given to another version of the text.")


def split(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Those to learn from, and a third to hold out. The order is a fixed shuffle, which keeps an artifact whole."""
    ordered = sorted(examples, key=lambda example: digest(example.item))
    items = list(dict.fromkeys(example.item for example in ordered))
    held = set(items[: len(items) // 3])
    return [e for e in ordered if e.item not in held], [e for e in ordered if e.item in held]
