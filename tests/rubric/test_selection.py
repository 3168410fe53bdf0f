"""Choosing which criteria apply."""

import pytest

import jurat


def test_skipped_criteria_are_never_asked_about(review, models):
    result = review(skip=["Delivery"])
    assert [c.id for c in result.criteria] == ["decision", "options"]
    assert all("rollback" not in asked.criteria for asked in models.requests)
    assert result.summary.caveats == ("The verdict covers part of the rubric (skip Delivery).",)
    assert jurat.validate(result.saved.json).valid


def test_a_partial_review_does_not_replace_the_whole_one(review):
    assert review(only=["decision, rollback"]).saved.json != review().saved.json


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"skip": ["decision"]}, "decision carries a gate"),
        ({"only": ["options"]}, "decision carries a gate"),
        ({"skip": ["rolback"]}, "Did you mean rollback"),
    ],
)
def test_a_bad_choice_is_refused_before_any_call(review, models, choice, message):
    with pytest.raises(jurat.InputError, match=message):
        review(**choice)
    assert not models.requests


def test_a_veto_cannot_be_skipped(review, edit_rubric):
    edit_rubric(rollback={"veto": {"at": 0}})
    with pytest.raises(jurat.InputError, match="rollback carries a veto"):
        review(skip=["rollback"])


def test_a_sum_needs_every_criterion(review, edit_rubric):
    edit_rubric(aggregation="sum")
    with pytest.raises(jurat.InputError, match="adds up its scores"):
        review(skip=["rollback"])
