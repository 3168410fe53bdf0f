"""Tiers, subjects and the other settings of scorecards, in a review."""

import sqlite3
from pathlib import Path

import pytest

import jurat


@pytest.fixture
def tiered(edit_rubric):
    edit_rubric(**{name: {"min_tier": "T2"} for name in ("decision", "options", "rollback")})


def state_tier(tier, more=""):
    Path("doc.md").write_text(f"---\ntier: {tier}\n{more}---\n{Path('doc.md').read_text()}")


@pytest.mark.parametrize(("tier", "state"), [("T1", "scored"), ("tier 2", "scored"), ("3", "below_min_tier")])
def test_a_persons_file_states_its_tier(review, tiered, tier, state):
    state_tier(tier)
    result = review()
    assert {c.state for c in result.criteria} == {state}
    assert result.summary.counts[state] == 3


@pytest.mark.parametrize(("author", "more"), [("gpt-6", ""), ("human", "author_model: gpt-6\n")])
def test_a_models_file_cannot_state_its_own_tier(review, tiered, author, more):
    state_tier("T1", more)
    result = review(author=author)
    assert (result.outcome, {c.state for c in result.criteria}) == ("unverified", {"uncited"})
    assert result.coverage == 0 and "uncited" in jurat.markdown(result)


def test_a_manifest_outranks_front_matter_and_is_stamped(review, tiered):
    state_tier("T5")
    Path("sources.csv").write_text("File;Tier\n*.md;t1\n")
    result = review(sources="sources.csv", author="gpt-6")
    assert (result.outcome, result.stamp.files[0].tier) == ("pass", "T1")
    Path("sources.csv").write_text("file,tier\ndoc.md,T4\n")
    assert jurat.validate(result.saved.json).state == "stale"


def test_a_manifests_author_takes_no_role(review):
    Path("sources.csv").write_text("file,author_model\ndoc.md,a\n")
    with pytest.raises(jurat.InputError, match="is the artifact's author"):
        review(sources="sources.csv")


@pytest.mark.parametrize(
    ("rows", "message"),
    [("other.md,T1", "none of the files"), ("doc.md,T9", "not one of"), ("doc.md,1\n*.md,2", "lines 2 and 3")],
)
def test_a_bad_manifest_is_named(review, tiered, rows, message):
    Path("sources.csv").write_text(f"file,tier\n{rows}\n")
    with pytest.raises(jurat.InputError, match=message):
        review(sources="sources.csv")


def test_two_subjects_need_two_sets_of_files(review, edit_rubric, models):
    edit_rubric(subjects=2)
    with pytest.raises(jurat.InputError, match="judges 2 subjects together"):
        review()
    Path("other.md").write_text("A second subject, with a text of its own.")
    assert [file.subject for file in review(["doc.md", "other.md"]).stamp.files] == ["1", "2"]
    assert "about subject 2" in models.requests[0].text


def test_a_rubric_can_require_context(review, edit_rubric):
    edit_rubric(needs_context="a target profile")
    with pytest.raises(jurat.InputError, match="needs a target profile"):
        review()


def test_cache_never_keeps_and_reuses_nothing(review, edit_rubric, models):
    edit_rubric(cache="never")
    first, second = review(), review()
    assert first.cost.requests == second.cost.requests == 4
    assert second.stamp.reassess
    assert sqlite3.connect(".jurat/calls.sqlite").execute("SELECT count(*) FROM results").fetchone() == (0,)
