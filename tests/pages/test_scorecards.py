"""Timelines and comparisons."""

from pathlib import Path

from playwright.sync_api import expect

from jurat.common.config import REVIEWS
from jurat.people import decisions
from jurat.record.naming import file_stem
from tests.support.browsers import off_screen
from tests.support.replies import found, scored
from tests.support.samples import DOCUMENT


def test_a_timeline_runs_forwards_through_peoples_decisions(records, cli, show, page):
    path, criterion = REVIEWS / f"{file_stem(records[1])}.json", records[1].criteria[0].id
    for by, score in (("Ada", 0), ("Bo", 4)):
        decisions.override(path, criterion, score, by=by, reason="I read it.")
    cli("track", path, "--html", "track.html")
    page.set_viewport_size({"width": 360, "height": 800})
    last = show(Path("track.html")).locator(".stacking tbody tr").last
    expect(last).to_contain_text("0 → 4 decided by Bo: I read it.")
    expect(page.locator(".bars th")).to_have_text([records[1].dimensions[0].name], ignore_case=True)
    assert off_screen(page) == []
    last.get_by_role("link").click()
    expect(page.locator("#c1")).to_contain_text("Bo gave 4")


def test_a_timeline_gives_true_causes_and_marks_the_changed_words(models, review, cli, show):
    def judged(score, **cited):
        models.when("extractor", lambda asked: asked.answer(lambda c: found(asked.find(cited[c]))))
        models.when("judge", lambda asked: asked.answer(lambda c: scored(score, asked.find(cited[c]))))
        review(cache=False)

    judged(2, decision="We will keep", options="We rejected", rollback="To undo")
    more = "The platform team owns the move, has rehearsed it twice on a copy, and will finish before the summer."
    Path("doc.md").write_text(
        DOCUMENT.replace("now on.", f"now on. {more}").replace("# Move orders", "# Move all orders")
    )
    judged(4, decision="We rejected", options="To undo", rollback="To undo")
    cli("track", "--html", "track.html")
    changes = show(Path("track.html")).locator(".changes").last
    expect(changes.locator("p:has(b)")).to_contain_text(
        ["Decision: 2 → 4 its evidence changed", "cited other passages", "cites are the same", "Edits that no"]
    )
    expect(changes.locator("ins")).to_have_text([more, "all"])
    expect(changes.locator("del")).to_have_count(0)
    expect(changes).to_contain_text("No longer cited in doc.md We rejected MongoDB")


def test_a_timeline_blames_a_failed_judge_and_not_the_evidence(models, review, cli, show):
    review()
    models.when("extractor", lambda asked: asked.answer(lambda _: found(asked.find("To undo"))))
    models.when("judge", lambda asked: "No JSON today.")
    assert review(cache=False).outcome == "unverified"
    said = cli("track", "--html", "track.html").stdout
    assert "no valid answer in this review" in said and "cited" not in said
    page = show(Path("track.html"))
    expect(page.locator(".changes").last).to_have_text("A judge gave no valid answer on: Decision; Options; Rollback.")
    assert "-" not in "".join(page.locator(".bars .number").all_inner_texts())
    review(cache=False)
    cli("track", "--html", "track.html")
    expect(show(Path("track.html")).locator(".changes").last).to_contain_text("The status is UNVERIFIED: ")


def test_a_comparison_with_one_ranked_subject_promises_no_relative_scores(replayed, cli, show):
    replayed("scorecard")
    cli("compare", REVIEWS, "--html", "compare.html")
    said = show(Path("compare.html")).locator("main").text_content().lower()
    assert "no rank" in said and "against the others" not in said


def test_a_comparison_shows_criteria_when_asked_and_sorts(records, cli, show, page):
    page.set_viewport_size({"width": 360, "height": 800})
    for flags, parts in (([], records[0].dimensions), (["--criteria"], records[0].criteria)):
        cli("compare", REVIEWS, "--html", "compare.html", *flags)
        expect(show(Path("compare.html")).locator(".columns h3")).to_have_count(len(parts))
        assert off_screen(page) == []
    page.set_viewport_size({"width": 1280, "height": 800})
    best_first = page.locator(".sortable tbody th").all_inner_texts()
    page.get_by_role("button", name="Overall").press("Enter")
    assert page.locator(".sortable tbody th").all_inner_texts() == best_first[::-1]
