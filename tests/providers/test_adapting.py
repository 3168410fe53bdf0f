"""Servers that refuse a format, cut a prompt, or run out of room for the reply."""

import asyncio
import json
from pathlib import Path

import pytest
import standin_script
from hypothesis import given
from hypothesis import strategies as st
from standin_wire import tokens_in

import jurat
from jurat.providers.adapters import streams
from jurat.providers.adapters.http import from_status
from jurat.providers.answers import InvalidReply, answer_in
from jurat.providers.base import ProviderError, Reply
from tests.support.fakes import Raw
from tests.support.replies import sound
from tests.support.vendors import MODELS, point_at


@pytest.fixture
def run(models, monkeypatch):
    def run(judge):
        point_at(models, monkeypatch, judge)
        return jurat.review("doc.md", rubric="rubric.yaml", author="human", judges=[judge])

    return run


def formats(models):
    return [asked.body.get("response_format", {}).get("type") for asked in models.requests]


def test_a_refused_format_steps_down_and_is_remembered(models, review):
    refusal = Raw("This response_format type is unavailable now", status=400)
    models.script = lambda asked: refusal if "response_format" in asked.body else None
    assert review(judges=["compat/a"]).outcome == "pass"
    Path("doc.md").write_text("Another document.")
    assert review(judges=["compat/a"]).outcome == "pass"
    assert formats(models) == ["json_schema", "json_object", *[None] * 6]
    assert '"additionalProperties":false' in models.requests[-1].text


def test_a_refusal_that_names_no_format_is_no_step_down(models, review):
    models.script = lambda asked: Raw("no reply was written", status=400)
    assert review(judges=["compat/a"]).outcome == "unverified"
    models.script = lambda asked: None
    assert review(judges=["compat/a"]).outcome == "pass"
    assert formats(models) == ["json_schema"] * 4
    assert not any("stream" in asked.body or "max_tokens" in asked.body for asked in models.requests)


@pytest.mark.parametrize("judge", ["groq/llama-3.3-70b-versatile", "deepseek/deepseek-chat", "openai/gpt-4o"])
def test_a_models_own_limit_costs_one_refused_request(models, run, judge):
    assert (run(judge).outcome, models.server.refused) == ("pass", 1)


LINES = {
    "English": "Clause {} says that all is well, and goes on saying so for a good while.",
    "Chinese": "第{}条：本系统的设计已经过充分评估，各项指标均符合要求。",
    "Hindi": "खंड {} कहता है कि सब ठीक है।",
    "figures": "{} 18 27 36 45 54 63 72 81 90 12 34 56 78 90 12 34 56 78 90 12 34 56 78",
}


@pytest.mark.parametrize("script", LINES)
@pytest.mark.parametrize(("context", "kept"), [(4096, 2050), (8192, 8192), (7000, 3500)])
def test_a_cut_prompt_is_never_a_pass(models, review, caplog, script, context, kept):
    lines = [LINES[script].format(number) for number in range(450)]
    lines[5] += " DEFECT"
    Path("doc.md").write_text("\n\n".join(lines), encoding="utf-8")

    def cutting(asked):
        if tokens_in(asked) > context:
            return Raw(json.dumps(sound(asked)), prompt_tokens=kept)
        return standin_script.reply(asked)

    models.script = cutting
    result = review(judges=["compat/a"])
    assert result.outcome == "fail" or (result.outcome, context) == ("unverified", 4096)
    assert "OLLAMA_CONTEXT_LENGTH" in caplog.text
    assert sum(tokens_in(asked) > context for asked in models.requests) <= 4


def test_a_tokenizer_that_is_merely_thrifty_is_believed(models, review):
    Path("doc.md").write_text("\n\n".join(map(LINES["Hindi"].format, range(200))), encoding="utf-8")
    models.script = lambda asked: Raw(json.dumps(sound(asked)), prompt_tokens=len(asked.text) // 4)
    assert review(judges=["compat/a"]).outcome == "pass"


@pytest.mark.parametrize("provider", ["anthropic", "bedrock", "openai", "gemini"])
def test_each_vendors_words_for_too_long_have_the_artifact_read_in_parts(models, run, provider):
    Path("doc.md").write_text("\n\n".join(map(LINES["English"].format, range(700))))
    models.server.context = 12_000
    assert run(MODELS[provider]).outcome == "pass"
    assert 1 <= models.server.refused <= 4


def test_thinking_that_ran_out_is_retried_once_with_less_effort(models, run):
    spent = Raw("", finish="length", completion_tokens=32_000)
    models.script = lambda asked: None if asked.body["output_config"].get("effort") == "low" else spent
    assert (run(MODELS["anthropic"]).outcome, len(models.requests)) == ("pass", 4)
    Path("doc.md").write_text("Another document.")
    models.script = lambda asked: spent
    assert ("max_output" in run(MODELS["anthropic"]).reasons[0], len(models.requests)) == (True, 6)


def test_an_answer_that_hit_the_limit_is_asked_for_in_halves(models, run):
    too_long = Raw('{"evidence": [' + " " * 9_000 + "{", finish="length", completion_tokens=3_000)
    models.script = lambda asked: too_long if len(asked.criteria) > 2 else None
    assert run(MODELS["openai"]).outcome == "pass"
    sent = [json.dumps(asked.body) for asked in models.requests]
    assert len(set(sent)) == len(sent) > 3


@pytest.mark.parametrize("assemble", [streams.message, streams.response, streams.completion])
def test_a_stream_that_ends_early_is_no_reply(assemble):
    async def events():
        yield {"type": "content_block_delta", "delta": {"text": "{}"}, "choices": [{"delta": {"content": "{}"}}]}

    with pytest.raises(ProviderError, match="broke off"):
        asyncio.run(assemble(events()))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (
            {"error": {"message": "Provider error", "metadata": {"raw": '{"error": {"message": "No maxItems"}}'}}},
            "No max",
        ),
        ([{"error": {"message": "Invalid argument."}}], "400: Invalid argument."),
        ({"Message": "No access to this model."}, "400: No access"),
        ("<html><style>p {}</style><p>Blocked by policy</p></html>", "400: Blocked by policy"),
    ],
)
def test_an_error_gives_the_servers_own_cause(body, cause):
    assert cause in str(from_status(400, {}, body))


PROSE = st.text("abc .,:!`'\n[]", max_size=30)


@given(PROSE, PROSE, st.dictionaries(st.text(min_size=1), st.text(), min_size=1))
def test_one_object_is_found_in_prose_and_two_or_a_broken_one_are_not(before, after, data):
    def read(text):
        return answer_in(Reply(text, "complete", "", None))

    whole = json.dumps({"list": [data]})
    assert read(f"So: {before}{whole}{after}") == {"list": [data]}
    for wrong in (f"{whole}{after}{whole}", f"{before}{whole[:-1]}", f'{whole}, "more": 1}}'):
        with pytest.raises(InvalidReply):
            read(wrong)


@pytest.mark.parametrize("place", [0, 2])
def test_debug_shows_requests_and_replies_but_no_key(models, cli, panel, monkeypatch, place):
    monkeypatch.setenv("JURAT_COMPAT_API_KEY", "very-secret")
    models.when("challenger", Raw("very-secret is not welcome", status=400))
    arguments = ["review", "doc.md", *panel, "--json"]
    result = cli(*arguments[:place], "--debug", *arguments[place:])
    assert json.loads(result.stdout)["outcome"] == "unverified"
    assert all(words in result.stderr for words in ("request of the judge", "It is there.", "is not welcome"))
    assert "very-secret" not in result.output
    assert "Traceback" in cli("review", "absent.md", *panel, "--debug").stderr
    assert "[debug]" not in cli(*arguments).stderr


def test_a_count_that_proved_to_be_no_cut_is_not_tested_again_for_a_request_of_that_size(models, options):
    def counting(asked):
        return Raw(json.dumps(sound(asked)), prompt_tokens=2048 + 48 * (" . . ." in asked.text))

    Path("jurat.toml").write_text("[endpoints.compat]\nconcurrency = 1")
    rows = [{"id": number, "output": f"Plan {number} is to move the orders."} for number in range(10, 70)]
    models.script = counting
    assert jurat.batch(rows, **options | {"judges": ["compat/a"]}, quick=True).outcomes == {"pass": 60}
    assert 1 <= sum(" . . ." in asked.text for asked in models.requests) < 20
