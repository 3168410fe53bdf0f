"""What 0.2.0 stores and 0.1.0 did not, in `formats/v1-0.2.0`, opens whole. It may go stale, and nothing worse."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import jurat
from jurat.common.files import read_data
from jurat.providers.trust import is_trusted
from jurat.record.formats import to_data
from jurat.record.store.scoring_log import read_log
from jurat.runs.fixtures.baseline import load_baseline
from jurat.runs.fixtures.fixture import load_fixture
from jurat.runs.fixtures.recording import RowRecordings, load_as
from tests.support.stored import SAMPLES_0_2, assert_whole, dumped, grant

REVIEWS = Path(".jurat/reviews")


@pytest.fixture(autouse=True)
def kept(project):
    shutil.copytree(SAMPLES_0_2, project, dirs_exist_ok=True)
    Path("state").rename(".jurat")


def path_of(name):
    (path,) = REVIEWS.glob(f"{name}.*.json")
    return path


@pytest.mark.parametrize("name", ["answer", "r0", "r1", "limit", "talk"])
def test_a_record_opens_whole_and_unaltered(cli, name):
    stored = read_data(path := path_of(name))
    assert_whole({key: value for key, value in stored.items() if key != "seal"}, to_data(jurat.load_record(path)))
    assert (found := jurat.validate(path)).state == "valid", found.details
    assert [cli("report", path, "--format", form).exit_code for form in ("md", "html", "sarif")] == [0, 0, 0]


def test_defects_context_precedents_and_a_dismissal():
    record = jurat.load_record(path_of("answer"))
    (defect,) = record.defects
    assert (defect.state, defect.places[0].text, defect.conflicts_with[0].file) == ("dismissed", "wrong", "source.md")
    assert [(decision.kind, decision.defect) for decision in record.findings.decisions] == [("dismiss", defect.id)]
    assert len(record.stamp.precedents.shown) == 1
    assert all(text in str(record.context) for text in ("nine rooms", "When did it open?", "In 1989."))


def test_a_change_under_two_rubrics_and_a_quick_conversation():
    change, talk = (jurat.load_record(path_of(name)) for name in ("limit", "talk"))
    assert (len(change.rubric.parts), change.defects[0].places[0].file) == (2, "limit.py")
    assert talk.findings.quick and [layout.turn for layout in talk.document[0].layout.values()] == [1, 2]


def test_a_batch_keeps_its_gates(cli):
    stored = read_data(path := path_of("batches/rows"))
    assert_whole(stored, json.loads((batch := jurat.load_batch(path)).to_json()))
    assert (batch.pass_rate.rate, batch.exit_code) == (0.5, 0), "its floor lets a row fail"
    assert [row["topic"] for row in batch.to_dicts()] == ["a", "b"]
    assert cli("compare", path, path).exit_code == 0


def test_a_data_set_fixture_replays_against_its_baseline():
    recording, baseline = Path("rows.fixture.recording.json"), Path("baseline.json")
    assert_whole(read_data(recording), dumped(load_as(RowRecordings, recording, replacing=False)))
    assert_whole(read_data(baseline), dumped(load_baseline(baseline)))
    suite = jurat.run_fixtures("rows.fixture.yaml", baseline=baseline)
    assert suite.exit_code == 0 or all("prompt" in result.problem for result in suite.results)


def test_a_plain_verdict_is_read_added_to_and_pinned(cli):
    def rows():
        return list(csv.DictReader(Path(".jurat/labels.csv").read_text("utf-8").splitlines()))

    before, notes = rows(), []
    logged = [json.loads(line) for line in (REVIEWS / "scoring.jsonl").read_text("utf-8").splitlines()]
    assert_whole(logged, [dumped(line) for line in read_log(REVIEWS, notes)])
    assert "already labelled" in cli("label", "answer.md", "pass", "--by", "Bo").output and not notes
    assert cli("label", "r1", "fail", "--by", "Bo").exit_code == 0
    assert rows()[:-1] == before and before[0]["comment"] == "It gives no year."
    (pinned,) = Path("fixtures").iterdir()
    assert "fail" in load_fixture(pinned).spec.expect.outcome


def test_a_calibration_keeps_how_its_judges_were_asked():
    calibration = jurat.load_calibration("calibration.json")
    assert_whole(read_data(Path("calibration.json")), dumped(calibration))
    assert calibration.bound_to.quick and calibration.bound_to.precedents


def test_trust_once_given_holds(project, monkeypatch):
    assert not is_trusted(grant())
    monkeypatch.setenv("XDG_CONFIG_HOME", str(project / "config"))
    assert is_trusted(grant())
