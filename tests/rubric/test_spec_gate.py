"""The built-in spec gate: its checks, its arithmetic and its template."""

import json
import re
from fractions import Fraction
from itertools import product
from pathlib import Path

import httpx
import pytest

import jurat
from jurat.artifact.checks.run import run_checks
from jurat.artifact.model import Inline
from jurat.artifact.read import read_artifact
from jurat.artifact.rows import read_rows
from jurat.rubric.load import load_rubric
from jurat.verdict.decide import decide
from jurat.verdict.findings import Findings, Seat
from jurat.verdict.rows import asked
from tests.support.replies import Asked
from tests.support.samples import REPO

FOLDER = REPO / "fixtures" / "spec-gate"
SPEC = (FOLDER / "password-reset.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def gate():
    return load_rubric("spec-gate")


def not_passed(gate, text):
    return {c.id: c.result for c in run_checks(gate.checks, read_artifact([Inline(text)])) if c.result != "pass"}


@pytest.mark.parametrize("name", ["password-reset.md", "order-export.md"])
def test_the_examples_pass_all_ten_checks(gate, name):
    assert [check.id for check in gate.checks] == [f"M-{number:02}" for number in range(1, 11)]
    assert not not_passed(gate, (FOLDER / name).read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("check", "old", "new"),
    [
        ("M-01", "version: 1.0.0", "version: draft"),
        ("M-02", "- Reset by SMS.\n- Changing an account's email address.", "<!-- none -->"),
        ("M-03", "| Account |", "| |"),
        ("M-04", "| Should |", "| Maybe |"),
        ("M-05", "| Given |", "| Setup |"),
        ("M-06", "Return 410 with the code `token_invalid`, and change nothing.", "-"),
        ("M-07", "| F-02 |", "| F-01 |"),
        ("M-07", "Reset by SMS.", "Reset by SMS, unlike R-09."),
        ("M-08", "| AC-02 | Must |", "| AC-02 | May |"),
        ("M-08", "| Must | R-03 |", "| Must | R-04 |"),
        ("M-09", "24 hours", "TBD hours"),
        ("M-10", "Reset by SMS", "[Reset by SMS](#sms)"),
    ],
)
def test_each_fault_trips_its_own_check(gate, check, old, new):
    assert not_passed(gate, SPEC.replace(old, new)) == {check: "fail"}


def test_a_broken_table_is_unverified_with_no_model_call(cli, models):
    Path("spec.md").write_text(SPEC.replace("| R-04", "\n| R-04"), encoding="utf-8")
    panel = f"--author human --judge compat/a --base-url {models.url} --json".split()
    result = cli("review", "spec.md", "--rubric", "spec-gate", *panel)
    assert (result.exit_code, json.loads(result.stdout)["status"], models.requests) == (3, "UNVERIFIED", [])


def test_the_template_lacks_only_its_content(gate, cli):
    text = cli("template", "spec-gate").stdout
    assert not_passed(gate, text) == {"M-09": "fail"}
    assert not not_passed(gate, text.replace("[fill in: ", "["))
    assert cli("template", "rubric.yaml").exit_code == 2


def test_every_sheet_of_levels_gets_the_status_of_its_ambiguity(gate, tmp_path):
    sheets = [levels for levels in product(range(5), repeat=5) if sum(levels) <= 9 and max(levels[2:4]) in (0, 4)]
    lines = [
        f"{n},{name},ana,{level}" for n, ls in enumerate(sheets) for name, level in zip(gate.criteria, ls, strict=True)
    ]
    (tmp_path / "sheet.csv").write_text("\n".join(["item,criterion,rater,score", *lines]))
    seen = set()
    for levels, verdict in zip(sheets, jurat.score(tmp_path / "sheet.csv", rubric="spec-gate").values(), strict=True):
        points = sum(weight * level for weight, level in zip((25, 20, 20, 20, 15), levels, strict=True))
        assert verdict.overall == Fraction(points, 400)
        assert verdict.status == ("PASS" if points <= 80 else "CONDITIONAL" if points <= 160 else "FAIL")
        seen.add(points)
    assert {75, 80, 85, 155, 160, 165} <= seen


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        pytest.param({}, "PASS", id="no-flag"),
        pytest.param({"vague_wording": "R-04"}, "PASS", id="a-should-row"),
        pytest.param({"vague_wording": "R-03"}, "CONDITIONAL", id="a-must-not-row"),
        pytest.param({"entity_defined": "E-01"}, "CONDITIONAL", id="one-seat"),
        pytest.param({"entity_defined": "E-01", "observable": "AC-03"}, "FAIL", id="two-seats"),
        pytest.param({"conflict": "R-01"}, "FAIL", id="a-seat-rejects"),
    ],
)
def test_the_worst_stage_wins(gate, flags, status):
    artifact = read_artifact([Inline(SPEC)])
    rows, _ = read_rows(artifact, [table for question in gate.row_questions for table in question.tables])
    answers = {question.id: {} for question in gate.row_questions}
    for question, row in asked(gate, rows):
        answers[question.id][row.id] = float((flags.get(question.id) == row.id) == (question.flag_on == "yes"))
    seat = Seat(name="a", kind="model", identity="a", answers={}, row_answers=answers)
    verdict = decide(gate, Findings(checks=run_checks(gate.checks, artifact), rows=rows, seats=[seat]))
    assert (verdict.status, verdict.human_review.required) == (status, False)


def test_from_a_flagged_row_to_a_lock(gate, cli, models, httpx2_mock):
    flagged = {"vague_wording": "R-03"}

    def answer(request):
        text = json.loads(request.content)["messages"][-1]["content"]
        rows = dict(re.findall(r'^(\S+) \(.*?\): \{"ID": ?"(.*?)"', text, re.MULTILINE))
        flag_on = {question.id: question.flag_on == "yes" for question in gate.row_questions}
        reply = Asked("a", text, {}).rows(lambda q, k: "yes" if (flagged.get(q) == rows[k]) == flag_on[q] else "no")
        choice = {"finish_reason": "stop", "message": {"content": json.dumps(reply)}}
        return httpx.Response(200, json={"model": "a", "choices": [choice]})

    def review(text):
        Path("spec.md").write_text(text, encoding="utf-8")
        return jurat.review("spec.md", rubric="spec-gate", author="human", judges=["compat/a"], base_url=models.url)

    route = httpx2_mock.post(f"{models.url}/chat/completions").mock(side_effect=answer)
    first = review(SPEC)
    assert (first.status, first.overall, route.call_count) == ("CONDITIONAL", Fraction(1, 16), 1)
    assert "R-03" in first.summary.next_actions[0].text
    assert cli("lock", "spec.md", "--rubric", "spec-gate").exit_code == 1
    flagged.clear()
    assert review(SPEC.replace("1.0.0", "1.0.1")).status == "PASS"
    locked = cli("lock", "spec.md", "--rubric", "spec-gate")
    assert locked.exit_code == 0 and "version 1.0.1" in locked.stdout
    assert cli("report", ".spec.md.spec-gate.lock.json").exit_code == 0
