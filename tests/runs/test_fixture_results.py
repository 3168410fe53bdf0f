"""Repeats, baselines, failures by category, JUnit and the pytest plugin."""

import json
import random
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jurat.report.junit import JUnitCase, junit
from jurat.runs.fixtures.baseline import changes_in
from tests.support.fixture_files import write
from tests.support.pytest_runs import run_pytest
from tests.support.replies import sound


@pytest.fixture
def live(cli, models):
    """Run `jurat test` with one judge, who gives these scores in turn."""

    def run(scores, *arguments, mode="--live"):
        turn = count()
        models.when("judge", lambda asked: sound(asked, scores[next(turn) % len(scores)]))
        return cli("test", mode, "--judge", "compat/a", "--base-url", models.url, *arguments)

    return run


def test_repeats_are_separate_calls_and_replay_with_their_flip_rate(live, cli, models):
    write(judges=None)
    assert live([4, 4, 0, 4], "--repeats", 4, mode="--record").exit_code == 1
    assert len(models.requests) == 12
    report = json.loads(cli("test", "--json").stdout)
    assert report["flip_rate"] == 0.25
    assert [run["record"]["status"] for run in report["fixtures"][0]["runs"]] == [
        "accept",
        "accept",
        "reject",
        "accept",
    ]


def test_a_baseline_excuses_noise_and_nothing_else(live, cli):
    write(repeats=5)
    assert live([4], "--save-baseline", "base.json").exit_code == 0
    noise = live([4, 4, 4, 4, 0], "--baseline", "base.json", "--junit", "out.xml")
    assert (
        noise.exit_code == 0
        and "may be chance: fixtures/one.yaml, as expected in 5 of 5 runs before, and 4 of 5 now" in noise.output
    )
    assert ElementTree.parse("out.xml").getroot().get("failures") == "0"
    saved = Path("base.json").read_bytes()
    worse = live([0], "--baseline", "base.json", "--save-baseline", "base.json")
    assert worse.exit_code == 1 and "1 regression" in worse.output and Path("base.json").read_bytes() == saved
    assert cli("test", "--baseline", "base.json").exit_code == 1  # stale
    write("new.yaml", expect="fail")
    assert live([4], "--baseline", "base.json").exit_code == 1


def test_one_run_against_one_is_too_few_to_excuse_a_failure(live):
    write()
    live([4], "--save-baseline", "base.json")
    run = live([0], "--baseline", "base.json")
    assert run.exit_code == 1 and "too few runs" in run.output


def test_ten_broken_fixtures_in_two_hundred_are_a_regression():
    overall, _ = changes_in({n: ((1, 1), (int(n >= 10), 1)) for n in range(200)})
    assert (overall.is_regression, overall.p_value) == (True, pytest.approx(2 / 1024))


def test_steady_fixtures_do_not_hide_one_that_always_fails_now():
    _, each = changes_in({n: ((4, 4), (4 * bool(n), 4)) for n in range(200)})
    assert [name for name, change in each.items() if change.is_regression] == [0]


@pytest.mark.parametrize(("fixtures", "runs"), [(1, 3), (1, 10), (20, 1), (20, 5)])
def test_noise_alone_seldom_shows_as_a_regression(fixtures, runs):
    chance = random.Random(0)

    def tally():
        return (sum(chance.random() < 0.7 for _ in range(runs)), runs)

    trials = [changes_in({n: (tally(), tally()) for n in range(fixtures)}) for _ in range(300)]
    assert sum(any(c.is_regression for c in (overall, *each.values())) for overall, each in trials) <= 15


def test_failures_are_grouped_across_runs_and_a_replay_is_not_counted_again(live, cli):
    write(judges=None)
    write("meant.yaml", judges=None, expect="fail")
    live([0])
    live([0], mode="--record")
    for _ in range(2):
        run = cli("test", "--failures-only", "--report-only")
        assert run.exit_code == 0 and "meant.yaml" not in run.output
        assert "delivery: 2 reviews of 1 fixture\n    [ ] rollback, recurring (2 times): Say more." in run.output


def test_junit_tells_failures_from_errors(live):
    write("a.yaml")
    write("b.yaml", expect="fail")
    write("c.yaml", rubric="gone.yaml")
    assert live([4], "--junit", "out/junit.xml").exit_code == 2
    root = ElementTree.parse("out/junit.xml").getroot()
    assert [root.get(total) for total in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert "# Move orders to PostgreSQL" in root.find("testcase/failure").text


@given(st.text(st.characters(exclude_categories=())) | st.just("]]>\x00\x1b\ufffe\ud800<&"))
def test_any_text_gives_well_formed_junit(text):
    root = ElementTree.fromstring(junit("suite", [JUnitCase(text, text, "failure", text, text)]))
    assert len(root.find("testcase/failure").text or "") == len(text)


OWN_TESTS = """
import pytest

@pytest.mark.parametrize("word", ["sound", "Sound", "weak"])
def test_answer(assert_review, word):
    keys = {"rubric": "rubric.yaml", "author": "human", "judges": "compat/a"}
    assert assert_review(text=f"A {word} plan.", **keys).outcome == "pass"
"""


def test_pytest_records_and_replays_fixtures_and_assertions_under_xdist(models):
    write("one.fixture.yaml")
    Path("test_own.py").write_text(OWN_TESTS)
    models.when("judge", lambda asked: sound(asked, 0 if asked.find("weak") else 4))
    run_pytest("--jurat-record", f"--jurat-base-url={models.url}")
    assert len(list(Path().rglob("*.recording.json"))) == 4
    models.requests.clear()
    run = run_pytest("-p", "xdist", "-n", "2")
    assert "1 failed, 3 passed" in run.stdout and '> "A weak plan." (output.md, line 1)' in run.stdout
    assert not models.requests


def test_the_plugin_leaves_other_projects_alone(project):
    Path("fixtures").mkdir()
    Path("fixtures/user.fixture.yaml").write_text("input: 1\nexpect: 2\nauthor: me\nsubject: sums\n")
    Path("evals.yaml").write_text("rubric: Be kind.\nexpected: Hello\nauthor: me\n")
    Path("cases.yaml").write_text("rubric: Be kind.\nexpect: Hello\n")
    Path("test_own.py").write_text(
        "import sys\ndef test_it():\n    assert not {'pydantic', 'yaml', 'jurat.engine.job'} & set(sys.modules)\n"
    )
    assert "1 passed in" in run_pytest().stdout
    Path("empty").mkdir()
    assert "holds no fixture" in run_pytest("-o", "jurat_fixtures=empty").stderr
