"""A job made again from its record."""

import json
from pathlib import Path

import pytest

from jurat.engine.job import JobBuilder
from jurat.engine.rerun import same_job


@pytest.mark.parametrize(("folder", "shown"), [("labelled", 1), (".private", 0)])
def test_a_record_reaches_only_the_precedents_that_the_working_folder_would(models, review, folder, shown):
    Path(folder).mkdir()
    labelled = Path(folder, "rows.jsonl")
    labelled.write_text(json.dumps({"id": "a", "output": "We will decide later.", "verdict": "fail"}))
    record = review(precedents=[labelled])
    assert len(record.stamp.precedents.shown) == 1
    assert len(same_job(record, {"base_url": models.url}, JobBuilder()).case.precedents) == shown
