"""What a probe found: every comparison, and each judge's rates."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from jurat.calibration.bounds import design_effect, likeness, lower_bound, upper_bound
from jurat.common.base import Model, Number, brief
from jurat.providers.base import Cost
from jurat.record.model import Record
from jurat.runs.probe.cases import Derived, answers_in
from jurat.runs.probe.expectations import Kind, can_test, is_met
from jurat.verdict.findings import Judgement, numbers

RISK = 0.025
"""On each side of an interval."""


class Trial(Model):
    """One judge on one criterion of one derived case."""

    judge: str
    kind: Kind
    case: str
    criterion: str
    before: Number | Literal["N/A"]
    after: Number | Literal["N/A"]
    met: bool
    rationale: str
    cited: tuple[str, ...]
    """For a miss, the passages that the judge cited afterwards."""


class JudgeRate(Model):
    judge: str
    kind: Kind
    met: int
    trials: int
    rate: float | None
    """None where nothing could be tested."""
    interval: tuple[float, float] | None


class Probe(Model):
    format_version: Literal[1] = 1
    artifact: str
    rubric: str
    outcome: Literal["pass", "fail", "unverified"]
    reasons: tuple[str, ...]
    min_rate: float
    rates: tuple[JudgeRate, ...]
    notes: tuple[str, ...]
    """What was not tested, and why."""
    trials: tuple[Trial, ...]
    cost: Cost

    @property
    def exit_code(self) -> int:
        return {"pass": 0, "fail": 1, "unverified": 3}[self.outcome]

    __repr__ = __str__ = brief


def compare(derived: Derived, reference: Record, record: Record) -> Iterator[Trial]:
    earlier, rubric = answers_in(reference), record.rubric
    for (judge, name), after in answers_in(record).items():
        criterion, before = rubric.criteria[name], earlier[judge, name]
        scale = rubric.scale_of(criterion)
        if not isinstance(before, Judgement) or not isinstance(after, Judgement):
            continue
        if not can_test(derived.kind, criterion, scale, before):
            continue
        if (met := is_met(derived.kind, criterion, scale, before, after)) is not None:
            cited = () if met else derived.case.artifact.select(numbers(after.cited))
            yield Trial(
                judge=judge,
                kind=derived.kind,
                case=derived.name,
                criterion=name,
                before=before.score,
                after=after.score,
                met=met,
                rationale=after.rationale,
                cited=tuple(passage.text for passage in cited),
            )


def rate_of(judge: str, kind: Kind, trials: Sequence[Trial]) -> JudgeRate:
    """The criteria of one case are answered together, so they count for less than independent trials would."""
    own = [trial for trial in trials if (trial.judge, trial.kind) == (judge, kind)]
    if not own:
        return JudgeRate(judge=judge, kind=kind, met=0, trials=0, rate=None, interval=None)
    met = np.array([trial.met for trial in own], dtype=float)
    cases = np.unique([trial.case for trial in own], return_inverse=True)[1].astype(float)
    size, rate = len(own) / design_effect(cases, likeness(met, cases)), float(met.mean())
    interval = round(lower_bound(rate * size, size, RISK), 4), round(upper_bound(rate * size, size, RISK), 4)
    return JudgeRate(judge=judge, kind=kind, met=int(met.sum()), trials=len(own), rate=rate, interval=interval)
