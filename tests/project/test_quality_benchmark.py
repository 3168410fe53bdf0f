"""The quality benchmark keeps its splits apart, and its saved results give the figures that are published."""

import json

import pytest
import quality
import quality_cases as cases

from tests.support.samples import REPO

RESULTS = cases.DATA / "results" / "held-out"


@pytest.mark.parametrize("name", cases.ROW_SETS)
def test_no_reported_row_was_tuned_on_or_is_a_precedent(shared, name):
    folder = shared / "data" / name
    tuning, held_out = (set(cases.chosen(folder, split)) for split in cases.SPLITS)
    inputs = cases.groups(folder)
    assert len({inputs[row] for row in held_out}) == len(held_out) == cases.ROWS[name]
    assert not held_out & {*tuning, *cases.precedent_ids(folder, "held-out", "same")}
    others = cases.precedent_ids(folder, "held-out", "other")
    assert others and not {inputs[row] for row in others} & {inputs[row] for row in held_out}


def test_the_saved_results_give_the_published_figures(shared):
    published, tables = (REPO / "benchmarks/README.md").read_text("utf-8"), quality.figures(shared, RESULTS, "held-out")
    rows = dict(tables)["faithbench and ragtruth"]
    for judge in ("panel", "panel-same", "panel-other", "quick", "quick-same", "quick-other"):
        assert f"| {rows[judge]['errors'].replace('/120', '')} | {rows[judge]['against one call']} |" in published


def test_the_saved_results_hold_no_text():
    def words_in(value):
        if isinstance(value, dict | list):
            return max(map(words_in, value.values() if isinstance(value, dict) else value), default=0)
        return len(str(value).split())

    lines = [line for path in RESULTS.glob("*.jsonl") for line in path.read_text("utf-8").splitlines()]
    assert {words_in(json.loads(line)) for line in lines} == {1}
