"""Calibrating on plain verdicts, and the advice that follows."""

import json
import random
import tomllib
from pathlib import Path

import pytest

import jurat
from jurat.artifact.model import Inline
from jurat.calibration.run import calibrate
from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.people.labels import LABELS, label
from jurat.record.calibration import save_calibration
from tests.support.replies import defect, found, scored, sound

BRIEFLY = {"judges": ["compat/a"], "quick": True}
WORDS = [("pass", "fail"), ("Yes", "no "), ("1", "0.0"), ("ACCEPT", "Reject"), ("TRUE", "ｆａｉｌ")]


def judge_by(models, fails, model=None):
    models.when("judge", lambda a: a.answer(lambda _: scored(0 if fails(a) else 4, a.find()[:1])), model=model)


def sheet(rows, name="people.csv"):
    Path(name).write_text("Id,Verdict,Comment\n" + "".join(f"{','.join(row)}\n" for row in rows))
    return name


@pytest.fixture
def reviewed(review, models):
    """Twelve outputs, of which people fail the odd ones, and the judges only those that say `bad`."""
    judge_by(models, lambda asked: asked.find("bad"))
    texts = {f"r{n}": f"Answer {n} is {'bad' if n == 1 else 'sly' if n % 2 else 'good'}." for n in range(12)}
    for name, text in texts.items():
        review(Inline(text, f"{name}.md"), id=name)
    return texts


def test_verdicts_are_read_however_they_are_typed(reviewed, cli):
    sheet((f"R{n}", WORDS[n % 5][n % 2], "") for n in range(12))
    result = cli("calibrate", "--human", "people.csv", "--judges", REVIEWS, "--json")
    said = json.loads(result.stdout)
    assert (result.exit_code, said["verdict"]["confusion"]) == (0, [[1, 5], [0, 6]])
    assert not said["advice"]["may_gate"] and said["advice"]["recommendation"].startswith("No option is shown")
    assert "--try precedents" in cli("calibrate", "--human", "people.csv", "--judges", REVIEWS).stdout
    with pytest.raises(InputError, match="line 3: 'meh' is not a verdict"):
        calibrate(sheet([("r0", "pass", ""), ("r1", "meh", "")]), REVIEWS)


@pytest.mark.parametrize("limit", ["--min-qwk=0.1", "--min-spearman=0.1", "--max-rmse=9"])
def test_plain_verdicts_meet_no_threshold_on_scores(reviewed, cli, limit):
    people = sheet((f"r{n}", ("pass", "fail")[n % 2], "") for n in range(12))
    result = cli("calibrate", "--human", people, "--judges", REVIEWS, "--json", limit)
    (breach,) = json.loads(result.stdout)["breaches"]
    assert result.exit_code == 1 and breach.endswith("of any criterion can't be computed from these scores")


def test_the_gain_from_precedents_is_priced_first_and_measured_on_held_out_rows(reviewed, models, cli):
    sheet((f"r{n}", ("pass", "fail")[n % 2], "Slyness fails." * (n % 2)) for n in range(12))
    judge_by(models, lambda a: a.find("bad") or (a.find("sly") and "Slyness fails." in json.dumps(a.body)))
    command = ("calibrate", "--human", "people.csv", "--judges", REVIEWS, "--try", "precedents", "--json")
    before = len(models.requests)
    asked = cli(*command, "--base-url", models.url)
    assert "The trial takes 12 reviews" in asked.stderr and len(models.requests) == before
    assert json.loads(asked.stdout)["gain"] is None

    gain = json.loads(cli(*command, "--base-url", models.url, "--yes").stdout)["gain"]
    assert (gain["n"], gain["errors_before"], gain["errors_after"], gain["helps"]) == (12, 5, 0, True)
    assert 0 < gain["interval"][0] < gain["difference"] == pytest.approx(5 / 12)


def test_no_guarantee_rests_on_a_label_that_was_a_precedent(review, models):
    judge_by(models, lambda asked: asked.find("bad"))
    rows = [{"id": f"r{n}", "output": f"{n} is {('good', 'bad')[n % 2]}.", "verdict": 1 - n % 2} for n in range(20)]
    Path("labelled.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    for folder, precedents in (("plain", None), ("taught", "labelled.jsonl")):
        for row in rows:
            review(Inline(row["output"]), id=row["id"], out=folder, precedents=precedents, **BRIEFLY)
    plain, taught = (calibrate("labelled.jsonl", folder, tolerate=0.4) for folder in ("plain", "taught"))
    assert plain.advice.may_gate and plain.automation.threshold is not None
    assert taught.verdict.exact == 1 and "20 labels that the judges were shown" in taught.fitness.statement
    assert not taught.advice.may_gate and taught.automation.threshold is None and not taught.advice.toml
    save_calibration(plain.calibration, "fit.json")
    with pytest.raises(InputError, match="made without --precedents"):
        review(calibration="fit.json", precedents="labelled.jsonl", **BRIEFLY)


@pytest.mark.parametrize("old_sheet", [False, True])
def test_labels_belong_to_their_rubric(review, edit_rubric, old_sheet):
    label(review().saved.json, {"decision": 4, "options": 4, "rollback": 4}, by="Ada")
    first = jurat.load_rubric("rubric.yaml").id
    edit_rubric(id="other")
    label(review().saved.json, {"decision": 0, "options": 0, "rollback": 0}, by="Ada")
    if old_sheet:
        LABELS.write_text("".join(",".join(line.split(",")[:8]) + "\n" for line in LABELS.read_text().splitlines()))
    assert [calibrate(LABELS, REVIEWS, rubric=name).criteria["options"].panel.bias for name in (first, "other")] == [
        0,
        4,
    ]
    assert [verdict.outcome for verdict in jurat.score(LABELS, rubric="rubric.yaml").values()] == ["fail"]


def test_the_rubric_is_named_in_any_letter_case(review):
    label(review().saved.json, verdict="pass", by="Ada")
    assert calibrate(LABELS, REVIEWS, rubric=" Small").verdict.n == 1


def test_counting_doubtful_defects_is_advised_only_where_it_helps(review, models, edit_rubric):
    def answer(asked):
        if asked.role == "extractor":
            doubts = [defect(1, "vague")] if asked.find("vague") else []
            return asked.answer(lambda name: found([[1, 1]], defects=doubts if name == "decision" else []))
        return asked.answer(lambda _: scored(4, [[1, 1]], vote="doubtful")) if asked.role == "judge" else sound(asked)

    models.script = answer
    edit_rubric(high_stakes=True)
    for n in range(12):
        review(Inline(f"Answer {n} is {('clear', 'vague')[n % 2]}."), id=f"r{n}", judges=["compat/a"])
    strict = calibrate(sheet((f"r{n}", ("pass", "fail")[n % 2], "") for n in range(12)), REVIEWS)
    assert strict.doubtful.errors_after < strict.doubtful.errors_before and strict.doubtful.helps
    assert any("doubtful_counts: true" in step for step in strict.advice.next_steps)
    lenient = calibrate(sheet((f"r{n}", "pass", "") for n in range(12)), REVIEWS)
    assert not lenient.doubtful.helps and "doubtful_counts" not in str(lenient.advice.next_steps)


def test_outputs_for_one_input_are_one_group(review):
    for n in range(20):
        review(Inline(f"Answer {n}."), id=f"r{n}", input=f"Question {n // 2}?", **BRIEFLY)
    assert calibrate(sheet((f"r{n}", "pass", "") for n in range(20)), REVIEWS).groups == 10


def judges_sheet(wrong, items=300):
    """Each judge errs on this share of the items, independently."""
    chance = random.Random(1).random
    lines = (
        f"i{n},ok,{name},{int((n % 2 == 0) != (chance() < share))}\n"
        for n in range(items)
        for name, share in wrong.items()
    )
    Path("judges.csv").write_text("item,criterion,judge,score\n" + "".join(lines))
    return sheet((f"i{n}", ("pass", "fail")[n % 2], "") for n in range(items))


def test_the_cheapest_that_is_fit_is_recommended_with_its_lines(project):
    advice = calibrate(judges_sheet({"sharp": 0.01, "dull": 0.3, "blind": 0.5}), "judges.csv", scale="0-1").advice
    assert [option.name for option in advice.options if option.recommended] == ["sharp alone"]
    assert tomllib.loads(advice.toml) == {"panel": {"judges": ["sharp"]}} and advice.weakest_judge == "blind"
    assert {option.kind for option in advice.options} == {"current", "judge", "panel"}


@pytest.mark.parametrize(("items", "least", "why"), [(64, 1, "so it needs more labels."), (300, 2, "--min-judges")])
def test_a_judge_as_good_as_the_panel_is_told_why_it_may_not_gate(project, items, least, why):
    advice = calibrate(judges_sheet({"a": 0, "b": 0}, items), "judges.csv", scale="0-1", min_judges=least).advice
    assert [option.meets for option in advice.options] == ["fit", "no", "no"]
    assert '"a alone" did as well' in advice.recommendation and why in advice.recommendation


def test_an_unfit_panel_gets_one_answer(shared):
    basse = shared / "data" / "basse"
    result = calibrate(basse / "human.csv", basse / "judges.csv", items=basse / "items.jsonl", scale="1-5")
    assert not result.advice.may_gate and result.advice.recommendation.startswith("No option is shown")
    assert result.cascade is None and result.automation.statement.startswith("No pass can stand")
    assert result.advice.weakest_criterion == "relevance"


def test_an_unverified_review_gives_a_trial_no_verdict(review, models, edit_rubric):
    edit_rubric(statuses=[], decision={"gate": None})
    for n in range(4):
        review(Inline(f"Answer {n}."), id=f"r{n}")
    models.when("challenger", "garbage")
    people = sheet((f"r{n}", "pass", "") for n in range(4))
    gain = calibrate(people, REVIEWS, tries="precedents", base_url=models.url).gain
    assert (gain.errors_before, gain.errors_after) == (0, 4)
