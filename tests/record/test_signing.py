import json
import shutil
from pathlib import Path

import pytest

import jurat
from jurat.record.formats import seal_of
from jurat.record.store.collect import open_record

VARIABLE, KEY = "JURAT_SIGNING_KEY", "a-long-and-secret-key"


@pytest.fixture
def signed(review, monkeypatch):
    monkeypatch.setenv(VARIABLE, KEY)
    return review()


def forge(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data | {"seal": seal_of(data)}))


def test_every_copy_is_signed_and_no_file_holds_the_key(signed, cli):
    copies = [signed.saved.json, signed.saved.yaml, *Path(".jurat/reviews/history").rglob("*.json")]
    result = cli("validate", *copies)
    assert (result.exit_code, result.stdout.count("its signature matches")) == (0, 3)
    assert not [path for path in Path().rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        pytest.param(lambda data: data["artifact"].update(owner="me"), "does not match", id="re-sealed"),
        pytest.param(lambda data: data.pop("signature"), "not signed", id="stripped"),
        pytest.param(lambda data: data.update(signature=None), "does not match", id="null"),
        pytest.param(lambda data: data.update(signature="é"), "does not match", id="not-ascii"),
    ],
)
def test_with_the_key_a_forgery_is_invalid(signed, change, cause):
    forge(signed.saved.json, change)
    result = jurat.validate(signed.saved.json)
    assert result.state == "invalid"
    assert cause in result.details[0]
    with pytest.raises(jurat.InputError, match=cause):
        open_record(signed.saved.json)


def test_another_key_is_refused_and_no_key_checks_nothing(signed, monkeypatch):
    monkeypatch.setenv(VARIABLE, KEY + "\n")
    assert jurat.validate(signed.saved.json).valid
    monkeypatch.setenv(VARIABLE, "another")
    assert jurat.validate(signed.saved.json).state == "invalid"
    monkeypatch.delenv(VARIABLE)
    result = jurat.validate(signed.saved.json)
    assert result.valid
    assert "was not checked" in result.details[-1]


def test_an_empty_key_is_not_taken_for_none(signed, monkeypatch, cli, panel, models):
    monkeypatch.setenv(VARIABLE, "")
    before = len(models.requests)
    assert cli("validate", signed.saved.json).exit_code == 1
    assert cli("review", "doc.md", "--no-cache", *panel).exit_code == 2
    assert len(models.requests) == before


def test_locks_follow_the_same_rule(signed, monkeypatch):
    lock = Path(jurat.lock("doc.md", rubric="rubric.yaml").path)
    assert jurat.verify_lock("doc.md", rubric="rubric.yaml").details[-1] == "its signature matches"
    forge(lock, lambda data: data.pop("signature"))
    assert not jurat.verify_lock("doc.md", rubric="rubric.yaml").locked
    shutil.copy(lock, signed.saved.json)
    assert not jurat.lock("doc.md", rubric="rubric.yaml").locked
    monkeypatch.delenv(VARIABLE)
    assert jurat.verify_lock("doc.md", rubric="rubric.yaml").locked
