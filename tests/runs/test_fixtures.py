"""Fixtures: their format, what they expect, their subjects, and recording and replay."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

from jurat.providers import prompts
from jurat.runs.fixtures.discovery import find_fixtures
from jurat.runs.fixtures.suite import run_fixtures
from tests.support.fakes import Raw
from tests.support.fixture_files import write
from tests.support.replies import scored, sound

RECORDING = Path("fixtures/one.recording.json")


def append(name, text):
    Path(name).write_text(Path(name).read_text(encoding="utf-8") + text, encoding="utf-8")


def replay(*fixtures, **options):
    return run_fixtures(fixtures, **options).results[0]


@pytest.fixture
def record(models):
    return lambda *fixtures, mode="record", **options: replay(*fixtures, mode=mode, base_url=models.url, **options)


@pytest.fixture
def edit_prompt(monkeypatch):
    def edit(name):
        monkeypatch.setitem(prompts._sources(), name, "Be kind.\n" + prompts._sources()[name])
        prompts._environment.cache_clear()

    yield edit
    prompts._environment.cache_clear()


def test_a_recording_replays_in_a_crlf_clone_from_another_folder(project, models, record, monkeypatch):
    monkeypatch.setenv("JURAT_COMPAT_API_KEY", "a-very-secret-key")
    models.script = lambda asked: Raw(json.dumps(sound(asked)), model=f"/home/me/{asked.model}.gguf")
    write(context="../doc.md")
    first = record()
    text = RECORDING.read_text(encoding="utf-8")
    assert first.state == "passed" and '"why": "It is there."' in text and '"cite": "1"' in text
    assert not any(
        leak in text for leak in ("secret", "127.0.0.1", "/home", str(project), first.records[0].stamp.date[:10])
    )
    assert record().note == "Recorded." and RECORDING.read_text(encoding="utf-8") == text

    for path in (Path("doc.md"), Path("rubric.yaml"), *Path("fixtures").iterdir()):
        copy = Path("clone", path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    Path("jurat.toml").write_text('author = "a"\n[panel]\njudges = ["openai/x"]\n[models."compat/a"]\ncontext = 1024\n')
    models.requests.clear()
    again = replay("../clone/fixtures", base_url=models.url)
    assert (again.state, again.records[0].findings) == ("passed", first.records[0].findings)
    assert not models.requests


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda: append("doc.md", "\nWe may not.\n"), "the artifact (doc.md)"),
        (lambda: append("rubric.yaml", "min_coverage: 0.9\n"), "the rubric (small)"),
        (lambda: write(context={"text": "Pick a database."}), "the context"),
        (lambda: write(judges=["compat/a", "compat/c"]), "the models"),
        (lambda: write(repeats=2), "2 repeats"),
        (RECORDING.unlink, "no recording"),
    ],
)
def test_a_change_is_stale_and_named(models, record, cli, change, named):
    write()
    record()
    models.requests.clear()
    change()
    run = cli("test", "--base-url", models.url)
    assert run.exit_code == 1 and "STALE" in run.output and named in run.output and not models.requests
    assert record(mode="record-stale").state == replay().state == "passed"
    models.requests.clear()
    assert record(mode="record-stale").state == "passed" and not models.requests


def test_only_a_prompt_that_is_sent_makes_it_stale(record, edit_prompt):
    write()
    record()
    edit_prompt("rows.j2")
    write(expect={"overall": {"min": 3}})
    append("rubric.yaml", "# a comment\n")
    assert replay().state == "passed"
    edit_prompt("judge.j2")
    assert replay().problem == "changed since it was recorded: the prompt of the judge"


def test_named_endpoints_and_settings_are_needed_only_to_record(models, record):
    Path("jurat.toml").write_text(f'[endpoints.lab]\nbase_url = "{models.url}"\n[models."lab/a"]\ncontext = 3000\n')
    append("doc.md", "".join(f"\nParagraph {n} says {'much ' * 40}.\n" for n in range(30)))
    write(judges="lab/a")
    assert record().state == "passed" and len(models.asked("extractor")) > 1
    Path("jurat.toml").unlink()
    assert replay().state == "passed"


def test_a_fixture_with_no_panel_follows_jurat_toml(record):
    Path("jurat.toml").write_text('author = "human"\n[panel]\njudges = ["compat/a"]\n')
    write(judges=None, author=None)
    assert record().state == replay().state == "passed"
    append("jurat.toml", '[models."compat/a"]\ntemperature = 0.5\n')
    assert "the settings of the model compat/a" in replay().problem


def test_a_request_that_the_server_found_too_long_is_divided_again(models, record):
    too_long = Raw("This model's maximum context length is 10 tokens", status=400)
    models.when("extractor", lambda asked: too_long if len(asked.criteria) > 2 else None)
    write()
    assert record().state == replay().state == "passed"


@pytest.mark.parametrize(
    ("reply", "state"), [(Raw("down", status=500), "error"), (lambda asked: sound(asked, 0), "failed")]
)
def test_a_failure_never_replaces_a_good_recording(models, record, reply, state):
    write()
    record()
    before = RECORDING.read_bytes()
    models.when("judge", reply)
    assert record().state == state and RECORDING.read_bytes() == before


def test_cache_never_is_recorded_but_touches_no_store(record, edit_rubric):
    edit_rubric(cache="never")
    write()
    record()
    assert replay().records[0].stamp.reassess and not Path(".jurat").exists()


def test_the_embedded_models_replay_without_running(project, monkeypatch, edit_prompt):
    class Network:
        def __init__(self, stop): ...

        def choose(self, batch, options):
            return [[1 / len(options)] * len(options) for _ in batch]

        def embed(self, batch):
            return [[len(text) % 7 / 7, 0.5] for text in batch]

    write(rubric="design-checklist", judges=None, expect={"outcome": ["pass", "fail"]})
    for name in ("Reader", "Embedder"):
        monkeypatch.setattr(f"jurat.engine.passes.screening.models.{name}", Network)
    monkeypatch.setattr("jurat.engine.passes.screening.models._LOADED", {})
    first = replay(mode="record")
    monkeypatch.delattr("jurat.engine.passes.screening.models.Models._turn")
    again = replay()
    assert (first.state, again.state, again.problem) == ("passed", "passed", "")
    assert again.records[0].findings == first.records[0].findings
    edit_prompt("screen_reading.j2")
    assert "the prompt of the embedded models" in replay().problem


def test_judges_see_no_name_and_no_expectation_while_checks_and_records_do(models, record, edit_rubric):
    edit_rubric(checks=[{"id": "links", "links": True, "files": "telltale-*"}])
    Path("telltale-a.md").write_text("# Plan\n\nSee [the rest](doc.md).\n")
    Image.new("RGB", (80, 80)).save("telltale.png")
    shutil.copy("doc.md", "telltale-task.md")
    files = ["../telltale-a.md", "../doc.md", "../telltale.png"]
    write("telltale.yaml", artifact=files, context="../telltale-task.md", description="telltale", title="telltale")
    result = record()
    assert result.state == "passed" and not any("telltale" in json.dumps(a.body) for a in models.requests)
    assert result.records[0].criteria[0].evidence[0].file == "telltale-a.md"
    assert [check.result for check in result.records[0].findings.checks] == ["pass"]
    assert [unread.file for unread in result.records[0].findings.unread] == ["telltale.png"]
    assert "judges would read" in record(write(artifact=".")).problem


def test_a_markdown_fixture_is_its_own_artifact(models, record):
    head = write().read_text().replace("artifact: ../doc.md\n", "")
    path = Path("fixtures/one.md")
    path.write_text(f"---\n{head}---\n\nWe chose PostgreSQL.\n")
    (quote,) = record(path).records[0].criteria[0].evidence
    assert (quote.file, path.read_text().splitlines()[quote.lines[0] - 1]) == (path.as_posix(), "We chose PostgreSQL.")
    assert not any("compat/" in asked.text for asked in models.requests)
    path.write_text(f"---\n{head}description: longer\n---\n\nWe chose PostgreSQL.\n")
    assert replay(path).state == "passed"


@pytest.mark.parametrize(
    ("expect", "missed"),
    [
        ({"status": "Accept", "overall": [3, 4], "scores": {"decision": 4, "choice": {"min": 3}}}, None),
        ({"must_fail": "rollback", "must_not_raise": ["decision"], "human_review": False}, None),
        ("fail", "expected the outcome fail, got pass"),
        ({"overall": {"min": 3.5}}, "expected an overall of at least 3.5, got 3.25"),
        ({"scores": {"rollback": [2, 4]}}, "rollback: expected 2 to 4, got 1 of 4"),
        ({"must_fail": ["options"]}, "options: must fail, got 4 of 4"),
        ({"must_not_raise": ["rollback"]}, '> "# Move orders to PostgreSQL" (doc.md, line 1)'),
    ],
)
def test_expectations(models, cli, expect, missed):
    Path("rubric.yaml").write_text(
        Path("rubric.yaml").read_text().replace("- id: choice", "- id: choice\n    weight: 3")
    )
    models.when("judge", lambda asked: asked.answer(lambda name: scored(1 if name == "rollback" else 4, [[1, 1]])))
    write(expect=expect)
    run = cli("test", "--live", "--base-url", models.url)
    assert run.exit_code == bool(missed) and (missed or "1 passed") in run.output and not RECORDING.exists()


def test_an_unverified_review_meets_nothing_by_accident(models, record):
    models.when("judge", lambda asked: asked.answer(lambda name: scored(4, [] if name == "rollback" else [[1, 1]])))
    write(expect={"must_not_raise": ["decision"], "overall": {"min": 3}})
    assert record().state == "failed"
    write(expect={"outcome": "unverified", "must_not_raise": ["rollback"]})
    assert replay().state == "failed"
    write(expect="unverified")
    assert replay().state == "passed"
    models.when("judge", "not JSON")
    assert record().state == "error"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"expect": {}}, "expects nothing"),
        ({"expect": {"must_fail": [], "scores": {}}}, "expects nothing"),
        ({"expect": {"outcome": "pass", "must_fail": None}}, "is blank"),
        ({"expect": {"outcom": "pass"}}, "did you mean 'outcome'"),
        ({"expect": {"must_not_raise": ["rolback"]}}, "Did you mean rollback"),
        ({"expect": {"overall": {"max": 40}}}, "off the scale"),
        ({"artifact": None}, "either `artifact`"),
        ({"artifact": "gone.md"}, "no such file"),
        ({"author": None}, "author is not declared"),
        ({"format_version": 2}, "Upgrade Jurat"),
        ({"artifact": None, "subject": {"model": "openai/A"}, "input": "Go."}, "can't review it"),
    ],
)
def test_a_bad_fixture_is_refused_before_any_call(models, cli, keys, cause):
    write(**keys)
    run = cli("test", "--record", "--report-only", "--base-url", models.url)
    assert run.exit_code == 2 and cause in run.output and not models.requests


def test_discovery_keeps_mistyped_fixtures_and_leaves_other_files(project, review, cli):
    good = write().read_text()
    mistyped = {
        "typos.yaml": good.replace("expect", "expcet").replace("rubric:", "rubrik:"),
        "broken.yml": good + "  : [\n",
        "suffix.yaml.txt": good,
        "unclosed.md": f"---\n{good}\nText.\n",
        "unopened.md": f"{good}---\nText.\n",
        "blank.fixture.yaml": "",
    }
    others = {"profile.md": "---\nauthor: human\nsubject: Ines\n---\nText.\n\nrubric: none\n", "sources.csv": "file\n"}
    for name, text in (mistyped | others).items():
        Path("fixtures", name).write_text(text)
    shutil.copy("rubric.yaml", "fixtures")
    review(out="fixtures/reviews")
    assert {path.name for path in find_fixtures([])} == {"one.yaml", *mistyped}
    for arguments in (["fixtures/reviews"], ["nowhere"], ["fixtures/reviews", "--report-only"]):
        assert cli("test", *arguments).exit_code == 2


@pytest.mark.parametrize("subject", [{"command": [sys.executable, "app.py"]}, {"python": "app:answer"}])
def test_a_program_runs_on_every_replay(models, record, subject):
    write(artifact=None, subject=subject, input="pick one")
    program = "def answer(text):\n    return 'We %s ' + text\nif __name__ == '__main__':\n    print(answer(input()))\n"
    Path("fixtures/app.py").write_text(program % "will")
    assert record().state == "passed"
    assert models.requests[0].passages == {1: "We will pick one"} and "pick one\n</" in models.requests[0].text
    Path("fixtures/app.py").write_text(program % "cannot")
    assert "the subject's output" in replay().problem


@pytest.mark.parametrize(
    ("code", "timeout", "cause"),
    [
        ("import os, sys; sys.exit(os.environ['MY_API_KEY'])", 60, "exited with code 1\n[redacted]"),
        ("pass", 60, "produced no text"),
        ("import time; time.sleep(60)", 0.1, "timeout"),
        ("while True: print('y' * 99999)", 60, "limit of 10 MB"),
    ],
)
def test_a_subject_that_fails_is_no_verdict(record, monkeypatch, code, timeout, cause):
    monkeypatch.setenv("MY_API_KEY", "a-very-secret-key")
    write(artifact=None, subject={"command": [sys.executable, "-c", code], "timeout": timeout}, expect="fail")
    result = record()
    assert result.state == "error" and cause in result.problem and not RECORDING.exists()


def test_a_subject_model_is_recorded_and_is_the_author(record, monkeypatch):
    from jurat.providers.adapters.chat import Chat

    sent, send = [], Chat.send

    async def writer(chat, body):
        if body["model"] != "writer":
            return await send(chat, body)
        sent.append(body["messages"][0]["content"])
        said = {"content": json.dumps({"output": f"# Plan\n\nDraft {len(sent)}."})}
        return {"model": "writer-2", "choices": [{"message": said, "finish_reason": "stop"}]}

    monkeypatch.setattr(Chat, "send", writer)
    keys = {"artifact": None, "author": None, "subject": {"model": "compat/writer", "system": "Be brief."}}
    write(**keys, input="Plan it.", repeats=2)
    record()
    result = replay()
    assert [r.document[0].text[-8:] for r in result.records] == ["Draft 1.", "Draft 2."] and len(sent) == 2
    assert result.records[0].artifact.authors == ("compat/writer", "writer-2") and sent[0] == "Be brief."
    write(**keys, input="Plan it well.")
    assert replay().problem.endswith("the subject's input")
