"""`jurat calibrate` on sheets."""

import csv
import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from jurat import InputError
from jurat.calibration.run import calibrate
from jurat.record.calibration import load_calibration
from jurat.verdict.calibration import Answer
from tests.support.samples import REPO

CRITERIA = ("Clear prose", "depth")
SHEETS = ("--human", "human.csv", "--judges", "judges.csv", "--scale", "1-5")


def write(name, header, rows, **dialect):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows([header.split(","), *rows])


def sheets(people, judges):
    write("human.csv", "item,criterion,rater,score", people)
    write("judges.csv", "item,criterion,judge,score", judges)


def simulate(items=40, labelled=None, harsh=0.8, noise=0.4):
    """Two raters, and two harsh judges."""
    random, people, judges = np.random.default_rng(0), [], []

    def level(value):
        return int(np.clip(round(value + random.normal(0, noise)), 1, 5))

    for item, quality in enumerate(random.normal(3.2, 1.1, items)):
        for name in CRITERIA:
            people += [(f"i{item}", name, who, level(quality)) for who in ("ann", "bo") if item < (labelled or items)]
            judges += [(f"i{item}", name, who, level(quality - harsh)) for who in ("gpt-5", "claude")]
    sheets(people, judges)
    return people, judges


def verdicts(pairs):
    """From (people, judge) pairs on a scale of 0 to 1."""
    sheets(*([(f"i{n}", "ok", "x", pair[side]) for n, pair in enumerate(pairs)] for side in (0, 1)))
    return calibrate("human.csv", "judges.csv", scale="0-1")


def run(**settings):
    return calibrate("human.csv", "judges.csv", **{"scale": "1-5"} | settings)


def test_the_figures_worked_by_hand(project):
    people, judge = [1, 2, 4, 5, 3], [2, 4, 2, 5, 9]
    sheets([(n, "c", "ann", s) for n, s in enumerate(people)], [(n, "c", "j", s) for n, s in enumerate(judge)])
    result = run()
    a = result.criteria["c"].judges["j"]
    assert (a.n, a.unverified, a.false_passes, a.false_fails, result.counts["off_scale"]) == (4, 1, 1, 1, 1)
    assert (a.exact, a.adjacent, a.rmse, a.bias) == (0.25, 0.5, 1.5, 0.25)
    assert (a.qwk, a.spearman) == pytest.approx((1 - 2.25 / 4.25, 3 / 22.5**0.5))
    assert a.confusion[1] == (0, 0, 0, 1, 0)
    assert result.criteria["c"].constant_rmse == pytest.approx(2.5**0.5)
    assert run(keep_off_scale=True).criteria["c"].judges["j"].rmse == 3


@pytest.mark.parametrize("name", ["hanna", "basse", "llm-rubric", "devai", "published"])
def test_reference_values_are_reproduced(shared, name):
    script, data = runpy.run_path(REPO / "benchmarks/calibration.py"), shared / "data"
    gaps = list(script["published_gaps"](data) if name == "published" else script["reference_gaps"](data, name))
    assert len(gaps) >= 8
    assert np.abs(gaps).max() < 0.0001


def test_a_saved_fit_brings_other_items_closer_to_people(cli):
    people, _ = simulate(80)
    write("human.csv", "item,criterion,rater,score", people[:120])
    result = json.loads(cli("calibrate", *SHEETS, "--save", "fit.json", "--json").stdout)
    assert result["fit"]["accepted"] and result["criteria"]["depth"]["human_alpha"] > 0.6
    assert result["criteria"]["depth"]["judges"]["claude"].keys() >= {"rmse", "spearman", "qwk"}
    assert {each["item"] for each in result["next_to_label"]} <= {f"i{n}" for n in range(30, 80)}
    header, *rows = csv.reader(cli("calibrate", "--apply", "fit.json", "--judges", "judges.csv").stdout.splitlines())
    fitted = {(item, name): float(score) for item, name, score in rows}
    assert (header, len(fitted)) == (["item", "criterion", "score"], 160)
    assert np.sqrt(np.mean([(fitted[item, name] - score) ** 2 for item, name, _, score in people[120:]])) < 0.65


def test_a_fit_that_does_not_beat_the_panel_is_declined(project):
    simulate(harsh=0, noise=0)
    result = run()
    assert (result.fit.accepted, result.criteria["depth"].fitted) == (False, None)
    assert result.calibration.apply({"depth": {"gpt-5": Answer(2), "claude": Answer(3)}})["depth"].score == 2.5


def test_the_author_changes_no_fit_and_shows_favour_and_length_bias(project):
    people, judges = simulate(60, harsh=0)
    own = {f"i{n}": n % 2 for n in range(60)}
    sheets(people, [(i, c, j, min(5, s + own[i] * (j == "claude"))) for i, c, j, s in judges])
    lines = [
        {"id": i, "author": "Claude Opus" if kin else "human", "text": "x" * (9 + 90 * kin)} for i, kin in own.items()
    ]
    Path("items.jsonl").write_text("\n".join(map(json.dumps, lines)))
    result = run(items="items.jsonl")
    assert result.calibration == run().calibration
    assert result.judge_bias["claude"].own_family.interval[0] > 0.5
    assert result.judge_bias["claude"].length.clear and not result.judge_bias["gpt-5"].length.clear


def test_a_judge_that_passes_everything_is_not_flattered(cli):
    result = verdicts([(1, 1)] * 95 + [(0, 1)] * 5 + [(1, "error")] * 2)
    assert (result.verdict.exact, result.verdict.qwk, result.fitness.status) == (0.95, 0, "unfit")
    shown = cli("calibrate", *SHEETS[:-1], "0-1", "--require-fit")
    assert shown.exit_code == 1
    for words in ("95% of 100 verdicts", "kappa 0.00", "failed 5 of its 100 passes", "2 unverified"):
        assert words in shown.stdout


def test_the_labels_asked_for_are_enough(cli):
    few = verdicts([(1, 1), (0, 0)] * 6)
    assert few.fitness.status == "too_few_labels"
    assert cli("calibrate", *SHEETS[:-1], "0-1", "--require-fit").exit_code == 3
    enough = verdicts([(1, 1), (0, 0)] * (7 + few.fitness.more_labels // 2))
    assert (enough.fitness.status, enough.automation.share_of_passes) == ("fit", 1)
    assert verdicts([(1, 1)] * 200).fitness.status == "too_few_labels"


@pytest.mark.parametrize(
    ("sampled", "picked", "unmarked", "marked"),
    [
        pytest.param([], [(1, 1), (0, 0)] * 40, "fit", "too_few_labels", id="all-picked"),
        pytest.param([(1, 1), (0, 0)] * 6, [(1, 1), (0, 0)] * 40, "fit", "too_few_labels", id="easy-ones-picked"),
        pytest.param([(1, 1), (0, 0)] * 40, [(0, 1)] * 20, "unfit", "fit", id="hard-ones-picked"),
        pytest.param([(0, 1)] * 20, [(1, 1), (0, 0)] * 400, "fit", "unfit", id="errors-diluted"),
    ],
)
def test_only_the_random_sample_says_whether_it_is_fit(project, sampled, picked, unmarked, marked):
    assert verdicts(picked + sampled).fitness.status == unmarked
    Path("items.jsonl").write_text("".join(f'{{"id": "i{n}", "picked": true}}\n' for n in range(len(picked))))
    result = run(scale="0-1", items="items.jsonl")
    assert (result.fitness.status, result.advice.may_gate) == (marked, marked == "fit")
    assert f"That leaves out {len(picked)} picked items." in result.fitness.statement


@pytest.mark.parametrize(
    ("limit", "code"),
    [
        ("--min-kappa=0.1", 0),
        ("--min-kappa=0.99", 1),
        ("--max-rmse=0.2", 1),
        ("--max-rmse=nan", 1),
        ("--min-qwk=0.2", 0),
    ],
)
def test_thresholds_fail_a_run(cli, limit, code):
    simulate(9)
    assert cli("calibrate", *SHEETS, limit).exit_code == code


def test_every_shape_of_sheet_gives_the_same_result(project):
    people, judges = simulate(9)
    expected = run().criteria
    score = {row[:3]: row[3] for row in people + judges}
    items = [f"i{n}" for n in range(9)]
    book = openpyxl.Workbook()
    for row in [["Scores"], ["Item", "Rater", "CLEAR PROSE", "Depth", "Comment"]]:
        book.active.append(row)
    for item, who in ((item, who) for item in items for who in ("ann", "bo")):
        book.active.append([item, who, *(score[item, name, who] for name in CRITERIA), "fine"])
    book.save("human.xlsx")
    assert calibrate("human.xlsx", "judges.csv", scale="1-5").criteria == expected
    by_rater = [(i, c, f"{score[i, c, 'ann']},0", score[i, c, "bo"]) for i in items for c in CRITERIA]
    write("human.csv", "ID,criterion,Ann,Bo", by_rater, delimiter=";")
    write("judges.csv", "score,model,criterion,item", [row[::-1] for row in judges])
    assert run().criteria == expected


def test_a_later_label_replaces_an_earlier_one(project):
    sheets([], [("a", "c", "j", 4)])
    write(
        "human.csv",
        "item,criterion,rater,score,date",
        [("a", "c", "x", 4, "2026-02-01"), ("a", "c", "X", 1, "2026-01-01")],
    )
    assert run().criteria["c"].panel.rmse == 0


def test_low_scores_may_be_the_good_ones(project):
    sheets([("a", "c", "x", 5)], [("a", "c", "j", 1)])
    assert (run().verdict.false_passes, run(higher_is_worse=True).verdict.false_passes) == (0, 1)


def test_a_criterion_that_nobody_labelled_is_left_alone(project):
    people, judges = simulate()
    sheets([row for row in people if row[1] == "depth"], judges)
    result = run()
    estimate = result.calibration.apply({name: {"gpt-5": Answer(2), "claude": Answer(3)} for name in CRITERIA})
    assert (estimate["Clear prose"].score, estimate["Clear prose"].error, result.verdict.n) == (2.5, None, 40)
    assert estimate["depth"].interval[0] < estimate["depth"].score > 3


@pytest.mark.parametrize("limit", ["--min-qwk=0.1", "--min-spearman=0.1", "--max-rmse=9"])
def test_a_criterion_that_nobody_labelled_meets_no_threshold(cli, limit):
    people, judges = simulate(9)
    sheets([row for row in people if row[1] == "depth"], judges)
    result = cli("calibrate", *SHEETS, "--json", limit)
    assert result.exit_code == 1
    (breach,) = json.loads(result.stdout)["breaches"]
    assert breach.endswith("of Clear prose can't be computed from these scores")


@pytest.mark.parametrize(
    ("people", "settings", "cause"),
    [
        ([("a", "c", "x", "good")], {}, "line 2 has 'good' for a score"),
        ([("b", "c", "x", 3)], {}, "no item has both"),
        ([("a", "c", "x", 3)], {"scale": None}, "--scale 1-5"),
        ([("a", "c", "x", 3)], {"scale": "5-1"}, "min must be below max"),
        ([("a", "c", "x", 3)], {"pass_at": 7}, "off the scale"),
        ([("a", "c", "x", 3)], {"tolerate": 5}, "between 0 and 1"),
        ([("a", "c", "x", 3)], {"tolerate": 1e-320}, "between 0 and 1"),
        ([("a", "c", "x", 3)], {"confidence": 1 - 1e-16}, "to under 1"),
        ([("a", "c", "x", 3)], {"first": ["k"]}, "k is not one of j"),
    ],
)
def test_bad_input_names_its_cause(project, people, settings, cause):
    sheets(people, [("a", "c", "j", 3)])
    with pytest.raises(InputError, match=cause):
        run(**settings)


def test_a_score_too_large_to_square_is_unreadable(cli):
    sheets([("a", "c", "x", 3), ("b", "c", "x", 2)], [("a", "c", "j", 3), ("b", "c", "j", "1e308")])
    assert json.loads(cli("calibrate", *SHEETS, "--keep-off-scale", "--json").stdout)["counts"]["unreadable"] == 1


def test_no_input_is_overwritten_and_no_other_panel_is_fitted(cli):
    _, judges = simulate(9)
    assert cli("calibrate", *SHEETS, "--save", "human.csv").exit_code == 2
    cli("calibrate", *SHEETS, "--save", "fit.json")
    write("judges.csv", "item,criterion,judge,score", [(i, c, j.replace("5", "6"), s) for i, c, j, s in judges])
    refused = cli("calibrate", "--apply", "fit.json", "--judges", "judges.csv")
    assert (refused.exit_code, refused.stdout) == (2, "") and "not gpt-6" in refused.stderr
    Path("fit.json").write_text(Path("fit.json").read_text().replace('"format_version": 1', '"format_version": 2'))
    with pytest.raises(InputError, match="Upgrade"):
        load_calibration("fit.json")


def test_names_stay_text_in_the_page_and_the_sheet(cli):
    sheets([("=1+1", "<b>c", "x", 1)], [("=1+1", "<b>c", "<img src=x>", 5)])
    cli("calibrate", *SHEETS, "--save", "fit.json")
    page = Path(".jurat/calibration.html").read_text(encoding="utf-8")
    assert "&lt;img src=x&gt;" in page and "<img" not in page and "<b>c" not in page and "<svg" in page
    assert cli("calibrate", "--apply", "fit.json", "--judges", "judges.csv").stdout.endswith("'=1+1,<b>c,5.0\n")


def test_a_review_needs_no_numpy_to_apply_a_calibration():
    subprocess.run(
        [sys.executable, "-c", "import sys, jurat.verdict.calibration; assert 'numpy' not in sys.modules"], check=True
    )
