"""The embedded panel. Its models are real, and are downloaded once."""

import asyncio
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from pydantic import ValidationError

import jurat
from jurat.artifact.read import read_artifact
from jurat.common.errors import CallError
from jurat.engine.passes.case import Case
from jurat.engine.passes.screening.panel import ScreeningPanel
from jurat.engine.passes.screening.statements import statements
from jurat.rubric.screen import Screen
from tests.support.specs import write_spec

ADR = """\
# Send order events through a queue

Owner: Noor Rahimi

## Decision

Orders are published to a queue. We considered polling the database and rejected it as too slow.
Each event must be delivered within 300 ms at the 99th percentile.

## Rollback

TBD

## Operations

An alert pages the on-call engineer when the backlog grows. No tests are planned.
"""

GERMAN = "Wenn etwas schiefgeht, schalten wir wieder auf das alte System um und stellen die Daten wieder her."


@pytest.fixture(scope="session")
def downloaded():
    """Fetched in a process of its own, since the tests themselves may reach only loopback."""
    pytest.importorskip("ctranslate2")
    code = "from jurat.providers.local.networks import Embedder, Reader; Embedder(); Reader()"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def screen(downloaded, project):
    """Review some text against the checklist, or against the one criterion given."""

    def run(text, **criterion):
        Path("doc.md").write_text(text, encoding="utf-8")
        rubric = {"id": "own", "version": "1.0.0", "scale": {"min": 0, "max": 1}}
        rubric["dimensions"] = [{"id": "all", "criteria": [{"id": "check", **criterion}]}]
        Path("rubric.yaml").write_text(yaml.safe_dump(rubric), encoding="utf-8")
        return jurat.review("doc.md", rubric="rubric.yaml" if criterion else "design-checklist", author="human")

    return run


def answer(record):
    return record.findings.seats[0].answers["check"]


def cut(project, text):
    Path("doc.md").write_text(text, encoding="utf-8")
    return statements(read_artifact(["doc.md"]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(
            "## Cost\n\nIt is $5. Dr. Roy agreed.", ["Cost: It is $5.", "Cost: Dr. Roy agreed."], id="heading"
        ),
        pytest.param("## Cost\n\n## Tests\n\n<!-- fill in -->", [], id="empty-sections"),
        pytest.param("**Owner:** Ana\n**Date:** May", ["Owner: Ana", "Date: May"], id="fields"),
        pytest.param("---\nowner: Ana\n---\n\nIt works.", ["owner: Ana", "It works."], id="front-matter"),
        pytest.param("To undo:\n\n- Stop it.\n- Wait.", ["To undo: Stop it.", "To undo: Wait."], id="lead-in"),
        pytest.param("Rollback\n\nRedeploy it.", ["Rollback: Redeploy it."], id="plain-heading"),
        pytest.param("A wrapped\nsentence.", ["A wrapped sentence."], id="wrapped"),
        pytest.param("|A|B|C|\n|-|-|-|\n|1|2|3|", ["A, B, C", "A = 1, B = 2, C = 3"], id="table"),
    ],
)
def test_statements(project, text, expected):
    assert [statement.text for statement in cut(project, text)] == expected


def test_an_endless_sentence_is_read_in_full(project):
    words = [f"word{number}" for number in range(2000)]
    assert " ".join(statement.words for statement in cut(project, " ".join(words))).split() == words


def test_a_pattern_that_loads_and_cannot_run_leaves_the_review_unverified(screen):
    record = screen(ADR, question="Is there an endpoint?", screen={"pattern": "/users/{id}"})
    assert record.outcome == "unverified" and "check: screen:" in record.reasons[0]


def test_a_bad_pattern_is_refused():
    with pytest.raises(ValidationError, match="not a regular expression"):
        Screen(pattern="(")


def test_importing_loads_no_runtime():
    code = "import sys, jurat.engine.passes.screening, jurat.providers.local.server; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_without_the_extra_it_says_how_to_install(project, monkeypatch):
    monkeypatch.setattr("jurat.providers.local.find_spec", lambda module: None)
    with pytest.raises(jurat.InputError, match=r'pip install "\.\[local\]".*--judge'):
        jurat.review("doc.md", rubric="design-checklist", author="human")


def test_the_checklist_tells_statements_from_placeholders_and_denials(screen, monkeypatch):
    record = screen(ADR)
    passed = {criterion.id: criterion for criterion in record.criteria if criterion.score == 1}
    assert set(passed) == {"alternatives", "owner", "latency", "monitoring"}
    assert "Noor Rahimi" in passed["owner"].evidence[0].text
    assert (record.status, record.human_review.required) == ("FAIL", True)

    monkeypatch.setattr(
        "jurat.engine.passes.screening.models.Models._turn", lambda *args: pytest.fail("ran a model again")
    )
    assert screen(ADR).criteria == record.criteria


@pytest.mark.parametrize(
    ("text", "score"),
    [
        pytest.param("Customer records are kept for seven years and then deleted.", 1, id="stated"),
        pytest.param("## Data retention\n\nTo be decided.", 0, id="placeholder"),
        pytest.param("The service is written in Go and runs in two regions.", 0, id="absent"),
    ],
)
def test_a_criterion_needs_no_hints(screen, text, score):
    assert answer(screen(text, question="Does the document say how long data is kept?")).score == score


def test_a_pattern_is_necessary_and_not_sufficient(screen):
    hinted = {"question": "Does the document say how long data is kept?", "screen": {"pattern": r"\d+ years"}}
    assert answer(screen("Records are kept until the account is closed.", **hinted)).score == 0
    assert answer(screen("Our founder worked as a chef for 12 years.", **hinted)).score == 0


def test_the_challenger_opens_a_pass_that_its_citation_denies(screen):
    lenient = {"threshold": -10, "topic": "backups", "denial": "There are no backups."}
    record = screen("We do not take backups of the database.", question="Are backups mentioned?", screen=lenient)
    assert (answer(record).score, record.criteria[0].state) == (1, "open")


def test_evidence_is_found_at_the_end_of_a_long_document(screen):
    filler = "".join(f"Shelf {number} holds the blue boxes.\n\n" for number in range(600))
    record = screen(f"{filler}Backups are taken every night.", question="Does the document say when backups are taken?")
    assert "every night" in record.criteria[0].evidence[0].text
    assert record.criteria[0].score == 1


@pytest.mark.parametrize(
    "text", [GERMAN, "如果出现问题，我们将回滚到上一个版本并恢复数据。", f"We use Go.\n\n# Plan\n\n{GERMAN}"]
)
def test_another_language_is_a_failure_and_not_a_zero(screen, text):
    record = screen(text, question="Is there a rollback plan?")
    assert record.outcome == "unverified"
    assert "only English" in answer(record).error


@pytest.mark.parametrize("kind", [{"scale": {"min": 0, "max": 4}}, {"mode": "prohibition"}, {"mode": "whole"}])
def test_other_criteria_get_evidence_and_gaps_but_no_score(screen, kind):
    needs = ["A rejected option", "A diagram of the network zones"]
    record = screen(ADR, question="How well are the options weighed?", required_evidence=needs, **kind)
    assert record.outcome == "unverified"
    assert "--judge" in answer(record).error
    assert any("polling" in quote.text for quote in record.criteria[0].evidence)
    assert record.criteria[0].missing == ("No passage resembles: A diagram of the network zones",)


def test_too_much_text_is_refused_and_not_cut(screen, monkeypatch):
    monkeypatch.setattr("jurat.engine.passes.screening.panel.MAX_STATEMENTS", 3)
    assert "read up to 3" in screen(ADR).findings.extractor_failure.error
    monkeypatch.setattr("jurat.engine.passes.screening.panel.MAX_STATEMENTS", 100)
    record = screen(ADR, question="Is there an owner? " * 200)
    assert record.outcome == "unverified"


def test_a_pattern_that_backtracks_without_end_leaves_the_review_unverified(screen, monkeypatch):
    monkeypatch.setattr("jurat.artifact.checks.base.PATTERN_SECONDS", 0.05)
    record = screen("a" * 80 + "!", question="Is there an owner?", screen={"pattern": "^(a|aa)+$"})
    assert record.outcome == "unverified"
    assert "check: screen: the pattern '^(a|aa)+$' ran past the limit" in record.findings.extractor_failure.error


def test_work_stays_off_the_event_loop_and_stops_on_close(downloaded, project):
    case = Case(jurat.load_rubric("design-checklist"), read_artifact(["doc.md"]))

    async def interrupt():
        with closing(ScreeningPanel(None)) as screening:
            work = asyncio.ensure_future(screening.run(screening.extract, case))
            await asyncio.sleep(0.1)
            assert not work.done()
        await work

    with pytest.raises(CallError, match="stopped"):
        asyncio.run(interrupt())


def test_the_reader_answers_questions_about_rows(downloaded, project):
    write_spec(("R-1", "Should", "The export is a PDF file."), ("R-2", "Should", "Passwords are stored as hashes."))
    rubric = Path("rows.yaml")
    rubric.write_text(rubric.read_text().replace("Does the requirement use a vague word", "Is this about passwords"))
    result = jurat.review("spec.md", rubric=rubric, author="human")
    answers = result.findings.seats[0].row_answers["vague"]
    assert answers["R-1"] < 0.25 < answers["R-2"]  # the reader is unsure of R-2, which is enough to list it
    assert [row.row for row in result.rows] == ["R-2"]
    assert result.human_review.required

    write_spec(("R-1", "Should", GERMAN))
    result = jurat.review("spec.md", rubric=rubric, author="human")
    assert result.outcome == "unverified"
    assert "only English" in result.findings.seats[0].row_failure.error


def test_the_challenger_never_passes_over_a_score_that_it_cannot_read(review):
    pytest.importorskip("ctranslate2")
    result = review(challenger="embedded")
    assert result.outcome == "unverified"
    assert "--challenger" in result.findings.challenger_failure.error
