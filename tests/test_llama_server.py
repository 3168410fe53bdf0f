"""Each real SDK, against a real llama.cpp server. The model is far too small to judge: this tests the protocols."""

from pathlib import Path

import pytest

import jurat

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
def test_a_server_that_ignores_the_schema_fails_closed(run, server, monkeypatch, vendor, suffix):
    monkeypatch.setenv(f"{vendor.upper()}_API_KEY", server.api_key)
    monkeypatch.setenv(f"{vendor.upper()}_BASE_URL", server.base_url.removesuffix("/v1") + suffix)
    Path("jurat.toml").write_text(f'[models."{vendor}/small"]\nmax_output = 12')
    result = run(f"{vendor}/small")
    (call,) = result.calls
    assert (result.outcome, call.attempts) == ("unverified", 3)
    assert call.tokens.input > 1_000 and call.tokens.output > 0
    assert result.findings.extractor_failure.reply


def test_a_wrong_key_stops_the_run(run, server):
    assert "HTTP 401" in run("compat/small", base_url=server.base_url).reasons[0]


def test_a_request_past_the_servers_context_is_recognised(run, server, monkeypatch):
    monkeypatch.setenv("JURAT_COMPAT_API_KEY", server.api_key)
    Path("task.txt").write_text("word " * 2 * server.context)
    result = run("compat/small", base_url=server.base_url, context="task.txt")
    assert result.outcome == "unverified"
    assert "context" in result.reasons[0]


def test_a_named_local_model_is_held_to_the_schema(run):
    Path("jurat.toml").write_text(f'[models."local/{MODEL}"]\ntemperature = 0\nmax_output = 200')
    result = run(f"local/{MODEL}")
    print(result.calls, result.findings)
    assert result.calls[0].reported == (MODEL,)
    assert result.cost.usd == 0
    assert jurat.validate(result.saved.json).valid
