"""`jurat calibrate`: measure, fit, and decide what to automate."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ContextDecorator
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from jurat.calibration import automation, diagnosis, records
from jurat.calibration.advice import Adviser
from jurat.calibration.agreement import Bootstrap, compare_scores, levels_of, verdict_agreement
from jurat.calibration.cascade import find_cascade
from jurat.calibration.data import NOISE, Array, CalibrationData, mean_of
from jurat.calibration.fitness import Fitness, Limits, breaches, fitness
from jurat.calibration.loading import load_data
from jurat.calibration.result import CalibrationResult
from jurat.calibration.selection import ChosenFit, learn
from jurat.calibration.sheets import parse_scale
from jurat.calibration.trials import TrialPrice, TrialResult, run_trial
from jurat.calibration.variants import Variants
from jurat.common.base import several
from jurat.common.errors import InputError
from jurat.common.text import count
from jurat.verdict.calibration import Calibration, CalibrationTarget, PassRule

# The matrices are small, and on a busy machine threads spin as they wait for each other.
_one_thread: ContextDecorator = threadpool_limits.wrap(limits=1)


@_one_thread
def calibrate(
    human: str | Path,
    judges: str | Path | Sequence[str | Path],
    *,
    scale: str | None = None,
    items: str | Path | None = None,
    rubric: str | None = None,
    higher_is_worse: bool = False,
    pass_at: float | None = None,
    pass_rule: PassRule | None = None,
    keep_off_scale: bool = False,
    tolerate: float = 0.1,
    confidence: float = 0.95,
    first: Sequence[str] = (),
    min_judges: int = 1,
    suggest: int = 10,
    limits: Limits | None = None,
    tries: str | Sequence[str] = (),
    try_rows: int = 100,
    base_url: str | None = None,
    approve: Callable[[TrialPrice], bool] | None = None,
) -> CalibrationResult:
    """Compare judges' scores (sheets, records or folders of records) with people's verdicts or scores.

    Nothing is written and no model is called, unless `tries` names "precedents" or "quick". Up to `try_rows` labelled
    items are then reviewed again that way, once `approve`, if it is given, has been shown the price and agreed.
    """
    if not (NOISE < tolerate < 1 and 0.5 <= confidence < 1 - NOISE):
        raise InputError(
            "--tolerate is a share between 0 and 1, such as 0.05, and --confidence one from 0.5 to under 1"
        )
    sources = [*map(Path, several(judges))]
    data = load_data(
        Path(human),
        sources,
        scale=parse_scale(scale, higher_is_worse=higher_is_worse) if scale else None,
        items=Path(items) if items else None,
        rubric_id=rubric and rubric.strip(),
        pass_at=pass_at,
        pass_rule=pass_rule,
        keep_off_scale=keep_off_scale,
    )
    scores, labelled, limits = data.scores, data.labelled, limits or Limits()

    # Measure, and fit.
    measured, shown = data.take(labelled), records.as_precedents(data.items)
    bootstrap, learnt = Bootstrap(measured.scores.groups, confidence), learn(scores)
    fitted = learnt.held_out[labelled] if learnt.result.accepted else None
    criteria = {name: compare_scores(measured, bootstrap, fitted, [name]) for name in data.scales if data.ratings[name]}
    can_pool = criteria and len({tuple(levels_of(each)) for each in data.scales.values()}) == 1
    verdict = verdict_agreement(measured.panel_pass, measured.people_pass, bootstrap)
    fit_to_gate = _fitness(measured, bootstrap, shown[labelled], tolerate)
    unfit = fit_to_gate.status == "unfit"
    judged = data.rubric.judged.criteria if data.rubric else data.scales
    broken = list(breaches(limits, verdict, {name: each.panel for name, each in criteria.items()}, judged))
    if limits.require_fit and unfit:
        broken.append("the panel is not fit to gate")

    # Find what may be left to the panel.
    truth = np.where(shown | data.picked, np.nan, data.people_pass)
    sample = automation.LabelSample(scores, truth, tolerate, confidence)
    unattended = np.array([not (item.record and item.record.human_review.required) for item in data.items])
    automated, rule, signal = automation.automate(sample, (data.panel_pass == 1) & unattended, unfit=unfit)
    cascaded, cascade = (None, None) if unfit and not first else find_cascade(data, sample, first, min_judges)

    # Compare other ways to run it.
    tried = TrialResult()
    if tries:
        folder = sources[0] if sources[0].is_dir() else sources[0].parent
        tried = run_trial(data, several(tries), Path(human), folder, try_rows, base_url, approve, confidence)
    kappas = {name: each.panel.qwk for name, each in criteria.items()}
    advice, doubtful = Adviser(data, sample, fit_to_gate).advise(Variants(data, min_judges), tried, kappas)

    unlabelled = np.random.default_rng(int(labelled.sum())).permutation(np.flatnonzero(~labelled))
    return CalibrationResult(
        advice=advice,
        fitness=fit_to_gate,
        gain=tried.gain,
        doubtful=doubtful,
        breaches=tuple(broken),
        exit_code=1 if broken else 3 if limits.require_fit and fit_to_gate.status != "fit" else 0,
        items=len(data.items),
        labelled_items=int(labelled.sum()),
        groups=len(set(measured.scores.groups)),
        confidence=confidence,
        pass_rule=_pass_rule(data),
        counts=data.counts,
        notes=(*data.notes, *tried.notes),
        verdict=verdict,
        verdict_majority=max(map(sum, verdict.confusion)) / verdict.n if verdict.n else None,
        fit=learnt.result,
        automation=automated,
        cascade=cascaded,
        pass_rate=automation.pass_rate(sample, data.panel_pass),
        next_to_label=automation.least_sure(data, signal, suggest),
        random_to_label=tuple(data.items[row].id for row in unlabelled[:suggest]),
        length_bias=diagnosis.length_bias(measured, bootstrap, mean_of(measured.recorded, 2)),
        judge_bias={name: diagnosis.judge_bias(measured, bootstrap, j) for j, name in enumerate(scores.judges)},
        challenger=diagnosis.challenger(measured),
        disagreements=tuple(diagnosis.disagreements(measured)),
        overall=compare_scores(measured, bootstrap, fitted, [*scores.criteria]) if can_pool else None,
        criteria=criteria,
        calibration=Calibration(
            labelled_items=int(labelled.sum()),
            bound_to=records.binding_of(data.records) if data.rubric else None,
            judges=scores.judges,
            pass_rule=scores.rule,
            criteria=dict(_with_errors(data, learnt)),
            automation=rule,
            cascade=cascade,
            map=learnt.fit.saved(scores),
        ),
    )


def _fitness(data: CalibrationData, bootstrap: Bootstrap, shown: Array, tolerate: float) -> Fitness:
    """Picked items may be harder or easier than the rest, so they show neither that the panel is fit nor that it isn't.

    Labels that were `shown` as precedents can only flatter it, so they may still show it to be unfit.
    """

    def without(left_out: Array) -> Fitness:
        people = np.where(left_out, np.nan, data.people_pass)
        return fitness(data.panel_pass, people, bootstrap, tolerate, data.mismatch)

    found = without(data.picked)
    apart = [count(data.picked.sum(), "picked item")] if data.picked.any() else []
    if found.status != "unfit" and shown.any():
        found = without(data.picked | shown)
        apart.append(f"{count(shown.sum(), 'label')} that the judges were shown as precedents")
    if not apart:
        return found
    return found.model_copy(update={"statement": f"{found.statement} That leaves out {' and '.join(apart)}."})


def _with_errors(data: CalibrationData, learnt: ChosenFit) -> Iterator[tuple[str, CalibrationTarget]]:
    """A criterion with too few labels for a 90% interval of its own takes that of all criteria, if it is wider."""
    spans = data.scores.widths
    gaps = np.abs(learnt.held_out - data.scores.people) / spans
    for (name, target), own, span in zip(data.scores.criteria.items(), gaps.T, spans.tolist(), strict=True):
        if np.isnan(own).all():
            yield name, target
            continue
        pools = [own] if (~np.isnan(own)).sum() >= 20 else [own, gaps]
        samples = [np.sort(each[~np.isnan(each)]) for each in pools]
        error = max(float(np.sqrt((each**2).mean())) for each in samples)
        widths = [float(each[int(np.ceil(0.9 * (len(each) + 1))) - 1]) for each in samples if len(each) >= 9]
        yield name, target.model_copy(update={"error": error * span, "error_90": max(widths, default=1) * span})


def _pass_rule(data: CalibrationData) -> str:
    if data.rubric and data.rubric.statuses:
        return f"An item passes when the rules of {data.rubric.id} give a pass."
    marks = {target.pass_at for target in data.scores.criteria.values()}
    mark = f"{marks.pop():g}" if len(marks) == 1 else "its pass mark"
    which = "every criterion" if data.scores.rule == "all" else "the mean of its criteria"
    return f"An item passes when {which} is {mark} or better."
