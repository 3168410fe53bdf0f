"""Mechanical checks, and the rows that they read."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from jurat.artifact.checks.run import run_checks
from jurat.artifact.model import Inline
from jurat.artifact.read import read_artifact
from jurat.artifact.rows import read_rows
from jurat.rubric.checks import Check
from tests.support.checks import check
from tests.support.word import build

HEAD = "| ID | Text |\n|---|---|\n"
TABLE = f"# Plan\n\n## 2. Risks\n\n{HEAD}| K-1 | Flood |\n"


def rows_of(text, name="a.md"):
    return read_rows(read_artifact([Inline(text, name)]), ["Risks"])


def test_rows_come_from_the_heading_and_its_subheadings_only():
    text = (
        f"{TABLE}\n### More\n\n{HEAD}| **K-2** | a \\| `b`<br>List<T> <!-- no --> |\n| | |\n\n## Costs\n\n{HEAD}|x|y|"
    )
    artifact = read_artifact([Inline(text)])
    rows, unread = read_rows(artifact, ["RISKS"])
    assert [(r.id, r.table, r.cells["Text"]) for r in rows] == [
        ("K-1", "RISKS", "Flood"),
        ("K-2", "RISKS", "a | b List<T>"),
    ]
    assert not unread
    assert all(row.id in artifact.cut(row.span)[0].text for row in rows)


def test_a_first_cell_that_is_blank_or_repeated_is_no_id():
    rows, _ = rows_of(f"{TABLE}| K-1 | Fire |\n| | Theft |\n| Risks row 1 | Hail |")
    assert [row.id for row in rows] == ["Risks row 1'", "Risks row 2", "Risks row 3", "Risks row 1"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        pytest.param(TABLE + "| K-2 | a | b |", 8, id="too-many-cells"),
        pytest.param(TABLE + "| K-2 |", 8, id="too-few-cells"),
        pytest.param(TABLE.replace("|---|---|", "|---|"), 5, id="short-delimiter"),
        pytest.param(TABLE.replace("|---|---|", "|-x-|---|"), 5, id="broken-delimiter"),
        pytest.param(TABLE.replace("|---|---|\n", ""), 5, id="no-delimiter"),
        pytest.param(TABLE.replace("|---|---|", "---"), 5, id="header-becomes-a-heading"),
        pytest.param(TABLE + "\n| K-2 | Fire |", 9, id="cut-off"),
        pytest.param(TABLE + "\nK-2 | Fire", 9, id="cut-off-without-edges"),
        pytest.param(TABLE + "<!-- note -->\n| K-2 | Fire |", 9, id="cut-off-by-a-comment"),
        pytest.param(TABLE + "<div>\n| K-2 | Fire |", 9, id="swallowed-by-html"),
        pytest.param(TABLE + "    | K-2 | Fire |", 8, id="indented"),
        pytest.param(TABLE.replace("Text", "id"), 5, id="column-twice"),
        pytest.param(TABLE + "\n<table><tr><td>K-2</table>", 9, id="html-table"),
    ],
)
def test_a_broken_table_is_unread_and_its_check_unverified(text, line):
    (unread,) = rows_of(text)[1]
    assert unread.text and f"line {line}:" in unread.what
    assert check(text, tables=[{"under": "Risks"}]).result == "unverified"


@pytest.mark.parametrize("wrap", ["```\n{}\n```", "<!--\n{}\n-->", "~~~md\n{}"])
def test_code_and_comments_hold_no_heading_or_table(wrap):
    hidden = wrap.format(f"## Costs\n\n{HEAD}| K-9 | a | b |")
    rows, unread = rows_of(f"{TABLE}\nRun `a | b`.\n\n{hidden}")
    assert [row.id for row in rows] == ["K-1"] and not unread
    assert check(f"{TABLE}\n{hidden}", headings=["Costs"]).result == "fail"


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(["", "\n", "<!-- c -->\n", "    ", "> ", "- ", "---\n"]), st.integers(0, 2))))
def test_no_row_is_dropped_silently(lines):
    body = "".join(f"{before}| R{n} |{' x |' * cells}\n" for n, (before, cells) in enumerate(lines))
    rows, unread = rows_of(TABLE + body)
    assert unread or (len(rows) == len(lines) + 1 and all(cells == 1 for _, cells in lines))


def test_html_and_word_tables(tmp_path):
    html = "<h2>Risks</h2><table><caption>All</caption><tr><th>ID<th>Text<tr><td>K-1<td><p>a|b</table>"
    assert [row.cells for row in rows_of(html + html[14:], "a.html")[0]] == [{"ID": "K-1", "Text": "a|b"}] * 2
    assert rows_of(html.replace("<td>K-1", ""), "a.html")[1]

    def paragraph(text, style=""):
        return f"<w:p>{style}<w:r><w:t>{text}</w:t></w:r></w:p>"

    cells = (
        "".join(f"<w:tc>{paragraph(c)}</w:tc>" for c in row) for row in (("ID", "Text"), ("K-1", "a|b"), ("K-2", ""))
    )
    heading = paragraph("Risks", '<w:pPr><w:outlineLvl w:val="0"/></w:pPr>')
    (tmp_path / "a.docx").write_bytes(build(f"{heading}<w:tbl>{''.join(f'<w:tr>{c}</w:tr>' for c in cells)}</w:tbl>"))
    rows, unread = read_rows(read_artifact([tmp_path / "a.docx"]), ["Risks"])
    assert [(row.id, row.cells["Text"]) for row in rows] == [("K-1", "a|b"), ("K-2", "")] and not unread


def test_a_format_without_readable_tables_is_unread():
    assert rows_of("Risks\n=====\n\nK-1  Flood", "a.rst")[1]


def table(**rule):
    return {"tables": [{"under": "Risks", **rule}]}


def ids(**rule):
    return {"ids": [{"under": "Risks", **rule}]}


PLANS = TABLE + "| K-2 | - |\n\n## Plans\n\n| ID | For |\n|-|-|\n| P-1 | {} |\n"
REFERS = {"under": "Plans", "column": "For"}
MATTER = "---\nTitle: A\nversion: 1.10\ntags: [a, 3]\n---\nText\n"
TAGS = {"properties": {"tags": {"items": {"$ref": "#/$defs/tag"}}}, "$defs": {"tag": {"type": "string"}}}
KEYS = {"patternProperties": {"^x-": {"pattern": "^a"}}, "additionalProperties": False}


@pytest.mark.parametrize(
    ("text", "asks", "result", "detail"),
    [
        (TABLE, {"headings": ["plan", "Risks:"]}, "pass", ""),
        (MATTER, {"headings": ["Front matter"]}, "fail", "no heading"),
        (TABLE, table(columns=["id"], values={"Text": ["FLOOD"]}, filled=["text"]), "pass", ""),
        (TABLE, table(columns=["Owner"]), "fail", "line 5: the table under 'Risks' has no column 'Owner'"),
        (TABLE, table(where={"Owner": ["me"]}, min_rows=0), "fail", "no column 'Owner'"),
        (TABLE, table(values={"Text": ["Fire"]}), "fail", "line 7: row 'K-1' has the Text 'Flood'"),
        (TABLE, table(min_rows=2), "fail", "number 1"),
        (PLANS, table(filled=["Text"]), "fail", "line 8: row 'K-2' has no Text"),
        ("# Risks\n\nNone.", table(), "fail", "no table"),
        (TABLE, ids(format=r"K-\d\d"), "fail", "line 7: the id 'K-1'"),
        (TABLE + "| k-1 | Fire |", ids(), "fail", "line 8: the id 'k-1' is already used"),
        (TABLE + "\nSee K-1, K-7.", ids(format=r"^K-\d$", mentions=True), "fail", "line 9: 'K-7'"),
        (PLANS.format("K-1, and K-2"), ids(references=[REFERS | {"required_for": {}}]), "pass", ""),
        (PLANS.format("K-1"), ids(references=[REFERS | {"required_for": {}}]), "fail", "refers to 'K-2'"),
        (PLANS.format("K-1; K-11"), ids(references=[REFERS]), "fail", "row 'P-1' refers to 'K-11'"),
        (PLANS, {"patterns": [{"under": ["Risks"], "required": ["Flood"], "forbidden": ["P-1"]}]}, "pass", ""),
        (TABLE, {"patterns": [{"under": ["Costs"], "forbidden": ["x"]}]}, "fail", "no heading"),
        ("Text <!-- Signed -->", {"patterns": [{"required": ["Signed"]}]}, "fail", "nothing matches"),
        ("Text\n\n<!-- key=1 -->", {"patterns": [{"forbidden": [r"key=\d"]}]}, "fail", "line 3"),
        (MATTER, {"front_matter": {"title": "", "version": r"1\.10"}}, "pass", ""),
        (MATTER, {"front_matter": {"version": r"\d"}}, "fail", "the version '1.10'"),
        ("# A title", {"front_matter": {"title": ""}}, "fail", "has no 'title'"),
        ("---\ntitle: a: b\n---\nText", {"front_matter": {"title": ""}}, "unverified", "line 2"),
        (MATTER, {"json_schema": TAGS}, "fail", "tags[1]: 3 is not of type 'string'"),
        ('+++\ntags = ["a"]\nday = 2027-01-01\n+++\nText', {"json_schema": TAGS}, "pass", ""),
        ("Text", {"json_schema": TAGS}, "fail", "no front matter"),
        ('{"x-a": "ab"}', {"name": "a.json", "json_schema": KEYS}, "pass", ""),
        ("x-a: b", {"name": "a.yaml", "json_schema": KEYS}, "fail", "x-a: 'b' does not match"),
        ("y: a", {"name": "a.yaml", "json_schema": KEYS}, "fail", "'y' was unexpected"),
        ('{"a": 1, "a": 2}', {"name": "a.json", "json_schema": TAGS}, "unverified", "not valid JSON"),
        (MATTER, {"json_schema": {"$ref": "#"}}, "unverified", "can't be applied"),
        (TABLE, {"files": "*.yaml", "headings": ["Risks"]}, "fail", "no file matches"),
        ("Text", {"name": "a.rst", "links": True}, "unverified", "Markdown and HTML only"),
    ],
)
def test_check(text, asks, result, detail):
    found = check(text, **asks)
    assert found.result == result and detail in found.detail, found


def test_a_schema_fetches_nothing(project):
    Path("other.json").write_text("{}")
    found = check(MATTER, json_schema={"$ref": Path("other.json").resolve().as_uri()})
    assert found.result == "unverified" and "nothing is fetched" in found.detail


@pytest.mark.parametrize(
    "asks",
    [
        {"patterns": [{"forbidden": ["(a|aa)+$"]}]},
        {"front_matter": {"title": "(a|aa)+$"}},
        {"json_schema": {"properties": {"title": {"pattern": "(a|aa)+$"}}}},
    ],
)
def test_a_runaway_pattern_is_unverified(monkeypatch, asks):
    monkeypatch.setattr("jurat.artifact.checks.base.PATTERN_SECONDS", 0.05)
    assert check(f"---\ntitle: {'a' * 80}!\n---\nText", **asks).result == "unverified"


@pytest.mark.parametrize(
    ("link", "result"),
    [
        ("[a](#2-risks) [b](#2-risks-1) [c](#own) <a id='own'></a>", "pass"),
        ("[a](my%20notes.md#größe) [b](/doc.md) [c](rubric.yaml#L2) [d](.)", "pass"),
        ("[a](https://example.invalid/x) [b](mailto:a@example.invalid) `[c](gone.md)` <!-- [d](gone.md) -->", "pass"),
        ("[a](#risks)", "fail"),
        ("[a][r]\n\n[r]: gone.md", "fail"),
        ("![a](gone.png)", "fail"),
        ('<a href="doc.md#gone">a</a>', "fail"),
        ("[a](../outside.md)", "unverified"),
    ],
)
def test_links(project, link, result):
    Path("my notes.md").write_text("# *Größe*", encoding="utf-8")
    found = check(f"# 2. Risks\n# 2. Risks\n\nSee\n{link}", links=True)
    assert found.result == result and (result == "pass" or "line 5" in found.detail), found


def test_links_of_an_html_file(project):
    Path("a.html").write_text('<p id="x"><a href="#x">a</a>\n<a href="gone.html">b</a>')
    (found,) = run_checks([Check(id="c", links=True)], read_artifact(["a.html"]))
    assert found.detail == "a.html, line 2: the link 'gone.html' leads to no file"


@pytest.mark.parametrize(
    "asks",
    [{}, {"patterns": [{}]}, {"front_matter": {"a": "("}}, {"json_schema": {"type": "text"}}, ids(mentions=True)],
)
def test_an_unsound_check_is_refused(asks):
    with pytest.raises(ValidationError):
        Check(id="c", **asks)


def test_each_fault_has_its_place_and_a_forbidden_match_is_not_quoted():
    asks = {"tables": [{"under": "Risks", "filled": ["Text"]}], "patterns": [{"forbidden": ["hunter2"]}]}
    faults = check(f"{TABLE}| K-2 | |\n\nIt is hunter2.", headings=["Costs"], **asks).faults
    assert [(fault.what, [(place.lines, place.text) for place in fault.places]) for fault in faults] == [
        ("no heading 'Costs'", []),
        ("row 'K-2' has no Text", [((8, 8), "| K-2 | |")]),
        ("matches the forbidden `hunter2`", [((10, 10), "")]),
    ]


@pytest.mark.parametrize("name", ["a.md", "a.html"])
@pytest.mark.parametrize("stray", ["<![note]>", "<![ ]>", "<![if !IE]>"])
def test_links_are_checked_past_a_stray_declaration(project, name, stray):
    Path(name).write_text(f'<p>Plan {stray} <a href="gone.md">more</a></p>')
    (result,) = run_checks([Check(id="c", links=True)], read_artifact([name]))
    assert (result.result, result.detail) == ("fail", f"{name}, line 1: the link 'gone.md' leads to no file")


@pytest.mark.parametrize(("anchor", "result"), [("Load-test", "pass"), ("gone", "fail")])
def test_a_link_to_a_notebook_s_heading(project, anchor, result):
    Path("n.ipynb").write_text('{"cells": [{"cell_type": "markdown", "source": "# Load test"}]}')
    assert check(f"[a](n.ipynb#{anchor})", links=True).result == result
