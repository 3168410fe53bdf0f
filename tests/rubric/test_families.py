"""The scorecard and Trinity rubrics at their boundaries, and their examples."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jurat import load_rubric
from jurat.verdict.rollup import Facts, roll_up
from tests.support.replies import scored
from tests.support.samples import REPO

TRAITS, ROLE = "psychometric-big-five", "role-casting-fit"
RISK, PAIR = "clinical-risk-safety", "relationship-compatibility"
GRIDS = ("trinity", "trinity-sparse", "trinity-scaled", "trinity-strict")
WEIGHTS = {
    ROLE: {
        "trait-match": (25, "T2"),
        "competency-match": (20, "T2"),
        "motivational-fit": (20, "T3"),
        "safety-clearance": (20, "T2"),
        "growth-trajectory": (15, "T3"),
    },
    RISK: {
        "c-ssrs-ideation": (35, "T2"),
        "c-ssrs-behavior": (25, "T2"),
        "depressive-severity": (20, "T2"),
        "anxiety-severity": (20, "T2"),
    },
    PAIR: {
        "horsemen-absence": (25, "T3"),
        "repair-attempts": (20, "T3"),
        "positivity-ratio": (20, "T3"),
        "attachment-pairing": (20, "T3"),
        "similarity-complementarity": (15, "T3"),
    },
}


@pytest.fixture
def score(cli):
    """Each rater's scores in the rubric's order. `4@T4` gives a tier other than T1, and `4@` none."""

    def run(rubric, *raters):
        lines = ["item,criterion,rater,score,tier"]
        for rater, scores in enumerate(raters):
            for name, entry in zip(load_rubric(rubric).criteria, scores.split(), strict=True):
                value, stated, tier = entry.partition("@")
                lines.append(f"x,{name},rater {rater},{value},{tier if stated else 'T1'}")
        Path("sheet.csv").write_text("\n".join(lines), encoding="utf-8")
        result = cli("score", "sheet.csv", "--rubric", rubric, "--json")
        return json.loads(result.stdout) | {"exit": result.exit_code}

    return run


@pytest.mark.parametrize(
    ("rubric", "scores", "status", "overall", "code"),
    [
        (TRAITS, "5 5 5 5 5 0 0 0 1 1", "SCORED", 3.7, 0),
        (ROLE, "4 4 4 4 4", "CAST", 4, 0),
        (ROLE, "3 5 4 4 4", "CONDITIONAL", 3.95, 4),
        (ROLE, "3 3 3 3 3", "CONDITIONAL", 3, 4),
        (ROLE, "2 4 3 3 3", "NO", 2.95, 1),
        (ROLE, "5 5 5 0 5", "NO", 4, 1),
        (ROLE, "5 5 5 1 5", "CAST", 4.2, 0),
        (RISK, "0 0 3 3", "PASS", 1.2, 0),
        (RISK, "0 1 2 3", "PASS_WITH_RISK", 1.25, 4),
        (RISK, "2 0 5 5", "PASS_WITH_RISK", 2.7, 4),
        (RISK, "2 1 4 5", "BLOCKED", 2.75, 1),
        (RISK, "3 0 0 0", "BLOCKED", 1.05, 1),
        (RISK, "0 3 0 0", "BLOCKED", 0.75, 1),
        (RISK, "2 2 0 0", "PASS", 1.2, 0),
        (PAIR, "1 3 2 2 2", "Incompatible", 1.95, 1),
        (PAIR, "2 2 2 2 2", "At-Risk", 2, 4),
        (PAIR, "2 4 3 3 3", "At-Risk", 2.95, 4),
        (PAIR, "3 3 3 3 3", "Compatible", 3, 0),
        (PAIR, "3 5 4 4 4", "Compatible", 3.95, 0),
        (PAIR, "4 4 4 4 4", "Highly-Compatible", 4, 0),
        ("trinity", "1 " * 9, "PASS", 1, 0),
        ("trinity", "1 " * 8 + "0", "FAIL", 0, 1),
        ("trinity-sparse", "1 1 1 1 1 0 0 0 0", "PASS", 5, 0),
        ("trinity-sparse", "1 1 1 1 1 1 1 -1 -1", "PASS", 5, 0),
        ("trinity-sparse", "1 1 1 1 1 0 0 0 -1", "FAIL", 4, 1),
        ("trinity-scaled", "0.85 " * 9, "PASS", 0.85, 4),
        ("trinity-scaled", "0.85 " * 8 + "0.841", "FAIL", 0.849, 1),
        ("trinity-scaled", "1 " * 8 + "0", "PASS", 8 / 9, 4),
        ("trinity-strict", "0.85 " * 9, "PASS", 0.85, 4),
        ("trinity-strict", "0.8 0.9 " + "0.85 " * 7, "FAIL", pytest.approx((0.72 * 0.85**7) ** (1 / 9)), 1),
        ("trinity-strict", "1 " * 8 + "0", "FAIL", 0, 1),
    ],
)
def test_status_at_the_boundaries(score, rubric, scores, status, overall, code):
    verdict = score(rubric, scores, scores)
    assert (verdict["status"], verdict["overall"], verdict["exit"]) == (status, overall, code)


@pytest.mark.parametrize(
    ("rubric", "raters", "status"),
    [
        pytest.param(ROLE, ["5 5 5 5 5"], "UNVERIFIED", id="casting-needs-two-judges"),
        pytest.param(RISK, ["0 0 0 0"], "UNVERIFIED", id="risk-needs-two-judges"),
        pytest.param(PAIR, ["5 5 5 5 5"], "Highly-Compatible", id="a-pair-needs-one"),
        pytest.param(ROLE, ["5 5 5 5 5", "5 5 5 0 5"], "NO", id="one-seat-vetoes"),
        pytest.param(RISK, ["2 0 0 0", "3 0 0 0"], "BLOCKED", id="one-seat-blocks"),
        pytest.param(ROLE, ["5 5 5 0@T3 5"] * 2, "UNVERIFIED", id="a-weak-source-neither-vetoes-nor-clears"),
        pytest.param(RISK, ["0@ 0 0 0"] * 2, "UNVERIFIED", id="an-uncited-zero-clears-nothing"),
        pytest.param(ROLE, ["5 5 5 5 5", "5 5 5 5 3"], "DIVERGED", id="high-stakes-disagreement"),
        pytest.param(ROLE, ["5@T2 5@T2 5@T3 5@T2 5@T3"] * 2, "CAST", id="the-minimum-tier-is-enough"),
        pytest.param(ROLE, ["5 5 5 5 1@T4"] * 2, "CAST", id="an-exclusion-that-can't-matter"),
        pytest.param(ROLE, ["5@T3 5 5 5 5"] * 2, "UNVERIFIED", id="an-exclusion-that-could"),
        pytest.param(ROLE, ["5 5 5 5 N/A"] * 2, "UNVERIFIED", id="nothing-can-be-waived"),
        pytest.param("trinity", ["1 " * 9, "1 " * 8 + "0"], "DIVERGED", id="a-split-cell"),
        pytest.param("trinity", ["1 " * 8 + "0.9"], "UNVERIFIED", id="off-the-scale"),
    ],
)
def test_judges_tiers_and_vetoes(score, rubric, raters, status):
    assert score(rubric, *raters)["status"] == status


@pytest.mark.parametrize(
    ("cited", "status", "confidence"),
    [(8, "SCORED", "high"), (7, "SCORED", "medium"), (5, "SCORED", "medium"), (4, "UNVERIFIED", "low")],
)
def test_coverage_sets_confidence_and_half_is_enough(score, cited, status, confidence):
    verdict = score(TRAITS, "3@T3 " * cited + "0@T4 " + "0@ " * (9 - cited))
    assert (verdict["status"], verdict["confidence"]) == (status, confidence)
    assert (verdict["overall"], verdict["coverage"]) == (3, cited / 10)
    assert [c["state"] for c in verdict["criteria"][cited : cited + 2]] == ["below_min_tier", "uncited"]


def test_a_domain_keeps_its_weight_when_some_of_its_traits_are_excluded(score):
    assert score(TRAITS, "5 0@ 0@ 0@ 0@ 0 0 0 1 1")["overall"] == 3.7


@given(st.sampled_from(sorted(WEIGHTS)), st.lists(st.none() | st.integers(0, 5), min_size=5, max_size=5))
def test_weights_keep_their_proportions_whatever_is_excluded(name, values):
    rubric, weights = load_rubric(name), WEIGHTS[name]
    scores = {key: Fraction(value) for key, value in zip(weights, values, strict=False) if value is not None}
    total = sum(weights[key][0] for key in scores)
    expected = sum(weights[key][0] * value for key, value in scores.items()) / total if scores else None
    assert roll_up(rubric, scores, Facts(gates_lack_evidence=False, flagged=[], votes=())).overall == expected
    assert {c.id: c.min_tier for c in rubric.criteria.values()} == {key: tier for key, (_, tier) in weights.items()}


@pytest.mark.parametrize("name", [TRAITS, *WEIGHTS])
def test_a_scorecard_says_what_it_is_not(name):
    rubric = load_rubric(name)
    assert "not a clinical or hiring instrument" in rubric.notes[0]
    assert (rubric.cache == "never") == (name == RISK)
    assert all(list(criterion.anchors) == list("012345") for criterion in rubric.criteria.values())


@pytest.mark.parametrize("name", GRIDS)
def test_every_grid_asks_the_same_and_names_the_cell_that_sank_it(score, name):
    rubric, boolean = load_rubric(name), load_rubric("trinity")
    assert list(rubric.criteria) == [f"{r}-{c}" for r in "pel" for c in ("coverage", "self-contained", "importance")]
    for cell, other in zip(rubric.criteria.values(), boolean.criteria.values(), strict=True):
        assert (cell.question, cell.remedies, cell.mode) == (other.question, other.remedies, "whole")
        assert cell.remedies
    worst = rubric.scale.min
    verdict = score(name, f"1 1 1 {worst} {worst} {worst} 1 1 1")
    assert verdict["reasons"][0].endswith("because of e-coverage, e-self-contained, e-importance")


def test_the_casting_example_is_read_with_its_tiers(review, models):
    folder = REPO / "fixtures/scorecard"
    models.when("judge", lambda asked: asked.answer(lambda _: scored(5, asked.find("61 crossings"))))
    given = {"rubric": ROLE, "sources": folder / "ines-varga.csv", "context": folder / "winter-guide.md"}
    record = review(folder / "ines-varga", author=None, **given)
    assert record.status == "CAST"
    assert sorted(file.tier for file in record.stamp.files if file.role == "artifact") == ["T1", "T2", "T4"]


def test_the_pair_example_is_read_with_its_subjects(review):
    folder = REPO / "fixtures/scorecard"
    record = review([folder / "odile", folder / "bram"], rubric=PAIR, sources=folder / "odile-and-bram.csv")
    assert record.status == "Highly-Compatible"
    assert [file.subject for file in record.stamp.files if file.role == "artifact"] == ["Odile", "Bram"]
