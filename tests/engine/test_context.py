"""The input, the sources and the reference, a loaded rubric, and quick reviews."""

import json
from pathlib import Path

import pytest

import jurat
from jurat import Inline, InputError


def kept(record):
    return [(file.part, file.name, file.text) for file in record.context]


def test_the_record_keeps_all_three_parts(review):
    Path("answer.md").write_text("Postgres", encoding="utf-8")
    result = review(input="doc.md", context=["We need transactions.", Inline("Cheap")], reference=Path("answer.md"))
    assert kept(result) == [
        ("input", "input.md", "doc.md"),
        ("source", "source-1.md", "We need transactions."),
        ("source", "source-2.md", "Cheap"),
        ("reference", "answer.md", "Postgres"),
    ]
    assert jurat.validate(result.saved.json).valid
    Path("answer.md").write_text("MongoDB", encoding="utf-8")
    assert jurat.validate(result.saved.json).state == "stale"


def test_the_command_line_takes_files(cli, panel):
    Path("task.md").write_text("Choose a database.", encoding="utf-8")
    record = json.loads(cli("review", "doc.md", *panel, "--input", "task.md", "--json").stdout)
    assert [(file["part"], file["text"]) for file in record["context"]] == [("input", "Choose a database.")]
    for option in ("--input", "--context", "--reference"):
        assert cli("review", "doc.md", *panel, option, "no such thing").exit_code == 2


@pytest.mark.parametrize("name", ["nots.md", "my nots.md", "docs/my nots", "nots"])
def test_a_mistyped_source_is_not_taken_for_text(review, name):
    with pytest.raises(InputError, match="no such file"):
        review(context=name)


def test_no_sources_differs_from_unknown_sources(review, edit_rubric):
    edit_rubric(needs_context="the sources")
    with pytest.raises(InputError, match="needs the sources"):
        review()
    assert review(context=[]).stamp.given.no_sources


def test_without_a_reference_its_criterion_is_left_out_only_if_it_may_not_apply(review, edit_rubric):
    edit_rubric(options={"uses_reference": True, "scale": {"min": 0, "max": 4, "na": False}})
    with pytest.raises(InputError, match="--reference"):
        review()
    edit_rubric(options={"scale": {"min": 0, "max": 4, "na": True}})
    result = review()
    assert "options" not in result.rubric.criteria
    assert jurat.validate(result.saved.json).valid
    assert "options" in review(reference="Postgres").rubric.criteria


def test_quick_is_refused_at_high_stakes(review, edit_rubric):
    edit_rubric(high_stakes=True)
    with pytest.raises(InputError, match="--quick"):
        review(quick=True)


def test_a_loaded_rubric_reviews_as_its_file_does(review):
    result = review(rubric=jurat.load_rubric("rubric.yaml"))
    assert jurat.validate(result.saved.json).valid
    assert result.stamp.rubric.hash == review().stamp.rubric.hash
    with pytest.raises(InputError, match="draft"):
        review(rubric=result.rubric.changed(human_reviewed=False))
