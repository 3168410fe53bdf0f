"""What would it take to pass: a route must work, and no shorter one may exist."""

from fractions import Fraction
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from jurat.rubric.model import Rubric
from jurat.verdict.decide import decide
from jurat.verdict.findings import Challenge, CheckResult, Evidence, Failure, Findings, Judgement, Row, Seat
from jurat.verdict.routes import Outlook, outlook
from tests.support.strategies import STATUSES, points, rubrics


def seat(scores, name="a", **more):
    answers = {c: s if isinstance(s, Failure) else Judgement(score=s, cited=[(1, 1)]) for c, s in scores.items()}
    return Seat(name=name, kind="model", identity=name, answers=answers, **more)


def status_of(rubric, scores):
    return decide(rubric, Findings(seats=[seat(scores)])).status


@settings(max_examples=150)
@given(rubrics(), st.data())
def test_a_route_reaches_its_status_and_nothing_less_would(rubric, data):
    levels = points(rubric.scale)
    scores = {name: data.draw(st.sampled_from(levels)) for name in rubric.criteria}
    now = STATUSES.index(status_of(rubric, scores))
    routes = outlook(rubric, Findings(seats=[seat(scores)])).routes
    assert [route.status.name for route in routes[-1:]] == ["good"] * (now < 3)
    for route in routes:
        reached = decide(rubric, Findings(seats=[seat(scores | route.scores)]))
        assert (reached.status, reached.overall, route.fewest) == (route.status.name, route.overall, True)
        assert STATUSES.index(reached.status) > now
    for route, goal in zip(routes, (now + 1, 3), strict=False):
        lesser = [dict.fromkeys(names, levels[-1]) for names in combinations(scores, len(route.scores) - 1)]
        lesser += (
            route.scores | {n: [s for s in levels if rubric.scale.worse(s, to)][-1]} for n, to in route.scores.items()
        )
        assert all(STATUSES.index(status_of(rubric, scores | changes)) < goal for changes in lesser)


@settings(max_examples=50)
@given(rubrics(), st.data())
def test_a_route_holds_however_the_open_criteria_are_settled(rubric, data):
    panel = [{name: data.draw(st.sampled_from(points(rubric.scale))) for name in rubric.criteria} for _ in "ab"]
    findings = Findings(seats=[seat(scores, name) for scores, name in zip(panel, "ab", strict=True)])
    for route in outlook(rubric, findings).routes:
        for settled in panel:
            assert STATUSES.index(status_of(rubric, settled | route.scores)) >= STATUSES.index(route.status.name)


def rubric_of(dimensions, first=None, **more):
    whens = [first or {"gate_failed": "critical"}, {"overall_below": 2, "weak_dimensions": 2}, {"overall_below": 3}, {}]
    outcomes = ["fail", "fail", "conditional", "pass"]
    return Rubric(
        id="r",
        version="1.0.0",
        scale={"min": 0, "max": 4},
        dimension_floor=2,
        statuses=[{"name": n, "outcome": o, "when": w} for n, o, w in zip(STATUSES, outcomes, whens, strict=True)],
        dimensions=[
            {"id": f"d{n}", "criteria": [{"id": name, "question": "?"} | rules for name, rules in criteria.items()]}
            for n, criteria in enumerate(dimensions)
        ],
        **more,
    )


def test_the_dimension_that_is_hardest_to_mend_stays_weak():
    rubric = rubric_of([{name: {} for name in "abcd"}, {"e": {}}, {"f": {}}, {"g": {}}])
    scores = dict.fromkeys("abcd", 0) | {"e": 1, "f": 4, "g": 4}
    route = outlook(rubric, Findings(seats=[seat(scores)])).routes[0]
    assert (route.status.name, route.scores) == ("fair", {"e": 2})


def test_forty_criteria():
    rubric = rubric_of([{f"c{d}{n}": {"weight": n + 1} for n in range(4)} for d in range(10)])
    scores = dict.fromkeys(rubric.criteria, Fraction(1))
    last = outlook(rubric, Findings(seats=[seat(scores)])).routes[-1]
    assert status_of(rubric, scores | last.scores) == "good"
    assert (len(last.scores), last.fewest) == (19, True)


def test_one_judges_veto_and_an_adopted_challenge_are_counted():
    rubric = rubric_of([{"a": {"veto": {"at": 1}}, "b": {}}])
    challenge = Challenge(criterion="b", type="over_scored", cited=[(1, 1)], argument="", score=3, confidence="high")
    findings = Findings(seats=[seat({"a": 4, "b": 4}), seat({"a": 0, "b": 4}, "z")], challenges=[challenge])
    ahead = outlook(rubric, findings)
    assert [(route.status.name, route.scores) for route in ahead.routes] == [("fair", {"a": 2}), ("good", {"a": 3})]
    assert ahead.at_worst == ("a",)


def test_no_score_mends_a_failure_or_a_check():
    rubric = rubric_of([{"a": {"veto": {"at": 0}}, "b": {}}])
    for findings in (
        Findings(seats=[seat({"a": 4, "b": Failure(error="timed out")})]),
        Findings(seats=[seat({"a": 0, "b": Failure(error="timed out")})]),
        Findings(seats=[seat({"a": 0, "b": 4})], challenger_failure=Failure(error="timed out")),
    ):
        ahead = outlook(rubric, findings)
        assert not ahead.routes and "timed out" in ahead.obstacles[0]
    checked = rubric_of([{"a": {}}], checks=[{"id": "h", "headings": ["Risks"]}])
    findings = Findings(checks=[CheckResult(id="h", result="fail", detail="no Risks")])
    assert outlook(checked, findings) == Outlook(obstacles=("check h failed: no Risks",))


def test_missing_evidence_is_named():
    rubric = rubric_of([{"a": {"gate": {"severity": "advisory", "threshold": 2}}}], {"gates_lack_evidence": True})
    thin = Evidence(supports=(), against=(), evidence_class="observed", gaps=(), sufficiency="none")
    (route,) = outlook(rubric, Findings(seats=[seat({"a": 4})], evidence={"a": thin})).routes
    assert (route.status.name, route.scores, route.needs_evidence) == ("good", {}, True)


def test_counted_criteria_are_mended_row_by_row():
    rubric = rubric_of(
        [{"vague": {"count": {"questions": ["q"], "shares": [0, 0.25, 0.5, 0.75]}}}],
        {"row_flagged": {"Priority": ["Must"]}},
        row_questions=[{"id": "q", "tables": ["T"], "question": "Vague?"}],
    )
    priorities = {"r1": "May", "r2": "Must", "r3": "May", "r4": "May"}
    rows = [Row(id=name, table="T", cells={"Priority": p}, span=(1, 1)) for name, p in priorities.items()]

    def findings(mended=()):
        answers = {"q": {name: float(name != "r4" and name not in mended) for name in priorities}}
        return Findings(rows=rows, seats=[seat({}, row_answers=answers)])

    routes = outlook(rubric, findings()).routes
    assert [(route.status.name, route.rows) for route in routes] == [("fair", ("r2",)), ("good", ("r1", "r2"))]
    assert [decide(rubric, findings(route.rows)).status for route in routes] == ["fair", "good"]
