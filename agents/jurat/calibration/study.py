"""Matching people's scores to the judges'."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from jurat.calibration import records
from jurat.calibration.data import Array, Scores, Study, StudyItem
from jurat.calibration.judged import JudgeScores, all_records, from_records, from_sheets
from jurat.calibration.labels import Labels, match_labels
from jurat.calibration.sheets import read_items, read_labels
from jurat.common.errors import InputError
from jurat.common.text import count
from jurat.people.score_sheets import Names, under_rubric
from jurat.record.labelled.versions import LabelVersionCheck
from jurat.rubric.model import Rubric
from jurat.rubric.scale import Scale
from jurat.rubric.shares import shares
from jurat.verdict.calibration import CalibrationTarget, PassRule

MAX_CRITERIA = 500
MAX_JUDGES = 100
MAX_CELLS = 20_000_000


def load_study(
    human: Path,
    judges: Sequence[Path],
    *,
    scale: Scale | None = None,
    items: Path | None = None,
    rubric_id: str | None = None,
    pass_at: float | None = None,
    pass_rule: PassRule | None = None,
    keep_off_scale: bool = False,
) -> Study:
    notes: list[str] = []
    rubric = binding = reviewed = None
    if all_records(judges):
        found = records.read_records(judges)
        reviewed = LabelVersionCheck(human, found, judges)
        criteria = {name for record in found for name in record.rubric.criteria}
        given = read_labels(human, criteria)
        rubrics = {record.rubric.id for record in found}
        labelled = {name: {entry.item for entry in under_rubric(given, name, human)} for name in rubrics}
        found = records.one_setup(found, labelled, rubric_id, notes)
        judged, rubric, binding = from_records(found), found[0].rubric, records.binding_of(found)
        if scale and (scale.min, scale.max) != (rubric.scale.min, rubric.scale.max):
            raise InputError(f"--scale is {scale}, but the records' rubric has {rubric.scale}. Leave it out.")
        aliases = records.aliases_of(judged.items)
    elif scale is None:
        raise InputError("A sheet does not say what its scale is. Give it, as in --scale 1-5.")
    else:
        judged = from_sheets(judges, lambda _: scale)
        aliases = {item.id: {item.id} for item in judged.items}
    _check_size(judged)
    given = read_labels(human, judged.scales, {word.lower() for each in judged.scales.values() for word in each.labels})
    sheet = under_rubric(given, rubric.id if rubric else rubric_id, human)
    if others := len(given) - len(sheet):
        notes.append(f"Left out {count(others, 'label')} given under another rubric.")
    labels = match_labels(sheet, human, judged, aliases, rubric, reviewed, notes)
    del given, sheet
    described = _describe(judged.items, items, aliases, notes) if items else judged.items
    targets = _targets(judged.scales, rubric, pass_at)
    unrated = sorted(targets.keys() - {name for ratings in labels.ratings.values() for name in ratings})
    if unrated and not labels.verdicts:
        notes.append(f"Nobody labelled {', '.join(unrated)}.")
        if not (rubric and rubric.statuses):
            targets |= {name: targets[name].model_copy(update={"weight": 0}) for name in unrated}
    all_pass = rubric.aggregation == "all_pass" if rubric else bool(scale and scale.two_level)
    scores = _scores(judged, labels, described, targets, pass_rule or ("all" if all_pass else "mean"))
    overall = np.array([labels.passed(item.id) for item in described])
    if not scores.paired.any() and np.isnan(overall).all():
        raise InputError(
            f"{human}: {''.join(f'{said} ' for said in [*labels.unmatched][:5])}"
            f"{'So ' if labels.unmatched else ''}no item has both a person's score and a judge's, "
            "on the scale, for one criterion, nor a person's verdict. "
            f"The judges' items begin {', '.join(item.id for item in described[:3])}."
        )
    counts = {name: judged.counts[name] for name in ("off_scale", "unreadable", "repeated")}
    study = Study(
        scores=scores,
        recorded=_array(judged, scores, keep_off_scale=True) if keep_off_scale else scores.judged,
        items=described,
        scales=judged.scales,
        ratings={name: [given[name] for given in labels.ratings.values() if name in given] for name in targets},
        people_pass=scores.passes(scores.people),
        panel_pass=scores.passes(scores.panel),
        binding=binding,
        counts=counts | {"human_off_scale": labels.off_scale},
        notes=notes + _count_notes(judged.counts, labels.off_scale, keep_off_scale),
    )
    study = _with_verdicts(study, labels, rubric) if rubric else study
    study = replace(study, people_pass=np.where(np.isnan(overall), study.people_pass, overall))
    if partial := {described[row].id for row in np.flatnonzero(np.isnan(study.people_pass) & scores.labelled)}:
        lacking = f"People's scores give no verdict on {count(len(partial), 'item')}"
        study.notes.append(f"{lacking}: some criteria lack a score.")
        if causes := [said for said, affected in labels.unmatched.items() if affected & partial]:
            return replace(study, mismatch=f"{' '.join(causes[:5])} {lacking} until the names in {human.name} match.")
    return study


def _check_size(judged: JudgeScores) -> None:
    items, criteria, judges = len(judged.items), len(judged.scales), len(judged.judges)
    if criteria > MAX_CRITERIA or judges > MAX_JUDGES or items * criteria * judges > MAX_CELLS:
        raise InputError(
            f"{items:,} items, {criteria:,} criteria and {judges:,} judges are past the limit of {MAX_CRITERIA} "
            f"criteria, {MAX_JUDGES} judges and {MAX_CELLS:,} for the three multiplied"
        )


def _describe(items: list[StudyItem], path: Path, aliases: Mapping[str, set[str]], notes: list[str]) -> list[StudyItem]:
    names, given = Names(aliases), dict[str, StudyItem]()
    for item in read_items(path):
        for name in aliases.get(names.find(item.id) or "", ()):
            if given.setdefault(name, item) != item:
                raise InputError(f"{path}: {item.id} is described twice, and differently")
    if not given:
        raise InputError(f"{path}: none of its ids is an item that the judges scored")
    if lacking := len(items) - len(given):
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
        for old in items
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
    judged: JudgeScores, labels: Labels, items: list[StudyItem], targets: dict[str, CalibrationTarget], rule: PassRule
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
    groups = np.unique([f"group {i.group}" if i.group else f"item {i.id}" for i in items], return_inverse=True)[1]
    scores = Scores(targets, judged.judges, rule, np.empty(0), channels, chances, people, groups)
    return replace(scores, judged=_array(judged, scores))


def _array(judged: JudgeScores, scores: Scores, *, keep_off_scale: bool = False) -> Array:
    row, column, seat = _index([item.id for item in judged.items]), _index(scores.criteria), _index(scores.judges)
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


def _with_verdicts(study: Study, labels: Labels, rubric: Rubric) -> Study:
    """Records bring their final scores, and verdicts by the rubric's own rules where it has any."""
    found = [item.record for item in study.items if item.record]
    finals = [{result.id: result.score for result in record.criteria} for record in found]
    final = np.array([[scores[name] for name in study.scores.criteria] for scores in finals], float)
    if not rubric.statuses:
        unverified = np.array([record.outcome == "unverified" for record in found])
        return replace(study, final=final, panel_pass=np.where(unverified, np.nan, study.scores.passes(final)))
    people = [
        records.passed(records.peoples_verdict(rubric, given, labels.not_applicable[item.id]))
        if (given := labels.ratings.get(item.id))
        else np.nan
        for item in study.items
    ]
    return replace(study, final=final, people_pass=np.array(people), panel_pass=np.array([*map(records.passed, found)]))
