"""The verdict on rows that judges answer yes or no about."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jurat
from jurat.rubric.model import Rubric
from jurat.verdict.decide import decide
from jurat.verdict.findings import Failure, Findings, Row, Seat
from tests.support.replies import scored

RUBRIC = Rubric.model_validate(
    {
        "id": "rows",
        "version": "1.0.0",
        "scale": {"min": 0, "max": 2, "higher_is_worse": True},
        "row_questions": [{"id": "vague", "tables": ["Rules"], "question": "Is it vague?", "remedy": "Give a number."}],
        "row_seats": [{"id": "qa", "questions": ["vague"], "where": {"kind": ["should"]}, "reject_above": 0.5}],
        "statuses": [
            {"name": "FAIL", "outcome": "fail", "when": {"overall_above": 1, "seat_rejects": True}},
            {
                "name": "AMEND",
                "outcome": "conditional",
                "when": {"row_flagged": {"kind": ["must"]}, "blocking_seats": 1},
            },
            {"name": "PASS", "outcome": "pass"},
        ],
        "dimensions": [
            {
                "id": "d",
                "criteria": [{"id": "c", "question": "?", "count": {"questions": ["vague"], "shares": [0, 0.5]}}],
            }
        ],
    }
)
ROWS = tuple(
    Row(id=f"R{n}", table="Rules", cells={"Kind": kind}, span=(n, n))
    for n, kind in enumerate(["Must", "Should", "Should", "May"], 1)
)
ORDER = ["FAIL", "AMEND", "PASS"]


def verdict(*seats, rows=ROWS, **more):
    answers = [{"vague": {row.id: yes for row, yes in zip(rows, seat, strict=False)}} for seat in seats]
    made = [
        Seat(name=str(n), kind="model", identity=str(n), answers={}, row_answers=a, **more)
        for n, a in enumerate(answers)
    ]
    return decide(RUBRIC, Findings(rows=rows, seats=tuple(made)))


@pytest.mark.parametrize(
    ("answers", "status", "score"),
    [
        pytest.param([0, 0, 0, 0], "PASS", 0, id="clean"),
        pytest.param([0, 0, 0, 1], "PASS", 1, id="a-minor-row"),
        pytest.param([1, 0, 0, 0], "AMEND", 1, id="a-must-row"),
        pytest.param([0, 1, 0, 0], "AMEND", 1, id="a-seat-blocks"),
        pytest.param([0, 1, 1, 0], "FAIL", 1, id="a-seat-rejects"),
        pytest.param([1, 1, 0, 1], "FAIL", 2, id="most-rows"),
    ],
)
def test_code_counts_the_answers(answers, status, score):
    result = verdict(answers)
    assert (result.status, result.criteria[0].score) == (status, score)


@pytest.mark.parametrize(("answers", "required"), [([0.3, 0, 0, 0], True), ([0, 0, 0, 0.3], False)])
def test_doubt_needs_a_person_only_if_it_could_change_the_status(answers, required):
    result = verdict(answers)
    assert (result.status, result.rows[0].uncertain, result.human_review.required) == ("PASS", True, required)


def test_judges_who_differ_are_not_averaged():
    result = verdict([1, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0])
    assert (result.status, result.human_review.required) == ("AMEND", True)


def test_no_answer_and_no_rows_approve_nothing():
    assert verdict([0, 0, 0]).outcome == "unverified"
    assert verdict([0, 0, 0, 0], row_failure=Failure(error="timed out")).outcome == "unverified"
    assert verdict([], rows=()).outcome == "unverified"


@given(st.lists(st.floats(0, 1), min_size=4, max_size=4), st.integers(0, 3))
def test_one_more_flag_never_improves_the_status(answers, index):
    flagged = [1 if n == index else yes for n, yes in enumerate(answers)]
    assert ORDER.index(verdict(flagged).status) <= ORDER.index(verdict(answers).status)


def test_rounds_count_revisions_since_the_last_pass(review, models, edit_rubric):
    edit_rubric(max_rounds=2)
    models.when("judge", lambda asked: asked.answer(lambda _: scored(2, asked.find()[:1])))
    assert not review().human_review.required
    assert not review().human_review.required  # the same text is the same round
    Path("doc.md").write_text("A second attempt at the decision.")
    second = review()
    assert second.human_review.reasons == ("2 rounds have not passed, and the rubric's limit is 2",)
    assert "| 2 of 2 |" in jurat.markdown(second)
    assert jurat.validate(second.saved.json).valid
