"""`jurat calibrate`: measure, fit, and decide what to automate."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ContextDecorator
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from jurat.calibration import automation, diagnosis, records
from jurat.calibration.advice import Advice, Comparer, advise
from jurat.calibration.agreement import Agreement, Bootstrap, agreement, alpha, level, levels_of
from jurat.calibration.data import Array, Study, mean_of, number
from jurat.calibration.fitness import Fitness, Limits, breaches, fitness
from jurat.calibration.gain import PairedGain
from jurat.calibration.result import CalibrationResult, JudgeBias, NextItem, ScoreComparison
from jurat.calibration.selection import ChosenFit, learn
from jurat.calibration.setups import Replay
from jurat.calibration.sheets import parse_scale
from jurat.calibration.study import load_study
from jurat.calibration.trials import TrialPrice, TrialRequest, TrialResult, run_trial
from jurat.common.base import several
from jurat.common.errors import InputError
from jurat.common.text import count
from jurat.people.score_sheets import Names
from jurat.providers.identity import identity
from jurat.verdict.calibration import Calibration, CalibrationTarget, Cascade, PassRule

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
    if not (0 < tolerate < 1 and 0.5 <= confidence < 1):
        raise InputError(
            "--tolerate is a share between 0 and 1, such as 0.05, and --confidence one from 0.5 to under 1"
        )
    sources = [*map(Path, several(judges))]
    study = load_study(
        Path(human),
        sources,
        scale=parse_scale(scale, higher_is_worse=higher_is_worse) if scale else None,
        items=Path(items) if items else None,
        rubric_id=rubric,
        pass_at=pass_at,
        pass_rule=pass_rule,
        keep_off_scale=keep_off_scale,
    )
    scores, limits = study.scores, limits or Limits()
    labelled = study.labelled
    measured = study.take(labelled)
    bootstrap = Bootstrap(measured.scores.groups, confidence)
    learnt = learn(scores)
    fitted = learnt.held_out[labelled] if learnt.result.accepted else None
    criteria = {name: _compare(measured, bootstrap, fitted, [c]) for c, name in enumerate(scores.criteria)}
    criteria = {name: criteria[name] for name in study.scales if study.ratings[name]}
    one_scale = len({tuple(levels_of(each)) for each in study.scales.values()}) == 1
    verdict = agreement(measured.panel_pass, measured.people_pass, bootstrap, (0, 1), 0.5, 1)
    shown = np.array(records.as_precedents(study.items))
    fit_to_gate = _fitness(measured, bootstrap, verdict, shown[labelled], tolerate, confidence)
    unfit = fit_to_gate.status == "unfit"
    broken = list(breaches(limits, verdict, {name: each.panel for name, each in criteria.items()}))
    if limits.require_fit and unfit:
        broken.append("the panel is not fit to gate")

    certifying = ~shown & ~np.array([item.picked for item in study.items])
    truth = np.where(certifying, study.people_pass, np.nan)
    evidence = automation.LabelSample(scores, truth, tolerate, confidence)
    unattended = np.array([not (item.record and item.record.human_review.required) for item in study.items])
    automated, rule, signal = automation.automate(evidence, (study.panel_pass == 1) & unattended, unfit=unfit)
    cascaded, cascade = (None, None) if unfit and not first else _cascade(study, evidence, first, min_judges)
    tried = TrialResult()
    if tries:
        folder = sources[0] if sources[0].is_dir() else sources[0].parent
        tried = run_trial(
            TrialRequest(several(tries), try_rows, base_url, approve), study, Path(human), folder, confidence
        )
    comparer = Comparer(study, certifying, tolerate, confidence)
    kappas = {name: each.panel.qwk for name, each in criteria.items()}
    advice, doubtful = _advice(comparer, Replay(study, min_judges), tried, fit_to_gate, kappas)
    unlabelled = np.random.default_rng(int(labelled.sum())).permutation(np.flatnonzero(~labelled))
    return CalibrationResult(
        advice=advice,
        fitness=fit_to_gate,
        gain=tried.gain,
        doubtful=doubtful,
        breaches=tuple(broken),
        exit_code=1 if broken else 3 if limits.require_fit and fit_to_gate.status != "fit" else 0,
        items=len(study.items),
        labelled_items=int(labelled.sum()),
        groups=len(set(measured.scores.groups)),
        confidence=confidence,
        pass_rule=_pass_rule(study),
        counts=study.counts,
        notes=(*study.notes, *tried.notes),
        verdict=verdict,
        verdict_majority=max(map(sum, verdict.confusion)) / verdict.n if verdict.n else None,
        fit=learnt.result,
        automation=automated,
        cascade=cascaded,
        pass_rate=automation.pass_rate(evidence, study.panel_pass),
        next_to_label=tuple(
            NextItem(item=study.items[row].id, pass_confidence=signal[row])
            for row in automation.worth_labelling(scores, labelled, signal, suggest)
        ),
        random_to_label=tuple(study.items[row].id for row in unlabelled[:suggest]),
        length_bias=diagnosis.length_bias(measured, bootstrap, mean_of(measured.recorded, 2)),
        judge_bias={
            name: JudgeBias(
                length=diagnosis.length_bias(measured, bootstrap, measured.recorded[:, :, j]),
                own_family=diagnosis.family_bias(measured, bootstrap, j),
            )
            for j, name in enumerate(scores.judges)
        },
        challenger=diagnosis.challenger(measured),
        disagreements=tuple(diagnosis.disagreements(measured)),
        overall=_compare(measured, bootstrap, fitted, list(range(len(scores.criteria))))
        if one_scale and criteria
        else None,
        criteria=criteria,
        calibration=Calibration(
            labelled_items=int(labelled.sum()),
            bound_to=study.binding,
            judges=scores.judges,
            pass_rule=scores.rule,
            criteria=dict(_with_errors(study, learnt)),
            automation=rule,
            cascade=cascade,
            map=learnt.fit.saved(scores),
        ),
    )


def _advice(
    comparer: Comparer, replay: Replay, tried: TrialResult, current: Fitness, kappas: Mapping[str, float | None]
) -> tuple[Advice, PairedGain | None]:
    """With the gain from the other answer to whether a doubtful defect counts."""
    measured = {setup.kind for setup in tried.setups}
    setups = [*(setup for setup in replay.setups() if setup.kind not in measured), *tried.setups]
    steps, doubtful = [], None
    if tried.gain and tried.gain.helps:
        steps.append("Give this sheet to every review with --precedents, or as `precedents` in jurat.toml.")
    elif replay.could_try_precedents and not tried.gain:
        steps.append(
            "See whether these labels would help as precedents: add --try precedents. It shows the price first."
        )
    if other_way := replay.doubtful():
        doubtful = comparer.out_of_fold(other_way)
        setups.append(replace(other_way, certain=doubtful.helps))
        steps += [f"{other_way.how} That made fewer errors on held-out items."] * doubtful.helps
    return advise(comparer.options(setups, current), current, comparer, kappas, steps), doubtful


def _fitness(
    study: Study, bootstrap: Bootstrap, verdict: Agreement, shown: Array, tolerate: float, confidence: float
) -> Fitness:
    """Any label may show the panel to be unfit. Only those that were not `shown` as precedents can show it fit."""
    groups = study.scores.groups
    found = fitness(verdict, groups, study.panel_pass, study.people_pass, tolerate, confidence, study.mismatch)
    if found.status == "unfit" or not shown.any():
        return found
    people = np.where(shown, np.nan, study.people_pass)
    held_out = agreement(study.panel_pass, people, bootstrap, (0, 1), 0.5, 1)
    found = fitness(held_out, groups, study.panel_pass, people, tolerate, confidence, study.mismatch)
    apart = f"That leaves out {count(shown.sum(), 'label')} that the judges were shown as precedents."
    return found.model_copy(update={"statement": f"{found.statement} {apart}"})


def _compare(study: Study, bootstrap: Bootstrap, fitted: Array | None, columns: list[int]) -> ScoreComparison:
    scores = study.scores
    names = [list(scores.criteria)[column] for column in columns]
    levels, marks = levels_of(study.scales[names[0]]), scores.each("pass_at")[columns]
    people, recorded = scores.people[:, columns], study.recorded[:, columns]

    def against(given: Array) -> Agreement:
        return agreement(given, people, bootstrap, levels, marks, np.sign(scores.each("span")[columns]))

    panel = mean_of(recorded, 2)
    target = people[~np.isnan(people + panel)]
    return ScoreComparison(
        n=len(target),
        levels=tuple(levels),
        pass_at=None if np.ptp(marks) else marks[0],
        human_alpha=number(mean_of(np.array([alpha(study.ratings[name]) for name in names], float))),
        constant_rmse=target.std() if len(target) else None,
        majority_exact=np.bincount(level(target, levels).astype(int)).max() / len(target) if len(target) else None,
        panel=against(panel),
        final=None if study.final is None else against(study.final[:, columns]),
        fitted=None if fitted is None else against(fitted[:, columns]),
        judges={name: against(recorded[:, :, j]) for j, name in enumerate(scores.judges)},
    )


def _with_errors(study: Study, learnt: ChosenFit) -> Iterator[tuple[str, CalibrationTarget]]:
    """A criterion with too few labels for a 90% interval of its own takes that of all criteria, if it is wider."""
    spans = np.abs(study.scores.each("span"))
    gaps = np.abs(learnt.held_out - study.scores.people) / spans
    for (name, target), own, span in zip(study.scores.criteria.items(), gaps.T, spans.tolist(), strict=True):
        if np.isnan(own).all():
            yield name, target
            continue
        samples = [np.sort(each[~np.isnan(each)]) for each in ([own] if (~np.isnan(own)).sum() >= 20 else [own, gaps])]
        error = max(float(np.sqrt((each**2).mean())) for each in samples)
        widths = [float(each[int(np.ceil(0.9 * (len(each) + 1))) - 1]) for each in samples if len(each) >= 9]
        yield name, target.model_copy(update={"error": error * span, "error_90": max(widths, default=1) * span})


def _cascade(
    study: Study, evidence: automation.LabelSample, named: Sequence[str], min_judges: int
) -> tuple[automation.CascadeResult | None, Cascade | None]:
    scores, found = study.scores, [item.record for item in study.items if item.record]
    known = [Names(scores.judges).find(name) for name in named]
    if None in known:
        raise InputError(f"--first: {named[known.index(None)]} is not one of {', '.join(scores.judges)}")
    rubric = found[0].rubric if found else None
    prices: Mapping[str, float] = records.prices_of(found)
    min_judges = max(min_judges, rubric.min_judges if rubric else 1)
    for seats in range(min_judges, len(scores.judges)):
        first = automation.cheapest(scores, prices, sorted({*filter(None, known)}), seats)
        if len(set(map(identity, first))) >= min_judges or not rubric:
            break
    else:
        return None, None
    if len(first) == len(scores.judges):
        return None, None
    verdict = scores.passes(scores.seating(first).panel)
    passes, fails = verdict == 1, verdict == 0
    if rubric:
        verdicts = [records.unchallenged(record, first) for record in found]
        codes = np.array([each.exit_code for each in verdicts])
        passes, fails = (codes == 0, codes == 1) if rubric.statuses else (passes & (codes == 0), fails & (codes == 0))
        passes &= not rubric.pass_needs_every_judge
    return automation.cascade(evidence, first, passes, fails, prices)


def _pass_rule(study: Study) -> str:
    if (record := study.items[0].record) and record.rubric.statuses:
        return f"An item passes when the rules of {record.rubric.id} give a pass."
    marks = {target.pass_at for target in study.scores.criteria.values()}
    mark = f"{marks.pop():g}" if len(marks) == 1 else "its pass mark"
    which = "every criterion" if study.scores.rule == "all" else "the mean of its criteria"
    return f"An item passes when {which} is {mark} or better."
