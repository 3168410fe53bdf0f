"""Where precedents come from, and what they do to a review."""

import json
from pathlib import Path

import pytest

import jurat
from jurat.artifact.model import Inline
from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.engine.job import make_job
from jurat.people.decisions import dismiss, override
from jurat.people.labels import label
from jurat.rescoring import rescore
from tests.support.replies import defect, found, scored
from tests.support.samples import DOCUMENT

ROWS = [
    {"id": "a", "question": "Why?", "contexts": ["It rained."], "answer": "It snowed all day."},
    {"id": "b", "question": "Why?", "contexts": ["It rained."], "answer": "It rained."},
    {"id": "c", "question": "Who?", "contexts": ["Ada did."], "answer": "Ada."},
]


def write_rows(name, rows):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def shown(options):
    def choose(precedents, text="Something new.", **more):
        job = make_job(Inline(text), options | {"precedents": precedents} | more)
        return {(precedent.id, precedent.criterion): precedent for precedent in job.case.precedents}

    return choose


def test_a_sheet_finds_its_rows_and_marks_beside_it(shown):
    write_rows("data/items.jsonl", ROWS)
    Path("data/verdicts.csv").write_text("Our labels\n\nID;Verdict;Comment\nA;Reject;No snow.\nb;yes;\nc;;\n")
    Path("data/spans.csv").write_text("id,start,end\na,3,7\na,5,9\n")
    found = shown("data/verdicts.csv", input="Why?", context=[Inline("It rained.")])
    assert {name: (p.verdict, p.comment, p.marks, p.same_input) for (name, _), p in found.items()} == {
        "a": ("fail", "No snow.", ("snowed",), True),
        "b": ("pass", "", (), True),
    }


def test_a_labelled_data_set_needs_no_sheet(shown):
    write_rows("labelled.jsonl", [row | {"verdict": row["id"] != "a", "comment": row["id"] * 2} for row in ROWS])
    found = shown("labelled.jsonl")
    assert [(found[name, None].verdict, found[name, None].comment) for name in "ac"] == [("fail", "aa"), ("pass", "cc")]
    assert (found["c", None].input, found["c", None].sources) == ("Who?", "Ada did.")


def test_ids_that_could_mean_two_texts_are_refused_until_one_is_named(shown):
    write_rows("v1.jsonl", ROWS)
    write_rows("v2.jsonl", [ROWS[0] | {"answer": "It hailed."}])
    Path("verdicts.csv").write_text("id,verdict\na,fail\n")
    with pytest.raises(InputError, match="could be any of"):
        shown("verdicts.csv")
    assert shown(["verdicts.csv", "v1.jsonl"])["a", None].text == "It snowed all day."


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("id,verdict\nz,pass\n", "no row or record"),
        ("id,grade\na,1\n", "found no verdicts"),
        ("id,verdict\na,?\n", "line 2"),
    ],
)
def test_a_sheet_that_gives_nothing_is_bad_input(shown, sheet, message):
    write_rows("items.jsonl", ROWS)
    Path("verdicts.csv").write_text(sheet)
    with pytest.raises(InputError, match=message):
        shown("verdicts.csv")


def test_decisions_and_labels_outlive_the_text_and_hold_no_models_words(review, shown, edit_rubric):
    review()
    override("doc.md", "options", 1, by="Ada", reason="Only one option is real.")
    label("doc.md", verdict="fail", comment="Too thin.", by="Bo")
    Path("doc.md").write_text("# Quite another text\n\nWith other words.")
    review()
    found = shown(REVIEWS)
    assert {criterion: (p.verdict, p.comment) for (_, criterion), p in found.items()} == {
        "options": ("1", "Only one option is real."),
        None: ("fail", "Too thin."),
    }
    assert all(p.text == DOCUMENT.strip() for p in found.values()) and not shown(REVIEWS, DOCUMENT)
    edit_rubric(id="another")
    assert not shown(REVIEWS)


def test_a_sheet_may_name_the_rows_under_review_and_their_fails_need_a_person(options):
    write_rows("run/outputs.jsonl", [{"id": row["id"], "text": row["answer"]} for row in ROWS])
    Path("verdicts.csv").write_text("id,verdict\na,fail\nb,pass\n")
    jurat.batch("run/outputs.jsonl", precedents="verdicts.csv", **options)
    records = {record.artifact.id: record for record in map(jurat.load_record, REVIEWS.glob("*.json"))}
    assert {name: sorted(p.id for p in r.stamp.precedents.shown) for name, r in records.items()} == {
        "a": ["b"],
        "b": ["a"],
        "c": ["a", "b"],
    }
    assert [records[name].exit_code for name in "abc"] == [4, 0, 0]
    assert records["a"].human_review.reasons == ("a person failed this very text, as a",)


def test_a_changed_precedent_makes_stale_only_what_it_was_shown_to(review, models):
    Path("jurat.toml").write_text('precedents = "labelled.jsonl"\n')
    Path("other.md").write_text("Another text.")

    def people_say(comment):
        write_rows("labelled.jsonl", [{"id": "x", "output": "Another  text.", "verdict": "pass", "comment": comment}])

    people_say("Fine.")
    saw_it, is_it, without = review(), review("other.md"), review(precedents="none", out="apart")
    assert jurat.validate(saw_it.saved.json).valid and without.stamp.precedents is None
    people_say("Very fine.")
    assert jurat.validate(saw_it.saved.json).state == "stale" and jurat.validate(is_it.saved.json).valid
    rescored = rescore([saw_it.saved.json, is_it.saved.json], base_url=models.url)
    assert [result.action for result in rescored] == ["rescored", "current"]
    assert jurat.validate(saw_it.saved.json).valid


@pytest.mark.parametrize("path", ["deploy.pem", ".git/config", "../outside.md"])
def test_a_row_sends_no_file_that_its_folder_would_not(shown, project, monkeypatch, path):
    (project / "work/.git").mkdir(parents=True)
    Path("rubric.yaml").rename("work/rubric.yaml")
    monkeypatch.chdir("work")
    Path(path).write_text("A secret.")
    write_rows("labelled.jsonl", [{"path": path, "verdict": "pass"}])
    with pytest.raises(InputError, match="can't be a precedent"):
        shown("labelled.jsonl")


def test_a_fixture_is_stale_when_a_precedent_that_it_was_shown_changes(models, cli):
    write_rows("fixtures/labelled.jsonl", [ROWS[0] | {"verdict": "fail"}])
    fixture = {"rubric": "../rubric.yaml", "artifact": "../doc.md", "author": "human", "expect": "pass"}
    Path("fixtures/a.fixture.yaml").write_text(json.dumps(fixture | {"precedents": "labelled.jsonl"}))
    assert cli("test", "--record", "--judge", "compat/a", "--base-url", models.url).exit_code == 0
    assert cli("test").exit_code == 0 and "It snowed all day." in models.asked("judge")[0].fenced["precedents"]
    write_rows("fixtures/labelled.jsonl", [ROWS[0] | {"verdict": "pass"}])
    assert (result := cli("test")).exit_code == 1 and "STALE" in result.stdout and "precedents" in result.stdout


def test_those_in_the_settings_are_for_the_settings_rubric(shown):
    write_rows("labelled.jsonl", [ROWS[0] | {"verdict": "fail"}])
    for rubric, applies in (("rubric.yaml", True), ("adr", False)):
        Path("jurat.toml").write_text(f'rubric = "{rubric}"\nprecedents = "labelled.jsonl"\n')
        assert bool(shown(None)) == applies and not shown("none")


def test_a_long_document_is_shown_as_the_words_that_a_decision_turned_on(review, models, shown):
    filler = "".join(f"Paragraph {number} is about something else entirely.\n\n" for number in range(80))
    Path("doc.md").write_text(f"{filler}We weighed only one option, the cheap one.\n\n{filler}")

    def evidence(asked):
        (at,) = asked.find("We weighed")
        return asked.answer(lambda name: found([at], defects=[defect(at[0], "the cheap one")] * (name == "decision")))

    models.when("extractor", evidence)
    models.when("judge", lambda asked: asked.answer(lambda _: scored(3, asked.find("We weighed"))))
    dismiss("doc.md", review().defects[0].id, by="Ada", reason="Price is a fair reason.")
    override("doc.md", "options", 1, by="Ada", reason="One is no choice.")
    assert {criterion: (p.text, p.verdict, p.comment) for (_, criterion), p in shown(REVIEWS).items()} == {
        "decision": ("the cheap one", "not a defect", "Price is a fair reason."),
        "options": ("We weighed only one option, the cheap one.", "1", "One is no choice."),
    }


@pytest.mark.parametrize(
    ("scale", "typed", "meant"),
    [
        ({"min": 0, "max": 4}, "4/4", "4"),
        ({"min": 0, "max": 4}, "3 out of 4", "3"),
        ({"min": 0, "max": 4}, "not applicable", "N/A"),
        ({"min": 0, "max": 1, "higher_is_worse": True}, "yes", "fail"),
    ],
)
def test_a_score_means_what_it_does_to_calibration(shown, edit_rubric, scale, typed, meant):
    edit_rubric(scale=scale, statuses=[], decision={"anchors": {}, "gate": None})
    write_rows("labelled.jsonl", [ROWS[0] | {"criterion": "options", "score": typed}])
    assert shown("labelled.jsonl")["a", "options"].verdict == meant


def test_a_row_without_the_verdict_column_is_not_judged(shown):
    rows = [ROWS[0] | {"status": "ok", "verdict": "fail"}, ROWS[1] | {"status": "ok"}]
    write_rows("labelled.jsonl", rows)
    write_rows("verdicts.jsonl", [{"id": "a", "status": "ok", "verdict": "fail"}, {"id": "b", "status": "ok"}])
    assert [*shown("labelled.jsonl")] == [("a", None)]
    write_rows("labelled.jsonl", ROWS)
    assert [*shown("verdicts.jsonl")] == [("a", None)]
