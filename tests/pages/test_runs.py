"""A run's page, two runs side by side, and the calibration page."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import jurat
from jurat.common.config import REVIEWS
from jurat.people import decisions
from jurat.record.naming import file_stem
from jurat.runs.batch import page as run_pages
from jurat.runs.batch.result import ItemResult
from jurat.runs.batch.summary import Batch
from tests.support.browsers import off_screen
from tests.support.replies import defect, found, scored

NASTY = '</template><img src=x onerror="f()">'
OUTPUTS = {
    "a-fine": ("It holds up well.", 4, 4),
    "b-weak": ("It is thin, and DEFECT stands in it.", 2, 1),
    "c-weakest": (f"It is thinner, with DEFECT and {NASTY}.", 2, 0),
    "d-gated": ("It only says DEFECT.", 0, 4),
}
"""Each row's text, its score on the gated criterion, and its score on the others."""


@pytest.fixture
def run(models, options, monkeypatch):
    def scores(asked):
        _, gated, other = next(each for each in OUTPUTS.values() if asked.find(each[0]))
        return asked.answer(lambda name: scored(gated if name == "decision" else other, [[1, 1]]))

    def evidence(asked):
        faults = [defect(1, "DEFECT", what="A word is out of place.")] * bool(asked.find("DEFECT"))
        return asked.answer(lambda name: found([[1, 1]], defects=faults * (name == "decision")))

    def run_rows(name, outputs, **more):
        rows = ({"id": id, "input": "Decide.", "output": text, "kind": id[2:]} for id, (text, *_) in outputs.items())
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return jurat.batch(name, **options | more)

    models.when("judge", scores)
    models.when("extractor", evidence)
    monkeypatch.setattr(run_pages, "SHOWN_AT_FIRST", 3)
    monkeypatch.setattr(run_pages, "PACKED_TOGETHER", 2)
    return run_rows


def sent_alone(batch, project):
    copy = Path(shutil.copy(batch.saved.with_suffix(".html"), project / "sent.html"))
    shutil.rmtree(".jurat/reviews")
    return copy


def test_a_run_opens_on_its_rate_and_worst_rows_and_holds_their_evidence(run, show, project):
    page = show(sent_alone(run("rows.jsonl", OUTPUTS, min_pass_rate=0.9, by=["kind"]), project))
    names = page.locator(".rows a")
    expect(page.locator("#summary .status")).to_have_text("25% pass, and the floor is 90%")
    expect(page.locator("#criteria-rates")).to_contain_text("A word is out of place.")
    expect(page.locator(".rates .number").first).to_have_text("25% pass 3 of 4 fail")
    expect(names).to_have_text(["d-gated", "c-weakest", "b-weak"])
    expect(page.locator(".rows .gist")).to_have_text(["Decide."] * 3)
    page.get_by_role("button", name="Show more").click()
    expect(names.last).to_have_text("a-fine")
    page.get_by_label("Show", exact=True).select_option("status:reject")
    expect(names).to_have_text(["d-gated"])
    page.locator(".rates").get_by_role("link", name="weak", exact=True).click()
    expect(names).to_have_text(["b-weak"])
    page.get_by_label("Show", exact=True).select_option("")
    page.get_by_role("searchbox").fill("THIN")
    expect(page.locator("#count")).to_have_text("2 of 2 shown")
    names.first.click()
    expect(page.locator(".artifact mark")).to_have_text("DEFECT")
    expect(page.locator(".artifact")).to_contain_text(NASTY)
    page.locator(".note").get_by_role("link", name="Decision").click()
    expect(page.locator("#c1 .opinion").first).to_be_visible()
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#review h1")).to_have_text("b-weak")
    page.get_by_role("link", name="All rows").click()
    expect(names.last).to_be_focused()
    page.set_viewport_size({"width": 360, "height": 800})
    assert off_screen(page) == []


def test_rows_that_are_as_bad_keep_the_order_of_their_data_set(run):
    batch = run("rows.jsonl", dict.fromkeys(["q9", "q10", "q1"], OUTPUTS["a-fine"]))
    assert [line.name for line in batch.worst_first] == ["q9", "q10", "q1"]


def test_a_row_past_the_limit_says_how_to_see_its_evidence(run, show, monkeypatch):
    monkeypatch.setattr(run_pages, "MAX_ROWS", 1)
    page = show("".join(run_pages.run_page(run("rows.jsonl", OUTPUTS))))
    page.get_by_role("link", name="b-weak").last.click()
    expect(page.locator("#row")).to_contain_text("run jurat report", use_inner_text=True)


def test_a_run_says_as_of_when_and_agrees_with_its_own_evidence(records, show, page):
    folder, record = REVIEWS / "batches", records[0]
    paths = {each.id: REVIEWS / f"{file_stem(each)}.json" for each in records}
    lines = [ItemResult.of(each.artifact.uri, each, paths[each.id], folder) for each in records]
    batch = Batch(date="2027-01-02T03:04:05+00:00", inputs=["docs"], selection="", usd=0, requests=0, items=lines)
    saved = run_pages.save_with_page(batch, folder / "docs.json").saved.with_suffix(".html")
    best = {each.id: (4, "Fine.") for each in record.criteria}
    assert decisions.decide(paths[record.id], by="Ada", scores=best).status != record.status
    show(saved)
    expect(page.locator("#summary .eyebrow")).to_contain_text("as of 2027-01-02 03:04 UTC")
    expect(page.locator(".rows .badge").first).to_have_text(record.status.replace("_", " "))
    page.locator(".rows a").first.click()
    expect(page.locator("#review .status")).to_have_text(record.status.replace("_", " "))
    expect(page.locator("#review .text").get_by_role("heading").first).to_be_visible()


def test_running_again_brings_in_a_decision(run, show):
    first = run("rows.jsonl", OUTPUTS)
    decisions.override(first.record_path(first.worst_first[0]), "decision", 3, by="Ada", reason="It does decide.")
    page = show(run("rows.jsonl", OUTPUTS).saved.with_suffix(".html"))
    expect(page.locator("#summary .status")).to_have_text("50% pass")


def test_two_runs_show_their_flipped_rows_side_by_side(run, cli, show):
    a = run("a.jsonl", OUTPUTS)
    b = run("b.jsonl", OUTPUTS | {"a-fine": OUTPUTS["c-weakest"], "b-weak": OUTPUTS["a-fine"]})
    cli("compare", a.saved, b.saved, "--html", "pair.html")
    page = show(Path("pair.html"))
    expect(page.locator(".flip > .lead")).to_contain_text(["a-fine regressed A word is out", "b-weak improved"])
    expect(page.locator(".flip").first.locator(".input")).to_have_count(1)
    before, after = (page.locator(".flip .artifact").nth(n) for n in (0, 1))
    expect(before).to_contain_text("It holds up well.")
    expect(after.locator("mark")).to_have_text("DEFECT")
    assert before.bounding_box()["y"] == after.bounding_box()["y"]
    assert page.evaluate("[...document.links].every((link) => document.querySelectorAll(link.hash).length === 1)")
    page.set_viewport_size({"width": 360, "height": 800})
    assert off_screen(page) == []


def test_the_calibration_page_answers_on_its_first_screen(project, cli, show):
    """One judge is close to people and one is not, and on `style` both guess."""
    people, judges = ["item,criterion,rater,score"], ["item,criterion,judge,score"]
    for item in range(400):
        truth = 2 if item % 10 == 0 else 4 + item % 2
        for criterion, good in (("facts", truth), ("style", 3 + item % 3)):
            people.append(f"{item},{criterion},ada,{truth}")
            judges += [f"{item},{criterion},close,{good}", f"{item},{criterion},far,{5 - item // 7 % 3}"]
    Path("people.csv").write_text("\n".join(people))
    Path("judges.csv").write_text("\n".join(judges))
    cli("calibrate", "--human", "people.csv", "--judges", "judges.csv", "--scale", "1-5", "--report", "page.html")
    page = show(Path("page.html"))
    expect(page.locator(".status")).to_have_text("Not fit to gate")
    for words in ("far agrees least", "least with people on style", "What to do next"):
        expect(page.locator("#answer").get_by_text(words)).to_be_in_viewport()
    expect(page.locator("#answer .figures")).to_contain_text(re.compile(r"Wrongly passed\d+ of \d+ passes"))
    expect(page.locator("#answer ol li").last).to_be_in_viewport()
    expect(page.locator("#automate")).to_contain_text("the panel's other verdicts need a person")
    said = page.locator("main").text_content()
    assert [
        words
        for words in ("out of fold", "Fit (blend)", "Bold leaves out", "judge first", "All of the panel")
        if words in said
    ] == []
    page.set_viewport_size({"width": 360, "height": 800})
    assert off_screen(page) == []
