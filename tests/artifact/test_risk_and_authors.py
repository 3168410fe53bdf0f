"""A mark of risk or authorship holds however it is written, or the review stops."""

from pathlib import Path

import pytest

from jurat.artifact.model import Inline
from jurat.artifact.read import read_artifact
from jurat.artifact.risk_and_authors import risk_of
from jurat.common.errors import InputError
from tests.support.word import build, para

BODY = "# Plan\n\nWe will move the cache.\n"


def source(text, name="a.md"):
    return read_artifact([Inline(text, name)]).sources[0]


def risk(text, name="a.md"):
    return risk_of({name: source(text, name).metadata.get("risk", "")})


@pytest.mark.parametrize(
    "top",
    [
        "---\ntitle: ADR 14: Cache\nrisk: high\n---\n",
        "---\nowner: @amara\nrisk: high\n---\n",
        "---\nrisk: low\nrisk: high\n---\n",
        "---\nrisk:\thigh\n\tid: 4\n---\n",
        "---\ntitle: a: b\nrisk:\n  - high\n---\n",
        "---\nrisk: {level: high}\n---\n",
        "---\nRisk: low\nrisk_level: critical\n---\n",
        "---\nhigh_risk: true\n---\n",
        "---\nreview:\n  risk: high\n---\n",
        "---\nrisk: high\n\n",
        "+++\ntitle = Cache\nrisk = 'high'\n+++\n",
        "<!-- Licence -->\n---\nid: 4\nrisk: high\n---\n",
        "<!-- Licence -->\n---\nid: 4\n---\n# Cache\n\nRisk: high\n\n",
        "<!-- risk: high -->\n",
        "# Cache\n\nRisk: high\n\n",
        "# Cache\n\nSome words.\n\n- **Risk level:** \U0001f534 High (payments)\n\n",
        "# Cache\n\nStatus: draft · **Risk**: High\n\n",
        "# Cache\n\n| Owner | Al |\n|---|---|\n| Risk | High |\n\n",
        "# Cache\n\n| Risk | Owner |\n|---|---|\n| High | Al |\n\n",
        "# Cache\n\n## Status\n\nRisk: high\n\n",
    ],
)
def test_a_high_risk_holds(top):
    assert risk(top + BODY) == "high"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.html", "<h1>Plan</h1><table><tr><th>Risk<td>High</table>"),
        ("a.rst", "Plan\n====\n\nWords.\n\n:Risk: high\n"),
        ("a.yaml", "title: a: b\nrisk: high\n"),
        ("a.yaml", "risk: high\n---\nid: 2\n"),
        ("a.json", '{"risk": "high", "risk": "low"}'),
        ("a.json", '{"risk": "high",}'),
    ],
)
def test_a_high_risk_holds_in_other_formats(name, text):
    assert risk(text, name) == "high"


@pytest.mark.parametrize(
    "text",
    [
        "---\nrisk: low\n---\n" + BODY,
        "Risk: the vendor may fail.\n\n" + BODY,
        BODY + "\n| Risk | Severity |\n|---|---|\n| Flood | High |\n",
        BODY + "\n```\nrisk: high\n```\n",
        BODY + "\n## Options\n\nRisk: high\n",
    ],
)
def test_talk_of_risk_is_no_mark(text):
    assert risk(text) == "normal"


def test_a_low_risk_may_come_with_its_reason_and_be_nested_deeply():
    for value in ("low, as it can be undone", "{level: low, reason: it can be undone}", "[" * 600 + "low" + "]" * 600):
        assert risk(f"---\nrisk: {value}\n---\n{BODY}") == "normal"


@pytest.mark.parametrize(
    "matter", ["risk: hihg", "risk: 5", "title: a: b\nrisk: H", "risk: [low, P1]", "risk: low\nrisk_level: P1"]
)
def test_a_risk_that_is_not_understood_is_refused(matter):
    with pytest.raises(InputError, match="is not understood"):
        risk(f"---\n{matter}\n---\n{BODY}")


def test_a_marked_word_document_waits_for_a_person(review):
    Path("a.docx").write_bytes(build(para("Plan") + para("Risk: High")))
    assert review("a.docx").exit_code == 4


def test_a_mark_in_a_file_with_no_text_is_not_passed_over(project):
    Path("meta.md").write_text("---\nrisk: high\n---\n")
    with pytest.raises(InputError, match="states a risk or an author"):
        read_artifact(["."])


@pytest.mark.parametrize(
    ("top", "authors"),
    [
        ("---\nauthor: claude-sonnet-5-6\n---\n", ["claude-sonnet-5-6"]),
        ("---\nauthors: [Ana Diaz, {name: GPT-6.2}]\n---\n", ["GPT-6.2"]),
        ("---\ntitle: a: b\ngenerated_by: Claude Code\n---\n", ["Claude Code"]),
        ("---\nauthor: acme-7b\n---\n", ["acme-7b"]),
        ("<!-- x -->\n---\nauthor_model:\n  - a\n  - b\n---\n", ["a", "b"]),
        ("# Cache\n\n**Author:** Ana, qwen3\n\n", ["qwen3"]),
        ("---\nauthor: Ana Diaz <ana@openai.com>, ana42\ngenerator: pandoc-3.1\n---\n", []),
    ],
)
def test_an_author_that_could_be_a_model_is_declared(top, authors):
    assert list(source(top + BODY).authors) == authors


def test_the_front_matter_s_author_does_not_judge(review, models):
    Path("doc.md").write_text(f"---\nauthor: claude-sonnet-5-6\n---\n{BODY}")
    with pytest.raises(InputError, match="claude-sonnet-5-6"):
        review(judges=["compat/claude-sonnet-5-6"])
    assert not models.requests
