"""Judges' scores from Jurat's own records."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from pathlib import Path, PurePosixPath
from statistics import fmean

import numpy as np

from jurat.calibration.data import Array, CalibrationItem, Scores
from jurat.common.base import Json, digest, exact
from jurat.common.errors import InputError
from jurat.common.files import read_data
from jurat.common.text import count
from jurat.people.score_sheets import KnownNames
from jurat.record.build import amend
from jurat.record.formats import is_record
from jurat.record.labelled.model import is_under
from jurat.record.labelled.records import work_of
from jurat.record.model import Record
from jurat.record.store.collect import open_record
from jurat.rubric.model import Rubric
from jurat.verdict.calibration import Binding, ModelStamp
from jurat.verdict.decide import decide
from jurat.verdict.findings import NA, Findings, Judgement, Role, Seat
from jurat.verdict.model import Verdict

MIN_INPUTS = 10


def read_records(paths: Sequence[Path]) -> list[Record]:
    """Oldest first. A folder's `history` is left out, and so is any JSON file in it that is no record."""
    records, rubrics = [], dict[str, Rubric]()

    def add(file: Path, data: object = None) -> None:
        """Thousands of records would each hold a rubric of their own."""
        record = open_record(file, data).record
        records.append(record.model_copy(update={"rubric": rubrics.setdefault(record.rubric.hash, record.rubric)}))

    for path in paths:
        if not path.is_dir():
            add(path)
            continue
        for file in sorted(path.rglob("*.json")):
            if "history" not in file.relative_to(path).parts and is_record(data := read_data(file)):
                add(file, data)
    if not records:
        raise InputError(f"{', '.join(map(str, paths))}: found no records")
    return sorted(records, key=lambda record: record.stamp.date)


def one_setup(
    records: list[Record], labelled: Mapping[str, Collection[str]], rubric: str | None, notes: list[str]
) -> list[Record]:
    """The records of one rubric, prompts and models: those that cover the most labelled items, and then the newest.

    `labelled` has the items that people labelled under each rubric.
    """
    if rubric and not (records := [record for record in records if is_under(rubric, record.rubric.id)]):
        raise InputError(f"no record was made with the rubric {rubric!r}")
    setups: dict[object, dict[object, Record]] = defaultdict(dict)
    for record in records:
        stamp = record.stamp
        models = frozenset((model.role, model.requested) for model in stamp.models)
        key = stamp.rubric.hash, stamp.prompts, models, record.findings.quick, stamp.precedents is not None
        setups[key][record.artifact.id, *(file.name for file in stamp.files if file.role != "image")] = record
    names = {rubric: KnownNames(items) for rubric, items in labelled.items()}

    def is_labelled(record: Record) -> bool:
        return any(map(names[record.rubric.id].find, _spellings(record)))

    def merit(setup: dict[object, Record]) -> tuple[int, str]:
        covered = sum(map(is_labelled, setup.values()))
        return covered, max(record.stamp.date for record in setup.values())

    chosen = [_of_the_whole_panel(record) for record in max(setups.values(), key=merit).values()]
    if others := sum(map(len, setups.values())) - len(chosen):
        notes.append(
            f"Left out {count(others, 'record')} made with another rubric, other prompts or other models than the "
            f"{len(chosen)} of {chosen[0].rubric.id} by {', '.join(seat.name for seat in chosen[0].findings.seats)}."
        )
    alike = Counter((record.artifact.id, record.artifact.uri) for record in chosen)
    for record in chosen:
        if alike[record.artifact.id, record.artifact.uri] > 1 and is_labelled(record):
            raise InputError(
                f"{record.artifact.uri} was reviewed with different contexts or files, and its labels could mean "
                "either. Give each review its own --id, or name only the records that were labelled."
            )
    return list({(record.artifact.id, record.artifact.uri): record for record in chosen}.values())


def _of_the_whole_panel(record: Record) -> Record:
    """A new calibration must rest on the whole raw panel, and not on what people or an earlier one made of it."""
    if (calibrated := record.findings.calibration) and calibrated.skipped:
        raise InputError(
            f"{record.artifact.uri}: a calibration left {', '.join(calibrated.skipped)} unasked, so the record can't "
            "measure the panel. Review such artifacts again with --calibration none."
        )
    findings = record.findings
    if not (calibrated or findings.decisions or findings.holds):
        return record
    return amend(record, calibration=None, decisions=(), holds=())


def _spellings(record: Record) -> set[str]:
    return {record.artifact.id, record.artifact.uri, PurePosixPath(record.artifact.uri).name}


def items_of(records: Sequence[Record]) -> list[CalibrationItem]:
    ids = Counter(record.artifact.id for record in records)
    inputs = [
        digest([work.input_key, sorted(work.source_keys)]) if work.input_key or work.source_keys else None
        for work in map(work_of, records)
    ]
    # A few inputs are a brief that many artifacts share, and not what makes two of them alike.
    grouped = len(set(inputs)) >= MIN_INPUTS
    return [
        CalibrationItem(
            id=record.artifact.id if ids[record.artifact.id] == 1 else record.artifact.uri,
            group=shared if grouped else None,
            authors=record.artifact.authors,
            length=sum(len(file.text) for file in record.document) or None,
            record=record,
        )
        for record, shared in zip(records, inputs, strict=True)
    ]


class ItemNames:
    """What a sheet may call each item: its id or, for a record, its path or file name too."""

    def __init__(self, items: Sequence[CalibrationItem]) -> None:
        meant: dict[str, set[str]] = defaultdict(set)
        paths: dict[str, set[str]] = defaultdict(set)
        for item in items:
            for name in _spellings(item.record) if item.record else (item.id,):
                meant[name].add(item.id)
            if item.record:
                paths[item.record.artifact.uri].add(item.id)
        ids = {item.record.artifact.id for item in items if item.record}
        self._meant = meant | {path: found for path, found in paths.items() if path not in ids}
        self._names = KnownNames(self._meant)

    def meant_by(self, name: str) -> list[str]:
        """The ids of the items that it could mean. An exact path means only itself."""
        return sorted(self._meant.get(self._names.find(name) or "", ()))


def binding_of(records: Sequence[Record]) -> Binding:
    reported: dict[tuple[Role, str], set[str]] = defaultdict(set)
    for model in (model for record in records for model in record.stamp.models):
        reported[model.role, model.requested] |= set(model.reported)
    stamp = records[0].stamp
    return Binding(
        rubric=f"{stamp.rubric.id}@{stamp.rubric.version}",
        rubric_hash=stamp.rubric.hash,
        prompts_hash=stamp.prompts,
        quick=records[0].findings.quick,
        precedents=stamp.precedents is not None,
        models=tuple(
            ModelStamp(role=role, requested=name, reported=tuple(sorted(names)))
            for (role, name), names in sorted(reported.items())
        ),
    )


def passed(verdict: Verdict) -> float:
    """1 for a pass, NaN for no verdict, and 0 for anything else."""
    return float("nan") if verdict.outcome == "unverified" else float(verdict.outcome == "pass")


def peoples_verdict(rubric: Rubric, ratings: Mapping[str, list[float]], not_applicable: Collection[str]) -> Verdict:
    """The rubric's rules on people's median scores (of two, the worse), with no source asked of them."""
    answers = {name: Judgement(score=NA) for name in not_applicable}
    for name, values in ratings.items():
        ordered: list[Fraction] = sorted(map(exact, values), key=rubric.scale_of(name).merit)
        answers[name] = Judgement(score=ordered[(len(ordered) - 1) // 2], tier="T1")
    seat = Seat(name="people", kind="person", identity="people", answers=dict(answers))
    return decide(rubric.model_copy(update={"min_judges": 1}), Findings(seats=(seat,)))


def decide_again(record: Record, judges: Collection[str] | None = None, *, challenged: bool) -> Verdict:
    """The verdict with only these judges, and with or without the challenger."""
    findings = record.findings
    changes: Json = {"seats": tuple(seat for seat in findings.seats if judges is None or seat.name in judges)}
    if not challenged:
        others = tuple(each for each in findings.candidates if each.raised_by != "challenger")
        changes |= {"challenges": (), "challenger_failure": None, "candidates": others, "objections": {}}
    return decide(record.rubric, findings.model_copy(update=changes))


def final_scores(found: Sequence[Record], criteria: Collection[str]) -> Array:
    """By record and criterion: the score after consensus and challenges."""
    finals = [{result.id: result.score for result in record.criteria} for record in found]
    return np.array([[scores.get(name) for name in criteria] for scores in finals], float)


def verdicts_of(found: Sequence[Record], scores: Scores) -> Array:
    """As `passed`, by the rubric's own rules where it has any, and otherwise by the pass marks in `scores`."""
    by_the_rubric = np.array([*map(passed, found)])
    if found[0].rubric.statuses:
        return by_the_rubric
    return np.where(np.isnan(by_the_rubric), np.nan, scores.passes(final_scores(found, scores.criteria)))


def as_precedents(items: Sequence[CalibrationItem]) -> Array:
    """Whether each item's label was shown to the judges of another, under its own id or any other."""
    stamps = (item.record.stamp.precedents for item in items if item.record)
    shown = {each.hash.partition(".")[0] for stamp in stamps if stamp for each in stamp.shown}
    return np.array([bool(shown and item.record and work_of(item.record).text_key in shown) for item in items])


def price_of(
    found: Sequence[Record], judges: Sequence[str], *, only_judges: bool = False
) -> tuple[float | None, float]:
    """The mean dollars and calls for one review. An answer that was reused cost nothing, so it tells no price."""
    paid, made = [], []
    for record in found:
        calls = [c for c in record.calls if (c.model in judges if c.role == "judge" else not only_judges)]
        made.append(len(calls))
        if calls and not any(call.reused or call.usd is None for call in calls):
            paid.append(sum(call.usd or 0 for call in calls))
    return fmean(paid) if paid else None, fmean(made)
