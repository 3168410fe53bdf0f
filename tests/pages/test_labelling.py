"""Blind labelling in a browser."""

import json

from playwright.sync_api import expect

from jurat.apps.web.server import Server
from jurat.common.config import REVIEWS
from jurat.people import decisions, labels
from jurat.record.naming import file_stem


def introduce(page, server, name="Zo\u00eb"):
    page.goto(server.url + "label")
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Start").click()
    arrive(page, "Change")


def arrive(page, button):
    """Keys work only once the page's script has run."""
    expect(page.get_by_role("button", name=button)).to_be_visible()
    page.wait_for_load_state()


def given(record):
    return labels.labels_by("Zo\u00eb", record, labels.LABELS)


def test_keys_label_a_document_and_the_document_comes_first(records, server, page):
    introduce(page, server)
    page.keyboard.press("n")
    arrive(page, "2 to label")
    assert "compat/" not in page.content() and not page.locator("mark").count()
    for _ in range(3):  # past the two links of the masthead
        page.keyboard.press("Tab")
    expect(page.locator(".document")).to_be_focused()
    page.keyboard.type("fc")
    page.keyboard.type("Not a plan.")
    page.keyboard.press("Control+Enter")
    arrive(page, "1 to label")
    page.keyboard.type("pn")
    expect(page.locator(".rows")).to_contain_text("Nothing is left")
    said = {given(each)[labels.OVERALL]: labels.comment_by("Zo\u00eb", each, labels.LABELS) for each in records}
    assert said == {"fail": "Not a plan.", "pass": ""}


def test_a_draft_and_the_name_survive_a_reload_and_a_restart(records, page):
    url, chosen = f"label/{file_stem(records[0])}", page.locator(".scoring :checked")
    with Server() as first:
        introduce(page, first)
        labels.label(REVIEWS / f"{file_stem(records[1])}.json", by="Zo\u00eb", verdict="pass")
        page.goto(first.url + url)
        page.locator(".scoring input[value='3']").first.check()
        page.reload()
        expect(chosen).to_have_count(1)
    page.locator(".scoring input[value='2']").last.check()
    with Server() as second:
        page.get_by_role("button", name="Save and compare").click()
        expect(page.locator("main")).to_contain_text("nothing is lost")
        assert second.url.split("/")[-2] not in page.content()
        page.goto(second.url + "label")
        expect(page.get_by_label("Your name")).to_have_value("Zo\u00eb")
        expect(page.locator(".rows li")).to_have_count(1)
        page.goto(second.url + url)
        expect(chosen).to_have_count(2)
        page.get_by_role("button", name="Save and compare").click()
        expect(page.get_by_role("alert")).to_contain_text("score every criterion")
        expect(chosen).to_have_count(2)


def test_a_label_is_saved_once_corrected_in_place_and_measures_the_judges(records, server, page, cli):
    introduce(page, server)
    first = records[0].criteria[0].id
    for record in records:
        page.goto(f"{server.url}label/{file_stem(record)}")
        page.locator(".scoring input[value='3']").evaluate_all("all => all.forEach((each) => each.click())")
        form = page.evaluate("Object.fromEntries(new FormData(document.forms[0]))")
        assert page.request.post(page.url, form=form).ok  # the first click of two
        page.get_by_role("button", name="Save and compare").click()
        expect(page.get_by_role("status")).to_have_text("Your label is saved.")
    assert len(labels.LABELS.read_text(encoding="utf-8").splitlines()) == 1 + 2 * len(records[0].criteria)
    expect(page.locator("table")).to_contain_text(records[1].findings.seats[0].name)
    page.get_by_role("link", name="Correct my label").click()
    expect(page.locator(".scoring :checked")).to_have_count(len(records[1].criteria))
    page.locator(".scoring input[value='1']").first.check()
    page.get_by_role("button", name="Save and compare").click()
    expect(page.get_by_role("status")).to_be_visible()
    assert [given(record)[first] for record in records] == ["3", "1"]
    command = page.locator("main code").inner_text().split()
    assert first in json.loads(cli(*command[1:], "--json").stdout)["criteria"]


def test_a_review_that_the_rater_decided_is_not_offered_as_blind(records, server, page):
    stem = file_stem(records[0])
    decisions.override(REVIEWS / f"{stem}.json", records[0].criteria[0].id, 3, by="Zo\u00eb", reason="Read it.")
    introduce(page, server)
    expect(page.locator(".rows .question")).to_have_text([records[1].artifact.title])
    page.goto(f"{server.url}label/{stem}")
    expect(page.locator("main")).to_contain_text("would not be blind")
    expect(page.locator("form")).to_have_count(0)
