"""Settling, signing off and clearing the queue in a browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

import jurat
from jurat.apps.web.server import Server
from jurat.common.config import REVIEWS
from jurat.people import decisions
from jurat.record.naming import file_stem
from jurat.record.store.save import save
from jurat.report.markdown import markdown
from tests.support.judging import gives
from tests.support.marking import defect, with_defects
from tests.support.samples import DOCUMENT


def path_of(record):
    return REVIEWS / f"{file_stem(record)}.json"


def decided(record):
    return jurat.load_record(path_of(record)).findings.decisions


def visit(page, server, record, name="Ada"):
    page.goto(f"{server.url}reviews/{file_stem(record)}")
    page.get_by_label("Your name").fill(name)


def score(page, position, level, reason):
    criterion = page.locator(f"#c{position}")
    for details in (criterion, criterion.locator(".decide")):
        if details.get_attribute("open") is None:
            details.locator("> summary").press("Enter")
    criterion.locator(f"input[value='{level}']").check()
    criterion.get_by_label("Why").fill(reason)


def press_save(page):
    page.get_by_role("button", name="Save", exact=True).click()


def test_a_whole_review_is_one_save_and_a_double_click_saves_once(records, server, page):
    visit(page, server, records[0])
    for position in (1, 2, 3):
        score(page, position, 3, f"Reason {position}.")
    page.get_by_role("checkbox", name="Sign off").check()
    page.get_by_label("Note with the sign-off").fill("Agreed.")
    form = page.evaluate("Object.fromEntries(new FormData(document.forms[0]))")
    assert page.request.post(page.url, form=form).ok  # the first click, whose answer the browser drops
    press_save(page)
    expect(page.get_by_role("status")).to_contain_text("Saved")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert [each.reason for each in decided(records[0])] == ["Reason 1.", "Reason 2.", "Reason 3.", "Agreed."]
    expect(page.locator("#draft")).to_be_hidden()
    assert jurat.validate(path_of(records[0])).valid


def test_a_refusal_keeps_all_that_was_typed_in_view(records, server, page):
    record = records[0]
    visit(page, server, record)
    score(page, 1, 3, "Mine.")
    score(page, 2, 2, "Also mine.")
    page.get_by_role("checkbox", name="Sign off").check()
    page.get_by_label("Note with the sign-off").fill("My note.")
    decisions.override(path_of(record), record.criteria[0].id, 4, by="Bo", reason="Theirs.")
    press_save(page)
    expect(page.get_by_role("alert")).to_contain_text("Bo has scored")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(page.locator("#c2 textarea")).to_have_value("Also mine.")
    expect(page.get_by_label("Note with the sign-off")).to_have_value("My note.")
    Path(record.document[0].name).write_text("Changed.")
    press_save(page)
    expect(page.get_by_role("alert")).to_contain_text("is stale")
    page.get_by_role("link", name="kept above").click()
    expect(page.locator("#kept")).to_be_in_viewport()
    expect(page.locator("#kept li")).to_contain_text(["Mine.", "Also mine.", "My note."])
    assert [each.by for each in decided(record)] == ["Bo"]


def test_a_score_with_no_reason_leads_to_where_the_reason_goes(review, page):
    record = review()
    with Server() as server:
        visit(page, server, record)
        score(page, 1, 3, "Explained.")
        score(page, 3, 2, "")
        press_save(page)
        expect(page.get_by_role("alert")).to_contain_text("the score for rollback needs a reason")
        expect(page.locator("#c3 textarea")).to_be_focused()
        expect(page.locator("#c3 textarea")).to_be_in_viewport(ratio=1)


def test_a_pass_or_fail_rubric_is_not_spoken_of_in_numbers(review, models, page):
    Path("checks.md").write_text("# Checks\n\n- [ ] It names a database.\n")
    for judge, level in (("a", 1), ("b", 0)):
        gives(models, judge, **dict.fromkeys(jurat.load_rubric("checks.md").criteria, level))
    review(rubric="checks.md")
    with Server() as server:
        page.goto(server.url)
        said = page.locator(".rows").inner_text()
        page.locator(".rows a").click()
        for text in (said, page.locator("main").inner_text()):
            assert "is open between" in text and "between 0 and 1" not in text and "overall score of" not in text


def test_a_signed_off_review_that_goes_stale_says_so_first(records, server, page, cli, show):
    record = records[1]
    visit(page, server, record)
    page.get_by_role("checkbox", name="Sign off").check()
    press_save(page)
    expect(page.locator("#verdict")).to_contain_text("Signed off")
    Path(record.document[0].name).write_text("Changed.")
    page.reload()
    for _ in ("served", "saved"):
        expect(page.locator(".verdict.none .status")).to_have_text("Stale")
        assert "stale" in page.title()
        show(cli("report", path_of(record), "--format", "html").stdout)


def test_the_form_gives_the_guidance_and_no_na_that_it_forbids(replayed, page):
    record = replayed("architecture")[0]
    with Server() as server:
        visit(page, server, record)
        for position, criterion in enumerate(record.rubric.criteria.values(), 1):
            form = page.locator(f"#c{position} .decide")
            said = " ".join(form.text_content().split())
            assert all(" ".join(text.split()) in said for text in (criterion.guidance, *criterion.required_evidence))
            assert form.locator("input[value='N/A']").count() == ("Never N/A" not in criterion.guidance)


def test_a_draft_survives_a_reload_and_can_be_discarded(records, server, page):
    visit(page, server, records[0])
    score(page, 2, 3, "Half done.")
    page.reload()
    expect(page.locator("#c2 input[value='3']")).to_be_checked()
    expect(page.locator("#c2 textarea")).to_have_value("Half done.")
    page.get_by_role("checkbox", name="Sign off").check()
    decisions.override(path_of(records[0]), records[0].criteria[0].id, 4, by="Bo", reason="Theirs.")
    page.reload()
    expect(page.get_by_text("The review has changed since")).to_be_visible()
    expect(page.get_by_role("checkbox", name="Sign off")).not_to_be_checked()
    page.get_by_role("button", name="Discard it").click()
    page.reload()
    expect(page.locator("#c2 textarea")).to_have_value("")


def test_a_defect_is_confirmed_or_dismissed_at_its_place(review, page):
    record = review()
    doubted = (defect(record, words, votes=("minor", "no")) for words in ("PostgreSQL 16", "MySQL replica"))
    save(record := with_defects(record, *doubted), markdown, REVIEWS)
    with Server() as server:
        visit(page, server, record)
        for note, ruling in (("#d1", "Confirm:"), ("#d2", "Dismiss:")):
            page.locator(f"{note} summary").click()
            page.locator(note).get_by_label(ruling).check()
            page.locator(note).get_by_label("Why").fill("I checked.")
        press_save(page)
        expect(page.locator("#d1")).to_contain_text("confirmed by Ada: I checked.")
    expect(page.locator("mark")).to_have_text(["PostgreSQL 16"])
    assert [each.kind for each in decided(record)] == ["confirm", "dismiss"]


def test_a_pass_that_needs_no_person_can_still_be_signed_off(replayed, page):
    record = replayed("trinity")[-1]
    with Server() as server:
        visit(page, server, record)
        page.get_by_role("checkbox", name="Sign off").check()
        press_save(page)
        expect(page.locator("#verdict")).to_contain_text("Signed off")


@pytest.fixture
def waiting(review, models):
    """Three diverged reviews of notes and a rejected memo, whose own ids are like other records' ids."""
    found = []
    for number, title in enumerate(["Note one", "Note two", "Note three", "Memo"], 1):
        Path(f"{number}.md").write_text(DOCUMENT.replace("Move orders to PostgreSQL", title))
        gives(models, None if title == "Memo" else "b", decision=1, options=1)
        found.append(review(f"{number}.md", id=f"SMALL-{5 - number:04}"))
    with Server() as server:
        yield server, found


def test_the_queue_finds_the_id_that_a_row_shows_and_filters_by_status(waiting, page):
    page.goto(waiting[0].url)
    page.get_by_role("searchbox").fill("SMALL-0004")
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator(".rows .question")).to_have_text(["Note one"])
    page.get_by_role("searchbox").fill("")
    page.get_by_label("Status").select_option("reject")
    page.get_by_role("button", name="Find").click()
    expect(page.locator(".rows .question")).to_have_text(["Memo"])


def test_clearing_the_queue_takes_a_page_for_each_review(waiting, page):
    server, found = waiting
    page.goto(server.url + "?q=note")
    page.get_by_role("link", name="Note one").click()
    page.get_by_label("Your name").fill("Ada")
    score(page, 1, 4, "Half of it.")
    page.evaluate("scrollTo(0, 300)")
    press_save(page)
    expect(page.get_by_role("status")).to_contain_text("Saved")
    page.wait_for_load_state()
    assert page.evaluate("scrollY") == 300
    page.get_by_role("link", name="Queue").click()
    expect(page.locator(".rows .question")).to_have_text(["Note one", "Note two", "Note three"])
    page.get_by_role("link", name="Note one").click()
    loads = []
    page.on("load", loads.append)
    for title, left in (("Note one", "2 more wait"), ("Note two", "1 more waits"), ("Note three", "none left")):
        expect(page.locator("h1")).to_have_text(title)
        page.wait_for_load_state()
        for position in (1, 2):
            score(page, position, 4, "Clear.")
        page.get_by_role("button", name=f"Save and next · {left}").click()
    expect(page.get_by_role("searchbox")).to_have_value("note")
    expect(page.get_by_role("status")).to_contain_text("Note three is now accept")
    assert len(loads) <= 4 and all(jurat.load_record(path_of(record)).exit_code == 0 for record in found[:3])
