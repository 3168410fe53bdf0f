"""`jurat calibrate --apply`: fitted scores for judges' scores, with no labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from jurat.calibration import records
from jurat.calibration.judge_scores import JudgeScores, all_records, from_records, from_sheets
from jurat.common.base import brief, exact, several
from jurat.common.errors import InputError
from jurat.people.score_sheets import KnownNames
from jurat.record.calibration import load_calibration
from jurat.rubric.scale import Scale
from jurat.verdict.calibration import Answer, CalibratedEstimate, Calibration


@dataclass(frozen=True)
class CalibratedScores:
    estimates: dict[str, dict[str, CalibratedEstimate]]
    """By item and criterion. A criterion with no valid score has none."""
    pass_confidence: dict[str, float | None]
    notes: list[str]

    __repr__ = brief


def apply_calibration(
    calibration: Calibration | str | Path, judges: str | Path | Sequence[str | Path]
) -> CalibratedScores:
    if not isinstance(calibration, Calibration):
        calibration = load_calibration(calibration)
    judged = _read(calibration, [*map(Path, several(judges))])
    seats, criteria = KnownNames(calibration.judges), KnownNames(calibration.criteria)
    seat_of = {judge: seats.find(judge) or "" for judge in judged.judges}
    if strangers := [judge for judge, seat in seat_of.items() if not seat]:
        raise InputError(
            f"the calibration is stale: it knows {', '.join(calibration.judges)}, and not {', '.join(strangers)}"
        )
    name_of = {name: criteria.find(name) or name for name in judged.scales}
    if not calibration.criteria.keys() & name_of.values():
        raise InputError(f"the calibration is stale: it is for the criteria {', '.join(calibration.criteria)}")
    answers: dict[str, dict[str, dict[str, Answer]]] = defaultdict(lambda: defaultdict(dict))
    for (item, name, judge), answer in judged.means():
        answers[item][name_of[name]][seat_of[judge]] = answer
    if not answers:
        raise InputError("no score is on the calibration's scale")
    estimates = {}
    for item, given in answers.items():
        fitted = calibration.apply(given)
        estimates[item] = {
            name: fitted.get(name)
            or CalibratedEstimate(fmean(answer.score for answer in by_judge.values()), None, None)
            for name, by_judge in given.items()
        }
    unscored = {key[:2] for key in judged.answers if name_of[key[1]] not in answers.get(key[0], ())}
    missing, unknown = {*calibration.judges} - {*seat_of.values()}, {*name_of.values()} - {*calibration.criteria}
    invalid = judged.counts["off_scale"] + judged.counts["unreadable"]
    notes = {
        "Scores off the scale or unreadable, treated as missing": invalid,
        "Left out for want of any valid score": len(unscored),
        "Missing judges, without whom the error is larger": ", ".join(sorted(missing)),
        "Unknown criteria, given the judges' plain mean": ", ".join(sorted(unknown)),
    }
    return CalibratedScores(
        estimates,
        {item: calibration.pass_confidence(given) for item, given in answers.items()},
        [f"{what}: {found}." for what, found in notes.items() if found],
    )


def _read(calibration: Calibration, paths: list[Path]) -> JudgeScores:
    if all_records(paths):
        found = records.read_records(paths)
        if bound := calibration.bound_to:
            found = [r for r in found if r.rubric.id == bound.rubric.rpartition("@")[0]] or found
        found = list({(record.artifact.id, record.artifact.uri): record for record in found}.values())
        for record in found:
            now = records.binding_of([record])
            if reasons := calibration.stale(now.rubric_hash, now.prompts_hash, now.models):
                raise InputError(f"the calibration is stale for {record.artifact.uri}: {'; '.join(reasons)}")
        return from_records(found)
    names, first = KnownNames(calibration.criteria), next(iter(calibration.criteria), "")

    def scale_of(name: str) -> Scale:
        target = calibration.criteria[names.find(name) or first]
        low, high = exact(target.min), exact(target.max)
        return Scale(min=low, max=high, continuous=high - low != 1, higher_is_worse=target.higher_is_worse)

    return from_sheets(paths, scale_of, calibration.criteria)
