"""A saved calibration: its file, and what it makes of a review's findings."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from jurat.common.base import exact
from jurat.common.errors import InputError, check_version
from jurat.common.files import build, read_text, write_whole
from jurat.rubric.model import Rubric
from jurat.verdict.calibration import Answer, Answers, Calibration
from jurat.verdict.consensus import answer_of
from jurat.verdict.decide import decide
from jurat.verdict.findings import NA, Calibrated, Estimated, Findings, Judgement, PassBar, Seat

PLACES = 4


def save_calibration(calibration: Calibration, path: str | Path) -> None:
    text = json.dumps(calibration.model_dump(mode="json"), ensure_ascii=False, indent=1)
    text = re.sub(r"\[\n[-+\d.e,\s]+\]", lambda numbers: "".join(numbers[0].split()), text)  # a list to a line
    write_whole(Path(path), f"{text}\n".encode())


def load_calibration(path: str | Path) -> Calibration:
    try:
        data = json.loads(read_text(Path(path)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    check_version(data, path)
    if not isinstance(data, dict) or "map" not in data:
        raise InputError(f"{path}: not a calibration. Make one with `jurat calibrate --save`.")
    return build(Calibration, data, path)


def answers_of(rubric: Rubric, seats: Sequence[Seat]) -> Iterator[tuple[str, str, Answer | None]]:
    """Criterion, judge and answer: None for a failure. N/A, and criteria that code counts, are left out."""
    for name, criterion in rubric.criteria.items():
        for seat in () if criterion.count else seats:
            answer = answer_of(rubric, criterion, seat)
            if not isinstance(answer, Judgement):
                yield name, seat.name, None
            elif answer.score != NA:
                score = float(answer.score)
                has_level = answer.probability is not None and not rubric.scale_of(criterion).continuous
                yield name, seat.name, Answer(score, {score: answer.probability or 0} if has_level else {})


def _valid_answers(rubric: Rubric, seats: Sequence[Seat]) -> Answers:
    answers: dict[str, dict[str, Answer]] = defaultdict(dict)
    for name, judge, answer in answers_of(rubric, seats):
        if answer:
            answers[name][judge] = answer
    return answers


def with_calibration(calibration: Calibration, rubric: Rubric, findings: Findings, stale: Sequence[str]) -> Findings:
    """The findings, with what the calibration makes of the judges' answers."""
    asked = {seat.name for seat in findings.seats}
    calibrated = Calibrated(
        skipped=tuple(judge for judge in calibration.judges if asked and judge not in asked), stale=tuple(stale)
    )
    if not stale:
        answers, rule = _valid_answers(rubric, findings.seats), calibration.automation
        estimates = {
            name: Estimated(score=exact(round(estimate.score, PLACES)), interval=_rounded(estimate.interval))
            for name, estimate in calibration.apply(answers).items()
            if name in calibration.map.formulas
        }
        bar = rule and PassBar(confidence=calibration.pass_confidence(answers), threshold=rule.threshold)
        calibrated = calibrated.model_copy(update={"estimates": estimates, "bar": bar})
    return findings.model_copy(update={"calibration": calibrated})


def _rounded(interval: tuple[float, float] | None) -> tuple[float, float] | None:
    return interval and (round(interval[0], PLACES), round(interval[1], PLACES))


def is_settled(calibration: Calibration, rubric: Rubric, findings: Findings) -> bool:
    """Whether the judges asked so far have given a pass or a fail so sure that the others need not be asked."""
    raw = decide(rubric, findings)
    if raw.exit_code != decide(rubric, with_calibration(calibration, rubric, findings, ())).exit_code:
        return False
    if any(result.state in ("open", "error") for result in raw.criteria):
        return False
    if len({seat.identity for seat in findings.seats}) < rubric.min_judges:
        return False
    passed = raw.outcome == "pass" and raw.exit_code == 0 and not rubric.pass_needs_every_judge
    answers = _valid_answers(rubric, findings.seats)
    return (passed or raw.outcome == "fail") and calibration.settled_early(answers, passed=passed)
