"""Fixtures of one suite may give one model's name to different servers and settings."""

from contextlib import closing
from pathlib import Path

from jurat import run_fixtures
from tests.support.fakes import Models
from tests.support.fixture_files import write


def test_each_fixture_goes_to_its_own_server(models):
    Path("private.md").write_text(Path("doc.md").read_text() + "\nThis stays in the house.\n")
    with closing(Models()) as own:
        write("one.yaml", base_url=models.url)
        write("two.yaml", base_url=own.url, artifact="../private.md")
        assert [result.state for result in run_fixtures(mode="record").results] == ["passed"] * 2
    assert len(own.requests) == len(models.requests) == 4
    assert not any("in the house" in str(asked.body) for asked in models.requests)


def test_each_fixture_is_asked_with_its_own_settings(models):
    for name, temperature in (("cold", 0.1), ("warm", 0.9)):
        path = write(f"{name}/one.yaml", rubric="../../rubric.yaml", artifact="../../doc.md", judges=["compat/a"])
        path.with_name("jurat.toml").write_text(f'[models."compat/a"]\ntemperature = {temperature}\n')
    run_fixtures(mode="record", base_url=models.url)
    assert sorted(asked.body["temperature"] for asked in models.requests) == [0.1] * 3 + [0.9] * 3
