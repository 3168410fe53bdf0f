# ruff: noqa: F811 (a test names the fixtures that are imported)
"""`rescore` takes a record's word for no path, no address and no download."""

from pathlib import Path

import pytest

from jurat.common.errors import InputError
from jurat.engine.job import JobBuilder
from jurat.engine.rerun import same_job
from jurat.providers.local.cache import prepared
from jurat.record.formats import to_data, to_json
from jurat.rescoring import rescore
from tests.support.git import checkout, commit  # noqa: F401

TEXTS = {".csv": "id,output,verdict\n1,Private,pass\n", ".yaml": "id: team\nversion: 1.0.0\ninherits: [../out.md]\n"}


@pytest.fixture
def inner(project, monkeypatch):
    (project / "inner").mkdir()
    for name in ("doc.md", "rubric.yaml"):
        Path("inner", name).write_bytes(Path(name).read_bytes())
    monkeypatch.chdir("inner")
    Path(".gitignore").write_text("private*\n")


@pytest.mark.parametrize(
    ("given", "reached"),
    [
        ({"artifact": "../out.md"}, "../out.md"),
        ({"artifact": "private.md"}, "private.md"),
        ({"artifact": ".notes"}, ".notes"),
        ({"artifact": "prod.env"}, "prod.env"),
        ({"context": ["../out.md"]}, "../out.md"),
        ({"input": Path("prod.env")}, "prod.env"),
        ({"reference": Path(".notes/a.md")}, ".notes"),
        ({"rubric": "private.md"}, "private.md"),
        ({"rubric": "team.yaml"}, "../out.md"),
        ({"precedents": ["private.csv"]}, "private.csv"),
    ],
)
def test_a_record_reaches_only_what_the_working_folder_does(inner, review, models, given, reached):
    Path(".notes").mkdir()
    for name in ("../out.md", "private.md", ".notes/a.md", "prod.env", "private.csv", "team.yaml"):
        Path(name).write_text(TEXTS.get(Path(name).suffix, "- [ ] Private\n"))
    review(**given)
    models.requests.clear()
    again = {"everything": True, "cache": False, "base_url": models.url}
    assert "--allow" in rescore(**again)[0].error and not models.requests
    assert rescore(allow=reached, **again)[0].action == "rescored"


def test_a_change_reaches_no_key_file_and_nothing_above(checkout, review, models, monkeypatch):
    again = {"everything": True, "base_url": models.url}
    commit("prod.env", "docs/edited.md")
    review([".", "prod.env"], diff="main")
    assert "prod.env, which is a key file" in rescore(**again)[0].error
    monkeypatch.chdir("docs")
    review([], diff="main", rubric="adr")
    assert "outside the working folder" in rescore(**again)[0].error
    assert rescore(allow="..", **again)[0].action == "rescored"


def test_a_record_holds_no_address(review, models):
    saved = review().saved.json
    assert models.origin not in saved.read_text(encoding="utf-8")
    models.requests.clear()
    assert "--base-url" in rescore(everything=True, cache=False)[0].error and not models.requests


@pytest.fixture
def naming_a_hub_model(review, monkeypatch, tmp_path):
    monkeypatch.setenv("JURAT_CACHE_DIR", str(tmp_path / "cache"))
    record = review()
    models = tuple(model.model_copy(update={"requested": "local/owner/model"}) for model in record.stamp.models)
    record = record.model_copy(update={"stamp": record.stamp.model_copy(update={"models": models})})
    record.saved.json.write_text(to_json(to_data(record)), encoding="utf-8")
    return record


def test_a_record_starts_no_download(naming_a_hub_model):
    again = {"everything": True, "dry_run": True}
    assert "local/owner/model, which is not on this machine" in rescore(**again)[0].error
    with pytest.raises(InputError, match="not on this machine"):
        same_job(naming_a_hub_model, {}, JobBuilder())
    assert rescore(judges=["local/owner/model"], **again)[0].action == "due"


def test_unless_the_settings_name_its_model(naming_a_hub_model):
    Path("jurat.toml").write_text('[panel]\njudges = ["local/owner/model"]\n')
    assert rescore(everything=True, dry_run=True)[0].action == "due"


def test_a_model_that_was_downloaded_before_is_used(naming_a_hub_model):
    prepared("owner/model", lambda folder: (folder / "model.gguf").touch())
    assert rescore(everything=True, dry_run=True)[0].action == "due"
