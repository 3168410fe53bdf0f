"""What release 0.1.0 stored, in `formats/v1`, opens whole. A later release may call it stale, and nothing worse."""

# ruff: noqa: F811 (a test names the fixtures that are imported)

import csv
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
import yaml

import jurat
from jurat.common.config import load_config
from jurat.common.files import read_data
from jurat.providers import prompts
from jurat.record.formats import seal_of, to_data
from jurat.record.staleness import read_artifact
from jurat.record.store.events import Event
from jurat.record.store.scoring_log import read_log
from jurat.rubric.parse import parse
from jurat.runs.fixtures.baseline import load_baseline
from jurat.runs.fixtures.fixture import load_fixture
from jurat.runs.fixtures.recording import Recording, load_as
from tests.support.stored import KEY, SAMPLES, assert_whole, dumped, pending_batch, pytestmark, vendors  # noqa: F401

REVIEWS = Path(".jurat/reviews")
RECORDS = ["doc.*.json", "doc.*.yaml", "decided.*.json", "decided.*.yaml", "calibrated.*.json", "spec.*.json"]


@pytest.fixture
def kept(project, models, monkeypatch):
    """The samples as the working folder, with scripted models as their panel."""
    shutil.copytree(SAMPLES, project, dirs_exist_ok=True)
    config = Path("jurat.toml")
    config.write_text(config.read_text("utf-8").replace("http://127.0.0.1:8000/v1", models.url), encoding="utf-8")
    monkeypatch.setenv("LAB_KEY", "test-key")
    monkeypatch.setenv("JURAT_TRUST_CONFIG", "1")
    Path("state").rename(".jurat")
    with closing(sqlite3.connect(".jurat/calls.sqlite")) as store:
        store.executescript(Path("calls.sql").read_text("utf-8"))


def record(pattern):
    (path,) = REVIEWS.glob(pattern)
    return path


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def same_prompts():
    """Once a review's prompts are reworded, what was bound to them is rightly stale."""
    return read_data(record("doc.*.json"))["stamp"]["prompts"] == prompts.prompts_hash()


def reseal(path, change):
    data = read_data(path)
    change(data)
    path.write_text(json.dumps(data | {"seal": seal_of(data)}), encoding="utf-8")


@pytest.mark.parametrize("pattern", RECORDS)
def test_a_record_opens_whole_and_unaltered(kept, cli, pattern):
    path = record(pattern)
    stored, opened = read_data(path), jurat.load_record(path)
    assert_whole({key: value for key, value in stored.items() if key not in ("seal", "signature")}, to_data(opened))
    found = jurat.validate(path)
    if pattern.startswith("spec") and opened.rubric.hash != jurat.load_rubric("spec-gate").hash:
        assert found.state == "stale"
    else:
        assert found.state == "valid", found.details
    for form in ("md", "html", "junit"):
        shown = cli("report", path, "--format", form)
        assert shown.exit_code == 0 and opened.stamp.files[0].name in shown.stdout, form
    assert json.loads(cli("report", path, "--format", "json").stdout) == stored


def test_challenges_decisions_and_the_signature_hold(kept, cli, monkeypatch):
    opened = jurat.load_record(path := record("decided.*.json"))
    assert [ruling.effect for result in opened.criteria for ruling in result.challenges] == ["adopted", "opened"]
    assert [decision.kind for decision in opened.findings.decisions] == ["settle", "override", "sign_off"]
    monkeypatch.setenv("JURAT_SIGNING_KEY", KEY)
    assert "its signature matches" in jurat.validate(path).details
    monkeypatch.setenv("JURAT_SIGNING_KEY", "another")
    assert jurat.validate(path).state == "invalid"


@pytest.mark.parametrize("name", ["doc", "decided", "calibrated"])
def test_a_record_still_takes_a_decision(kept, cli, monkeypatch, name):
    if name == "decided":
        monkeypatch.setenv("JURAT_SIGNING_KEY", KEY)
    before = jurat.load_record(path := record(f"{name}.*.json"))
    assert cli("override", f"{name}.md", "decision", 0, "--by", "Cy", "--reason", "Unclear.").exit_code == 1
    after = jurat.load_record(path)
    assert (after.status, after.findings.decisions[:-1]) == ("reject", before.findings.decisions)
    assert after.findings.seats == before.findings.seats and jurat.validate(path).valid


def test_the_history_and_the_logs(kept, cli):
    assert cli("track").exit_code == 0
    assert "calibrated.md" in cli("queue").stdout
    events, scorings, notes = lines(REVIEWS / "events.jsonl"), lines(REVIEWS / "scoring.jsonl"), []
    assert_whole(events, [dumped(Event.model_validate(event)) for event in events])
    assert all(jurat.validate(path).valid for path in REVIEWS.glob("history/*/*.json"))
    assert_whole(scorings, [dumped(line) for line in read_log(REVIEWS, notes)])
    assert {line["kind"] for line in scorings} == {"label", "settle", "override", "sign_off"} and not notes
    learnt = cli("improve", "--rubric", "rubric.yaml")
    assert learnt.exit_code == 3 and "Left out" not in learnt.output


@pytest.mark.parametrize("name", ["rubric.yaml", "draft.yaml", "approved.yaml"])
def test_a_rubric_opens_whole(kept, name):
    text = Path(name).read_text("utf-8")
    assert_whole(yaml.safe_load(text), dumped(parse(text, Path(name))))


def test_a_rubric_keeps_its_hash_and_its_approval(kept, cli):
    assert jurat.load_rubric("rubric.yaml").hash == read_data(record("doc.*.json"))["stamp"]["rubric"]["hash"]
    assert jurat.validate("approved.yaml").valid
    assert "no person has approved" in jurat.validate("draft.yaml").details[0]
    assert cli("rubric", "approve", "draft.yaml", "--by", "Cy").exit_code == 0
    assert jurat.validate("draft.yaml").valid


def test_a_checklist_keeps_every_item(kept):
    items = re.findall(r"^\| ([A-Z]\d+) \| (.+?) \|", Path("checklist.md").read_text("utf-8"), re.MULTILINE)
    assert items and [(c.id, c.question) for c in jurat.load_rubric("checklist.md").criteria.values()] == items


def test_a_fixture_replays_against_its_baseline(kept, cli):
    load_recording = partial(load_as, Recording, replacing=False)
    for name, load in (("doc.fixture.recording.json", load_recording), ("baseline.json", load_baseline)):
        assert_whole(read_data(Path(name)), dumped(load(Path(name))))
    assert load_fixture(Path("doc.fixture.yaml")).spec.expect.must_not_raise == ("rollback",)
    (result,) = jurat.run_fixtures("doc.fixture.yaml", baseline="baseline.json").results
    assert result.state == "passed" or (result.state == "stale" and not same_prompts()), result.problem


def test_labels_are_read_and_added_to(kept, cli):
    sheet = Path(".jurat/labels.csv")
    before = sheet.read_bytes()
    assert "already labelled" in cli("label", "doc.md", "options=1", "--by", "Ada").output
    assert cli("label", "doc.md", "options=1", "--by", "Cy").exit_code == 0
    rows = list(csv.DictReader(sheet.read_text("utf-8").splitlines()))
    assert_whole(list(csv.DictReader(before.decode().splitlines())), rows[:-1])
    result = jurat.calibrate(sheet, REVIEWS, rubric="small")
    assert dumped(result)["criteria"]["options"]["panel"]["bias"] == 2


def test_a_calibration_still_binds_and_gives_the_same_scores(kept, monkeypatch):
    calibration, then = jurat.load_calibration("calibration.json"), jurat.load_record(record("calibrated.*.json"))
    assert_whole(read_data(Path("calibration.json")), dumped(calibration))
    monkeypatch.setattr("jurat.engine.calibrated.prompts_hash", lambda: then.stamp.prompts)
    now = jurat.review("calibrated.md", calibration="calibration.json")
    assert [result.calibrated for result in now.criteria] == [result.calibrated for result in then.criteria] == [3] * 3


def test_a_batch_summary_and_a_lock(kept, cli):
    path = record("batches/*.json")
    assert_whole(read_data(path), json.loads(jurat.load_batch(path).to_json()))
    assert jurat.merge(path, out="merged").outcomes == {"pass": 1}
    shutil.rmtree(".jurat")
    assert cli("lock", "doc.md", "--rubric", "rubric.yaml", "--check").exit_code == 0


def test_the_configuration(kept):
    assert_whole(tomllib.loads(Path("jurat.toml").read_text("utf-8")) | {"author": ["human"]}, dumped(load_config()))


def test_the_store_picks_up_its_pending_job(kept, vendors):
    if not same_prompts():
        pytest.skip("the job answers other prompts")
    vendors.running = True
    assert (pending_batch().pending_jobs, vendors.jobs) == (("0",), [])


@pytest.mark.parametrize(
    ("pattern", "command"),
    [
        (".jurat/reviews/doc.*.json", "report {}"),
        (".jurat/reviews/doc.*.json", "queue"),
        (".jurat/reviews/doc.*.yaml", "validate {}"),
        (".doc.md.*.json", "lock doc.md --rubric rubric.yaml --check"),
        ("rubric.yaml", "rubric show {}"),
        ("approved.yaml", "validate {}"),
        ("doc.fixture.yaml", "test {}"),
        ("doc.fixture.recording.json", "test doc.fixture.yaml"),
        ("baseline.json", "test doc.fixture.yaml --baseline {}"),
        ("calibration.json", "review doc.md --calibration {} --dry-run"),
        (".jurat/reviews/batches/*.json", "merge {}"),
        (".jurat/reviews/scoring.jsonl", "improve --rubric rubric.yaml"),
        (".jurat/labels.csv", "label doc.md options=1 --by Cy"),
        (".jurat/labels.csv", "calibrate --human {} --judges .jurat/reviews --rubric small"),
        ("jurat.toml", "review doc.md --dry-run"),
        (".jurat/calls.sqlite", "review doc.md"),
    ],
)
def test_a_later_format_asks_for_an_upgrade_and_is_left_alone(kept, cli, pattern, command):
    (path,) = Path().glob(pattern)
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as store:
            store.execute("PRAGMA user_version = 2")
    else:  # a later format has keys of its own, too
        old, new = {
            ".csv": (",1\n", ",2\n"),
            ".toml": ("author =", "format_version = 2\nnovel = 1\nauthor ="),
            ".yaml": ("format_version: 1\n", "format_version: 2\nnovel: 1\n"),
        }.get(path.suffix, ('"format_version": 1', '"format_version": 2, "novel": 1'))
        path.write_text(path.read_text("utf-8").replace(old, new, 1), encoding="utf-8")
    before = path.read_bytes()
    result = cli(*command.format(path).split())
    assert "format_version is 2, and this release reads 1. Upgrade Jurat." in " ".join(result.output.split())
    assert result.exit_code != 0 and path.read_bytes() == before


def test_a_record_with_other_wording_is_valid(kept):
    def reword(data):
        data["reasons"] = data["human_review"]["reasons"] = ["In other words."]
        for part, key in [
            (data["summary"], "narrative"),
            *((dimension, "summary") for dimension in data["dimensions"]),
        ]:
            part[key] = "In other words."
        for result in data["criteria"]:
            result["note"] = "In other words."
            for ruling in result["challenges"]:
                ruling["rule"] = "In other words."

    for pattern in ("decided.*.json", "calibrated.*.json"):
        reseal(path := record(pattern), reword)
        assert jurat.validate(path).valid and "In other words." in jurat.markdown(jurat.load_record(path))


def test_a_changed_built_in_rubric_makes_a_record_stale_and_no_worse(kept, cli, monkeypatch):
    changed = jurat.load_rubric("spec-gate")
    changed = type(changed)(**{name: getattr(changed, name) for name in type(changed).model_fields} | {"title": "New"})
    monkeypatch.setattr("jurat.record.staleness._built_in_rubric", lambda *_: changed)
    assert jurat.validate(path := record("spec.*.json")).state == "stale"
    assert [cli("report", path, "--format", form).exit_code for form in ("html", "sarif")] == [0, 0]


def test_a_later_reader_makes_a_record_stale_and_no_worse(kept, monkeypatch):
    artifact = read_artifact(["doc.md"])
    reread = replace(artifact, sources=tuple(replace(source, text=source.text.upper()) for source in artifact.sources))
    monkeypatch.setattr("jurat.record.integrity.read_artifact", lambda _: reread)
    monkeypatch.setattr("jurat.record.validation.this_release", lambda: "9.0.0")
    assert jurat.validate(record("doc.*.json")).state == "stale"


def test_only_a_reviews_own_prompts_bind_a_calibration(monkeypatch):
    sources, before = prompts._sources(), prompts.prompts_hash()
    for name, binds in (("doctor.j2", False), ("improve_task.j2", False), ("evaluator.j2", True), ("new.j2", True)):
        monkeypatch.setattr(prompts, "_sources", lambda name=name: sources | {name: "Reworded."})
        assert (prompts.prompts_hash() != before) == binds, name


LATER_RELEASE = """
import jurat, jurat.common.base, pathlib

class Model(jurat.common.base.Model):
    novel: int = 7

jurat.common.base.Model = Model
for path in [*pathlib.Path(".jurat/reviews").glob("[dc]*.json"), "approved.yaml"]:
    assert jurat.validate(path).valid, jurat.validate(path)
assert jurat.load_record(next(pathlib.Path(".jurat/reviews").glob("spec.*.json"))).rubric.scale.novel == 7
assert jurat.verify_lock("doc.md", rubric="rubric.yaml").locked
assert jurat.load_calibration("calibration.json").bound_to.rubric_hash == jurat.load_rubric("rubric.yaml").hash
from jurat.people.decisions import override
assert jurat.validate(override("doc.md", "options", 1, by="Cy", reason="Thin.").saved.json).valid
"""


def test_a_new_optional_field_in_every_model_breaks_nothing(kept):
    done = subprocess.run([sys.executable, "-c", LATER_RELEASE], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
