"""Where the judges go wrong: length, their own family, the challenger, and the worst single cases."""

import re
from collections.abc import Iterator

import numpy as np

from jurat.calibration import records
from jurat.calibration.agreement import Bootstrap
from jurat.calibration.data import Array, CalibrationData, mean_of, number
from jurat.calibration.selection import MIN_ITEMS
from jurat.common.base import Model
from jurat.common.rates import Interval
from jurat.common.text import count
from jurat.report.words import place

_FAMILIES = {
    "Anthropic": r"claude|anthropic|\b(?:sonnet|opus|haiku|fable)",
    "OpenAI": r"\b(?:chat)?gpt(?![- ]?(?:pilot|neo|j\b))|\bo\d\b",
    "Google": r"gemini|gemma",
    "Llama": r"(?<!o)llama(?![. ]?cpp)",
    "Mistral": r"mi[sx]tral",
    "DeepSeek": r"deepseek",
    "Qwen": r"qwen",
    "Grok": r"grok",
    "Phi": r"\bphi\b",
    "Cohere": r"command-?[ra]\b",
}
EXCERPT = 400
MAX_DISAGREEMENTS = 10


class Effect(Model):
    """In points of the scale, towards its better end, among items that people scored alike."""

    effect: float
    interval: Interval | None
    n: int

    @property
    def clear(self) -> bool:
        return self.interval is not None and not self.interval[0] <= 0 <= self.interval[1]


class JudgeBias(Model):
    length: Effect | None
    own_family: Effect | None


class Challenger(Model):
    closer: int
    further: int
    """Scores that it moved towards people's, and away."""
    opened: int
    opened_rightly: int
    """Of the criteria that it sent to a person, those on which the judges were off by more than the tolerance."""
    verdicts_mended: int
    verdicts_spoilt: int
    statement: str


class Disagreement(Model):
    item: str
    criterion: str
    people: float
    panel: float
    judges: dict[str, float]
    rationale: str
    evidence: tuple[str, ...]


def family(name: str) -> str | None:
    name = name.casefold().replace("_", "-")
    return next((found for found, pattern in _FAMILIES.items() if re.search(pattern, name)), None)


def _overall(data: CalibrationData, scores: Array) -> tuple[Array, Array]:
    """These scores' mean for each item, and people's on the same criteria, in points of the most usual scale."""
    margins, people, points = data.scores.margins, data.scores.people, np.median(data.scores.widths)
    both = ~np.isnan(scores + people)
    given, peoples = (mean_of(margins(np.where(both, each, np.nan)), 1) * points for each in (scores, people))
    return given, peoples


def _effect(bootstrap: Bootstrap, score: Array, cause: Array, controls: list[Array]) -> Effect | None:
    """The coefficient of `cause` in a least-squares fit of `score`."""
    x = np.column_stack([cause, np.ones(len(score)), *controls, score])
    rows = np.flatnonzero(~np.isnan(x).any(1))
    if len(rows) < MIN_ITEMS or not np.ptp(cause[rows]):
        return None
    x, size = x[rows], x.shape[1]
    moments = bootstrap.means(rows, [a * b for a in x.T for b in x.T]).T.reshape(-1, size, size)
    varies = moments[:, 0, 0] - moments[:, 0, 1] ** 2 > 1e-9
    moments = np.nan_to_num(moments)
    slopes = np.linalg.solve(moments[:, :-1, :-1] + 1e-9 * np.eye(size - 1), moments[:, :-1, -1:])[:, 0, 0]
    return Effect(effect=slopes[0], interval=bootstrap.interval(rows, np.where(varies, slopes, np.nan)), n=len(rows))


def length_bias(data: CalibrationData, bootstrap: Bootstrap, scores: Array) -> Effect | None:
    """For each doubling of an item's length."""
    score, people = _overall(data, scores)
    return _effect(bootstrap, score, np.log2([item.length or np.nan for item in data.items]), [people])


def judge_bias(data: CalibrationData, bootstrap: Bootstrap, judge: int) -> JudgeBias:
    length = length_bias(data, bootstrap, data.recorded[:, :, judge])
    return JudgeBias(length=length, own_family=_family_bias(data, bootstrap, judge))


def _family_bias(data: CalibrationData, bootstrap: Bootstrap, judge: int) -> Effect | None:
    """On its own family's items, beyond what people and the judges of other families gave them."""
    if (own := family(data.scores.judges[judge])) is None:
        return None
    kin = np.array([own in map(family, item.authors) if item.authors else np.nan for item in data.items], float)
    score, people = _overall(data, data.recorded[:, :, judge])
    others = [family(name) != own for name in data.scores.judges]
    controls = [_overall(data, mean_of(data.recorded[:, :, others], 2))[0]] if any(others) else []
    return _effect(bootstrap, score, kin, [people, *controls])


def challenger(data: CalibrationData) -> Challenger | None:
    if not data.rubric:
        return None
    closer = further = opened = rightly = mended = spoilt = 0
    for row, record in enumerate(data.records):
        if not record.findings.challenges:
            continue
        before = records.decide_again(record, challenged=False)
        after = {result.id: result for result in record.criteria}
        people = dict(zip(data.scores.criteria, data.scores.people[row].tolist(), strict=True))
        for old in before.criteria:
            if old.score is None or np.isnan(people[old.id]):
                continue
            new, was = after[old.id], abs(float(old.score) - people[old.id])
            if new.score is not None:
                closer += abs(float(new.score) - people[old.id]) < was
                further += abs(float(new.score) - people[old.id]) > was
            elif new.state == "open":
                opened += 1
                rightly += was > float(data.scales[old.id].tolerance)
        truth, then, now = float(data.people_pass[row]), records.passed(before), records.passed(record)
        if record.rubric.statuses and {then, now} == {0, 1}:
            mended, spoilt = mended + (now == truth), spoilt + (then == truth)
    good, bad = closer + rightly, further + opened - rightly
    statement = "The challenger changed no score that people labelled."
    if good + bad:
        clear = abs(good - bad) > 2 * (good + bad) ** 0.5
        statement = (
            f"The challenger {('helped' if good > bad else 'did harm') if clear else 'has no clear effect yet'}: it "
            f"moved {count(closer, 'score')} towards people's and {further} away, and opened {opened}, of which "
            f"{rightly} were wrong. It mended {count(mended, 'verdict')} and spoilt {spoilt}."
        )
    return Challenger(
        closer=closer,
        further=further,
        opened=opened,
        opened_rightly=rightly,
        verdicts_mended=mended,
        verdicts_spoilt=spoilt,
        statement=statement,
    )


def disagreements(data: CalibrationData) -> Iterator[Disagreement]:
    """The widest gaps, one for an item. Of two that are equal, the panel's being too kind comes first."""
    scores, panel = data.scores, mean_of(data.recorded, 2)
    gaps = np.nan_to_num(scores.margins(panel) - scores.margins(scores.people))
    gaps = np.abs(gaps) + 1e-6 * (gaps > 1e-6)
    for row in np.argsort(-gaps.max(1), kind="stable")[:MAX_DISAGREEMENTS]:
        column, item = gaps[row].argmax(), data.items[row]
        if gaps[row, column] <= 1e-6:
            return
        name = list(scores.criteria)[column]
        rationale, evidence = "", [_cut(item.text)] if item.text else []
        for result in item.record.criteria if item.record else ():
            if result.id == name:
                rationale, evidence = result.rationale, [f"{place(q)}: {_cut(q.text)}" for q in result.evidence[:3]]
        given = zip(scores.judges, map(number, data.recorded[row, column]), strict=True)
        yield Disagreement(
            item=item.id,
            criterion=name,
            people=scores.people[row, column],
            panel=panel[row, column],
            judges={judge: score for judge, score in given if score is not None},
            rationale=rationale,
            evidence=tuple(evidence),
        )


def _cut(text: str) -> str:
    return text if len(text) <= EXCERPT else f"{text[:EXCERPT]} […]"
