"""What holds of the passages of any text."""

import json
import unicodedata

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jurat.artifact.model import Artifact, Inline
from jurat.artifact.passages import MAX_PASSAGE
from jurat.artifact.read import read_artifact
from jurat.common.errors import InputError

QUICK = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
PIECES = [
    *("\n", "\n\n", " ", "    ", "\t", "\u2028", "\x85", "\x0c", "\u3000", "# ", "---\n", "===\n", "```\n", "- ", "> "),
    *("| a | b |\n", "|---|---|\n", "key: ", "[", "]", "{", "}", '"', ", ", "&a ", "*a", "[r]: x.png\n", "![a][r]"),
    *("<p>", "</p>", "<td>", "<tr>", "<h1>", "<li>", "<pre>", "<!--", "&#0;", "&#xD800;", "<img src=x>", "</html>"),
    *("Some words. ", "long " * 300, "日本語" * 500, "e\u0301" * 700, " " * 1500, "😀", "{{ x }}"),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(st.characters(exclude_characters="\0\r\ufeff", codec="utf-8")))
DATA = st.recursive(
    st.none() | st.integers() | st.text() | st.sampled_from(PIECES),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=5), inner),
)


def check(artifact: Artifact) -> None:
    (source,) = artifact.sources
    source.text.encode()
    assert "\0" not in source.text
    done = 0
    for number, passage in enumerate(artifact.passages, 1):
        assert passage.number == number
        assert done <= passage.start < passage.end <= passage.start + MAX_PASSAGE
        assert passage.text.strip()
        assert not source.text[done : passage.start].strip()
        passage.heading.encode()
        if passage.lines:
            assert passage.lines == tuple(source.text.count("\n", 0, at) + 1 for at in (passage.start, passage.end - 1))
        done = passage.end
    assert not source.text[done:].strip()


@pytest.mark.parametrize("name", ["a.md", "a.rst", "a.py", "a.yaml", "a.json", "a.html"])
@QUICK
@given(pieces=TEXTS)
def test_nothing_is_dropped(name: str, pieces: list[str]) -> None:
    text = "".join(pieces)
    try:
        artifact = read_artifact([Inline(text, name)])
    except InputError as error:
        assert any(cause in str(error) for cause in ("blank", "only front matter", "no text"))
        return
    check(artifact)
    assert name == "a.html" or artifact.sources[0].text == text


@QUICK
@given(data=DATA, indent=st.sampled_from([None, 2]))
def test_nothing_is_dropped_from_data(data: object, indent: int | None) -> None:
    check(read_artifact([Inline(json.dumps(data, indent=indent), "a.json")]))
    check(read_artifact([Inline(yaml.safe_dump(data, default_flow_style=not indent, allow_unicode=True), "a.yaml")]))


@pytest.mark.parametrize(
    "unit",
    [
        pytest.param("One line. It has two sentences\n", id="lines"),
        pytest.param("A sentence of some words. ", id="sentences"),
        pytest.param("これは「日本語」の文です。", id="japanese"),
        pytest.param("wordy ", id="words"),
        pytest.param("a\u0323\u0302\u0301\u0303\u0304\u0305", id="combining-marks"),
        pytest.param(unicodedata.normalize("NFD", "한"), id="hangul"),
        pytest.param("👩🏽\u200d🚀", id="emoji"),
        pytest.param("🇩🇰", id="flags"),
    ],
)
def test_a_long_block_is_cut_between_whole_units(unit: str) -> None:
    artifact = read_artifact([Inline(unit * (5001 // len(unit)), "a.txt")])
    check(artifact)
    for passage in artifact.passages:
        assert len(passage.text) > 150
        assert not passage.text.replace(unit.strip(), "").strip()


def test_scraps_share_a_number() -> None:
    assert len(read_artifact([Inline("- a short item\n" * 300)]).passages) <= 100
    assert len(read_artifact([Inline(json.dumps(list(range(1000)), indent=2), "a.json")]).passages) < 20
