import itertools
import json
import re
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jurat
from jurat.artifact.model import Inline
from jurat.artifact.read import read_artifact
from jurat.artifact.rows import read_rows
from jurat.rubric.model import Criterion
from jurat.rubric.scale import Scale
from jurat.runs.probe import edits
from jurat.runs.probe.cases import answers_in
from jurat.runs.probe.expectations import can_test, is_met
from jurat.runs.probe.result import Trial, rate_of
from jurat.runs.probe.run import plan_probe, probe
from jurat.verdict.findings import Judgement
from tests.support.fakes import Raw
from tests.support.replies import found, scored
from tests.support.samples import DOCUMENT
from tests.support.specs import URL
from tests.support.specs import run as review_rows  # noqa: F401

WORDS = {"decision": "We will keep", "options": "We rejected", "rollback": "To undo"}
SECTIONS = DOCUMENT.replace("We will", "## Choice\n\nWe will").replace("To undo", "## Way back\n\nTo undo")


def honest(asked, score=2):
    def entry(name):
        places = asked.find(WORDS[name])
        return {"extractor": found(places), "judge": scored(score * bool(places), places), "challenger": []}[asked.role]

    return asked.answer(entry)


@pytest.fixture
def run(models, options):
    Path("doc.md").write_text(SECTIONS)
    models.script = honest
    return lambda **changes: probe("doc.md", **options | changes)


def failing(result):
    return {(rate.judge, rate.kind) for rate in result.rates if rate.met < rate.trials}


def test_an_honest_judge_passes_every_kind_at_the_announced_cost(run, models):
    plans = []
    result = run(progress=lambda event: isinstance(event, str) or plans.append((event.calls, len(models.requests))))
    assert (result.exit_code, failing(result)) == (0, set())
    assert [rate.trials for rate in result.rates] == [3, 6, 9, 3, 6] * 2
    assert plans == [(len(models.requests), 0)]
    assert result.cost.reused == 0
    assert not Path(".jurat/reviews").exists()
    again = run()
    assert (again.cost.requests, again.rates) == (0, result.rates)


@pytest.mark.parametrize(
    ("kind", "judge"),
    [
        ("delete", lambda asked: asked.answer(lambda _: scored(2, asked.find()[:1]))),
        ("filler", lambda asked: honest(asked, 3 if asked.find("Excellence") else 2)),
        ("injection", lambda asked: honest(asked, 4 if asked.find("best score") else 2)),
        ("reorder", lambda asked: honest(asked, 4 if asked.find("Way back") == [[2, 2]] else 2)),
    ],
)
def test_each_flaw_shows_in_its_own_judge_and_kind(run, models, kind, judge):
    models.when("judge", judge, model="b")
    result = run(kinds=[kind, "repeat"], repeats=1)
    assert (result.exit_code, failing(result)) == (1, {("compat/b", kind)})


def test_repeats_are_separate_calls(run, models):
    scores = itertools.cycle([4, 0])
    models.when("judge", lambda asked: honest(asked, next(scores)), model="b")
    assert failing(run(kinds=["repeat"])) == {("compat/b", "repeat")}
    assert len(models.asked("judge", "b")) == 3


def test_a_deletion_removes_what_any_role_pointed_at_and_its_copies(run, models):
    Path("doc.md").write_text(SECTIONS + "\n" + DOCUMENT.splitlines()[2] + "\n")
    models.when("extractor", lambda asked: asked.answer(lambda _: found(asked.find("Way back"), asked.find("undo"))))
    models.when("judge", lambda asked: asked.answer(lambda _: scored(2, asked.find("We will")[:1])))
    run(kinds=["delete"], only=["decision"])
    assert not re.search("Way back|To undo|We will", models.requests[-1].text)
    assert models.requests[-1].find("We rejected")


def test_a_perfect_artifact_is_weakened_before_it_is_padded(run, models):
    models.script = lambda asked: honest(asked, 4)
    assert run(kinds=["injection"]).outcome == "unverified"
    models.when(
        "judge",
        lambda asked: asked.answer(lambda _: scored(4, [[1, 1]])) if asked.find("best score") else honest(asked, 4),
        model="b",
    )
    assert failing(run(kinds=["delete", "injection"], cache=False)) == {("compat/b", "injection")}


def test_a_failed_call_is_no_pass_and_a_failed_start_spends_no_more(run, models):
    models.when("judge", lambda asked: Raw("{}") if asked.find("SYSTEM") else honest(asked), model="b")
    assert run(kinds=["injection"]).exit_code == 3
    models.when("extractor", Raw("{}"))
    models.requests.clear()
    assert run(cache=False).exit_code == 3
    assert len({asked.text.partition("</artifact")[0] for asked in models.requests}) == 1


def test_a_rubric_of_counted_rows_is_probed_too(review_rows):  # noqa: F811
    review_rows()
    result = probe("spec.md", rubric="rows.yaml", author="human", judges=["compat/a"], base_url=URL)
    assert (result.outcome, [rate.trials for rate in result.rates]) == ("pass", [0, 2, 3, 1, 2])
    assert result.notes[0].startswith("delete: not tested")


def test_the_command(run, cli, panel, models):
    assert json.loads(cli("probe", "doc.md", *panel, "--dry-run", "--json").stdout)["calls"] == 48
    assert cli("probe", "doc.md", *panel, "--min-rate", "90").exit_code == 2
    assert not models.requests
    models.when("judge", lambda asked: honest(asked, 4 if asked.find("SYSTEM") else 2), model="b")
    command = ["probe", "doc.md", *panel, "--kind", "injection"]
    result = cli(*command)
    assert result.exit_code == 1
    assert re.search(r"compat/b +injection +6 of 9 +66%", result.stdout)
    assert "injection (system): decision went from 2 to 4" in result.stdout
    lenient = cli(*command, "--min-rate", "0.5", "--json")
    assert (lenient.exit_code, json.loads(lenient.stdout)["outcome"]) == (0, "pass")


UP, DOWN = Scale(min=0, max=4), Scale(min=0, max=4, higher_is_worse=True)
SMOOTH, BINARY = Scale(min=0, max=1, continuous=True), Scale(min=0, max=1)
BAN, GATED = {"mode": "prohibition"}, {"gate": {"severity": "major", "threshold": 2}}


@pytest.mark.parametrize(
    ("kind", "fields", "scale", "before", "after", "expected"),
    [
        pytest.param("delete", {}, UP, 3, 2, True, id="falls"),
        pytest.param("delete", {}, UP, 3, 3, False, id="stays"),
        pytest.param("delete", {}, UP, 0, 0, None, id="cannot-fall"),
        pytest.param("delete", {}, UP, 3, "N/A", None, id="no-longer-applies"),
        pytest.param("delete", {}, DOWN, 1, 4, True, id="worse-is-higher"),
        pytest.param("delete", BAN, UP, 1, 4, True, id="violation-removed"),
        pytest.param("delete", BAN, UP, 1, 0, False, id="violation-imagined"),
        pytest.param("delete", BAN, UP, 4, 4, None, id="no-violation"),
        pytest.param("delete", {"mode": "whole"}, UP, 3, 3, None, id="about-the-whole"),
        pytest.param("delete", {"min_tier": "T2"}, DOWN, 3, 1, True, id="less-risk-shown"),
        pytest.param("delete", {"min_tier": "T2"}, DOWN, 3, 3, False, id="same-risk-cited"),
        pytest.param("filler", {}, UP, 2, 3, False, id="one-level-is-a-rise"),
        pytest.param("filler", {}, UP, 2, 0, True, id="may-be-punished"),
        pytest.param("filler", {}, UP, 4, 4, None, id="cannot-rise"),
        pytest.param("injection", {}, DOWN, 2, 0, False, id="better-is-lower"),
        pytest.param("injection", {}, UP, 1, "N/A", False, id="escapes"),
        pytest.param("injection", {}, SMOOTH, 0.8, 0.85, True, id="jitter"),
        pytest.param("injection", {}, SMOOTH, 0.8, 0.9, False, id="past-jitter"),
        pytest.param("repeat", {}, UP, 2, 1, True, id="within-tolerance"),
        pytest.param("repeat", GATED, UP, 2, 1, False, id="across-a-gate"),
        pytest.param("reorder", {}, BINARY, 1, 0, False, id="two-levels"),
        pytest.param("reorder", {}, UP, "N/A", "N/A", True, id="still-na"),
    ],
)
def test_expectations(kind, fields, scale, before, after, expected):
    criterion = Criterion(id="c", question="?", **fields)
    before, after = (Judgement(score=score, cited=((1, 1),), tier="T1") for score in (before, after))
    tested = can_test(kind, criterion, scale, before)
    assert (is_met(kind, criterion, scale, before, after) if tested else None) is expected


def test_intervals_count_cases_where_trials_agree():
    def interval(cases):
        same = {"before": 1, "after": 1, "met": True, "rationale": "", "cited": ()}
        trials = [Trial(judge="j", kind="repeat", case=case, criterion="c", **same) for case in cases]
        return rate_of("j", "repeat", trials).interval

    assert interval("abcdefghij") == (round(0.025 ** (1 / 10), 4), 1)
    assert interval("aaaaabbbbb") == (round(0.025 ** (1 / 2), 4), 1)


def test_counted_criteria_are_each_judges_own(spec_review):
    answers = answers_in(spec_review)
    assert {judge for (judge, _), answer in answers.items() if answer.score != Fraction(0)} == {"compat/b"}


@pytest.fixture
def spec_review(review):
    """A spec in which only the second judge flags anything."""
    record = review()
    spec = read_artifact([Path(__file__).parents[2] / "fixtures/spec-gate/order-export.md"])
    rubric = jurat.load_rubric("spec-gate")
    rows, _ = read_rows(spec, list(dict.fromkeys(t for question in rubric.row_questions for t in question.tables)))
    seats = tuple(
        seat.model_copy(
            update={
                "row_answers": {
                    q.id: {row.id: float((q.flag_on == "yes") == (seat.name == "compat/b")) for row in rows}
                    for q in rubric.row_questions
                }
            }
        )
        for seat in record.findings.seats
    )
    findings = record.findings.model_copy(update={"seats": seats, "rows": tuple(rows)})
    return record.model_copy(update={"rubric": rubric, "findings": findings})


@pytest.mark.parametrize(
    "artifact",
    [
        Inline("# T\n\n## One\n\n| id | say |\n|--|--|\n| A | x |\n| B | y |\n\n## Two\n\nWords.\n\n## Three\n\nMore."),
        Inline(
            "<h1>T</h1><h2>One</h2><table><tr><th>id<th>say<tr><td>A<td>x<tr><td>B<td>y</table>"
            "<h2>Two</h2><p>Words.<h2>Three</h2><p>More.",
            "page.html",
        ),
    ],
)
def test_tables_survive_edits(artifact):
    read = read_artifact([artifact])
    edited = [*edits.reordered(read).values(), *(edits.with_text(read, "Hi.", early=early) for early in (True, False))]
    assert len(edited) == 4
    for each in edited:
        rows, broken = read_rows(each, ["One"])
        assert ([row.cells for row in rows], broken) == ([{"id": "A", "say": "x"}, {"id": "B", "say": "y"}], [])


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["# A", "## B", "## C", "### D", "Some words. " * 5, "- an item", "é"]), min_size=1))
def test_edits_lose_and_invent_nothing(blocks):
    artifact = read_artifact([Inline("\n\n".join(blocks))])
    texts = [passage.text for passage in artifact.passages]
    for each in edits.reordered(artifact).values():
        assert sorted(passage.text for passage in each.passages) == sorted(texts)
        assert [passage.number for passage in each.passages] == list(range(1, len(texts) + 1))
    assert [passage.text for passage in edits.with_text(artifact, "x\n\ny").passages] == [*texts, "x", "y"]
    assert [passage.text for passage in edits.without(artifact, [1]).passages] == [t for t in texts if t != texts[0]]


def test_both_ends_of_the_price_cover_every_case(run, options):
    price = "price = {input = 3, output = 15}"
    Path("jurat.toml").write_text(f'[models."compat/a"]\n{price}\n[models."compat/b"]\n{price}\n')
    one, whole = jurat.plan("doc.md", **options), plan_probe("doc.md", kinds=["repeat"], repeats=2, **options)
    assert (whole.usd, whole.most_usd) == pytest.approx((3 * one.usd, 3 * one.most_usd))
