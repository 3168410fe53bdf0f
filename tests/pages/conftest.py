"""One browser for every test of the pages, and reviews from scripted models and from a real model's recordings."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from jurat.apps.web.server import Server
from jurat.common.config import REVIEWS
from jurat.record.store.save import prepare_folder, save
from jurat.report.markdown import markdown
from jurat.runs.fixtures.suite import run_fixtures
from tests.support.browsers import chromium
from tests.support.judging import gives
from tests.support.samples import DOCUMENT, REPO

expect.set_options(timeout=15_000)


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def window(browser):
    """Tests share one, held open by a blank tab, since a new window costs Chromium more than most tests do."""
    context = browser.new_context()
    context.new_page()
    return context


@pytest.fixture
def page(window):
    """A tab with nothing stored. A script's error, a breach of the page's policy or a request fails the test."""
    page, complaints, visited = window.new_page(), [], []
    page.on("console", lambda said: "status of 40" in said.text or complaints.append(said.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.on("request", lambda sent: (visited if sent.is_navigation_request() else complaints).append(sent.url))
    yield page
    tools = window.new_cdp_session(page)
    for host in {urlsplit(url).netloc for url in visited} - {""}:
        tools.send("Storage.clearDataForOrigin", {"origin": f"http://{host}", "storageTypes": "local_storage"})
    window.clear_cookies()
    page.close()
    assert complaints == []


@pytest.fixture
def scriptless_page(browser):
    with browser.new_context(java_script_enabled=False) as context:
        yield context.new_page()


@pytest.fixture
def show(page, project):
    """Open this HTML, or this file, as someone who was sent it would."""

    def open_it(html):
        path = html if isinstance(html, Path) else project / "shown.html"
        if path is not html:
            path.write_text(html, encoding="utf-8")
        page.goto(path.resolve().as_uri())
        return page

    return open_it


@pytest.fixture
def replayed(project):
    """Replay these folders of `fixtures`, and save their records as a review would. Worst first."""

    def replay(*folders):
        for folder in folders:
            shutil.copytree(REPO / "fixtures" / folder, f"fixtures/{folder}")
        suite = run_fixtures()
        assert suite.records and all(result.judged for result in suite.results), [r.problem for r in suite.results]
        prepare_folder(REVIEWS)
        records = [record.model_copy(update={"id": f"EVAL-{n:04}"}) for n, record in enumerate(suite.records, 1)]
        for record in records:
            save(record, markdown, REVIEWS)
        return sorted(records, key=lambda record: record.exit_code != 1)

    return replay


@pytest.fixture(params=["scripted", "recorded"])
def records(request):
    """Two saved reviews on one rubric. The first waits for a person."""
    if request.param == "recorded":
        return request.getfixturevalue("replayed")("architecture")
    review, models = request.getfixturevalue("review"), request.getfixturevalue("models")
    Path("other.md").write_text(DOCUMENT.replace("Move orders", "Move invoices"))
    other = review("other.md")
    gives(models, "b", decision=1, options=1, rollback=1)
    return [review(), other]


@pytest.fixture
def server(records):
    with Server() as running:
        yield running
