"""The structure and metadata of each text format."""

import json
from pathlib import Path

import pytest

from jurat.artifact.model import Inline, Source
from jurat.artifact.read import read_artifact
from jurat.common.errors import InputError

LONG = "long enough to be worth a number of its own"


def outline(text: str, name: str) -> list[tuple[str, str]]:
    return [(passage.heading, passage.text) for passage in read_artifact([Inline(text, name)]).passages]


def source(text: str, name: str = "a.md") -> Source:
    return read_artifact([Inline(text, name)]).sources[0]


def test_markdown() -> None:
    expected = [
        ("Front matter", "---\nid: 1\n---"),
        ("The plan", "# The *plan*"),
        ("The plan", f"A paragraph\n{LONG}."),
        ("The plan > Risks", "Risks\n-----"),
        ("The plan > Risks", f"- One {LONG}"),
        ("The plan > Risks", f"  - Two {LONG}"),
        ("The plan > Risks", f"```\n# code {LONG}\n\nmore\n```"),
        ("The plan > Costs", "## Costs"),
        ("The plan > Costs", f"| a | {LONG} |\n|---|---|"),
        ("The plan > Costs", f"| b | {LONG} |"),
    ]
    text = "\n\n".join(text for _, text in expected).replace("\n\n| b", "\n| b")
    assert outline(text, "a.md") == expected


def test_restructured_text() -> None:
    expected = [
        ("", "PEP: 9\nTitle: A title\n  on two lines\nType: Process"),
        ("Top", "===\nTop\n==="),
        ("Top > Part", "Part\n===="),
        ("Top > Part", f"Text {LONG}."),
        ("Top > Part > 概要", "概要\n----"),
        ("Top > Next", "Next\n===="),
    ]
    text = "\n\n".join(text for _, text in expected)
    assert outline(text, "a.rst") == expected
    assert source(text, "a.rst").metadata == {"id": "PEP 9", "title": "A title on two lines", "type": "Process"}


def test_yaml_is_divided_by_key_path() -> None:
    words = "é😀 word " * 40
    text = f"a: 1\nb: 2\nplan:\n  goal: {words}\n  # why\n  risks:\n    - x: {words}\n    - x: {words}\n"
    assert [(heading, text.split(":")[0]) for heading, text in outline(text, "a.yaml")] == [
        ("", "a"),
        ("plan > goal", "plan"),
        ("plan > risks > [0]", "  # why\n  risks"),
        ("plan > risks > [1]", "    - x"),
    ]


@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_json_is_divided_by_key_path(indent: int | str | None) -> None:
    text = json.dumps({"設計": {"a": '"}' * 150, "b": ["x" * 400, "y" * 400]}}, indent=indent)
    assert [heading for heading, _ in outline(text, "a.json")] == ["設計 > a", "設計 > b > [0]", "設計 > b > [1]"]


@pytest.mark.parametrize("name", ["a.yaml", "a.json"])
@pytest.mark.parametrize("text", ['{"a": [1, 2', "[" * 5000 + "]" * 5000], ids=["cut-off", "deep"])
def test_data_that_does_not_parse_is_text(name: str, text: str) -> None:
    assert "".join(text for _, text in outline(text, name)) == text


def test_html() -> None:
    page = """<title>A &amp; B</title><meta name="Author-Model" content="m"><style>p {}</style>
        <h1>Plan</h1><p>One <b>bold</b>
        word<br>10<sup>6</sup> <del>never</del> <a href="https://example.org/">link</a>
        <ol start=3><li><p>Third<li>Fourth</ol>
        <table><tr><th>A<th>B<tr><td><p>1</p><p>2</p><td></table><pre>if x:\n    y</pre>
        <iframe src="terms.html"></iframe></html>After the end"""
    artifact = read_artifact([Inline(page, "a.html")])
    assert artifact.sources[0].text.split("\n\n") == [
        "Plan",
        "One bold word\n10^6 ~~never~~ link <https://example.org/>",
        *("3. Third", "4. Fourth", "| A | B |", "| 1 2 | |", "if x:\n    y", "After the end"),
    ]
    assert (artifact.sources[0].metadata, artifact.sources[0].authors) == ({"title": "A & B"}, ("m",))
    assert [(item.what, item.text) for item in artifact.unread] == [("embedded <iframe> terms.html", True)]
    assert (artifact.passages[1].heading, artifact.passages[1].lines) == ("Plan", None)


def test_deep_html_keeps_its_text() -> None:
    assert source("<div>" * 5000 + "deep" + "</div>" * 5000 + "end", "a.html").text == "deep\n\nend"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.md", "---\nID: 007\nVersion: 1.10\nRISK: high\n---\n# T", {"id": "007", "version": "1.10", "risk": "high"}),
        ("a.md", "+++\nowner = ['A', 'B']\n+++\n# T", {"owner": "A, B"}),
        ("a.md", "---\n\nJust a rule.\n\n---\n# T", {}),
        ("a.md", "---\nowner: [\n---\n# T", {}),
        ("a.yaml", "type: x\nartifact_type: adr\nMetadata:\n  title: T\n", {"type": "adr"}),
        ("a.json", '{"version": 2.50, "metadata": {"Title": "T"}}', {"version": "2.50"}),
        ("a.rst", "T\n===\n\n:Owner: Ann\n:Version: 2\n", {"owner": "Ann", "version": "2"}),
    ],
)
def test_metadata(name: str, text: str, expected: dict[str, str]) -> None:
    assert source(text, name).metadata == {"title": "T", **expected}
    assert source(text, name).tier is None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "---\nauthor_model: [a, b]\n---\nText"),
        ("a.md", "\n--- \nAuthor Model: a\nauthor-model: b\n...\nText"),
        ("a.md", "---\nmetadata:\n  authorModel: a, b\n---\nText"),
        ("a.md", "+++\nauthor_model = ['a', 'b']\n+++\nText"),
        ("a.md", "Title: T\nAuthor-Model: a, b\n\nText"),
        ("a.html", "---\nauthor_model: [a, b]\n---\n<p>Text"),
        ("a.yaml", "metadata: {author_model: a}\nAUTHOR_MODEL: b"),
        ("a.json", '{"author_model": ["a", "b", "a"]}'),
        ("a.txt", "Author-Model: [a, b]\nAnd then the text."),
    ],
)
def test_every_declared_author_is_found(name: str, text: str) -> None:
    assert source(text, name).authors == ("a", "b")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        pytest.param("a.md", "---\ntitle: a: b\nauthor_model: m\n---\nText", id="bad-yaml"),
        pytest.param("a.md", "---\nauthor_model: m\nauthor_model: n\n---\nText", id="repeated"),
        pytest.param("a.md", "---\nauthor_model:m\n---\nText", id="not-a-mapping"),
        pytest.param("a.md", "---\nauthor_model: m\n\nText", id="never-closed"),
        pytest.param("a.md", "---\nauthor_model: {name: m}\n---\nText", id="not-a-name"),
        pytest.param("a.md", "+++\nauthor_model = m\n+++\nText", id="bad-toml"),
        pytest.param("a.yaml", "author_model: m\nx: [", id="yaml-file"),
        pytest.param("a.json", '{"author_model": "m", "author_model": "n"}', id="json-repeated"),
    ],
)
def test_an_author_that_cannot_be_read_stops_the_review(name: str, text: str) -> None:
    with pytest.raises(InputError, match=f"{name}: .*author_model"):
        source(text, name)


def test_an_included_file_is_unread_text_unless_it_is_named_too(project):
    Path("plan.rst").write_text("We move.\n\n.. include:: risks.rst\n.. include:: <isonum.txt>\n")
    Path("risks.rst").write_text("It may lose orders.")
    (unread,) = read_artifact(["plan.rst"]).unread
    assert unread.text and "risks.rst" in unread.what
    assert read_artifact(["plan.rst", "risks.rst"]).unread == ()
