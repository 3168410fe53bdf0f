"""Markdown checklists, as they are written, load as rubrics."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import jurat
from jurat import InputError, load_rubric
from tests.support.replies import scored, sound
from tests.support.samples import REPO

EXAMPLE = REPO / "fixtures/checklist"
TABLE = "| ID | Behavior | Pass if |\n|---|---|---|\n| A1 | Is dated | A date is given |\n"


def load(text):
    Path("list.md").write_text(text, encoding="utf-8")
    return load_rubric("list.md")


def items(text):
    return [(d.id, c.id, c.question, c.anchors.get("1")) for d in load(text).dimensions for c in d.criteria]


def test_a_published_checklist_loads_as_it_is(shared):
    rubric = load_rubric(shared / "sources/checklist.md")
    assert {d.id: len(d.criteria) for d in rubric.dimensions} == dict(
        zip("ABCDEFGH", [6, 6, 6, 5, 5, 4, 8, 7], strict=True)
    )
    assert (rubric.version, rubric.scale.labels, rubric.scale.na) == ("2.0.0", ("Fail", "Pass"), True)
    assert {criterion.mode for criterion in rubric.criteria.values()} == {"whole"}
    assert "RN <Name> (<reason>)" in rubric.criteria["A5"].anchors["1"]


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "PASS CRITERIA | **Check** | Ref\n:-|:-:|-:\nA date is given | Is dated | `A1`",
        "| Item | Description | Done when | Result |\n|-|-|-|-|\n| **A1** | Is dated | A date is given | Fail |",
        "| Kürzel | Prüfung | Pass if |\n|-|-|-|\n| A1 | Is dated | A date is given |\n| | | |",
        "".join(f"> {line}\n" for line in TABLE.splitlines()),
        TABLE
        + "| ID | Behavior | Pass if |\n\n```\n| B | an example |\n```\n\nNotes:\n1. Run it.\n\n<!-- - [ ] Old -->",
        TABLE + "\n## Revision history\n\n| Version | Description |\n|-|-|\n| 1.0 | First |",
    ],
)
def test_other_tables_give_the_same_item(project, table):
    assert items(f"# List\n\n## A. Dates\n\n{table}") == [("A", "A1", "Is dated", "A date is given")]
    assert not load_rubric("list.md").criteria["A1"].description


def test_task_lists_under_headings(project):
    text = (
        "---\nid: release\nversion: 1.10\n---\n## Code\n- [ ] **C1** Tests pass\n  - on every platform\n"
        "- [x] SEC-2: No secrets (mode: Prohibition)\n\n**Docs**\n\n* Guides\n  1. [ ] 2 examples run\n"
    )
    assert [item[:3] for item in items(text)] == [
        ("code", "C1", "Tests pass"),
        ("code", "SEC-2", "No secrets"),
        ("docs", "docs-1", "2 examples run"),
    ]
    rubric = load(text)
    assert (rubric.id, rubric.version, rubric.criteria["SEC-2"].mode) == ("release", "1.10.0", "prohibition")
    assert [c.description for c in rubric.criteria.values()] == ["on every platform", "", "Part of: Guides"]


def test_numbers_that_restart_and_categories_in_a_column(project):
    text = "| # | Area | Item | Pass | Fail |\n|-|-|-|-|-|\n| 1 | Cost | Has a budget | [x] | |\n| 2 | | Has a cap |\n"
    assert items(text + "| 1 | Risk | Has a plan | ☐ | ☐ |") == [
        ("cost", "cost-1", "Has a budget", None),
        ("cost", "cost-2", "Has a cap", None),
        ("risk", "risk-1", "Has a plan", None),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TABLE + "| A2 | Uses `a | b` | It does |", "line 4 has more cells"),
        (TABLE + "\n| A2 | Is signed | It is |", "line 5 looks like an item"),
        (TABLE + "| A2 | | It is |", "line 4: this item does not say"),
        (TABLE + "| **A2** | | |", "line 4: this item does not say"),
        (TABLE + "| a1 | Is signed | It is |", "line 4: the id a1 is already used on line 3"),
        (TABLE + "\n| ID | Behavior |\n|---|\n| B1 | Is signed |", "line 5 looks like an item"),
        (TABLE + "\ntext\n\n    | B1 | Is signed |", "line 7 looks like an item"),
        (TABLE + "\n<table><tr><td>Is signed</td></tr></table>", "line 5 looks like an item"),
        (TABLE + "\n| Colour | Shape |\n|-|-|\n| red | round |", "line 5: no column"),
        ("| Item | Mode |\n|-|-|\n| Is dated | strict |", "line 3: the mode 'strict'"),
        ("| Criterion | 0 | 1 | 2 |\n|-|-|-|-|\n| Tone | a | b | c |", "jurat rubric import"),
        ("- [ ] Is dated\n- Is signed", "line 2: this item of a task list has no box"),
        ("- [ ] Is dated\n\n-[ ] Is signed", "line 3 looks like an item"),
        ("- [ ] Is dated\n-[ ] Is signed", "line 2 looks like an item"),
        ("## Dates\n- [ ] Is dated\n## Names\n- Is signed\n- Has an owner", "lines 4-5: a list with no boxes"),
        ("## Dates\n- [ ] Is dated\n## Context\n• States the problem", "line 4: a list with no boxes"),
        ("## Acceptance criteria\n- [ ] Is dated\n## Security\n1. Is encrypted", "line 4: a list with no boxes"),
        ("- [ ] Is dated\n* Is signed", "line 2: a list with no boxes"),
        ("> - [ ] Is dated\n>\n> Also\n> - Is signed", "line 4: a list with no boxes"),
        (TABLE + "\n- Is signed", "line 5: a list with no boxes"),
        ("- Dates\n  - [ ] Is dated\n- Names\n  - Is signed", "line 3: this item of a task list has no box"),
        ("- [ ] Is dated\n- [ ]", "line 2: this item does not say"),
        ("# Notes\n\nBe careful.", "found no checklist"),
        ("---\nhuman_reviewed: false\n---\n" + TABLE, "draft"),
    ],
)
def test_a_row_that_is_not_understood_is_an_error(project, text, words):
    with pytest.raises(InputError, match=words):
        load(text)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(["| B{} | marker{} | ok |", "- [ ] marker{1}", "* marker{1}", "", "## Next", TABLE[:40]]),
        max_size=8,
    )
)
def test_no_item_is_ever_dropped(project, lines):
    text = TABLE + "\n".join(line.format(number, number) for number, line in enumerate(lines))
    try:
        loaded = load(text).model_dump_json()
    except InputError:
        return
    assert all(f'"question":"marker{number}' in loaded for number, line in enumerate(lines) if "marker" in line)


@pytest.mark.parametrize(
    ("answers", "status"),
    [({}, "PASS"), ({"B4": "N/A"}, "PASS"), ({"B4": "n/a", "C2": "FAIL"}, "FAIL"), ({"A1": ""}, "UNVERIFIED")],
)
def test_every_applicable_item_must_pass(project, answers, status):
    rubric = EXAMPLE / "checklist.md"
    rows = [f"notice,{name},ann,{answers.get(name, 'Pass')}" for name in load_rubric(rubric).criteria]
    Path("sheet.csv").write_text("\n".join(["item,criterion,rater,score", *rows]), encoding="utf-8")
    assert jurat.score("sheet.csv", rubric=rubric)["notice"].status == status


def test_the_example_is_reviewed(models, review):
    def judge(asked):
        needs = {"A3": "UTC", "C2": "support@"}
        return asked.answer(lambda name: scored(int(bool(found := asked.find(needs.get(name, "")))), found[:1]))

    models.script = lambda asked: judge(asked) if asked.role == "judge" else sound(asked)
    assert review(EXAMPLE / "invoicing.md", rubric=EXAMPLE / "checklist.md").status == "PASS"
    failed = review(EXAMPLE / "reporting.md", rubric=EXAMPLE / "checklist.md")
    assert (failed.status, [c.id for c in failed.criteria if c.score == 0]) == ("FAIL", ["A3", "C2"])


@pytest.mark.parametrize(
    ("more", "is_item"),
    [
        ("## Requirements\n- Is signed", True),
        ("## 2. Definition of Done\n### Names\n1. Is signed", True),
        ("## Nice to have\n- Is signed", True),
        ("## Names\nDone when:\n- Is signed", True),
        ("## Background\n- Is signed", False),
        ("## Context\n- Is signed", False),
        ("**Steps to reproduce:**\n\n1. Is signed", False),
        ("## Designs\n- [Is signed](a.md)", False),
    ],
)
def test_a_tickets_plain_list_is_read_by_its_name(project, more, is_item):
    found = items(f"# Ticket\n- Seen on Monday\n## Acceptance criteria\n- [ ] Is dated\n\n{more}")
    assert [question for _, _, question, _ in found] == ["Is dated", *["Is signed"] * is_item]


def test_untitled_checklists_go_by_their_files_names(project):
    Path("team.md").write_text("- [ ] Is dated")
    Path("ticket.md").write_text("- [ ] Is signed")
    assert [part.id for part in load_rubric(["team.md", "ticket.md"]).parts] == ["team", "ticket"]


def test_the_verdict_is_said_once(models, review):
    Path("list.md").write_text("- [ ] Is dated")
    assert "<dt>Overall" in jurat.html(review())
    models.when("judge", lambda asked: asked.answer(lambda _: scored(0, asked.find()[:1])))
    result = review(rubric="list.md")
    assert result.summary.narrative.endswith("Criteria: 1 scored.") and "overall score" not in result.summary.narrative
    assert "<dt>Overall" not in jurat.html(result)
