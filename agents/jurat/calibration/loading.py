"""Matching people's scores to the judges'."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from jurat.calibration import records
from jurat.calibration.data import Array, CalibrationData, CalibrationItem, Scores, numbered
from jurat.calibration.judge_scores import JudgeScores, all_records, from_records, from_sheets
from jurat.calibration.labels import HumanLabels, load_labels
from jurat.calibration.sheets import read_items, read_labels
from jurat.common.errors import InputError
from jurat.common.text import count
from jurat.people.score_sheets import under_rubric
from jurat.record.labelled.versions import LabelVersionCheck
from jurat.record.labelled.words import most_pass
from jurat.rubric.model import Rubric
from jurat.rubric.scale import Scale
from jurat.rubric.shares import shares
from jurat.verdict.calibration import CalibrationTarget, PassRule

MAX_CRITERIA = 500
MAX_JUDGES = 100
MAX_CELLS = 20_000_000


def load_data(
    human: Path,
    judges: Sequence[Path],
    *,
    scale: Scale | None = None,
    items: Path | None = None,
    rubric_id: str | None = None,
    pass_at: float | None = None,
    pass_rule: PassRule | None = None,
    keep_off_scale: bool = False,
) -> CalibrationData:
    notes: list[str] = []
    judged, versions = _read_judges(judges, scale, rubric_id, human, notes)
    _check_size(judged)
    labels, rubric = load_labels(human, judged, rubric_id, versions, notes), judged.rubric
    described = _describe(judged, items, notes) if items else judged.items
    targets = _targets(judged.scales, rubric, pass_at)
    unrated = sorted(targets.keys() - {name for ratings in labels.ratings.values() for name in ratings})
    if unrated and not labels.verdicts:
        notes.append(f"Nobody labelled {', '.join(unrated)}.")
        if not (rubric and rubric.statuses):
            targets |= {name: targets[name].model_copy(update={"weight": 0}) for name in unrated}
    all_pass = rubric.aggregation == "all_pass" if rubric else bool(scale and scale.two_level)
    scores = _scores(judged, labels, described, targets, pass_rule or ("all" if all_pass else "mean"))
    if not scores.paired.any() and not any(item.id in labels.verdicts for item in described):
        raise InputError(
            f"{human}: {''.join(f'{said} ' for said in [*labels.unmatched][:5])}"
            f"{'So ' if labels.unmatched else ''}no item has both a person's score and a judge's, "
            "on the scale, for one criterion, nor a person's verdict. "
            f"The judges' items begin {', '.join(item.id for item in described[:3])}."
        )
    notes += _count_notes(judged.counts, labels.off_scale, keep_off_scale)
    people_pass, mismatch = _peoples_verdicts(labels, described, scores, rubric), ""
    if partial := {described[row].id for row in np.flatnonzero(np.isnan(people_pass) & scores.labelled)}:
        lacking = f"People's scores give no verdict on {count(len(partial), 'item')}"
        notes.append(f"{lacking}: some criteria lack a score.")
        if causes := [said for said, affected in labels.unmatched.items() if affected & partial]:
            mismatch = f"{' '.join(causes[:5])} {lacking} until the names in {human.name} match."
    found = [item.record for item in described if item.record]
    counts = {name: judged.counts[name] for name in ("off_scale", "unreadable", "repeated")}
    return CalibrationData(
        scores=scores,
        recorded=_array(judged, targets, keep_off_scale=True) if keep_off_scale else scores.judged,
        items=described,
        scales=judged.scales,
        ratings={name: [given[name] for given in labels.ratings.values() if name in given] for name in targets},
        people_pass=people_pass,
        panel_pass=records.verdicts_of(found, scores) if found else scores.passes(scores.panel),
        final=records.final_scores(found, targets) if found else None,
        counts=counts | {"human_off_scale": labels.off_scale},
        notes=notes,
        mismatch=mismatch,
    )


def _read_judges(
    paths: Sequence[Path], scale: Scale | None, rubric_id: str | None, human: Path, notes: list[str]
) -> tuple[JudgeScores, LabelVersionCheck | None]:
    """Records hold their texts, so with them comes a check of which text each label is about."""
    if not all_records(paths):
        if scale is None:
            raise InputError("A sheet does not say what its scale is. Give it, as in --scale 1-5.")
        return from_sheets(paths, lambda _: scale), None
    found = records.read_records(paths)
    versions = LabelVersionCheck(human, found, paths)
    given = read_labels(human, {name for record in found for name in record.rubric.criteria})
    rubrics = {record.rubric.id for record in found}
    labelled = {name: {entry.item for entry in under_rubric(given, name, human)} for name in rubrics}
    found = records.one_setup(found, labelled, rubric_id, notes)
    judged, own = from_records(found), found[0].rubric.scale
    if scale and (scale.min, scale.max) != (own.min, own.max):
        raise InputError(f"--scale is {scale}, but the records' rubric has {own}. Leave it out.")
    return judged, versions


def _check_size(judged: JudgeScores) -> None:
    items, criteria, judges = len(judged.items), len(judged.scales), len(judged.judges)
    if criteria > MAX_CRITERIA or judges > MAX_JUDGES or items * criteria * judges > MAX_CELLS:
        raise InputError(
            f"{items:,} items, {criteria:,} criteria and {judges:,} judges are past the limit of {MAX_CRITERIA} "
            f"criteria, {MAX_JUDGES} judges and {MAX_CELLS:,} for the three multiplied"
        )


def _describe(judged: JudgeScores, path: Path, notes: list[str]) -> list[CalibrationItem]:
    """The judges' items, with what the file at `path` says of them."""
    given: dict[str, CalibrationItem] = {}
    for item in read_items(path):
        for name in judged.item_names.meant_by(item.id):
            if given.setdefault(name, item) != item:
                raise InputError(f"{path}: {item.id} is described twice, and differently")
    if not given:
        raise InputError(f"{path}: none of its ids is an item that the judges scored")
    if lacking := len(judged.items) - len(given):
        notes.append(f"{path.name} lacks {count(lacking, 'item')}; each is taken as a group of its own.")
    return [
        replace(
            new,
            id=old.id,
            group=new.group or old.group,
            authors=new.authors or old.authors,
            length=new.length or old.length,
            record=old.record,
        )
        for old in judged.items
        for new in [given.get(old.id, old)]
    ]


def _targets(scales: Mapping[str, Scale], rubric: Rubric | None, pass_at: float | None) -> dict[str, CalibrationTarget]:
    """A criterion passes at its gate, or else at `pass_at`, or else at the middle of its scale."""
    weights, targets = shares(rubric) if rubric else {}, {}
    for name, scale in sorted(scales.items()):
        mark = float(scale.min + scale.max) / 2
        if pass_at is not None and not (rubric and rubric.criteria[name].scale):
            if not float(scale.min) <= pass_at <= float(scale.max):
                raise InputError(f"--pass-at {pass_at:g} is off the scale {scale}")
            mark = pass_at
        if rubric and (gate := rubric.criteria[name].gate) and not scale.two_level:
            mark = float(gate.threshold)
        targets[name] = CalibrationTarget(
            min=float(scale.min),
            max=float(scale.max),
            higher_is_worse=scale.higher_is_worse,
            pass_at=mark,
            weight=weights.get(name, 1),
        )
    return targets


def _index(names: Collection[str]) -> dict[str, int]:
    return {name: index for index, name in enumerate(names)}


def _scores(
    judged: JudgeScores,
    labels: HumanLabels,
    items: list[CalibrationItem],
    targets: dict[str, CalibrationTarget],
    rule: PassRule,
) -> Scores:
    row, column = _index([item.id for item in items]), _index(targets)
    people = np.full((len(row), len(column)), np.nan)
    for item, given in labels.ratings.items():
        for name, values in given.items() if item in row else ():
            people[row[item], column[name]] = sum(values) / len(values)
    with_chances = [(key, answer) for key, answer in judged.means() if answer.probabilities]
    channels = tuple(sorted({(key[2], level) for key, answer in with_chances for level in answer.probabilities}))
    if people.size * len(channels) > MAX_CELLS:
        raise InputError(f"more than the limit of {MAX_CELLS:,} probabilities")
    chances = np.full((*people.shape, len(channels)), np.nan)
    for (item, name, judge), answer in with_chances:
        for index, (whose, level) in enumerate(channels):
            if whose == judge:
                chances[row[item], column[name], index] = answer.probabilities.get(level, 0)
    groups = numbered(np.array([f"group {item.group}" if item.group else f"item {item.id}" for item in items]))
    return Scores(targets, judged.judges, rule, _array(judged, targets), channels, chances, people, groups)


def _array(judged: JudgeScores, criteria: Collection[str], *, keep_off_scale: bool = False) -> Array:
    row, column, seat = _index([item.id for item in judged.items]), _index(criteria), _index(judged.judges)
    array = np.full((len(row), len(column), len(seat)), np.nan)
    for (item, name, judge), answer in judged.means(keep_off_scale=keep_off_scale):
        array[row[item], column[name], seat[judge]] = answer.score
    return array


def _count_notes(counts: Counter[str], human_off_scale: int, kept: bool) -> list[str]:
    fate = "kept in the agreement figures, and missing for the fit" if kept else "treated as missing"
    found = {
        f"Judges' scores off the scale, {fate}": counts["off_scale"],
        "People's scores off the scale, treated as missing": human_off_scale,
        "Judges' answers with no valid score, counted as unverified": counts["unreadable"],
        "Repeated answers by one judge, averaged": counts["repeated"],
    }
    return [f"{what}: {number:,}." for what, number in found.items() if number]


def _peoples_verdicts(
    labels: HumanLabels, items: list[CalibrationItem], scores: Scores, rubric: Rubric | None
) -> Array:
    """Their own verdict goes before what their scores give, by the rubric's rules where it has any."""
    verdicts = scores.passes(scores.people)
    for row, item in enumerate(items):
        if votes := labels.verdicts.get(item.id):
            verdicts[row] = most_pass(votes)
        elif rubric and rubric.statuses and (given := labels.ratings.get(item.id)):
            verdicts[row] = records.passed(records.peoples_verdict(rubric, given, labels.not_applicable[item.id]))
    return verdicts
