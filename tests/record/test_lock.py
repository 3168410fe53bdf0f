"""`jurat lock` takes only a fresh pass, and an edit breaks the lock."""

import json
import shutil
from pathlib import Path

import pytest

import jurat
from tests.support.fakes import Raw
from tests.support.replies import sound

LOCK = Path(".doc.md.small.lock.json")


@pytest.fixture
def lock(cli):
    return lambda *more, path="doc.md": cli("lock", path, "--rubric", "rubric.yaml", *more)


def edit(name, old, new):
    text = Path(name).read_text(encoding="utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new), encoding="utf-8")


def test_a_lock_holds_in_a_fresh_clone(review, lock, project, tmp_path_factory, monkeypatch):
    before = Path("doc.md").read_bytes()
    review()
    assert lock("--check").exit_code == 1
    assert json.loads(lock("--json").stdout)["path"] == str(LOCK)
    assert Path("doc.md").read_bytes() == before
    clone = tmp_path_factory.mktemp("clone") / "repo"
    monkeypatch.chdir(shutil.copytree(project, clone, ignore=shutil.ignore_patterns(".jurat")))
    assert lock("--check").exit_code == 0
    assert jurat.validate(LOCK).valid


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("doc.md", "16", "17", "stale"),
        ("rubric.yaml", "overall_below: 3", "overall_below: 3.5", "stale"),
        (None, "It is there.", "It is fine.", "altered"),
    ],
)
def test_an_edit_breaks_a_lock_and_bars_a_new_one(review, lock, name, old, new, cause):
    record = review().saved.json
    assert lock().exit_code == 0
    for each in [name] if name else [LOCK, record]:
        edit(each, old, new)
    kept = LOCK.read_bytes()
    for result in (lock("--check"), lock()):
        assert result.exit_code == 1 and cause in result.stdout
    assert LOCK.read_bytes() == kept


@pytest.mark.parametrize("reply", [lambda asked: sound(asked, 2), lambda asked: sound(asked, 0), Raw(status=400)])
def test_only_the_latest_review_counts_and_it_must_pass(review, lock, models, reply):
    review()
    models.when("judge", reply)
    failed = review(cache=False)
    result = lock()
    assert result.exit_code == 1 and failed.status in result.stdout and not LOCK.exists()
    shutil.copy(failed.saved.json, LOCK)
    assert lock("--check").exit_code == 1


@pytest.mark.parametrize(
    ("settings", "choices", "cause"),
    [
        ({"sign_off": True}, {}, "a person is required"),
        ({"cache": "never"}, {}, "cache: never"),
        ({}, {"skip": ["rollback"]}, "all of its criteria"),
        ({}, {"out": "elsewhere"}, "no review"),
    ],
)
def test_a_pass_that_is_not_enough(review, lock, edit_rubric, settings, choices, cause):
    edit_rubric(**settings)
    assert review(**choices).outcome == "pass"
    result = lock()
    assert result.exit_code == 1 and cause in result.stdout and not LOCK.exists()


def test_another_file_gains_nothing_from_a_pass(review, lock):
    review(out="elsewhere")
    Path("other.md").write_text("Something else.")
    assert lock("--reviews", "elsewhere", path="other.md").exit_code == 1
    assert lock("--reviews", "elsewhere").exit_code == 0
    shutil.copy(LOCK, ".other.md.small.lock.json")
    assert lock("--check", path="other.md").exit_code == 1
    assert lock(path="gone.md").exit_code == 2


def test_a_file_added_to_a_folder_breaks_its_lock(review, lock):
    Path("design").mkdir()
    shutil.copy("doc.md", "design/a.md")
    review("design")
    assert lock(path="design").exit_code == lock("--check", path="design").exit_code == 0
    shutil.copy("doc.md", "design/b.md")
    assert lock("--check", path="design").exit_code == 1
