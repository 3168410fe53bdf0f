"""The Action's script and the hook's command, run as their hosts run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from lxml import etree

from tests.support.git import checkout, commit, git  # noqa: F401
from tests.support.replies import sound
from tests.support.samples import REPO

ACTION = yaml.safe_load((REPO / "action.yml").read_text(encoding="utf-8"))

pytestmark = pytest.mark.usefixtures("checkout")


@pytest.fixture
def act(models, tmp_path_factory):
    runner = tmp_path_factory.mktemp("runner")
    (runner / "jurat/bin").mkdir(parents=True)
    (runner / "jurat/bin/jurat").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m jurat "$@"\n')
    (runner / "jurat/bin/jurat").chmod(0o755)
    step = ACTION["runs"]["steps"][-1]
    usual = {"paths": "docs\n", "rubric": "rubric.yaml", "author": "human", "judges": "compat/a\r\n\ncompat/b\n"}
    usual |= {"since": "main", "junit": "out/j.xml", "args": f"--base-url={models.url}"}

    def run(event=(), **given):
        inputs = {name: spec.get("default", "") for name, spec in ACTION["inputs"].items()} | usual | given
        env = {name: inputs[m[1]] for name, text in step["env"].items() if (m := re.search(r"inputs\.(\S+)", text))}
        env |= {"TRUNK": "main", "GITHUB_REF_NAME": "work", "RUNNER_TEMP": runner, "GITHUB_OUTPUT": runner / "output"}
        env |= dict(event)
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(command, env=os.environ | env, capture_output=True, text=True, check=False)

    return run


def test_each_changed_file_is_reviewed_and_no_input_is_run(act, models):
    odd = "docs/$(touch ran) `touch ran`; é.md"
    commit("docs/edited.md", odd)
    models.script = lambda asked: sound(asked, 0 if asked.find("touch") else 4)
    done = act(paths=f"docs/edited.md\n{odd}\ndocs/same.md")
    assert done.returncode == 1, done.stdout
    assert {case.get("name"): len(case) for case in etree.parse("out/j.xml").iter("testcase")} == {
        "docs/edited.md": 0,
        odd: 1,
    }
    assert f"::error file={odd},title=small/decision,line=1" in done.stdout
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("given", "code"),
    [({}, 0), ({"since": "mian", "report-only": "true"}, 2), ({"report-only": "yes"}, 2)],
    ids=["nothing-changed", "git-fails", "not-a-boolean"],
)
def test_only_an_empty_change_passes_without_a_review(act, models, given, code):
    done = act(**given)
    assert (done.returncode, models.requests) == (code, []), done.stdout


def test_a_pull_request_is_one_artifact_with_its_description(act, models):
    Path("docs/gone.md").unlink()
    commit("docs/edited.md")
    done = act({"BASE": "main", "TITLE": "Tidy $(up)"}, diff="true", paths="", since="", **{"report-only": "true"})
    assert done.returncode == 0, done.stdout
    assert all(asked.find("File deleted: docs/gone.md") for asked in models.requests)
    assert "Tidy $(up)" in next(Path(".jurat/reviews").glob("*.json")).read_text()


@pytest.mark.parametrize("rubric", [{"rubric": "rubric.yaml"}, {"rubric": ""}])
def test_a_pull_request_does_not_choose_its_rules(act, rubric):
    Path("jurat.toml").write_text('rubric = "rubric.yaml"')
    commit()
    git("branch", "base")
    Path("jurat.toml").write_text('rubric = "trinity"')
    Path("rubric.yaml").write_text(Path("rubric.yaml").read_text().replace("id: small", "id: lax"))
    commit("docs/edited.md")
    done = act({"BASE": "base"}, since="", **rubric)
    assert done.returncode == 0, done.stdout
    (record,) = Path(".jurat/reviews").glob("*.json")
    assert json.loads(record.read_text())["rubric"]["id"] == "small"


@pytest.mark.parametrize(
    ("added", "given", "cause"),
    [("lax.md", {"args": "--overlay\nlax.md"}, "not in the base commit"), (".jurat/a.json", {}, "edits .jurat")],
)
def test_nor_does_it_bring_rules_or_answers_of_its_own(act, added, given, cause):
    commit(added)
    done = act({"BASE": "main"}, **given)
    assert (done.returncode, cause in done.stdout) == (2, True)


@pytest.mark.parametrize(("since", "reviewed"), [("", 4), ("main", 1)])
def test_a_branchs_sarif_covers_every_file_or_is_not_written(act, since, reviewed):
    commit("docs/edited.md")
    assert act({"BEFORE": "main"}, since=since, sarif="a.sarif").returncode == 0
    assert len(list(etree.parse("out/j.xml").iter("testcase"))) == reviewed
    assert Path("a.sarif").exists() == (reviewed == 4)


def test_no_expression_is_inside_a_script():
    assert [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")] == []


def test_the_hook_reviews_each_file_alone(cli, panel, models):
    (hook,) = yaml.safe_load((REPO / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
    models.script = lambda asked: sound(asked, 0 if asked.find("old") else 4)
    command = [*hook["entry"].split()[1:], *panel, "--", "docs/same.md"]
    assert (cli(*command).exit_code, cli(*command, "docs/old.md").exit_code) == (0, 1)
    assert {len(asked.passages) for asked in models.requests} == {1}


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_the_documented_workflow():
    workflow = re.search(r"```yaml\n(.*?)```", (REPO / "docs/ci.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    shutil.copy(REPO / "action.yml", ".")
    Path(".github/workflows").mkdir(parents=True)
    Path(".github/workflows/documented.yml").write_text(workflow)
    # Used from the checkout, the Action's inputs are checked too.
    Path(".github/workflows/local.yml").write_text(workflow.replace("OWNER/jurat@COMMIT", "./"))
    done = subprocess.run(["actionlint"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, "")
