"""A verdict stays with the text that people judged, whatever has since been written under its id."""

import csv
import os
import shutil
from pathlib import Path

import pytest

import jurat
from jurat import InputError
from jurat.common.config import REVIEWS
from jurat.improving.examples import read_examples
from jurat.people.labels import label
from jurat.record.labelled.loading import load_labelled
from tests.support.datasets import FAULT, judge, rows, write
from tests.support.git import checkout, commit  # noqa: F401

OLD, NEW = rows(2, wrong=[0]), rows(2)
SHEET = Path("verdicts.csv")
UNCLEAR = "line 2: 'r0' has had different texts"


@pytest.fixture
def run(models, options):
    for role in ("extractor", "judge"):
        models.when(role, judge)
    SHEET.write_text("id,verdict\nr0,fail\nr1,pass\n")
    return lambda data, **more: jurat.batch(data, **options | {"rubric": "faithfulness"} | more)


@pytest.fixture
def overwritten(run, monkeypatch):
    """The old outputs were reviewed on 1 March, and the new ones on 5 March."""
    for table, day in ((OLD, 1), (NEW, 5)):
        monkeypatch.setattr("jurat.engine.runner.now", lambda day=day: f"2026-03-0{day}T12:00:00+00:00")
        run(write("outputs.jsonl", table))


def failed_texts(*paths):
    return [entry.work.text for entry in load_labelled([*map(Path, paths)]).entries if "fail" in entry.verdicts]


def examples(sheet):
    found = read_examples(jurat.load_rubric("faithfulness"), REVIEWS, sheet, [])
    return {example.record.artifact.id: example.passed for example in found}


@pytest.mark.parametrize("saved", [0, 2**31])
def test_a_sheet_of_ids_is_refused_whenever_it_was_saved(overwritten, saved):
    os.utime(SHEET, (saved, saved))
    for use in (
        lambda: failed_texts(SHEET),
        lambda: failed_texts(SHEET, "outputs.jsonl"),
        lambda: failed_texts(SHEET, REVIEWS),
        lambda: jurat.calibrate(SHEET, REVIEWS),
        lambda: examples(SHEET),
    ):
        with pytest.raises(InputError, match=UNCLEAR):
            use()
    assert failed_texts(SHEET, write("judged.jsonl", OLD)) == ["It is wrong."]


@pytest.mark.parametrize(
    ("date", "text"),
    [("2026-03-02", "It is wrong."), ("2026/03/05 11:00", "It is wrong."), ("2026-03-06", "It is so.")],
)
def test_a_date_says_which_text(overwritten, date, text):
    SHEET.write_text(f"id,verdict,date\nr0,fail,{date}\nr1,pass,not needed\n")
    assert failed_texts(SHEET) == failed_texts(SHEET, REVIEWS) == [text]
    counted = {"r1": True} | ({"r0": False} if text == "It is so." else {})
    assert examples(SHEET) == counted and jurat.calibrate(SHEET, REVIEWS).verdict.n == len(counted)


@pytest.mark.parametrize(("date", "message"), [("2026-03-05", UNCLEAR), ("3/4/2026", "Write dates as")])
def test_a_date_that_fits_both_texts_is_refused(overwritten, date, message):
    SHEET.write_text(f"id,verdict,date\nr0,fail,{date}\n")
    with pytest.raises(InputError, match=message):
        failed_texts(SHEET)


def test_new_outputs_are_refused_before_they_are_reviewed_under_any_file_name(run):
    run(write("run/outputs.jsonl", OLD))
    for name in ("run/outputs.jsonl", "run/second.jsonl"):
        with pytest.raises(InputError, match=UNCLEAR):
            run(write(name, NEW), precedents=SHEET)


def test_the_judged_outputs_beside_the_sheet_serve_any_number_of_runs(run):
    write("judged.jsonl", OLD)
    assert [run(write("run/outputs.jsonl", NEW), precedents=SHEET).exit_code for _ in range(2)] == [0, 0]


def test_a_fresh_checkout_knows_from_git_that_the_outputs_changed(run, checkout):  # noqa: F811
    write("outputs.jsonl", OLD), commit()
    write("outputs.jsonl", [*reversed(OLD), *rows(3)[2:]]), commit()
    assert failed_texts(SHEET) == ["It is wrong."]
    write("outputs.jsonl", NEW), commit()
    with pytest.raises(InputError, match=UNCLEAR):
        failed_texts(SHEET)


def test_two_runs_with_the_same_ids_leave_a_sheet_unclear(run):
    run(write("a.jsonl", OLD)), run(write("b.jsonl", NEW))
    with pytest.raises(InputError, match=UNCLEAR):
        jurat.calibrate(SHEET, REVIEWS)
    run("a.jsonl", out="judged")
    assert jurat.calibrate(SHEET, "judged").verdict.exact == 1


def test_labels_beside_their_outputs_count_only_for_those(run):
    run(write("outputs.jsonl", NEW))
    labelled = [OLD[0] | {"verdict": "fail"}, OLD[1] | {"verdict": "pass"}]
    result = jurat.calibrate(write("labelled.jsonl", labelled), REVIEWS)
    assert (result.verdict.n, result.verdict.false_passes) == (1, 0)
    with pytest.raises(InputError, match="every label is about another text"):
        jurat.calibrate(write("labelled.jsonl", labelled[:1]), REVIEWS)


def test_jurats_own_labels_name_their_text_even_without_its_history(run):
    run(write("outputs.jsonl", OLD))
    label("r0", verdict="fail", by="Ada"), label("r1", verdict="pass", by="Ada")
    shutil.rmtree(REVIEWS)
    run(write("outputs.jsonl", NEW))
    verdict = jurat.calibrate(".jurat/labels.csv", REVIEWS).verdict
    assert (verdict.n, verdict.false_passes) == (1, 0)


def test_the_models_results_are_never_taken_for_peoples(run):
    run(write("outputs.jsonl", OLD)).to_csv("results.csv")
    for use in (lambda: failed_texts("results.csv"), lambda: jurat.calibrate("results.csv", REVIEWS)):
        with pytest.raises(InputError, match="Add a column `verdict`"):
            use()
    table = [row | {"human": "pass"} for row in csv.DictReader(Path("results.csv").read_text("utf-8-sig").splitlines())]
    assert FAULT in table[0]["defects"] and table[0]["reason"]
    entries = load_labelled([Path(write("marked.jsonl", table))]).entries
    assert [(entry.verdicts, entry.comment) for entry in entries] == [(("pass",), "")] * 2
    assert jurat.calibrate("marked.jsonl", REVIEWS).verdict.false_fails == 1


def test_the_report_lists_the_precedents_that_were_shown(run):
    run(write("outputs.jsonl", OLD), precedents=SHEET)
    reports = {r.artifact.id: jurat.markdown(r) for r in map(jurat.load_record, REVIEWS.glob("*.json"))}
    assert "verdicts from verdicts.csv.\n\n- r0: fail, on the same input\n\n## Stamp" in reports["r1"]


def test_ids_that_a_data_frame_wrote_with_a_point_name_their_rows(run):
    run(write("outputs.jsonl", [row | {"id": number} for number, row in enumerate(OLD, 10)]))
    SHEET.write_text("id,verdict\n10.0,fail\n11.0,pass\n")
    assert failed_texts(SHEET) == ["It is wrong."] and jurat.calibrate(SHEET, REVIEWS).verdict.n == 2
