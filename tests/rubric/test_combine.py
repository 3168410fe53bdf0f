"""Several rubrics at once: all apply, and the strictest verdict stands."""

import json
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jurat
from jurat.rescoring import rescore
from jurat.rubric.combine import combine
from jurat.rubric.rules import faults
from jurat.verdict.decide import decide
from jurat.verdict.findings import Findings, Judgement, Seat
from jurat.verdict.strictest import STRICTEST_FIRST
from tests.support.replies import scored

CHECKLIST = "# {0}\n\n| # | Item |\n|---|---|\n| 1 | {0} is covered |\n"
BUILT_IN = ["trinity", "trinity-sparse", "clinical-risk-safety", "architecture-core", "adr", "psychometric-big-five"]


@pytest.fixture
def both(project):
    for name in ("team", "ticket"):
        Path(f"{name}.md").write_text(CHECKLIST.format(name.title()))
    return ["--rubric", "team.md", "--rubric", "ticket.md"]


@pytest.mark.parametrize("command", ["review", "batch"])
@pytest.mark.parametrize(("failing", "code"), [(0, 1), (1, 1), (None, 0)])
def test_a_failure_under_either_rubric_fails(cli, panel, both, models, command, failing, code):
    names = list(jurat.load_rubric(["team.md", "ticket.md"]).criteria)
    models.when("judge", lambda asked: asked.answer(lambda name: scored(int(names.index(name) != failing), [1])))
    assert (len(names), cli(command, "doc.md", *panel[2:], *both).exit_code) == (2, code)


def test_the_record_goes_stale_with_either_rubric_and_is_rescored_with_both(review, both, models):
    result = review(rubric=["rubric.yaml", Path("ticket.md")])
    assert (len(result.criteria), jurat.validate(result.saved.json).state) == (4, "valid")
    assert "Ticket is covered" in jurat.html(result)
    Path("ticket.md").write_text(CHECKLIST.format("Another"))
    assert jurat.validate(result.saved.json).state == "stale"
    (again,) = rescore(base_url=models.url)
    assert len(jurat.load_record(again.path).criteria) == 4


def test_people_score_both(cli, both):
    first, second = jurat.load_rubric(["team.md", "ticket.md"]).criteria
    Path("sheet.csv").write_text(f"item,criterion,rater,score\nx,{first},ann,Fail\nx,{second},ann,Pass\n")
    assert json.loads(cli("score", "sheet.csv", *both, "--json").stdout)["outcome"] == "fail"


def test_no_choice_of_criteria_drops_a_whole_rubric(review, both):
    with pytest.raises(jurat.InputError, match="no criterion of"):
        review(rubric=["rubric.yaml", "ticket.md"], only=["choice"])


def test_what_two_rubrics_share_is_judged_once():
    core, adr = jurat.load_rubric("architecture-core"), jurat.load_rubric("adr")
    assert combine([core, adr]).criteria.keys() == core.criteria.keys() | adr.criteria.keys()


@pytest.fixture(scope="module")
def pairs():
    return [combine(pair) for pair in permutations(map(jurat.load_rubric, BUILT_IN), 2)]


def test_any_two_make_a_sound_rubric_that_survives_being_stored(pairs):
    for rubric in pairs:
        assert not list(faults(rubric))
    assert jurat.Rubric.model_validate_json(pairs[0].model_dump_json()).hash == pairs[0].hash


@given(st.data())
def test_the_outcome_is_the_stricter_of_those_that_each_gives_alone(pairs, data):
    rubric = data.draw(st.sampled_from(pairs))
    answers = {
        name: Judgement(score=data.draw(st.sampled_from(rubric.scale_of(criterion).levels)), tier="T1")
        for name, criterion in rubric.criteria.items()
    }
    findings = Findings(seats=(Seat(name="ann", kind="person", identity="ann", answers=answers),))
    alone = [decide(part, findings) for part in rubric.parts]
    together = decide(rubric, findings)
    assert together.outcome == min((verdict.outcome for verdict in alone), key=STRICTEST_FIRST.index)
    assert together.human_review.required == any(verdict.human_review.required for verdict in alone)
    assert [result.id for result in together.criteria] == list(rubric.criteria)


@pytest.mark.parametrize(
    "args",
    [
        ["review", "doc.md", "--risk", "high", "--risk=normal"],
        ["review", "doc.md", "--sources", "a.csv", "--sources", "b.csv"],
        ["batch", "doc.md", "--max-usd", "1", "--max-usd", "100"],
        ["compare", "doc.md", "--rubric", "a", "--rubric", "b"],
        ["rubric", "approve", "rubric.yaml", "--by", "ann", "--by", "bo"],
    ],
)
def test_no_repeated_option_is_dropped(cli, args):
    result = cli(*args)
    assert (result.exit_code, "takes one value" in result.output) == (2, True)
