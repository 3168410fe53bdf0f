"""From a person's disagreement to a fixture."""

from pathlib import Path

from jurat.people.decisions import override
from tests.support.replies import scored


def test_a_test_holds_the_panel_to_what_people_said(review, models, cli):
    review(input="Write a decision record.")
    refused = cli("pin", "doc.md")
    assert refused.exit_code == 2 and "Nobody has labelled" in refused.stderr

    cli("label", "doc.md", "fail", "--by", "Ada", "--comment", "No real options.")
    override("doc.md", "options", 0, by="Bo", reason="There is one.")
    assert cli("pin", "doc.md").exit_code == 0
    Path("doc.md").unlink()

    live = ("test", "--live", "--judge", "compat/a", "--base-url", models.url)
    assert cli(*live).exit_code == 1
    models.when("judge", lambda asked: asked.answer(lambda _: scored(0, asked.find()[:1])))
    assert cli(*live).exit_code == 0 and "Write a decision record." in models.asked("judge")[-1].text


def test_a_plain_sheet_of_verdicts_is_pinned(review, cli):
    Path("verdicts.csv").write_text(f"id,verdict\n{review().artifact.id},fail\n")
    assert cli("pin", "doc.md", "--labels", "verdicts.csv").exit_code == 0
    assert "conditional" in next(Path("fixtures").glob("*.yaml")).read_text()


def test_a_sheet_names_its_rubric_in_any_letter_case(review, cli):
    Path("verdicts.csv").write_text(f"id,verdict,rubric\n{review().artifact.id},fail,Small\n")
    assert cli("pin", "doc.md", "--labels", "verdicts.csv").exit_code == 0


def test_a_review_that_had_no_sources_is_pinned_with_none(review, models, cli):
    models.when("judge", lambda asked: asked.answer(lambda _: scored(1, asked.find()[:1])))
    review(rubric="faithfulness", context=[])
    cli("label", "doc.md", "pass", "--by", "Ada")
    assert cli("pin", "doc.md").exit_code == 0
    result = cli("test", "--live", "--judge", "compat/a", "--base-url", models.url)
    assert result.exit_code == 0, result.output


def test_a_review_on_two_rubrics_is_refused(review, cli):
    Path("second.md").write_text("# Second\n\n- [ ] Is dated\n")
    review(rubric=["rubric.yaml", "second.md"])
    cli("label", "doc.md", "pass", "--by", "Ada")
    refused = cli("pin", "doc.md")
    assert refused.exit_code == 2 and "several rubrics" in refused.stderr and not Path("fixtures").exists()
