"""Each real SDK, against respx."""

import asyncio
import json
from dataclasses import replace
from pathlib import Path

import httpx
import httpx2
import pytest
from PIL import Image

import jurat
from jurat.common.config import Config
from jurat.providers.adapters.http import from_status
from jurat.providers.session import Session
from jurat.providers.targets import resolve
from tests.support.fakes import chat_response
from tests.support.replies import Asked, sound

MESSAGES, RESPONSES = "https://api.anthropic.com/v1/messages", "https://api.openai.com/v1/responses"
CLAUDE, GPT = "anthropic/claude-sonnet-5-6", "openai/gpt-6.2-sol"
COMPAT, CHAT = "http://127.0.0.1:9/v1/?v=2", "http://127.0.0.1:9/v1/chat/completions?v=2"


def asked_in(request):
    body = json.loads(request.content)
    content = (body.get("messages") or body["input"])[-1]["content"]
    text = content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
    return Asked(body["model"], text, body)


def message(request, **changes):
    asked = asked_in(request)
    content = [{"type": "thinking", "thinking": '{"scores": {}}'}, {"type": "text", "text": json.dumps(sound(asked))}]
    usage = {
        "input_tokens": 100,
        "cache_creation_input_tokens": 1000,
        "cache_read_input_tokens": 5000,
        "output_tokens": 200,
    }
    body = {"model": f"{asked.model}-20261221", "content": content, "stop_reason": "end_turn", "usage": usage}
    return httpx.Response(200, json=body | changes)


def response(request, **changes):
    asked = asked_in(request)
    answer = {"type": "message", "content": [{"type": "output_text", "text": json.dumps(sound(asked))}]}
    usage = {"input_tokens": 6000, "input_tokens_details": {"cached_tokens": 5000}, "output_tokens": 200}
    body = {"model": asked.model, "status": "completed", "output": [{"type": "reasoning"}, answer], "usage": usage}
    return httpx.Response(200, json=body | changes)


@pytest.fixture
def run(project, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "anthropic-key")
    monkeypatch.setenv("OPENAI_API_KEY", "openai-key")
    return lambda *judges, **more: jurat.review("doc.md", rubric="rubric.yaml", author="human", judges=judges, **more)


def bodies(route):
    return [json.loads(call.request.content) for call in route.calls]


def test_anthropic(run, httpx2_mock):
    route = httpx2_mock.post(MESSAGES).mock(side_effect=message)
    result = run(CLAUDE)
    assert result.outcome == "pass"
    assert result.stamp.models[0].reported == ("claude-sonnet-5-6-20261221",)
    assert result.cost.usd == pytest.approx(3 * (100 * 2 + 1000 * 2.5 + 5000 * 0.1 + 200 * 10) / 1e6)
    assert route.calls[0].request.headers["authorization"] == "Bearer anthropic-key"
    cached = {json.dumps([b["system"], b["output_config"], b["messages"][0]["content"][:-1]]) for b in bodies(route)}
    (prefix,) = map(json.loads, cached)
    assert prefix[1]["format"]["type"] == "json_schema"
    assert prefix[2][-1]["cache_control"] == {"type": "ephemeral"}


def test_openai(run, httpx2_mock):
    route = httpx2_mock.post(RESPONSES).mock(side_effect=response)
    result = run(GPT)
    assert result.outcome == "pass"
    assert result.cost.usd == pytest.approx(3 * (1000 * 2 + 5000 * 0.1 + 200 * 10) / 1e6)
    assert route.calls[0].request.headers["authorization"] == "Bearer openai-key"
    for body in bodies(route):
        assert (body["store"], body["text"]["format"]["strict"]) == (False, True)
        assert body["prompt_cache_options"] == {"mode": "explicit"}
        assert "prompt_cache_breakpoint" in body["input"][0]["content"][-2]


def test_a_prefix_that_is_read_once_is_not_cached(run, httpx2_mock):
    claude = httpx2_mock.post(MESSAGES).mock(side_effect=message)
    gpt = httpx2_mock.post(RESPONSES).mock(side_effect=response)
    assert run(CLAUDE, GPT, extractor="openai/gpt-5", challenger="openai/gpt-5").outcome == "pass"
    assert "cache_control" not in json.dumps(bodies(claude))
    assert "prompt_cache_breakpoint" not in json.dumps(bodies(gpt))
    assert all(("prompt_cache_options" in body) == (body["model"] == "gpt-6.2-sol") for body in bodies(gpt))


def test_a_named_endpoint_gets_its_own_key(run, httpx2_mock, monkeypatch):
    def chat(request):
        return httpx.Response(200, json=chat_response(asked := asked_in(request), sound(asked))[1])

    monkeypatch.setenv("JURAT_ROUTER_KEY", "router-key")
    Path("jurat.toml").write_text(
        '[endpoints.router]\nbase_url = "http://127.0.0.1:9/v1"\napi_key_env = "JURAT_ROUTER_KEY"'
    )
    route = httpx2_mock.post("http://127.0.0.1:9/v1/chat/completions").mock(side_effect=chat)
    assert run("router/vendor/model").outcome == "pass"
    assert route.calls[0].request.headers["authorization"] == "Bearer router-key"
    assert bodies(route)[0]["model"] == "vendor/model"


def test_both_vendors_are_shown_diagrams(run, httpx2_mock):
    claude = httpx2_mock.post(MESSAGES).mock(side_effect=message)
    gpt = httpx2_mock.post(RESPONSES).mock(side_effect=response)
    Image.effect_noise((300, 200), 60).save("flow.png")
    Path("doc.md").write_text("# Design\n\n![The flow](flow.png)\n")
    assert run(CLAUDE, GPT).findings.unread == ()
    assert "image" in [block["type"] for block in bodies(claude)[0]["messages"][0]["content"]]
    assert "input_image" in [part["type"] for part in bodies(gpt)[0]["input"][0]["content"]]


REFUSAL = {"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}


@pytest.mark.parametrize(
    ("judge", "changes", "cause"),
    [
        (CLAUDE, {"stop_reason": "max_tokens"}, "output limit"),
        (CLAUDE, {"stop_reason": "refusal", "stop_details": {"category": "cyber"}}, "cyber"),
        (CLAUDE, {"stop_reason": "schema_enforcement_failed"}, "schema_enforcement_failed"),
        (CLAUDE, {"stop_reason": None}, "did not finish"),
        (CLAUDE, {"content": None}, "not in this API's format"),
        (GPT, {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}, "output limit"),
        (GPT, {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}, "refused"),
        (GPT, {"output": [REFUSAL]}, "refused"),
        (GPT, {"status": "failed", "error": {"message": "it broke"}}, "it broke"),
        (GPT, {"status": "failed", "error": {"code": "bio_policy", "message": "No."}}, "HTTP 400: No."),
        (GPT, {"output": "text"}, "not in this API's format"),
    ],
)
def test_a_reply_that_did_not_finish_is_never_used(run, httpx2_mock, judge, changes, cause):
    url, reply = (MESSAGES, message) if judge == CLAUDE else (RESPONSES, response)
    httpx2_mock.post(url).mock(side_effect=lambda request: reply(request, **changes))
    result = run(judge)
    assert result.outcome == "unverified"
    assert cause in result.reasons[0]


def test_a_reply_that_ran_past_the_context_is_billed(run, httpx2_mock):
    overrun = {"stop_reason": "model_context_window_exceeded"}
    route = httpx2_mock.post(MESSAGES).mock(side_effect=lambda request: message(request, **overrun))
    result = run(CLAUDE)
    assert "past the model's context" in result.reasons[0]
    assert result.cost.tokens.output == 200 * route.call_count


@pytest.mark.parametrize(("judge", "url"), [(CLAUDE, MESSAGES), (GPT, RESPONSES), ("compat/a", CHAT)])
@pytest.mark.parametrize(
    ("fault", "cause", "requests"),
    [
        (httpx2.ReadTimeout("slow"), "timed out", 2),
        (httpx2.ConnectError("down"), "could not connect", 4),
        (httpx.Response(529, json={"error": {"message": "overloaded"}}), "overloaded", 11),
        (httpx.Response(500, headers={"x-should-retry": "false"}), "HTTP 500", 1),
        (httpx.Response(401, json={"error": {"message": "Wrong key sk-ab****yz"}}), "Wrong key [redacted]", 1),
        (httpx.Response(200, text="<html>Sign in</html>"), "not JSON", 1),
    ],
)
def test_transport_faults_take_a_bounded_number_of_requests(run, httpx2_mock, judge, url, fault, cause, requests):
    route = httpx2_mock.post(url).mock(side_effect=[fault] * 12)
    assert cause in run(judge, base_url=COMPAT if url == CHAT else None).reasons[0]
    assert route.call_count == requests


def test_sessions_that_overlap_share_an_adapter_until_the_last_ends(models):
    async def connect():
        target = resolve("compat/a", Config(), models.url)
        async with Session() as outer:
            async with Session() as inner:
                shared = await inner.connect(target)
                assert (await outer.connect(target)) is shared
                assert (await outer.connect(replace(target, model="b"))) is not shared
            assert not shared._client.is_closed
        assert shared._client.is_closed
        async with Session() as later:
            assert (await later.connect(target)) is not shared

    asyncio.run(connect())


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after-ms": "1500", "retry-after": "9"}, 1.5),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "soon"}, None),
    ],
)
def test_retry_after(headers, seconds):
    assert from_status(429, headers, "").retry_after == seconds


@pytest.mark.parametrize(
    ("judge", "words"),
    [
        (CLAUDE, "ANTHROPIC_API_KEY"),
        ("compat/x", "--base-url"),
        ("sonnet", "not a model name"),
        ("nope/x", "anthropic/"),
    ],
)
def test_a_model_that_cannot_be_reached_is_bad_usage(project, judge, words):
    with pytest.raises(jurat.InputError, match=words):
        jurat.review("doc.md", rubric="rubric.yaml", author="human", judges=[judge])
