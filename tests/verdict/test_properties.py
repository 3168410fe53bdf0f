"""What must hold for any rubric and any findings."""

from hypothesis import given, settings
from hypothesis import strategies as st

from jurat.verdict.decide import decide
from jurat.verdict.findings import Failure, Findings, Judgement, Unread
from tests.support.strategies import STATUSES, cases, points, rubrics, seat, unanimous

FAILURE = Failure(error="failed")
many = settings(max_examples=200)


@many
@given(cases(), st.data())
def test_seat_order_never_matters(case, data):
    rubric, findings = case
    shuffled = findings.model_copy(update={"seats": tuple(data.draw(st.permutations(findings.seats)))})
    assert decide(rubric, shuffled) == decide(rubric, findings)


@many
@given(rubrics(), st.data())
def test_a_better_final_score_never_gives_a_worse_status(rubric, data):
    levels = points(rubric.scale)
    before = {name: data.draw(st.sampled_from(levels)) for name in rubric.criteria}
    name = data.draw(st.sampled_from(list(before)))
    after = before | {name: data.draw(st.sampled_from(levels[levels.index(before[name]) :]))}
    old, new = (decide(rubric, Findings(seats=unanimous(scores))) for scores in (before, after))
    assert STATUSES.index(new.status) >= STATUSES.index(old.status)


@many
@given(cases(), st.booleans(), st.data())
def test_no_failure_ever_yields_a_pass(case, otherwise_perfect, data):
    rubric, findings = case
    if otherwise_perfect:
        findings = Findings(seats=unanimous(dict.fromkeys(rubric.criteria, rubric.scale.best), 2))
    first, *others = findings.seats
    name = data.draw(st.sampled_from(list(rubric.criteria)))
    damaged = [
        first.answers | {name: FAILURE},
        first.answers | {name: Judgement(score=99, cited=[(1, 1)])},
        {key: answer for key, answer in first.answers.items() if key != name},
    ]
    for update in [
        *({"seats": (seat(first.name, answers), *others)} for answers in damaged),
        {"seats": ()},
        {"extractor_failure": FAILURE},
        {"challenger_failure": FAILURE},
        {"unread": (Unread(file="f", what="page 3", text=True),)},
    ]:
        verdict = decide(rubric, findings.model_copy(update=update))
        vetoed = any(gate.severity == "veto" and gate.result == "fail" for gate in verdict.gates)
        assert verdict.outcome == ("fail" if vetoed else "unverified")


@many
@given(cases())
def test_stored_findings_give_the_same_verdict(case):
    rubric, findings = case
    assert decide(rubric, Findings.model_validate_json(findings.model_dump_json())) == decide(rubric, findings)
