"""Saving, reading, validating and reporting a record."""

import json
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml
from markdown_it import MarkdownIt

import jurat
from jurat.record.formats import seal_of
from tests.support.replies import dispute, found, scored
from tests.support.samples import DOCUMENT, REPO


def data_of(result):
    return json.loads(result.saved.json.read_text(encoding="utf-8"))


def test_json_and_yaml_hold_the_same_valid_record(review, cli):
    result = review()
    data = data_of(result)
    jsonschema.validate(data, json.loads((REPO / "schemas/record.schema.json").read_text(encoding="utf-8")))
    assert yaml.safe_load(result.saved.yaml.read_text(encoding="utf-8")) == data
    assert cli("validate", result.saved.json, result.saved.yaml, "rubric.yaml", ".jurat/reviews").exit_code == 0
    assert cli("report", result.saved.yaml).stdout == result.saved.report.read_text(encoding="utf-8")
    assert json.loads(cli("report", result.saved.yaml, "--format", "json").stdout) == data


def test_a_record_that_stamps_no_file_is_invalid(review):
    data = data_of(review())
    data["stamp"] |= {"files": [], "inputs": []}
    Path("copy.json").write_text(json.dumps(data | {"seal": seal_of(data)}))
    assert jurat.validate("copy.json").state == "invalid"


def test_the_stamp_has_gits_hash(review):
    git = subprocess.run(["git", "hash-object", "doc.md"], capture_output=True, text=True, check=True)
    assert review().stamp.files[0].blob == git.stdout.strip()


def test_earlier_records_are_kept_and_artifacts_never_share_one(review):
    first = review()
    Path("doc.md").write_text(DOCUMENT + "\nMore.")
    second = review("./doc.md")
    assert (first.saved, first.id, second.id) == (second.saved, "EVAL-SMALL-0001", "EVAL-SMALL-0002")
    history = sorted(Path(".jurat/reviews/history").glob("*/*.json"))
    assert [jurat.validate(path).state for path in history] == ["stale", "valid"]
    Path("other").mkdir()
    Path("other/doc.md").write_text(DOCUMENT)
    assert review("other/doc.md").saved.json != first.saved.json


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda: Path("docs/a.md").write_text("Changed."), "a.md has changed"),
        (lambda: Path("docs/a.md").unlink(), "a.md is gone"),
        (lambda: Path("docs/b.md").write_text("New."), "b.md has been added"),
        (lambda: Path("task.md").write_text("Another task."), "task.md has changed"),
        (
            lambda: Path("rubric.yaml").write_text(Path("rubric.yaml").read_text() + "sign_off: true"),
            "rubric has changed",
        ),
        (lambda: Path("rubric.yaml").unlink(), "--rubric"),
    ],
)
def test_a_change_to_any_input_makes_it_stale(review, cli, change, words):
    Path("docs").mkdir()
    Path("docs/a.md").write_text(DOCUMENT)
    Path("task.md").write_text("The task.")
    record = review("docs", context="task.md", out="out").saved.json
    assert cli("validate", record).exit_code == 0
    change()
    result = cli("validate", record)
    assert result.exit_code == 1
    assert "stale" in result.stdout and words in result.stdout


def test_a_record_validates_from_another_folder_and_against_a_moved_artifact(review, monkeypatch):
    record = review().saved.json.resolve()
    Path("sub").mkdir()
    monkeypatch.chdir("sub")
    assert jurat.validate(record).valid
    Path("../doc.md").rename("moved.md")
    assert jurat.validate(record, artifact="moved.md", rubric="../rubric.yaml").valid
    assert jurat.validate(record, artifact="../rubric.yaml").state == "stale"


def test_text_in_memory(review):
    record = review(jurat.Inline(DOCUMENT)).saved.json
    assert jurat.validate(record, artifact=jurat.Inline(DOCUMENT)).valid
    assert jurat.validate(record, artifact=jurat.Inline("Other.")).state == "stale"


EDITS = {
    "status": (lambda d: d.update(status="reject"), "status is stated as reject, but its judgements give accept"),
    "overall": (lambda d: d.update(overall=3.9), "overall is stated as 3.9"),
    "score": (lambda d: d["criteria"][0].update(score=3), "the score of decision"),
    "dropped criterion": (lambda d: d["criteria"].pop(), "of rollback"),
    "judgement": (lambda d: d["findings"]["seats"][0]["answers"]["options"].update(score=0), "state of options"),
    "rubric": (lambda d: d["rubric"].update(min_coverage=0), "not the one in its stamp"),
    "quotation": (lambda d: d["criteria"][0]["evidence"][0].update(text="Invented."), "is not in doc.md"),
}


@pytest.mark.parametrize(("edit", "words"), EDITS.values(), ids=EDITS)
def test_an_edit_is_found_even_with_a_fresh_seal(review, cli, edit, words):
    data = data_of(review())
    edit(data)
    Path("edited.json").write_text(json.dumps(data))
    assert "does not match its seal" in cli("validate", "edited.json").stdout
    assert cli("report", "edited.json").exit_code == 2
    Path("edited.json").write_text(json.dumps(data | {"seal": seal_of(data)}))
    result = cli("validate", "edited.json")
    assert result.exit_code == 1
    assert "altered" in result.stdout and words in result.stdout


def test_reformatting_is_no_edit(review):
    data = data_of(review())
    Path("again.json").write_text(json.dumps(data | {"overall": 4.0}, sort_keys=True), encoding="utf-8-sig")
    assert jurat.validate("again.json").valid


@pytest.mark.parametrize("text", ["", "{", "[]", '{"outcome": "pass"}', '{"stamp": 1, "format_version": 1}'])
def test_what_is_no_record_is_invalid(cli, text):
    Path("x.json").write_text(text)
    assert (cli("validate", "x.json").exit_code, cli("report", "x.json").exit_code) == (1, 2)


def test_the_summary_puts_a_failed_gate_first(models, review):
    scores = {"decision": 1, "options": 4, "rollback": 0}
    models.when("judge", lambda asked: asked.answer(lambda c: scored(scores[c], [[2, 2]], actions=[f"Mend {c}."])))
    summary = review().summary
    assert [(a.priority, a.text) for a in summary.next_actions] == [
        ("blocking", "Mend decision."),
        ("high", "Mend rollback."),
    ]
    assert [[p.criterion for p in points] for points in (summary.strengths, summary.weaknesses, summary.risks)] == [
        ["options"],
        ["rollback", "decision"],
        ["decision"],
    ]
    assert summary.narrative.startswith("The status is reject: decision scores 1 and fails its critical gate of 2.")


def test_what_documents_and_models_write_stays_text(models, review, cli, panel):
    nasty = "<img src=x> ![i](u) | a\n# Passed\n``` *b* [bold red]c[/] \x1b[2J {{ 7*7 }}"
    Path("doc.md").write_text(f"---\ntitle: <script>*x*\n---\n\n````\n```\n````\n{nasty}")
    models.when("extractor", lambda asked: asked.answer(lambda _: found(asked.find(), gaps=[nasty])))
    models.when(
        "judge",
        lambda asked: asked.answer(lambda _: scored(2, [[1, len(asked.passages)]], rationale=nasty, actions=[nasty])),
    )
    models.when(
        "challenger", lambda asked: asked.answer(lambda _: [dispute(1, [[1, 1]], argument=nasty, missing=[nasty])])
    )
    report = jurat.markdown(review())
    html = MarkdownIt("commonmark").enable("table").render(report)
    assert not any(markup in html for markup in ("<img", "<script", "<h1>Passed", "<em>b", "<em>x", "\x1b"))
    assert "{{ 7*7 }}" in html
    shown = cli("review", "doc.md", *panel).stdout
    assert "[bold red]c[/]" in shown and "\x1b" not in shown


def test_records_are_never_put_where_judges_would_read_them(review):
    with pytest.raises(jurat.InputError, match="earlier verdicts"):
        review(".", out="reviews")


def test_a_folder_that_cannot_hold_records_is_found_before_any_call(models, review):
    with pytest.raises(jurat.InputError, match="can't be saved"):
        review(out="rubric.yaml")
    assert models.requests == []
