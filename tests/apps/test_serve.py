"""`jurat serve`: its guard and its blindness. People's work in a real browser is in tests/pages."""

import socket
from pathlib import Path

import pytest
from lxml.html import fromstring

from jurat.apps.web.server import create_app
from jurat.apps.web.site import Site
from jurat.common.config import REVIEWS
from jurat.people.labels import LABELS
from tests.support.judging import gives
from tests.support.replies import found
from tests.support.samples import DOCUMENT

NASTY = '</textarea></title>"><img src=x onerror="f()"><script>f()</script> {{ 7*7 }}'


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
    form = fields(client().get(url), "//form") | {"by": "Ada", "sign_off": "on"}
    Path("doc.md").write_text("Changed.")
    response = client().post(url, data=form)
    assert response.status_code == 400 and "is stale" in response.text and not fromstring(response.text).forms


def test_what_anyone_wrote_stays_text(review, models, edit_rubric):
    name = "<img src=x> \"{{ 7*7 }}'.md"
    Path(name).write_text(f"{DOCUMENT}\n{NASTY}\n")
    edit_rubric(title=NASTY, options={"question": NASTY, "anchors": {4: NASTY}, "guidance": NASTY})
    gives(models, rationale=NASTY)
    stem, browser = review(name, title=NASTY, risk="high").saved.json.stem, client()
    report, labelling, typed = f"/token/reviews/{stem}", f"/token/label/{stem}", {"by": NASTY, "reason:options": NASTY}
    pages = [browser.get(url, query_string={"q": "<img"}) for url in ("/token/", "/token/label", report, labelling)]
    form = fields(pages[2], "//form") | typed
    pages += [browser.post(report, data=form | {"score:options": to}, follow_redirects=True) for to in (NASTY, "3")]
    form = (
        fields(pages[3], "//form")
        | {"by": NASTY[1:], "comment": NASTY}
        | {f"score:{c}": "4" for c in ("decision", "options", "rollback")}
    )
    pages.append(browser.post(labelling, data=form, follow_redirects=True))
    assert [page.status_code for page in pages] == [200] * 4 + [400, 200, 200] and "is saved" in pages[-1].text
    for tree in (fromstring(page.text) for page in pages):
        assert len(tree.xpath("//script")) == 1 and not tree.xpath("//img | //*[@src or @onerror]")
        assert NASTY in tree.text_content()
