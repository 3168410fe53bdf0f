"""Readers and checks that users add, in Python or as an installed package."""

from pathlib import Path

import pytest

import jurat
from jurat.artifact.checks import text as text_checks
from jurat.artifact.read import read_artifact
from jurat.artifact.readers import formats
from jurat.common.plugins import installed
from tests.support.checks import check


@pytest.fixture(autouse=True)
def afresh(project, monkeypatch):
    monkeypatch.setattr(formats, "_ADDED", {})
    monkeypatch.setattr(text_checks, "_ADDED", {})
    installed.cache_clear()
    yield
    installed.cache_clear()


def test_an_added_reader_s_markdown_is_reviewed_like_any_other():
    jurat.add_reader("PPTX", lambda data: f"# Deck\n\nRisk: high\n\n{data.decode()}")
    Path("a.pptx").write_text("Slide one")
    for given in ("a.pptx", jurat.Inline("Slide one", "a.pptx")):
        source = read_artifact([given]).sources[0]
        assert (source.metadata, source.text[-9:]) == ({"title": "Deck", "risk": "high"}, "Slide one")


@pytest.mark.parametrize(("function", "cause"), [(lambda data: 1 / 0, "ZeroDivisionError"), (len, "gave no text")])
def test_a_reader_that_fails_is_bad_input(function, cause):
    jurat.add_reader(".md", function)
    with pytest.raises(jurat.InputError, match=cause):
        read_artifact(["doc.md"])


@pytest.mark.parametrize(
    ("text", "function", "result"),
    [
        ("Owner: Al", lambda text: [] if "Owner" in text else ["no owner"], "pass"),
        ("Plan <!-- Owner -->", lambda text: [] if "Owner" in text else ["no owner"], "fail"),
        ("Plan <!-- TODO -->", lambda text: "a TODO" if "TODO" in text else None, "fail"),
        ("Plan", lambda text: False, "unverified"),
        ("Plan", lambda text: 1 / 0, "unverified"),
    ],
)
def test_an_added_check(text, function, result):
    assert check(text, custom=["mine"]).result == "unverified"
    jurat.add_check("mine", function)
    assert check(text, custom=["mine"]).result == result


def test_the_command_line_finds_installed_ones(cli, panel, edit_rubric, project, monkeypatch):
    Path("house-1.dist-info").mkdir()
    Path("house-1.dist-info/METADATA").write_text("Name: house\nVersion: 1\n")
    points = "[jurat.readers]\nrev = house_style:read\n[jurat.checks]\nloud = house_style:loud\n"
    Path("house-1.dist-info/entry_points.txt").write_text(points)
    Path("house_style.py").write_text("read = lambda data: data.decode()[::-1]\nloud = lambda text: [text.upper()]\n")
    monkeypatch.syspath_prepend(project)
    Path("a.rev").write_text("nalp")
    edit_rubric(checks=[{"id": "tone", "custom": ["loud"]}])
    result = cli("review", "a.rev", *panel)
    assert (result.exit_code, "PLAN" in result.output) == (1, True)
