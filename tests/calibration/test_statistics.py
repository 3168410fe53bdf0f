"""The statistics, against simulations whose truth is known."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from scipy.stats import spearmanr

from jurat.calibration import automation, bounds
from jurat.calibration.agreement import Bootstrap, _spearman, agreement, alpha, paired_gain
from jurat.calibration.cascade import cascade
from jurat.calibration.data import Scores
from jurat.calibration.fit import fit
from jurat.calibration.selection import folds, learn
from jurat.record.calibration import load_calibration, save_calibration
from jurat.verdict.calibration import Answer, Calibration, CalibrationTarget, Method
from jurat.verdict.findings import PassBar

TARGETS = {
    "a": CalibrationTarget(min=1, max=5, pass_at=3),
    "b": CalibrationTarget(min=0, max=10, pass_at=5, higher_is_worse=True),
}


def simulate(items, seed=0):
    random = np.random.default_rng(seed)
    quality = random.uniform(size=(items, 1, 1))
    unit = np.clip(quality + random.normal(0, 0.1, (items, 2, 4)), 0, 1)
    values = np.stack([1 + 4 * unit[:, 0], 10 - 10 * unit[:, 1]], 1)
    judged = np.where(random.uniform(size=(items, 2, 3)) < 0.1, np.nan, values[:, :, :3])
    chances = np.where(np.isnan(judged[:, :, :1]), np.nan, unit[:, :, 3:])
    return Scores(TARGETS, ("x", "y", "z"), "mean", judged, (("x", 5.0),), chances, values[:, :, 3], np.arange(items))


def answers(scores, row):
    return {
        name: {
            judge: Answer(score, {5: scores.probabilities[row, c, 0]} if judge == "x" else {})
            for judge, score in zip(scores.judges, scores.judged[row, c], strict=True)
            if not np.isnan(score)
        }
        for c, name in enumerate(scores.criteria)
    }


def saved(scores, **parts):
    parts.setdefault("map", fit(scores, "raw").saved(scores))
    return Calibration(
        labelled_items=1, bound_to=None, judges=scores.judges, pass_rule="mean", criteria=TARGETS, **parts
    )


@pytest.mark.parametrize("method", get_args(Method))
def test_the_saved_map_gives_what_was_measured(method, tmp_path):
    train, test = simulate(60), simulate(25, seed=1)
    fitted = fit(train, method)
    save_calibration(saved(train, map=fitted.saved(train)), tmp_path / "fit.json")
    calibration = load_calibration(tmp_path / "fit.json")
    for row, expected in enumerate(fitted.predict(test)):
        found = [estimate.score for estimate in calibration.apply(answers(test, row)).values()]
        assert found == pytest.approx(expected[~np.isnan(expected)])


def test_probabilities_are_used():
    scores = simulate(60)
    assert learn(scores).result.rmse < 0.8 * learn(replace(scores, probabilities=scores.probabilities * 0)).result.rmse


def test_a_held_out_score_owes_nothing_to_its_own_groups_labels():
    scores = replace(simulate(60), groups=np.arange(60) // 4)
    held = next(folds(scores.groups))
    changed = replace(scores, people=scores.people + 0.1 * held[:, None])
    assert not set(scores.groups[held]) & set(scores.groups[~held])
    np.testing.assert_array_equal(learn(scores).held_out[held], learn(changed).held_out[held])


def test_alpha_of_krippendorffs_own_example():
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    assert alpha([[float(value) for value in unit] for unit in units]) == pytest.approx(0.815, abs=0.0005)
    assert alpha([[3, 3], [3, 3]]) is alpha([[1], [2]]) is None


def test_a_weighted_resample_is_the_resample():
    x, y = np.random.default_rng(0).integers(1, 6, (2, 40)) * 1.0
    bootstrap = Bootstrap(np.arange(40) // 2, 0.95)
    rows = np.repeat(np.arange(40), bootstrap.weights[7, bootstrap.group].astype(int))
    assert _spearman(x, y, bootstrap.group, bootstrap.weights)[7] == pytest.approx(spearmanr(x[rows], y[rows])[0])


def test_copies_within_a_group_add_no_certainty():
    x, y = np.random.default_rng(0).integers(1, 6, (2, 30)) * 1.0
    once, copied = (
        agreement(x.repeat(n), y.repeat(n), Bootstrap(np.arange(30).repeat(n), 0.95), range(1, 6), 3, 1) for n in (1, 9)
    )
    assert copied.intervals["rmse"] == pytest.approx(once.intervals["rmse"])
    signal, groups = np.full(200, 0.9), np.arange(200) // 10
    assert bounds.certify(signal, signal < 0, groups, 0, 0.1, 0.95) == 0
    assert bounds.certify(signal, signal < 0, groups, 1, 0.1, 0.95) is None


def test_the_guarantee_holds_and_is_of_use():
    """An item is wrong with probability 1 - signal, so above a threshold t the true rate is (1 - t) / 2."""
    random, rates = np.random.default_rng(0), []
    for _ in range(300):
        signal = random.uniform(size=400)
        threshold = bounds.certify(signal, random.uniform(size=400) > signal, np.arange(400), 0, 0.2, 0.9)
        rates += [] if threshold is None else [(1 - threshold) / 2]
    assert len(rates) > 200
    assert np.sum(np.array(rates) > 0.2) <= 30


@pytest.mark.parametrize(("skill", "rate", "gain"), [(20, 0.5, 0.8), (0, 0.5, 1.1), (20, 0.95, 1.1)])
def test_the_pass_rate_interval_holds(skill, rate, gain):
    random, held, widths = np.random.default_rng(0), 0, []
    for _ in range(600):
        quality = random.uniform(size=600)
        predicted = 1 / (1 + np.exp(skill * (quality - rate + 0.05) + random.normal(size=600)))
        labels = np.where(np.arange(600) < 50, quality < rate, np.nan)
        found = [bounds.prediction_powered(f, labels, np.arange(600), 0.9)[1] for f in (predicted, predicted * 0)]
        held += found[0][0] <= rate <= found[0][1]
        widths.append([high - low for low, high in found])
    assert held >= 0.9 * 600
    assert np.mean(widths, 0)[0] < gain * np.mean(widths, 0)[1]


def test_the_saved_rules_decide_as_was_measured():
    scores = simulate(600)
    sample = automation.LabelSample(scores, scores.passes(scores.people), 0.05, 0.9)
    passes, first = scores.passes(scores.panel) == 1, scores.passes(scores.with_judges(("y",)).panel)
    result, rule, _ = automation.automate(sample, passes)
    shortcut, first_judges = cascade(sample, ("y",), first == 1, first == 0, {"x": 5, "y": 1, "z": 4})
    calibration, rows = saved(scores, automation=rule, cascade=first_judges), np.flatnonzero(~sample.training)

    def clears(given):
        return PassBar(
            confidence=calibration.pass_confidence(given), threshold=calibration.automation.threshold
        ).cleared

    stands = [passes[row] and clears(answers(scores, row)) for row in rows]
    early = [
        first[row] >= 0 and calibration.settled_early(answers(scores, row), passed=first[row] == 1) for row in rows
    ]
    assert 0 < result.share_automated == np.mean(stands) < passes[rows].mean()
    assert 0 < shortcut.share_settled == np.mean(early) == pytest.approx(shortcut.cost_saved / 0.9)
    assert (calibration.first_judges(), calibration.first_judges(min_judges=2)) == (("y",), ("x", "y", "z"))
    assert not clears({})


def test_labels_on_the_best_items_alone_certify_nothing():
    scores = simulate(300)
    truth = np.where(scores.margin(scores.panel) > 0.2, scores.passes(scores.people), np.nan)
    sample = automation.LabelSample(scores, truth, 0.1, 0.95)
    assert automation.automate(sample, scores.passes(scores.panel) == 1)[0].threshold is None
    assert automation.pass_rate(sample, scores.passes(scores.panel)).estimate is None


def test_few_errors_give_no_false_certainty():
    people, groups = np.arange(40) % 2 * 1.0, np.arange(40)
    perfect = agreement(people, people, Bootstrap(groups, 0.95), [0, 1], 0.5, 1)
    assert perfect.intervals["exact"] == pytest.approx((0.912, 1), abs=0.001)
    gains = {
        n: paired_gain("So", np.where(groups < n, 1 - people, people), people, people, groups, 0.95) for n in (0, 4, 8)
    }
    assert gains[0].interval == pytest.approx((-0.066, 0.066), abs=0.001)
    assert (gains[4].helps, gains[8].helps) == (False, True)
