"""The built-in back end: weights under which the panel's scores give people's verdicts."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import softmax

from jurat.improving.changes import Changes
from jurat.improving.task import Task
from jurat.rubric.model import Rubric
from jurat.rubric.shares import shares
from jurat.verdict.model import Verdict

SHRINKAGE = 0.25
"""Of the squared change in log weight, against the summed log loss: a weight moves only as far as verdicts push it."""
SHARPNESS = 4
"""The log odds of a pass, one standard deviation of the overall score above the bar."""


def propose(task: Task) -> Changes:
    """Logistic regression on the distance of the overall score from the rubric's own bar, which stays where it is."""
    rubric, start = task.rubric, {name: share for name, share in shares(task.rubric).items() if share}
    trials = [trial for trial in task.trial(Changes()) if _rests_on_weights(trial.verdict)]
    if not trials:
        return Changes()
    scores = np.array([_scores(rubric, trial.verdict, list(start)) for trial in trials])
    given, geometric = ~np.isnan(scores), rubric.aggregation == "geometric"
    values = np.nan_to_num(np.log(np.maximum(scores, 1e-9)) if geometric else scores)
    signs = np.array([1 if trial.example.passed else -1 for trial in trials]) * (-1) ** rubric.scale.higher_is_worse

    def overall(logs: NDArray[np.float64]) -> NDArray[np.float64]:
        weights = softmax(logs)
        means = values @ weights / (given @ weights)
        return np.asarray(np.exp(means) if geometric else means)

    origin, bar = np.log(list(start.values())), _bar(rubric)
    slope = SHARPNESS / max(float(overall(origin).std()), float(rubric.scale.max - rubric.scale.min) / 50)

    def loss(logs: NDArray[np.float64]) -> float:
        misfit = np.logaddexp(0, -signs * slope * (overall(logs) - bar)).sum()
        return float(misfit + SHRINKAGE * ((logs - origin) ** 2).sum())

    return Changes(weights=dict(zip(start, softmax(minimize(loss, origin, method="L-BFGS-B").x).tolist(), strict=True)))


def _rests_on_weights(verdict: Verdict) -> bool:
    gated = any(gate.result in ("fail", "open") and gate.severity != "advisory" for gate in verdict.gates)
    return verdict.outcome != "unverified" and verdict.overall is not None and not gated


def _scores(rubric: Rubric, verdict: Verdict, names: list[str]) -> list[float]:
    """On the rubric's own scale, with open ones at their worst."""
    scale, found = rubric.scale, {}
    for result in verdict.criteria:
        if (score := result.score_at_worst) is not None:
            merit = rubric.scale_of(result.id).merit(score)
            found[result.id] = float(scale.at_merit(merit))
    return [found.get(name, np.nan) for name in names]


def _bar(rubric: Rubric) -> float:
    """The weighted mean at which a pass begins."""
    bounds = [bound for s in rubric.statuses if s.outcome != "pass" for bound in s.when.bounds.values()]
    return float(max(bounds, key=rubric.scale.merit) / (rubric.total_weight if rubric.aggregation == "sum" else 1))
