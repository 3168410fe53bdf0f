"""Rows and notebooks that hold more than can be read."""

import json
from pathlib import Path

import pytest

from jurat.artifact.dataset.read import read_dataset


@pytest.mark.parametrize(
    ("criteria", "cause"),
    [
        (json.loads("[" * 900 + '"Is kind."' + "]" * 900), "nested too deeply"),
        ([{"criterion": "Is kind.", "points": 1e-300}, {"criterion": "Is rude.", "points": -1e300}], "points must be"),
    ],
    ids=["nested", "points"],
)
def test_a_row_with_unusable_criteria_says_so_and_the_next_is_read(criteria, cause):
    bad, good = read_dataset([{"output": "Hi.", "criteria": criteria}, {"output": "Hi.", "criteria": "Is kind."}])
    assert cause in bad.problem and not good.problem


@pytest.mark.parametrize("html", ['<iframe src="map.html"></iframe>', "<p>Sales</p><canvas></canvas>"])
def test_a_pass_waits_for_a_person_where_a_notebooks_output_embeds_what_no_model_saw(review, html):
    output = {"output_type": "display_data", "data": {"text/html": html, "text/plain": "<Map>"}}
    cells = [{"cell_type": "code", "source": "show(sales)", "outputs": [output]}]
    Path("sales.ipynb").write_text(json.dumps({"cells": cells, "nbformat": 4}))
    record = review("sales.ipynb")
    assert (record.outcome, record.exit_code) == ("pass", 4)
    assert "in the output of cell 1" in record.findings.unread[0].what
