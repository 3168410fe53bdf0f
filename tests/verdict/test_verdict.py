"""The verdict rules, as tables."""

from fractions import Fraction

import pytest

from jurat.rubric.earos import translate
from jurat.rubric.model import Rubric
from jurat.verdict.decide import decide
from jurat.verdict.findings import Challenge, CheckResult, Evidence, Failure, Findings, Judgement, Seat, Unread

ERROR = Failure(error="timeout")
EAROS = translate({"rubric_id": "x", "version": "1.0.0", "kind": "core_rubric", "dimensions": []}, "x")
MAJOR, CRITICAL = ({"gate": {"severity": severity, "threshold": 2}} for severity in ("major", "critical"))
VETO = {"veto": {"at": 0, "status": "reject"}}


def rubric(*criteria, **settings):
    """The EAROS statuses, with one dimension for each criterion `c0`, `c1`, ..."""
    dimensions = [{"id": f"d{i}", "criteria": [{"id": f"c{i}", "question": "?", **c}]} for i, c in enumerate(criteria)]
    return Rubric.model_validate(EAROS | {"dimensions": dimensions} | settings)


def cited(score, **fields):
    return Judgement(**{"score": score, "cited": [(1, 1)], "confidence": "high"} | fields)


def findings(*seats, kind="model", **more):
    """Each seat is a list of answers, one for each criterion."""
    made = [
        Seat(
            name=f"s{number}",
            kind=kind,
            identity=f"s{number}",
            answers={f"c{i}": a if isinstance(a, Judgement | Failure) else cited(a) for i, a in enumerate(answers)},
        )
        for number, answers in enumerate(seats)
    ]
    return Findings(seats=made, **more)


def against(score, **fields):
    plain = {"criterion": "c0", "type": "over_scored", "argument": "", "confidence": "high", "cited": [(2, 2)]}
    return Challenge(**plain | {"score": score} | fields)


def standing(verdict):
    first = verdict.criteria[0]
    return first.range or (first.score if first.state == "scored" else first.state)


@pytest.mark.parametrize(
    ("criterion", "answers", "expected"),
    [
        pytest.param({}, [3, 4], 3, id="of-two-middles-the-worse"),
        pytest.param({}, [3, 4, 4], 4, id="median"),
        pytest.param({}, [2, 4], (2, 4), id="past-tolerance-is-open"),
        pytest.param({}, [2, 4, 4], (2, 4), id="a-majority-does-not-settle-it"),
        pytest.param(MAJOR, [1, 2], (1, 2), id="both-sides-of-a-gate"),
        pytest.param(MAJOR, [2, 3], 2, id="one-side-of-a-gate"),
        pytest.param({}, ["N/A", 3], (0, 4), id="some-na-spans-the-scale"),
        pytest.param({}, ["N/A", "N/A"], "na", id="all-na"),
        pytest.param(VETO, ["N/A"], "error", id="no-na-on-a-veto"),
        pytest.param({"scale": {"min": 0, "max": 4}}, ["N/A"], "error", id="na-not-offered"),
        pytest.param({"scale": {"min": 0, "max": 1}}, [0, 1], (0, 1), id="two-levels-have-no-tolerance"),
        pytest.param(
            {"scale": {"min": 0, "max": 1, "continuous": True}}, [0.7, 0.9], Fraction("0.7"), id="20%-exactly"
        ),
        pytest.param({}, [4, ERROR, 1], "error", id="the-panel-never-shrinks"),
        pytest.param({}, [7], "error", id="never-clamped"),
        pytest.param({}, [2.5], "error", id="between-levels"),
        pytest.param({}, [cited(0, cited=[])], 0, id="absent-needs-no-citation"),
        pytest.param({}, [3, cited(3, cited=[])], "uncited", id="one-uncited-seat"),
        pytest.param({"mode": "prohibition"}, [cited(4, cited=[])], 4, id="no-breach-needs-none"),
        pytest.param({"mode": "prohibition"}, [cited(0, cited=[])], "uncited", id="a-breach-needs-one"),
        pytest.param({"mode": "whole"}, [cited(2, cited=[])], 2, id="whole-needs-none"),
        pytest.param({"min_tier": "T2"}, [cited(3, tier="T2")], 3, id="tier-is-inclusive"),
        pytest.param({"min_tier": "T2"}, [cited(3, tier="T3")], "below_min_tier", id="weak-tier"),
        pytest.param({"min_tier": "T2"}, [cited(0)], "uncited", id="tiers-apply-to-the-worst-score-too"),
    ],
)
def test_consensus(criterion, answers, expected):
    assert standing(decide(rubric(criterion), findings(*([a] for a in answers)))) == expected


@pytest.mark.parametrize(
    ("criterion", "answers", "challenge", "expected", "effect"),
    [
        pytest.param({}, [3], against(2), 2, "adopted", id="grounded-and-close"),
        pytest.param({}, [3], against(2, cited=[], missing=["x"]), 2, "adopted", id="grounded-by-what-is-missing"),
        pytest.param({}, [3], against(2, cited=[]), 3, "dismissed", id="ungrounded"),
        pytest.param({}, [3], against(2, confidence="low"), 3, "dismissed", id="low-confidence"),
        pytest.param({}, [3], against(1), (1, 3), "opened", id="past-tolerance"),
        pytest.param(MAJOR, [2], against(1), (1, 2), "opened", id="crosses-a-gate"),
        pytest.param({}, [3], against(4), 4, "adopted", id="better-with-a-new-passage"),
        pytest.param({}, [3], against(4, cited=[(1, 1)], missing=["x"]), 3, "dismissed", id="better-with-an-old-one"),
        pytest.param({}, [2, 4], against(3), (2, 4), "dismissed", id="never-narrows"),
        pytest.param({}, [2, 4], against(0), (0, 4), "opened", id="widens"),
        pytest.param({}, ["N/A"], against(1), (0, 4), "opened", id="na-can-be-challenged"),
        pytest.param(VETO, [0], against(1), 0, "dismissed", id="never-lifts-a-veto"),
        pytest.param({}, [cited(3, cited=[])], against(2), "uncited", "dismissed", id="never-supplies-a-citation"),
    ],
)
def test_challenges(criterion, answers, challenge, expected, effect):
    verdict = decide(rubric(criterion), findings(*([a] for a in answers), challenges=[challenge]))
    assert standing(verdict) == expected
    assert [ruling.effect for ruling in verdict.criteria[0].challenges] == [effect]


@pytest.mark.parametrize(
    ("criteria", "scores", "status"),
    [
        pytest.param([{}] * 5, [3, 3, 3, 3, 4], "pass", id="3.2-exactly"),
        pytest.param([{}] * 5, [3, 3, 3, 3, 3], "conditional_pass", id="under-3.2"),
        pytest.param([{}] * 5, [2, 2, 2, 3, 3], "conditional_pass", id="2.4-exactly"),
        pytest.param([{}] * 5, [2, 2, 2, 2, 3], "rework_required", id="under-2.4"),
        pytest.param([{}] * 5, [1, 4, 4, 4, 4], "conditional_pass", id="one-weak"),
        pytest.param([{}] * 9, [1, 1, *[4] * 7], "rework_required", id="two-weak"),
        pytest.param([CRITICAL, *[{}] * 4], [1, 4, 4, 4, 4], "reject", id="critical-gate"),
        pytest.param([CRITICAL, *[{}] * 4], [2, 4, 4, 4, 4], "pass", id="a-gate-is-inclusive"),
        pytest.param(
            [{"gate": {"severity": "major", "threshold": 3}}, {}, {}], [2, 4, 4], "conditional_pass", id="major"
        ),
        pytest.param(
            [{"gate": {"severity": "critical", "threshold": 0}}, *[{}] * 4],
            [0, 4, 4, 4, 4],
            "conditional_pass",
            id="threshold-0",
        ),
        pytest.param(
            [{"gate": CRITICAL["gate"] | {"status": "not_reviewable"}}], [1], "not_reviewable", id="own-status"
        ),
        pytest.param([{}, {}], ["N/A", 4], "pass", id="na-leaves-the-denominator"),
        pytest.param([{"scale": {"min": 1, "max": 5}}], [5], "pass", id="own-scale-is-mapped"),
    ],
)
def test_status(criteria, scores, status):
    assert decide(rubric(*criteria), findings(scores)).status == status


NO_CITATION = cited(4, cited=[])
LENIENT = {"min_coverage": 0.5}
CHECKED = {"checks": [{"id": "k", "headings": ["A"]}]}


@pytest.mark.parametrize(
    ("made", "found", "outcome", "code"),
    [
        pytest.param(rubric({}), findings([4]), "pass", 0, id="pass"),
        pytest.param(rubric(VETO, {}), findings([0, 4], [4, ERROR]), "fail", 1, id="one-veto-outranks-an-error"),
        pytest.param(
            rubric(VETO | {"min_tier": "T1"}), findings([cited(0, tier="T4")]), "unverified", 3, id="weak-veto"
        ),
        pytest.param(
            rubric(VETO, {}), findings([1, 0], challenges=[against(0)]), "diverged", 4, id="challenge-to-veto"
        ),
        pytest.param(
            rubric({}, **CHECKED), findings(checks=[CheckResult(id="k", result="fail")]), "fail", 1, id="check"
        ),
        pytest.param(rubric({}, **CHECKED), findings([4]), "unverified", 3, id="check-not-run"),
        pytest.param(rubric({}, {}), findings([0, ERROR]), "unverified", 3, id="an-error-outranks-a-miss"),
        pytest.param(rubric({}), findings([4], challenger_failure=ERROR), "unverified", 3, id="challenger"),
        pytest.param(rubric({}), findings(extractor_failure=ERROR), "unverified", 3, id="extractor"),
        pytest.param(rubric({}), findings(), "unverified", 3, id="no-seats"),
        pytest.param(rubric({}), findings(["N/A"]), "unverified", 3, id="nothing-scored"),
        pytest.param(
            rubric({}), findings([4], unread=[Unread(file="f", what="", text=True)]), "unverified", 3, id="unread"
        ),
        pytest.param(rubric({}), findings([4], unread=[Unread(file="f", what="", text=False)]), "pass", 0, id="a-logo"),
        pytest.param(rubric({}, min_judges=2), findings([4]), "unverified", 3, id="too-few-judges"),
        pytest.param(rubric({}, {}), findings([NO_CITATION, 4]), "unverified", 3, id="coverage"),
        pytest.param(
            rubric({}, {}, **LENIENT), findings([NO_CITATION, 4]), "unverified", 3, id="excluded-could-matter"
        ),
        pytest.param(rubric({}, {}, **LENIENT), findings([NO_CITATION, 1]), "fail", 1, id="excluded-could-not"),
        pytest.param(rubric(MAJOR, {}, **LENIENT), findings([NO_CITATION, 1]), "unverified", 3, id="gate-excluded"),
        pytest.param(rubric({}), findings([2], [4]), "diverged", 4, id="open-and-it-matters"),
        pytest.param(rubric({}, {}, {}), findings([2, 4, 4], [4, 4, 4]), "pass", 4, id="open-and-it-does-not"),
        pytest.param(
            rubric({}, {}, {}, high_stakes=True), findings([2, 4, 4], [4, 4, 4]), "diverged", 4, id="high-stakes"
        ),
        pytest.param(rubric({}, statuses=[]), findings([0]), "scored", 0, id="no-verdict"),
    ],
)
def test_outcome(made, found, outcome, code):
    verdict = decide(made, found)
    assert (verdict.outcome, verdict.exit_code) == (outcome, code)


@pytest.mark.parametrize(
    ("made", "found", "words"),
    [
        (rubric(CRITICAL), findings([1]), "critical gate"),
        (rubric(VETO), findings([0]), "veto"),
        (rubric(MAJOR, {}), findings(["N/A", 4]), "judged not to apply"),
        (rubric(MAJOR, {}, {}), findings([cited(4, confidence="low"), 4, 4]), "confidence is low"),
        (rubric(MAJOR), findings([4], challenges=[against(3, confidence="low")]), "disputed"),
        (rubric({}, {}, {}), findings(["N/A", "N/A", 4]), "over half"),
        (rubric({}), findings([4], challenges=[against(3)]), "from pass to conditional_pass"),
        (rubric({}, {}), findings([cited(4, confidence="low"), 4]), "overall confidence"),
        (rubric({}), findings([4], risk="customer-facing"), "customer-facing"),
        (rubric({}, sign_off=True), findings([4]), "sign-off"),
        (rubric({}), findings([4], kind="screening"), "screening"),
        (rubric({"mode": "whole"}), findings([cited(4, from_excerpts=True)]), "past a judge's context"),
    ],
)
def test_a_person_is_required(made, found, words):
    (reason,) = decide(made, found).human_review.reasons
    assert words in reason


def test_coverage_stands_beside_a_withheld_pass():
    verdict = decide(rubric(*[{}] * 10), findings([4, 4, *[ERROR] * 8]))
    assert (verdict.status, verdict.overall, verdict.coverage) == ("UNVERIFIED", 4, Fraction(1, 5))


@pytest.mark.parametrize(("lacking", "status"), [(1, "pass"), (2, "not_reviewable")])
def test_thin_evidence_for_over_half_the_gates(lacking, status):
    thin = Evidence(supports=[], against=[], evidence_class="inferred", gaps=[], sufficiency="insufficient")
    found = findings([4, 4], evidence={f"c{i}": thin for i in range(lacking)})
    assert decide(rubric(MAJOR, MAJOR), found).status == status


@pytest.mark.parametrize(
    ("aggregation", "scores", "overall"),
    [
        ("mean", [0.85] * 9, "0.85"),
        ("geometric", [0.85] * 9, "0.85"),
        ("geometric", [0.7225, 1], "0.85"),
        ("geometric", [0, 1], "0"),
        ("sum", [0.1, 0.2], "0.3"),
        ("all_pass", [0.9, 0.4], "0.4"),
    ],
)
def test_aggregation_is_exact(aggregation, scores, overall):
    scale = {"min": 0, "max": 1, "continuous": True}
    made = rubric(*[{}] * len(scores), scale=scale, aggregation=aggregation, statuses=[])
    assert decide(made, findings(scores)).overall == Fraction(overall)


def test_worse_follows_the_direction():
    statuses = [
        {"name": "blocked", "outcome": "fail", "when": {"overall_at_least": 2}},
        {"name": "ok", "outcome": "pass"},
    ]
    made = rubric({}, scale={"min": 0, "max": 5, "higher_is_worse": True}, statuses=statuses)
    assert decide(made, findings([1], [2])).status == "blocked"
    assert decide(made, findings([1], [0])).status == "ok"


def test_two_seats_of_one_model_are_one_judge():
    seats = [seat.model_copy(update={"identity": "same"}) for seat in findings([4], [4]).seats]
    assert decide(rubric({}, min_judges=2), Findings(seats=seats)).outcome == "unverified"
