"""`jurat doctor`."""

import json
import re
from pathlib import Path

import httpx
import pytest

from jurat.engine.passes import forms

URL = "http://127.0.0.1:9/v1"


def chat(content, model):
    choice = {"finish_reason": "stop", "message": {"content": content}}
    return httpx.Response(200, json={"model": model, "choices": [choice]})


def results(output):
    return {m["model"]: {f["topic"]: f["result"] for f in m["findings"]} for m in json.loads(output)["models"]}


def test_each_configured_model_gets_one_call_and_one_bad_key_stops_no_other(cli, httpx2_mock, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "typesafe-key")
    monkeypatch.setenv("JURAT_COMPAT_API_KEY", "very-secret")
    Path("jurat.toml").write_text(
        '[panel]\njudges = ["compat/a", "jev/jev-1.14.0", "openai/gpt-6.2-sol"]\nextractor = "compat/a"'
    )
    refused = httpx2_mock.post(f"{URL}/chat/completions").respond(401, json={"error": "very-secret is wrong"})
    reply = {"model": "jev-1.14.0", "answers": {"q0": {"type": "noul", "noul": 0.98}}}
    jev = httpx2_mock.post("https://api.typesafe.ai/v1/systemone").respond(json=reply)
    result = cli("doctor", "--base-url", URL, "--json")
    assert (result.exit_code, refused.call_count, jev.call_count) == (1, 1, 1)
    assert results(result.stdout) == {
        "compat/a": {"key": "failed"},
        "jev/jev-1.14.0": dict.fromkeys(["address", "key", "probabilities", "model", "price"], "ok"),
        "openai/gpt-6.2-sol": {"setup": "failed"},
    }
    shown = cli("doctor", "--base-url", URL).output
    assert "OPENAI_API_KEY" in shown and "$0.042 in" in shown
    assert "very-secret" not in shown + result.output and "typesafe-key" not in shown + result.output


@pytest.mark.parametrize(
    ("content", "model", "expected", "code"),
    [
        (
            json.dumps(dict.fromkeys(forms.schema()["properties"], ("marmalade",))),
            "a",
            {"context": "ok", "structured output": "ok", "model": "ok", "price": "warning"},
            0,
        ),
        ('{"agree": []}', "b", {"context": "warning", "structured output": "warning", "model": "warning"}, 0),
        ("Hello!", "a", {"structured output": "failed", "address": "ok"}, 1),
    ],
)
def test_a_named_model(cli, httpx2_mock, content, model, expected, code):
    def answer(request):
        words = re.findall(r"CODE WORD: (\w+)", request.content.decode())  # asked for, as it counts no tokens
        return chat(" ".join(words) or content, model)

    httpx2_mock.post(f"{URL}/chat/completions").mock(side_effect=answer)
    result = cli("doctor", "compat/a", "--base-url", URL, "--json")
    assert result.exit_code == code
    assert expected.items() <= results(result.stdout)["compat/a"].items()


def test_a_real_reviews_schema_is_sent_and_a_small_context_is_found(cli, models, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", f"{models.origin}/ollama")
    result = cli("doctor", "ollama/qwen3", "--json")
    assert models.requests[0].body["response_format"]["json_schema"]["schema"] == forms.schema()
    assert (result.exit_code, results(result.stdout)["ollama/qwen3"]["context"]) == (1, "failed")
    assert "4,096" in result.stdout and "OLLAMA_CONTEXT_LENGTH" in result.stdout


def test_a_name_that_is_no_model_is_bad_usage(cli):
    assert cli("doctor", "sonnet").exit_code == 2
