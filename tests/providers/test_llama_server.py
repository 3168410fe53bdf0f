"""Each real SDK, against a real llama.cpp server. The model is far too small to judge: this tests the protocols."""

import asyncio
from pathlib import Path

import pytest

import jurat
from jurat.engine.doctor import diagnose
from tests.support.specs import write_spec

pytest.importorskip("xllamacpp", reason="needs the `local` extra")
pytestmark = pytest.mark.enable_socket  # for the model's download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def server():
    from jurat.providers.local.server import serve

    with serve(MODEL) as served:
        yield served


@pytest.fixture
def run(edit_rubric):
    criteria = [{"id": "database", "question": "Is a database named?"}]
    edit_rubric(scale={"min": 0, "max": 1}, statuses=[], dimensions=[{"id": "all", "criteria": criteria}])
    return lambda judge, **more: jurat.review("doc.md", rubric="rubric.yaml", author="human", judges=[judge], **more)


@pytest.mark.parametrize(("vendor", "suffix"), [("anthropic", ""), ("openai", "/v1")])
def test_a_server_that_ignores_the_schema_is_found_out(project, server, monkeypatch, vendor, suffix):
    monkeypatch.setenv(f"{vendor.upper()}_API_KEY", server.api_key)
    monkeypatch.setenv(f"{vendor.upper()}_BASE_URL", server.base_url.removesuffix("/v1") + suffix)
    Path("jurat.toml").write_text(f'[models."{vendor}/small"]\nmax_output = 8')
    (result,) = asyncio.run(diagnose([f"{vendor}/small"]))
    findings = {finding.topic: finding for finding in result.findings}
    assert (findings["address"].result, findings["key"].result) == ("ok", "ok")
    assert findings["structured output"].result != "ok"
    assert MODEL in findings["model"].detail


def test_a_wrong_key_stops_the_run(run, server):
    result = run("compat/small", base_url=server.base_url)
    assert (result.outcome, result.cost.requests) == ("unverified", 1)
    assert "HTTP 401" in result.reasons[0]


def test_a_request_past_the_servers_context_is_recognised(run, server, monkeypatch):
    monkeypatch.setenv("JURAT_COMPAT_API_KEY", server.api_key)
    Path("task.txt").write_text("word " * 2 * server.context)
    result = run("compat/small", base_url=server.base_url, input=Path("task.txt"))
    assert result.outcome == "unverified"
    assert "--ctx-size" in result.reasons[0]
    assert result.cost.requests <= 2  # once the limit is seen, nothing that is past it is sent


def test_a_named_local_model_is_held_to_the_schema(project):
    write_spec(("R-1", "Must", "Search replies promptly."), ("R-2", "Should", "Search is fast."))
    Path("jurat.toml").write_text(f'[models."local/{MODEL}"]\ntemperature = 0\nmax_output = 200')
    result = jurat.review("spec.md", rubric="rows.yaml", author="human", judges=[f"local/{MODEL}"])
    (call,) = result.calls
    assert (call.reported, call.attempts, call.error, call.usd) == ((MODEL,), 1, None, 0)
    assert call.tokens.input > 200 and call.tokens.output > 10
    answers = result.findings.seats[0].row_answers
    assert {question: list(rows) for question, rows in answers.items()} == {
        "vague": ["R-1", "R-2"],
        "testable": ["R-1"],
    }
    assert jurat.validate(result.saved.json).valid
