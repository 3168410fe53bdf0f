"""The command line around a review."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from jurat.common.config import load_config
from tests.support.replies import scored


def test_the_plan_and_progress_go_to_stderr_and_the_result_to_stdout(models, cli, panel):
    models.when("judge", lambda asked: asked.answer(lambda c: scored(2, [[2, 2]], actions=[f"Mend {c}."])))
    result = cli("review", "doc.md", *panel)
    assert result.stderr.index("4 calls") < result.stderr.index("Finding evidence") < result.stderr.index("Challenging")
    order = ["amend", "overall score of 2 is below 3", "Fix first", "1. rollback: Mend rollback.", "Next", "Cost"]
    assert sorted(order, key=result.stdout.index) == order


def test_json_is_the_saved_record_and_nothing_else(cli, panel):
    printed = cli("review", "doc.md", *panel, "--json", "--out", "out").stdout
    (saved,) = Path("out").glob("*.json")
    assert printed == saved.read_text(encoding="utf-8")


def test_a_dry_run_calls_nothing_and_saves_nothing(models, cli, panel):
    assert json.loads(cli("review", "doc.md", *panel, "--dry-run", "--json").stdout)["calls"] == 4
    assert (models.requests, Path(".jurat").exists()) == ([], False)


@pytest.mark.parametrize("left_out", ["--author", "--rubric"])
def test_without_a_terminal_nothing_is_asked(models, cli, panel, left_out):
    del panel[panel.index(left_out) : panel.index(left_out) + 2]
    result = cli("review", "doc.md", *panel)
    assert (result.exit_code, models.requests) == (2, [])
    assert left_out in result.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_at_a_terminal_the_author_is_asked_for(panel):
    del panel[2:4]
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"human\n")
    command = [sys.executable, "-m", "jurat", "review", "doc.md", *panel, "--json"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, timeout=60, check=True)
    os.close(keyboard)
    os.close(terminal)
    assert json.loads(done.stdout)["artifact"]["authors"] == ["human"]


def test_the_interview(cli, panel):
    result = cli("review", "doc.md", *panel, "-i", "--json", input="ADR-9\n\nMei\nhigh\n\ny\n")
    subject = json.loads(result.stdout[result.stdout.index("{") :])["artifact"]
    assert [subject[key] for key in ("id", "title", "owner", "risk")] == [
        "ADR-9",
        "Move orders to PostgreSQL",
        "Mei",
        "high",
    ]


def test_an_ascii_console_prints_any_text(panel):
    Path("doc.md").write_text("# 注文の保存\n\nText.", encoding="utf-8")
    command = [sys.executable, "-m", "jurat", "review", "doc.md", *panel, "--json"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert json.loads(done.stdout)["artifact"]["title"] == "注文の保存"


@pytest.mark.parametrize(
    ("keys", "vendors"),
    [
        ([], []),
        (["OPENAI_API_KEY"], ["openai"] * 2),
        (["OPENAI_API_KEY", "ANTHROPIC_API_KEY"], ["anthropic", "openai"]),
    ],
)
def test_init_proposes_a_panel_from_the_keys(cli, monkeypatch, keys, vendors):
    for key in keys:
        monkeypatch.setenv(key, "secret-value")
    assert cli("init").exit_code == 0
    assert [judge.partition("/")[0] for judge in load_config().panel.judges] == vendors
    assert "secret-value" not in Path("jurat.toml").read_text()
    assert cli("init").exit_code == 2


def test_settings_are_found_from_a_subfolder(models, cli, monkeypatch):
    settings = 'author = "human"\nrubric = "rubric.yaml"\n[panel]\njudges = ["lab/a"]\n'
    Path("jurat.toml").write_text(f'{settings}[endpoints.lab]\nbase_url = "{models.url}"')
    Path(".git").mkdir()
    Path("docs").mkdir()
    monkeypatch.chdir("docs")
    assert cli("review", "../doc.md").exit_code == 0


@pytest.mark.parametrize(("text", "words"), [("[panel", "not valid TOML"), ("[panel]\njudge = 'a'", "panel.judge")])
def test_bad_settings_are_named(cli, panel, text, words):
    Path("jurat.toml").write_text(text)
    result = cli("review", "doc.md", *panel)
    assert result.exit_code == 2
    assert "jurat.toml" in result.stderr and words in result.stderr


def test_a_damaged_store_says_what_to_do(cli, panel):
    Path(".jurat").mkdir()
    Path(".jurat/calls.sqlite").write_text("not a database" * 100)
    assert "delete it" in cli("review", "doc.md", *panel).stderr


def test_help_loads_no_heavy_library():
    code = "import sys, jurat.apps.cli; print({'pydantic', 'openai', 'anthropic', 'rich', 'jinja2'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"
