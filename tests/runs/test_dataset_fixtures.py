"""A fixture that names a data set."""

from pathlib import Path

import pytest

from tests.support.datasets import judge, rows, write
from tests.support.fakes import Raw
from tests.support.pytest_runs import run_pytest

HEAD = "rubric: faithfulness\ndataset: rows.jsonl\nauthor: human\njudges: [compat/a]\n"


@pytest.fixture
def test(cli, models):
    models.script = judge

    def run(keys, *arguments):
        Path("fixtures/rows.fixture.yaml").write_text(HEAD + keys)
        return cli("test", "--base-url", models.url, *arguments)

    return run


def test_rows_are_recorded_replayed_and_held_to_a_floor(test, models):
    write("fixtures/rows.jsonl", rows(5, wrong=[2]))
    assert test("expect: {min_pass_rate: 0.8}", "--record").exit_code == 0
    models.requests.clear()
    assert "1 passed" in run_pytest().stdout
    for keys in ("min_pass_rate: 90%", "expect: pass", "expect: {floors: {faithful: 0.9}}"):
        missed = test(keys)
        assert (missed.exit_code, "4 of 5 rows" in missed.output, "Row r2:" in missed.output) == (1, True, True)
    assert (test("floors: {faithfull: 1}").exit_code, models.requests) == (2, [])


def test_only_rows_that_changed_or_failed_are_recorded_again(test, models):
    table = rows(3)
    write("fixtures/rows.jsonl", [*table[:2], table[2] | {"answer": "It breaks."}])
    models.script = lambda asked: Raw("no", status=400) if asked.find("breaks") else judge(asked)
    assert test("min_pass_rate: 0.5", "--record").exit_code == 3
    write("fixtures/rows.jsonl", [table[0] | {"question": "Truly?"}, *table[1:]])
    assert "rows.jsonl, line 1: changed since it was recorded: the input" in test("min_pass_rate: 0.5").output
    models.requests.clear()
    assert (test("min_pass_rate: 0.5", "--record-stale").exit_code, len(models.requests)) == (0, 6)


def test_a_subject_produces_the_outputs_and_what_it_retrieved(test, models):
    write("fixtures/rows.jsonl", [{"question": "so"}, {"question": "wrong"}, {"question": "nothing"}])
    Path("fixtures/app.py").write_text("def ask(q): return {'answer': q * (q != 'nothing'), 'contexts': ['Found.']}")
    keys = "subject: {python: 'app.py:ask', format: row}\nmin_pass_rate: 0.3"
    assert "1 of 3 rows as expected" in test(keys, "--record").output
    assert (all("Found." in asked.text for asked in models.requests), test(keys).exit_code) == (True, 0)


def test_a_baseline_pairs_the_rows(test):
    write("fixtures/rows.jsonl", rows(14))
    test("min_pass_rate: 0.5", "--live", "--save-baseline", "base.json")
    for wrong, code in ((1, 0), (6, 1)):
        write("fixtures/rows.jsonl", rows(14, wrong=range(wrong)))
        assert test("min_pass_rate: 0.5", "--live", "--baseline", "base.json").exit_code == code
