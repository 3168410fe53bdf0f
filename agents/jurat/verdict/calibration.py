"""A saved calibration, and what it says about one item's scores. Plain arithmetic: a review needs no numpy for it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from operator import sub
from statistics import fmean
from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from jurat.common.base import Model, brief
from jurat.verdict.findings import Role

Positive = Annotated[FiniteFloat, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Method = Literal["raw", "shift", "shared", "linear", "neighbours", "blend"]
PassRule = Literal["mean", "all"]


@dataclass(frozen=True)
class Answer:
    score: float
    probabilities: Mapping[float, float] = field(default_factory=dict)
    """By level. A judge that gives only its own score's probability has `{score: probability}`."""


Answers = Mapping[str, Mapping[str, Answer]]
"""One item's raw answers, by criterion and then by judge. Failures and N/A are left out."""


@dataclass(frozen=True)
class CalibratedEstimate:
    """The score that people would probably give."""

    score: float
    error: float | None
    """The root mean square error on held-out items. None for a criterion that nobody labelled."""
    interval: tuple[float, float] | None
    """As wide as was needed to hold people's score for 90% of the held-out items."""


class CalibrationTarget(Model):
    """A criterion's scale, its part in a pass, and how well it was predicted."""

    min: FiniteFloat
    max: FiniteFloat
    higher_is_worse: bool = False
    pass_at: FiniteFloat
    weight: Annotated[FiniteFloat, Field(ge=0)] = 1
    """With 0, it has no part in a pass."""
    error: FiniteFloat | None = None
    error_90: FiniteFloat | None = None

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.min >= self.max:
            raise ValueError("min must be below max")
        return self

    def clip(self, score: float) -> float:
        return min(max(score, self.min), self.max)

    @property
    def span(self) -> float:
        """From the worst score to the best, so it is negative where higher is worse."""
        return self.min - self.max if self.higher_is_worse else self.max - self.min


class JudgeTerm(Model):
    """A judge's score is first standardised, as (score - usual) / spread."""

    usual: FiniteFloat
    spread: Positive
    weight: FiniteFloat
    """Of this judge's standardised score on this criterion."""
    overall_weight: FiniteFloat
    """Of its mean standardised score on all criteria."""


class ProbabilityTerm(Model):
    judge: str
    level: FiniteFloat
    usual: FiniteFloat
    weight: FiniteFloat


class Formula(Model):
    """One criterion's fitted score is the sum of these terms, and of the map's neighbours."""

    intercept: FiniteFloat
    panel_weight: FiniteFloat = 0
    """Of the plain mean of the judges' scores."""
    judges: dict[str, JudgeTerm] = Field(default_factory=dict)
    criteria: dict[str, FiniteFloat] = Field(default_factory=dict)
    """The weight of the judges' mean standardised score on each criterion."""
    probabilities: tuple[ProbabilityTerm, ...] = ()


class Neighbour(Model):
    """A labelled item, which pulls the scores of items like it by exp(-distance / reach) times `pull`."""

    scores: tuple[FiniteFloat, ...]
    """Standardised, by criterion and then judge, both sorted by name. Distance is the sum of the differences."""
    pull: tuple[FiniteFloat, ...]
    """By criterion, sorted by name."""


class ScoreMap(Model):
    method: Method
    formulas: dict[str, Formula] = Field(default_factory=dict)
    """A criterion without one keeps the plain mean of its judges."""
    reach: Positive = 1
    neighbours: tuple[Neighbour, ...] = ()

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if len({frozenset(formula.judges) for formula in self.formulas.values()}) > 1:
            raise ValueError("every formula must have the same judges")
        if any(formula.criteria.keys() - self.formulas.keys() for formula in self.formulas.values()):
            raise ValueError("a formula refers to a criterion that has none")
        size = sum(len(formula.judges) for formula in self.formulas.values()), len(self.formulas)
        if any((len(each.scores), len(each.pull)) != size for each in self.neighbours):
            raise ValueError("a neighbour does not match the formulas")
        return self

    def scores(self, answers: Answers) -> dict[str, float]:
        names = sorted(self.formulas)
        standard = {name: _standardise(self.formulas[name], answers.get(name, {})) for name in names}
        by_criterion = {name: fmean(row.values()) for name, row in standard.items() if row}
        by_judge = {j: fmean(row[j] for row in standard.values()) for j in next(iter(standard.values()), ())}
        point = [row[judge] for row in standard.values() for judge in sorted(row)]
        near = [(math.exp(-sum(map(abs, map(sub, point, n.scores))) / self.reach), n.pull) for n in self.neighbours]
        scores = {name: fmean(a.score for a in given.values()) for name, given in answers.items() if given}
        for index, name in enumerate(names):
            if name not in scores:
                continue
            formula = self.formulas[name]
            total = formula.intercept + formula.panel_weight * scores[name]
            total += sum(
                t.weight * standard[name][j] + t.overall_weight * by_judge[j] for j, t in formula.judges.items()
            )
            total += sum(weight * by_criterion.get(other, 0) for other, weight in formula.criteria.items())
            for term in formula.probabilities:
                if (answer := answers[name].get(term.judge)) and answer.probabilities:
                    total += term.weight * (answer.probabilities.get(term.level, 0) - term.usual)
            scores[name] = total + sum(nearness * pull[index] for nearness, pull in near)
        return scores


def _standardise(formula: Formula, given: Mapping[str, Answer]) -> dict[str, float]:
    """A missing judge is taken to lean as the others do, a little less."""
    known = {j: (given[j].score - term.usual) / term.spread for j, term in formula.judges.items() if j in given}
    return {judge: known.get(judge, sum(known.values()) / (len(known) + 1)) for judge in formula.judges}


class Signal(Model):
    """The confidence that people would pass an item: a logistic curve over its margin above the pass marks."""

    judges: tuple[str, ...]
    intercept: FiniteFloat
    slope: Positive
    map: ScoreMap
    """Not the calibration's own: the labels that certify a threshold must have had no part in the signal."""


class Automation(Model):
    tolerated_false_pass: Share
    confidence: Share
    threshold: Share | None
    """A pass stands when the signal is above this. With None, no pass stands without a person."""
    signal: Signal


class Cascade(Model):
    """The judges of `signal` go first. With None for a bound, they never settle that verdict alone."""

    pass_above: Share | None
    fail_below: Share | None
    signal: Signal


class ModelStamp(Model):
    role: Role
    requested: str
    reported: tuple[str, ...]


class Binding(Model):
    rubric: str
    rubric_hash: str
    prompts_hash: str
    models: tuple[ModelStamp, ...]
    quick: bool = False
    precedents: bool = False
    """Whether the judges were shown any."""


class Calibration(Model):
    format_version: Literal[1] = 1
    labelled_items: int
    bound_to: Binding | None
    """None when it was made from a sheet, which says nothing of the rubric or the prompts."""
    judges: tuple[str, ...]
    pass_rule: PassRule
    criteria: Annotated[dict[str, CalibrationTarget], Field(min_length=1)]
    automation: Automation | None = None
    cascade: Cascade | None = None
    map: ScoreMap

    def apply(self, answers: Answers) -> dict[str, CalibratedEstimate]:
        """An estimate for each known criterion that has a score on its scale from a known judge."""
        estimates = {}
        for name, score in self._scores(self.map, self.judges, answers).items():
            target = self.criteria[name]
            width = target.error_90
            interval = None if width is None else (target.clip(score - width), target.clip(score + width))
            estimates[name] = CalibratedEstimate(score, target.error, interval)
        return estimates

    def pass_confidence(self, answers: Answers) -> float | None:
        """From 0 to 1: that people would pass this item. None with no automation, or nothing scored."""
        return self._signal(self.automation.signal, answers) if self.automation else None

    def first_judges(self, min_judges: int = 1) -> tuple[str, ...]:
        """Who is asked first: everyone, unless there is a cascade with enough judges."""
        first = self.cascade.signal.judges if self.cascade else ()
        return first if len(first) >= max(min_judges, 1) else self.judges

    def settled_early(self, answers: Answers, *, passed: bool) -> bool:
        """Whether the first judges' own verdict, a pass or not, is sure enough that the others need not be asked."""
        if not self.cascade or (confidence := self._signal(self.cascade.signal, answers)) is None:
            return False
        bound = self.cascade.pass_above if passed else self.cascade.fail_below
        return bound is not None and (confidence > bound if passed else confidence < bound)

    def stale(self, rubric_hash: str, prompts_hash: str, models: Iterable[ModelStamp]) -> list[str]:
        """Why it does not hold for such a review. Before any call, give the models with nothing `reported`."""
        if (bound := self.bound_to) is None:
            return ["it was made from a sheet, so nothing ties it to this rubric, these prompts and these models"]
        reasons = ["the rubric has changed"] * (rubric_hash != bound.rubric_hash)
        reasons += ["the prompts have changed"] * (prompts_hash != bound.prompts_hash)
        then, now = ({(m.role, m.requested): set(m.reported) for m in side} for side in (bound.models, models))
        reasons += [f"{name} was not the {role} then" for role, name in sorted(now.keys() - then.keys())]
        reasons += [f"the {role} {name} is missing" for role, name in sorted(then.keys() - now.keys())]
        for key in sorted(now.keys() & then.keys()):
            reasons += [f"{key[1]} now answers as {name}" for name in sorted(now[key] - then[key])]
        return list(dict.fromkeys(reasons))

    def _scores(self, score_map: ScoreMap, judges: tuple[str, ...], answers: Answers) -> dict[str, float]:
        valid = {
            name: {j: a for j, a in given.items() if j in judges and target.min <= a.score <= target.max}
            for name, given in answers.items()
            if (target := self.criteria.get(name))
        }
        return {name: self.criteria[name].clip(score) for name, score in score_map.scores(valid).items()}

    def _signal(self, signal: Signal, answers: Answers) -> float | None:
        scores = self._scores(signal.map, signal.judges, answers)
        scored = [(target, scores[name]) for name, target in self.criteria.items() if name in scores and target.weight]
        if not scored:
            return None
        margins = [(score - target.pass_at) / target.span for target, score in scored]
        margin = min(margins) if self.pass_rule == "all" else fmean(margins, [target.weight for target, _ in scored])
        return (1 + math.tanh((signal.intercept + signal.slope * margin) / 2)) / 2

    __repr__ = __str__ = brief
