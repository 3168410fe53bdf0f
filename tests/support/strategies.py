"""Hypothesis strategies for rubrics and findings."""

from fractions import Fraction
from typing import get_args

from hypothesis import strategies as st

from jurat.rubric.model import Rubric
from jurat.rubric.rules import faults
from jurat.rubric.scale import Scale
from jurat.verdict.findings import Challenge, ChallengeType, Findings, Judgement, Seat

STATUSES = ["worst", "bad", "fair", "good"]


def points(scale):
    """Scores on the scale, worst first."""
    return sorted(scale.levels or [Fraction(n, 10) for n in range(11)], key=scale.merit)


@st.composite
def rubrics(draw):
    shape = draw(st.sampled_from([{"max": 4}, {"max": 1}, {"min": 1, "max": 5}, {"max": 1, "continuous": True}]))
    scale = Scale(**{"min": 0, "na": True, "higher_is_worse": draw(st.booleans())} | shape)
    score, weight = st.sampled_from(points(scale)), st.sampled_from([0.5, 1, 1.2, 3])
    gate = st.fixed_dictionaries({"severity": st.sampled_from(["advisory", "major", "critical"]), "threshold": score})
    extras = {"gate": gate, "veto": st.just({"at": scale.worst}), "mode": st.sampled_from(["prohibition", "whole"])}
    criterion = st.fixed_dictionaries({"question": st.just("?"), "weight": weight}, optional=extras)
    dimensions = [
        {"id": f"d{d}", "weight": draw(weight), "criteria": [c | {"id": f"c{d}{i}"} for i, c in enumerate(criteria)]}
        for d, criteria in enumerate(
            draw(st.lists(st.lists(criterion, min_size=1, max_size=2), min_size=1, max_size=3))
        )
    ]
    aggregation = draw(st.sampled_from(["mean", "sum", "all_pass", "geometric"]))
    total = sum(Fraction(str(d["weight"])) * Fraction(str(c["weight"])) for d in dimensions for c in d["criteria"])
    low, high = (
        b * (total if aggregation == "sum" else 1) for b in sorted([draw(score), draw(score)], key=scale.merit)
    )
    bound = "overall_above" if scale.higher_is_worse else "overall_below"
    whens = [{"gate_failed": "critical"}, {bound: low, "weak_dimensions": 2}, {bound: high, "gate_failed": "major"}, {}]
    outcomes = ["fail", "fail", "conditional", "pass"]
    rubric = Rubric(
        id="r",
        version="1.0.0",
        scale=scale,
        aggregation=aggregation,
        dimension_floor=draw(score),
        min_coverage=draw(st.sampled_from([0, 0.5, 1])),
        statuses=[{"name": n, "outcome": o, "when": w} for n, o, w in zip(STATUSES, outcomes, whens, strict=True)],
        dimensions=dimensions,
    )
    assert not list(faults(rubric))
    return rubric


def seat(name, answers):
    return Seat(name=name, kind="model", identity=name, answers=answers)


def unanimous(scores, count=1):
    answers = {name: Judgement(score=score, cited=[(1, 1)]) for name, score in scores.items()}
    return [seat(f"s{number}", answers) for number in range(count)]


@st.composite
def cases(draw):
    rubric = draw(rubrics())
    score, confidence = st.sampled_from(points(rubric.scale)), st.sampled_from(["low", "medium", "high"])
    cited = st.sampled_from([[(1, 1)], [(1, 2)], [(3, 3)], []])
    judgement = st.builds(Judgement, score=score | score | st.just("N/A"), cited=cited, confidence=confidence)
    answers = st.fixed_dictionaries(dict.fromkeys(rubric.criteria, judgement))
    seats = [seat(f"s{number}", draw(answers)) for number in range(draw(st.integers(1, 4)))]
    names = st.sampled_from(list(rubric.criteria))
    challenge = st.builds(
        Challenge,
        type=st.sampled_from(get_args(ChallengeType)),
        argument=st.text(),
        criterion=names,
        cited=cited,
        score=score,
        confidence=confidence,
    )
    return rubric, Findings(seats=seats, challenges=draw(st.lists(challenge, max_size=3)))
