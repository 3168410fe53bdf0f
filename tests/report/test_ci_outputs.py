import json
import os
import re
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from markdown_it import MarkdownIt

from jurat.apps.cli.outputs import Outputs
from jurat.record.formats import seal_of
from jurat.report import github
from jurat.report.junit import JUnitCase
from jurat.report.notices import entry_of, fixture_entry, problem
from tests.support.fakes import Raw
from tests.support.replies import scored
from tests.support.samples import DOCUMENT
from tests.support.specs import run as review_rows  # noqa: F401

FILES = ["--junit", "out/j.xml", "--sarif", "out/s.sarif"]
HOSTILE = "50%0A\n::error::forged\r[link](http://x) {0} <img src=x> | \x1b[2J ]]>"


def judging(models, score, **changes):
    models.when("judge", lambda asked: asked.answer(lambda _: scored(score, asked.find("rejected"), **changes)))


def run_of(path="out/s.sarif"):
    return json.loads(Path(path).read_text())["runs"][0]


def counts(path="out/j.xml"):
    return [int(etree.parse(path).getroot().get(name)) for name in ("tests", "failures", "errors", "skipped")]


@pytest.mark.parametrize(
    ("score", "code", "junit", "first"),
    [
        (4, 0, [1, 0, 0, 0], None),
        (1, 1, [1, 1, 0, 0], ("small/@verdict", "error")),
        (2, 4, [1, 1, 0, 0], ("small/@needs-a-person", "warning")),
        (9, 3, [1, 0, 1, 0], ("small/@unverified", "error")),
    ],
)
def test_only_a_pass_is_green_in_any_output(cli, panel, models, score, code, junit, first):
    judging(models, score)
    assert cli("review", "doc.md", *panel, *FILES).exit_code == code
    assert counts() == junit
    assert next(((r["ruleId"], r["level"]) for r in run_of()["results"]), None) == first
    assert run_of()["invocations"][0]["executionSuccessful"] is True  # or GitHub refuses every result
    assert bool(run_of()["invocations"][0]["toolExecutionNotifications"]) is (code == 3)
    assert cli("review", "doc.md", *panel, *FILES, "--report-only").exit_code == 0
    assert counts() == junit


def test_findings_stand_on_the_cited_lines_from_the_repositorys_root(cli, panel, models, project, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.parent))
    Path("a, b#é.md").write_text(DOCUMENT)
    judging(models, 1)
    result = cli("review", "a, b#é.md", *panel, *FILES, "--github", "--json")
    assert json.loads(result.stdout)["outcome"] == "fail"
    location = run_of()["results"][1]["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"] == f"{project.name}/a%2C%20b%23%C3%A9.md"
    assert location["region"] == {"startLine": 5, "endLine": 5}
    assert (
        f"::error file={project.name}/a%2C b#é.md,title=small/decision,line=5,endLine=5::decision: 1" in result.stderr
    )


def test_a_failed_check_stands_on_its_line(cli, panel, edit_rubric):
    edit_rubric(checks=[{"id": "no-mongo", "patterns": [{"forbidden": ["MongoDB"]}]}])
    assert cli("review", "doc.md", *panel, *FILES).exit_code == 1
    found, _verdict = run_of()["results"]
    assert found["ruleId"] == "small/@check/no-mongo"
    assert found["locations"][0]["physicalLocation"]["region"]["startLine"] == 5


def test_a_flagged_row_stands_on_its_line(review_rows):  # noqa: F811
    notice = entry_of(review_rows()).notices[0]
    assert notice.defect and notice.rule.startswith("rows/")
    assert "R-2" in Path("spec.md").read_text().splitlines()[notice.lines[1] - 1]


def test_fixtures_keep_their_own_results(project):
    with Outputs(Path("j.xml"), Path("s.sarif")) as outputs:
        for result, kind in (("passed", ""), ("skipped", "failed"), ("failure", "stale"), ("error", "error")):
            outputs.add_entry(fixture_entry(JUnitCase(f"{result}.yaml", "fixtures", result, "Why.", "In full.", kind)))
    assert (counts("j.xml"), outputs.exit_code()) == ([4, 1, 1, 1], 3)
    assert [result["message"]["text"] for result in run_of("s.sarif")["results"]] == ["In full."] * 2


@pytest.mark.skipif("SCHEMAS" not in os.environ, reason="SCHEMAS names no folder with the SARIF and JUnit schemas")
def test_the_files_are_valid_by_their_schemas(review, models):
    """The first is in npm's @microsoft/jest-sarif, and the second in pytest's source archive."""
    schemas = Path(os.environ["SCHEMAS"])
    sarif = jsonschema.Draft4Validator(json.loads((schemas / "sarif-2.1.0-rtm.5.json").read_text()))
    junit = etree.XMLSchema(file=str(schemas / "junit-10.xsd"))
    records = []
    for score in (4, 2, 0, 9):
        judging(models, score, rationale=HOSTILE)
        records.append(review(cache=False))
    for chosen in ([], records):
        with Outputs(Path("j.xml"), Path("s.sarif")) as outputs:
            for record in chosen:
                outputs.add(record)
                outputs.add_error("/odd \udcff name", HOSTILE)
        sarif.validate(json.loads(Path("s.sarif").read_text()))
        junit.assertValid(etree.parse("j.xml"))
    assert counts("j.xml") == [8, 2, 5, 0]


def test_text_stays_text_in_actions(cli, panel, models, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    Path("summary.md").write_text("Earlier.\n")
    models.when(
        "judge", lambda asked: asked.answer(lambda _: scored(1, [[1, 1]], rationale=HOSTILE, actions=[HOSTILE]))
    )
    output = cli("review", "doc.md", *panel, *FILES).output
    token = re.match(r"::stop-commands::(\w+)\n", output)[1]
    obeyed = output.partition(f"\n::{token}::\n")[2].splitlines()
    assert [line.split(" ")[0] for line in obeyed] == ["::error"] * 4
    assert r"\[link\](http://x) {{0}}" in run_of()["results"][1]["message"]["text"]
    assert Path("summary.md").read_text().startswith("Earlier.\n## Jurat: 1 failed\n")


@settings(max_examples=50)
@given(st.text("a%0A:,=\n\r|<>`[]\\ ", min_size=1))
def test_any_text_is_one_command_and_one_row(text):
    entry = problem(text, text)
    (command,) = github.annotations([entry])
    file, message = re.fullmatch(r"::error file=([^:,\r\n]*),title=[^:,]*::([^\r\n]*)", command).groups()
    assert unquote(file) == unquote(message) == text.replace("\r", "\ufffd")
    page = MarkdownIt().enable("table").render(github.summary([entry]))
    assert set(re.findall(r"<(\w+)", page)) == {"h2", "table", "thead", "tbody", "tr", "th", "td"}
    assert page.count("<td>") == 6


def test_past_githubs_limits_the_worst_are_kept_and_the_rest_counted():
    entries = [problem(f"{number}.md", "<" * 900, 1) for number in range(500)] + [problem("last.md", "down", 3)]
    *commands, rest = github.annotations(entries)
    assert (len(commands), "last.md" in commands[0], rest[:8]) == (10, True, "491 more")
    text = github.summary(entries)
    assert text.splitlines()[0] == "## Jurat: 1 unverified, 500 failed"
    assert "last.md" in text.splitlines()[4]
    assert "301 more" in text
    assert len(text.encode()) < 1 << 20


def test_failures_only(cli, panel, models):
    models.when("judge", lambda asked: asked.answer(lambda name: scored(2 if name == "options" else 4, [[1, 1]])))
    assert "rollback  4" in cli("review", "doc.md", *panel, *FILES).stdout
    assert [result["level"] for result in run_of()["results"]] == ["note"]
    shown = cli("review", "doc.md", *panel, *FILES, "--failures-only").stdout
    assert ("rollback  4" in shown, "options  2" in shown) == (False, True)
    assert (run_of()["results"], counts()) == ([], [1, 0, 0, 0])


def test_bad_input_is_never_hidden_and_leaves_no_old_pass(cli, panel):
    assert cli("review", "doc.md", *panel, *FILES).exit_code == 0
    assert cli("review", "gone.md", *panel, *FILES, "--report-only").exit_code == 2
    assert counts() == [1, 0, 1, 0]
    assert "gone.md" in run_of()["results"][0]["message"]["text"]
    with Outputs(report_only=True) as outputs:
        outputs.add_error("row 3", "empty")
    assert outputs.exit_code(1) == 2


def test_an_interrupted_run_keeps_its_results_and_says_so(review):
    record = review()
    with pytest.raises(KeyboardInterrupt), Outputs(junit=Path("j.xml")) as outputs:
        outputs.add(record)
        raise KeyboardInterrupt
    assert counts("j.xml") == [2, 0, 1, 0]


@pytest.mark.parametrize("given", ["--junit doc.md", "--sarif doc.md/s", "--junit x --sarif ./x", "--sarif ."])
def test_an_unfit_path_is_refused_before_any_call(cli, panel, models, given):
    assert cli("review", "doc.md", *panel, *given.split()).exit_code == 2
    assert (Path("doc.md").read_text(), models.requests) == (DOCUMENT, [])


def test_report_gives_both_formats(cli, review, models):
    models.when("challenger", Raw("{}"))
    path = review().saved.json
    assert "small/@unverified" in cli("report", path, "--format", "sarif").stdout
    assert etree.fromstring(cli("report", path, "--format", "junit").stdout_bytes).get("errors") == "1"


def test_report_neither_signs_a_forgery_nor_drops_a_signature(cli, review, monkeypatch):
    monkeypatch.setenv("JURAT_SIGNING_KEY", "key")
    path = review().saved.json
    data = json.loads(path.read_text())
    data["artifact"]["owner"] = "me"
    Path("forged.json").write_text(json.dumps(data | {"seal": seal_of(data)}))
    Path("again.json").write_text(cli("report", "forged.json", "--format", "json").stdout)
    assert cli("validate", "again.json").exit_code == 1
    assert cli("report", "forged.json", "--format", "junit").exit_code == 2
    monkeypatch.delenv("JURAT_SIGNING_KEY")
    assert json.loads(cli("report", path, "--format", "json").stdout)["signature"] == data["signature"]
