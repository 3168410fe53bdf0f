"""What people said, or must still see, holds when the same artifact is reviewed with more or fewer criteria."""

import json
from pathlib import Path

import pytest

import jurat
from jurat.people.decisions import override, sign_off
from jurat.record.formats import to_data

ADA = {"by": "Ada", "reason": "I read it."}
ONE, BOTH = "rubric.yaml", ["rubric.yaml", "design-checklist"]


@pytest.fixture(autouse=True)
def best_scores(models):
    from standin_script import reply

    models.script = reply


@pytest.mark.parametrize(("first", "then"), [(ONE, BOTH), (BOTH, ONE), (BOTH, BOTH[::-1])])
def test_a_persons_fail_holds_wherever_its_rubric_applies(review, first, then):
    assert review(rubric=then, out="elsewhere").exit_code == 0
    failed = override(review(rubric=first).saved.json, "decision", 0, **ADA)
    assert failed.outcome == "fail"
    again = review(rubric=then)
    assert again.exit_code == 4 and "Ada scored decision 0" in again.human_review.reasons[0]


@pytest.mark.parametrize("other", [{"skip": ["options"]}, {"rubric": BOTH}, {"context": ["The task is small.\n"]}])
def test_a_risk_mark_waits_in_a_review_of_other_criteria_until_either_is_signed_off(review, other):
    assert review(risk="high").exit_code == 4
    waiting = review(**other)
    assert waiting.exit_code == 4 and "marked high-risk" in waiting.human_review.reasons[0]
    assert review(**other).exit_code == 4
    sign_off(waiting.saved.json, seen=to_data(waiting)["seal"], **ADA)
    assert review(**other).exit_code == 0
    Path("doc.md").write_text(Path("doc.md").read_text() + "\nOne more line.\n")
    assert review(**other).exit_code == 0


def test_a_risk_mark_that_was_signed_off_holds_no_other_review(review):
    marked = review(risk="high")
    sign_off(marked.saved.json, seen=to_data(marked)["seal"], **ADA)
    assert review(skip=["options"]).exit_code == 0


def test_a_later_releases_record_is_not_replaced(review):
    latest = review().saved.json
    latest.write_text(later := json.dumps(json.loads(latest.read_text()) | {"format_version": 2}))
    with pytest.raises(jurat.InputError, match="Upgrade Jurat"):
        review()
    assert latest.read_text() == later


def test_a_score_with_no_verdict_also_waits_where_no_judge_saw_an_image(review, edit_rubric):
    edit_rubric(statuses=[], decision={"gate": None})
    assert (review().outcome, review().exit_code) == ("scored", 0)
    Path("doc.md").write_text(Path("doc.md").read_text() + "\n![The design](missing.png)\n")
    assert (review().outcome, review().exit_code) == ("scored", 4)
