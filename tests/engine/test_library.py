"""The library takes and returns objects."""

import inspect
import json
from pathlib import Path
from typing import get_args

import pytest

import jurat

FUNCTIONS = [name for name in jurat.__all__ if inspect.isfunction(getattr(jurat, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_options_are_in_the_signature_and_the_return_type_is_exported(name):
    signature = inspect.signature(getattr(jurat, name))
    assert not any(parameter.kind == parameter.VAR_KEYWORD for parameter in signature.parameters.values())
    for kind in get_args(signature.return_annotation) or [signature.return_annotation]:
        if getattr(kind, "__module__", "").startswith("jurat"):
            assert getattr(jurat, kind.__name__) is kind


def test_a_review_that_is_not_saved_writes_no_file(review, project):
    before = set(project.rglob("*"))
    assert review(jurat.Inline("We chose PostgreSQL."), save=False).outcome == "pass"
    assert set(project.rglob("*")) == before


def test_results_show_in_a_few_lines(review, options):
    result = review()
    others = [
        jurat.plan("doc.md", **options),
        jurat.batch("doc.md", **options),
        jurat.validate(result.saved.json),
    ]
    assert all(len(repr(each)) < 400 for each in (result, result.rubric, *others))
    assert "outcome='pass'" in repr(result)


@pytest.mark.parametrize(
    "wrong",
    [
        {"artifact": 3},
        {"artifact": b"doc.md"},
        {"artifact": {"text": "Hello"}},
        {"artifact": [None]},
        {"rubric": {"id": "small"}},
        {"rubric": [3]},
        {"judges": [3]},
        {"author": 3},
        {"input": 3},
        {"context": [{"text": "Hello"}]},
        {"quick": "no"},
        {"title": 3},
        {"out": 3},
    ],
    ids=repr,
)
def test_a_wrong_type_is_bad_input(review, models, wrong):
    with pytest.raises(jurat.InputError):
        review(**wrong)
    assert not models.requests


@pytest.mark.parametrize(
    "call",
    [
        lambda: jurat.review(jurat.Inline(None), rubric="trinity", author="human"),
        lambda: jurat.batch("doc.md", rubric="trinity", author="human", max_usd="5"),
        lambda: jurat.batch(3, rubric="trinity", author="human"),
        lambda: jurat.load_rubric(3),
        lambda: jurat.load_record(3),
        lambda: jurat.load_batch(None),
        lambda: jurat.load_calibration(None),
        lambda: jurat.validate(None),
        lambda: jurat.score(3, rubric="trinity"),
        lambda: jurat.markdown("record.json"),
        lambda: jurat.html("record.json"),
        lambda: jurat.lock(3, rubric="trinity"),
        lambda: jurat.run_fixtures(3),
        lambda: jurat.calibrate(3, 4),
        lambda: jurat.load_rubric("adr").changed(checks=5),
        lambda: jurat.load_rubric("adr").changed(chekcs=[]),
    ],
)
def test_every_function_refuses_a_wrong_type(project, call):
    with pytest.raises(jurat.InputError):
        call()


def test_the_prompts_of_a_dry_run_are_those_that_are_sent(cli, panel, models):
    plan = json.loads(cli("review", "doc.md", *panel, "--dry-run", "--show-prompts", "--json").stdout)
    shown = cli("review", "doc.md", *panel, "--dry-run", "--show-prompts").stdout
    assert not models.requests
    cli("review", "doc.md", *panel)
    (complete,) = (prompt for prompt in plan["prompts"] if prompt["complete"])
    system, user = models.asked("extractor")[0].body["messages"]
    assert (complete["text"], complete["system"]) == (user["content"], system["content"][: len(complete["system"])])
    assert (complete["text"] in shown, len(plan["prompts"])) == (True, len(models.requests))


def test_a_quick_review_needs_only_its_judges(review, models):
    result = review(quick=True, extractor="anthropic/claude-sonnet-5-6")
    assert [model.role for model in result.stamp.models] == [asked.role for asked in models.requests] == ["judge"] * 2


def test_a_batchs_dry_run_names_its_files(cli, panel):
    Path("notes.md").write_text("Background.")
    said = cli("batch", "doc.md", *panel, "--context", "notes.md", "--dry-run").stdout
    assert said.splitlines() == ["Sends doc.md", "Sends notes.md"]


def test_a_sampled_estimate_is_close_to_the_exact_one(project, monkeypatch):
    rows = [{"input": "Why?", "output": "Because of this. " * (1 + index % 40)} for index in range(120)]
    options = {"rubric": "trinity", "author": "human", "judges": ["anthropic/claude-sonnet-5-6"]}
    exact = jurat.estimate_batch(rows, **options)
    monkeypatch.setattr("jurat.runs.batch.estimate.EXACT", 0)
    sampled = jurat.estimate_batch(rows, **options)
    assert (sampled.calls, sampled.usd) == (exact.calls, pytest.approx(exact.usd, rel=0.02))


def test_a_sampled_estimate_names_every_file_that_is_sent(project, monkeypatch):
    monkeypatch.setattr("jurat.runs.batch.estimate.EXACT", 0)
    for name in (names := ["a.md", "b.md", "c.md"]):
        Path(name).write_text(f"This is {name}.\n")
    estimate = jurat.estimate_batch(names, rubric="trinity", author="human", judges=["anthropic/claude-sonnet-5-6"])
    assert (estimate.sent, estimate.calls) == (names, 9)


def test_a_list_of_the_wrong_things_is_told_what_it_should_hold(review):
    with pytest.raises(jurat.InputError, match=r"It takes a list \(each text\)"):
        review(judges=[1])


def test_a_folder_is_valid_until_one_of_its_records_is_not(review):
    folder = review().saved.json.parent
    assert jurat.validate(folder).valid
    Path("doc.md").write_text("# Another text\n")
    found = jurat.validate(folder)
    assert (found.state, Path(found.path).parent) == ("stale", folder)


def test_a_batch_is_compared_with_a_saved_one(options):
    batch = jurat.batch([{"id": "a", "output": "We keep orders."}], **options)
    assert batch.compare(batch.saved).pairs == batch.compare(batch).pairs == 1
    with pytest.raises(jurat.InputError):
        batch.compare(3)


def test_a_built_in_rubric_is_validated_as_itself_beside_a_folder_of_its_name(project):
    Path("adr").mkdir()
    assert jurat.validate("adr").details[0].startswith("rubric adr@")
