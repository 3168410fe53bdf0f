"""`jurat serve`: its guard, its blindness, and people's work in a real browser."""

import json
import socket
from pathlib import Path

import pytest
from lxml.html import fromstring
from playwright.sync_api import expect

import jurat
from jurat.apps.web.server import Server, create_app
from jurat.apps.web.site import Site
from jurat.common.config import REVIEWS
from jurat.people.labels import LABELS
from tests.support.browsers import chromium
from tests.support.replies import found, scored
from tests.support.samples import DOCUMENT

NASTY = '</textarea></title>"><img src=x onerror="f()"><script>f()</script> {{ 7*7 }}'


def gives(models, model=None, rationale="It is there.", **scores):
    def reply(asked):
        return asked.answer(lambda name: scored(scores.get(name, 4), asked.find()[:1], rationale=rationale))

    models.when("judge", reply, model=model)


def client(**more):
    return create_app(Site(REVIEWS, LABELS, "token", **more)).test_client()


def fields(response, form):
    return dict(fromstring(response.text).xpath(form)[0].form_values())


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/other/label", {}),
        ("/t\u00f6ken/label", {}),
        ("/token/label", {"Host": "example.test"}),
        ("/token/label", {"Host": "localhost.example.test:80"}),
        ("/token/label", {"Origin": "http://localhost:1"}),
        ("/token/label", {"Origin": "null"}),
        ("/token/label", {"Sec-Fetch-Site": "same-site"}),
    ],
)
def test_only_the_token_from_its_own_origin_and_host_is_admitted(project, path, headers):
    for method in ("GET", "POST"):
        response = client().open(path, method=method, headers=headers, data={"by": "Ada"})
        assert response.status_code == 403 and "token" not in response.text + str(response.headers)
    assert client().post("/token/label", data={"by": "Ada"}, headers={"Origin": "http://localhost"}).status_code == 303


def test_a_bad_folder_or_port_is_bad_input(review, cli):
    assert cli("serve").exit_code == 2
    review()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "can't be used" in cli("serve", "--port", taken.getsockname()[1]).stderr
    assert client().get("/token/reviews/..%2Fcalls").status_code == 404


def test_labelling_pages_are_the_same_whatever_the_judges_said(review, models):
    Path("task.md").write_text("Choose a database.")
    pages = []
    for score in (4, 1, None):
        gives(models, decision=score, rationale=f"Because {score}.")
        models.when("extractor", lambda asked, at=score or 2: asked.answer(lambda _: found([[at, at]])))
        name = review(cache=False, context="task.md").saved.json.stem
        responses = [client().get("/token/label"), client().get(f"/token/label/{name}")]
        pages.append([response.text for response in (*responses, client().post(f"/token/label/{name}"))])
    assert pages[0] == pages[1] == pages[2]
    assert "PostgreSQL 16" in pages[0][1] and "Choose a database." in pages[0][1]
    assert client(blind=True).get(f"/token/reviews/{name}").status_code == 404
    assert client(blind=True).get("/token/").location == "/token/label"


def test_labels_for_a_text_that_has_changed_are_refused(review):
    url = f"/token/label/{review().saved.json.stem}"
    form = fields(client().get(url), "//form") | {"score:decision": "4", "by": "Ada"}
    Path("doc.md").write_text(DOCUMENT + "\nMore.\n")
    review()
    assert "has changed since you opened it" in client().post(url, data=form).text and not LABELS.exists()


def test_a_stale_report_says_so_and_takes_no_sign_off(review):
    url = f"/token/reviews/{review(risk='high').saved.json.stem}"
    form = fields(client().get(url), "//form[@aria-label='Sign off']") | {"by": "Ada"}
    Path("doc.md").write_text("Changed.")
    response = client().post(url, data=form)
    assert response.status_code == 400 and "is stale" in response.text and not fromstring(response.text).forms


def test_what_anyone_wrote_stays_text(review, models, edit_rubric):
    name = "<img src=x> \"{{ 7*7 }}'.md"
    Path(name).write_text(f"{DOCUMENT}\n{NASTY}\n")
    edit_rubric(title=NASTY, options={"question": NASTY, "anchors": {4: NASTY}, "guidance": NASTY})
    gives(models, rationale=NASTY)
    stem, browser = review(name, title=NASTY, risk="high").saved.json.stem, client()
    report, labelling, typed = f"/token/reviews/{stem}", f"/token/label/{stem}", {"by": NASTY, "reason": NASTY}
    pages = [browser.get(url, query_string={"q": "<img"}) for url in ("/token/", "/token/label", report, labelling)]
    form = fields(pages[2], "//details[@id='c2']//form") | typed
    pages += [browser.post(report, data=form | {"score": score}, follow_redirects=True) for score in (NASTY, "3")]
    form = fields(pages[3], "//form") | typed | {f"score:{c}": "4" for c in ("decision", "options", "rollback")}
    pages.append(browser.post(labelling, data=form, follow_redirects=True))
    assert [page.status_code for page in pages] == [200] * 4 + [400, 200, 200] and "are saved" in pages[-1].text
    for tree in (fromstring(page.text) for page in pages):
        assert len(tree.xpath("//script")) == 1 and not tree.xpath("//img | //*[@src or @onerror]")
        assert NASTY in tree.text_content()


def test_settle_sign_off_label_and_calibrate_in_a_browser(review, models, cli):
    Path("other.md").write_text(DOCUMENT + "\nMore.\n")
    review("other.md", title="Another")
    gives(models, "b", decision=1)
    diverged, complaints = review(risk="high"), []
    with Server() as server, chromium() as browser:
        ada, bo = browser.new_page(), browser.new_page()
        ada.on("console", lambda message: complaints.append(message.text))
        for page, name, score in ((ada, "Ada", "3"), (bo, "Zo\u00eb", "1")):
            page.goto(server.url)
            page.get_by_role("link", name="Move orders").click()
            expect(page.locator(".status")).to_have_text("DIVERGED")
            page.locator(f"#c1 input[value='{score}']").check()
            page.locator("#c1").get_by_label("Why").fill(f"{name} read it.")
            page.locator("#c1").get_by_label("Your name").fill(name)
        for page in (ada, bo):
            page.get_by_role("button", name="Settle").click()
            expect(page.locator(".status")).to_have_text("accept")
        expect(bo.get_by_role("alert")).to_contain_text("Ada has scored decision")
        expect(bo.locator("#c1 textarea")).to_have_value("Zo\u00eb read it.")
        ada.get_by_role("button", name="Sign off as accept").click()
        ada.get_by_role("link", name="Back to the queue").click()
        expect(ada.locator("h1")).to_have_text("No review is waiting")

        bo.goto(server.url + "label")
        bo.get_by_label("Your name").fill("Zo\u00eb")
        bo.get_by_role("button", name="Start").click()
        for _ in range(2):
            bo.get_by_role("link", name="Label the next one").click()
            expect(bo.locator(".document")).to_contain_text("PostgreSQL 16")
            assert "compat/" not in bo.content() and "It is there." not in bo.content()
            for criterion, score in (("decision", 4), ("options", 3), ("rollback", 4)):
                bo.locator(f"input[name='score:{criterion}'][value='{score}']").check()
            bo.get_by_role("button", name="Submit and compare").click()
            expect(bo.locator("table")).to_contain_text("4 compat/a")
        bo.get_by_role("link", name="Label the next one").click()
        expect(bo.locator(".rows")).to_contain_text("Nothing is left")
        command = bo.locator("main code").inner_text().split()
    record = jurat.load_record(diverged.saved.json)
    assert [(d.kind, d.by) for d in record.findings.decisions] == [("settle", "Ada"), ("sign_off", "Ada")]
    assert record.exit_code == 0 and jurat.validate(diverged.saved.json).valid and complaints == []
    measured = json.loads(cli(*command[1:], "--json").stdout)["criteria"]
    assert [measured[name]["judges"]["compat/a"]["rmse"] for name in ("decision", "options")] == [0, 1]
