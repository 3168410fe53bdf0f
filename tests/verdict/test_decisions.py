"""What people's decisions do to a verdict."""

import pytest

import jurat
from jurat.record.build import amend
from jurat.verdict.decisions import objection
from jurat.verdict.findings import Decision, Hold
from tests.support.replies import dispute, scored


def decision(kind, criterion=None, score=None, reason="I read it."):
    return Decision(kind=kind, criterion=criterion, score=score, by="Ada", date="2027-01-01", reason=reason)


def after(record, *decisions):
    return amend(record, decisions=decisions)


def refusal(record, *args, **more):
    return objection(record.rubric, record.findings, record, decision(*args, **more))


def b_gives(models, **scores):
    models.when("judge", lambda a: a.answer(lambda name: scored(scores.get(name, 4), a.find()[:1])), model="b")


@pytest.fixture
def diverged(review, models):
    b_gives(models, decision=1)
    return review()


@pytest.mark.parametrize(("score", "status", "exit_code"), [(4, "accept", 0), (1, "reject", 1)])
def test_settling_decides_the_verdict_and_keeps_the_answers(diverged, score, status, exit_code):
    settled = after(diverged, decision("settle", "decision", score))
    assert (diverged.status, settled.status, settled.exit_code) == ("DIVERGED", status, exit_code)
    assert settled.findings.seats == diverged.findings.seats
    assert f"| Ada | settle: decision is {score} | I read it. |" in jurat.markdown(settled)


def test_a_sign_off_settles_nothing(diverged):
    assert "settle the open criteria" in refusal(diverged, "sign_off")
    assert after(diverged, decision("sign_off")).human_review.required


def test_a_later_decision_voids_a_sign_off(review):
    waiting = review(risk="high")
    assert (waiting.exit_code, after(waiting, decision("sign_off")).exit_code) == (4, 0)
    assert after(waiting, decision("sign_off"), decision("override", "options", 3)).exit_code == 4


def test_no_one_lifts_a_veto(review, models, edit_rubric):
    edit_rubric(rollback={"veto": {"at": 1}})
    b_gives(models, rollback=1)
    vetoed = review()
    assert "no one can lift" in refusal(vetoed, "override", "rollback", 4)
    assert after(vetoed, decision("override", "rollback", 4), decision("sign_off")).outcome == "fail"


@pytest.mark.parametrize(("score", "outcome"), [(4, "pass"), (1, "fail")])
def test_a_person_rules_on_a_challenge_that_would_trip_a_veto(review, models, edit_rubric, score, outcome):
    edit_rubric(rollback={"veto": {"at": 1}})
    models.when("challenger", lambda a: a.answer(lambda name: [dispute(0, a.find()[:1])] * (name == "rollback")))
    assert after(review(), decision("settle", "rollback", score)).outcome == outcome


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("settle", "options", 3), "is not open"),
        (("override", "options", 7), "off the scale"),
        (("override", "nothing", 1), "has no criterion"),
        (("override", "options", 1, " "), "needs a reason"),
    ],
)
def test_bad_decisions_are_refused(diverged, args, message):
    assert message in refusal(diverged, *args)


def test_no_decision_verifies_a_failed_review(review, models):
    models.when("judge", "nonsense", model="b")
    failed = review()
    assert "run the review again" in refusal(failed, "override", "options", 4)
    scores = [decision("override", name, 4) for name in failed.rubric.criteria]
    assert after(failed, *scores, decision("sign_off")).exit_code == 3


@pytest.mark.parametrize("scores", [(0, 3), (3, 0)])
def test_of_several_earlier_scores_the_worst_holds_a_pass(review, scores):
    holds = tuple(Hold(reason=f"it had {score}", score=decision("override", "decision", score)) for score in scores)
    assert amend(review(), holds=holds).exit_code == 4
