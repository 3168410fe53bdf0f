"""Each provider's real client, against a loopback server that keeps that vendor's rules."""

import json
import os
from pathlib import Path

import pytest
import standin_script
from standin_vendors import refusal

import jurat
from jurat.common.config import Config, load_config
from jurat.providers.base import closed
from jurat.providers.table import PROVIDERS, Provider
from jurat.providers.targets import resolve
from jurat.rubric.authoring import list_rubrics
from tests.engine.test_row_answers import write_spec
from tests.support.fakes import Raw
from tests.support.replies import sound
from tests.support.vendors import CLAUDE, MODELS, point_at


@pytest.fixture
def run(models, monkeypatch):
    def run(judge, artifact="doc.md", **options):
        point_at(models, monkeypatch, judge)
        return jurat.review(artifact, **{"rubric": "rubric.yaml", "author": "human", "judges": [judge]} | options)

    return run


VERTEX = f"/vertex/projects/my-project/locations/us-east5/publishers/anthropic/models/{CLAUDE}:streamRawPredict"


@pytest.mark.parametrize(
    ("provider", "path", "header", "value"),
    [
        ("bedrock", f"/bedrock/model/us.anthropic.{CLAUDE}/invoke-with-response-stream", "authorization", "Bearer {}"),
        ("vertex", VERTEX, "authorization", "Bearer {}"),
        ("foundry", "/foundry/v1/messages", "x-api-key", "{}"),
        ("azure", "/azure/openai/responses?api-version=2025-04-01-preview", "api-key", "{}"),
        *((name, f"/{name}/chat/completions", "authorization", "Bearer {}") for name in ("gemini", "deepseek", "xai")),
    ],
)
def test_a_whole_review_goes_to_the_right_path_with_the_right_key(models, run, provider, path, header, value):
    result = run(MODELS[provider])
    assert (result.outcome, result.cost.requests, models.server.last_path) == ("pass", 3, path)
    assert {asked.headers[header] for asked in models.requests} == {value.format(f"dummy-{provider}-key")}
    assert result.cost.usd > 0


def test_bedrock_signs_with_aws_keys(models, monkeypatch):
    point_at(models, monkeypatch, MODELS["bedrock"])
    monkeypatch.delenv("AWS_BEARER_TOKEN_BEDROCK")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "AKIADUMMY")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    assert jurat.review("doc.md", rubric="rubric.yaml", author="human", judges=[MODELS["bedrock"]]).outcome == "pass"
    assert models.requests[0].headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=AKIADUMMY/")


def test_no_test_can_ask_a_metadata_address(project):
    from google.auth.compute_engine import _metadata

    assert _metadata._NO_GCE_CHECK and os.environ["AWS_EC2_METADATA_DISABLED"] == "true"
    assert not [name for name in os.environ if name.startswith("AWS_CONTAINER")]


@pytest.mark.parametrize("provider", [name for name in MODELS if PROVIDERS[name].key_variables])
def test_a_missing_credential_says_what_to_set(models, cli, monkeypatch, provider):
    from google.auth.exceptions import DefaultCredentialsError

    def none_found(**_):
        raise DefaultCredentialsError

    # These two look-ups are all that could ask a metadata address, and neither runs.
    monkeypatch.setattr("boto3.Session.get_credentials", lambda session: None)
    monkeypatch.setattr("google.auth.default", none_found)
    point_at(models, monkeypatch, MODELS[provider])
    monkeypatch.delenv(variable := PROVIDERS[provider].key_variables[-1])
    result = cli("review", "doc.md", "--rubric", "rubric.yaml", "--author", "human", "--judge", MODELS[provider])
    assert (result.exit_code, models.requests) == (2, [])
    assert variable in result.stderr


@pytest.mark.parametrize(
    ("provider", "variables", "host"),
    [
        ("bedrock", {"AWS_DEFAULT_REGION": "eu-west-1"}, "bedrock-runtime.eu-west-1.amazonaws.com"),
        ("vertex", {"CLOUD_ML_REGION": "global"}, "aiplatform.googleapis.com"),
        ("vertex", {"CLOUD_ML_REGION": "us-east5"}, "us-east5-aiplatform.googleapis.com"),
        ("foundry", {"ANTHROPIC_FOUNDRY_RESOURCE": "acme"}, "acme.services.ai.azure.com"),
        ("ollama", {"OLLAMA_HOST": "gpu-box"}, "gpu-box:11434"),
    ],
)
def test_an_address_comes_from_the_providers_own_variables(project, monkeypatch, provider, variables, host):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert resolve(f"{provider}/model", Config()).host == host


def test_every_built_in_rubric_makes_requests_that_every_vendor_takes(models, monkeypatch):
    """Each vendor's own adapter makes the body, and its rules are applied with no network between."""
    from pkgutil import resolve_name

    from jurat.engine.job import make_job
    from jurat.engine.plan import _calls

    items = "".join(f"| C{n} | Is point {n} covered? |\n" for n in range(200))
    Path("long.md").write_text(f"# Checklist\n\n## All\n\n| ID | Item |\n|---|---|\n{items}")
    rubrics = list_rubrics()
    overlays = [name for name, rubric in rubrics.items() if rubric.kind == "overlay"]
    asked = [("long.md", []), ("adr", overlays), *((name, []) for name in rubrics if name not in overlays)]
    requests = []
    for rubric, added in asked:
        given = {"author": "human", "context": "doc.md", "input": "A task.", "reference": "An answer."}
        files = ["doc.md", "long.md"] if rubric == "relationship-compatibility" else "doc.md"
        job = make_job(files, {"rubric": rubric, "overlays": added, "judges": ["compat/a"], **given})
        requests += [call.request for call in _calls(job, ())]
    assert len(overlays) > 1 and len(requests) > 50
    endings = {"Responses": "responses", "Azure": "responses", "Chat": "chat/completions"}
    for provider, name in MODELS.items():
        point_at(models, monkeypatch, name)
        adapter = resolve_name(PROVIDERS[provider].adapter)(seat := resolve(name, Config()))
        path = f"/{provider}/{endings.get(type(adapter).__name__, 'messages')}"
        assert [refusal(path, seat.model, adapter.body(request), 0, 1) for request in requests] == [None] * len(
            requests
        )


@pytest.mark.parametrize("provider", MODELS)
def test_a_review_with_all_overlays_gets_through_with_no_refusal(models, run, provider):
    models.script = standin_script.reply
    overlays = [name for name, rubric in list_rubrics().items() if rubric.kind == "overlay"]
    models.server.ollama_context = 32_768
    result = run(MODELS[provider], rubric="adr", overlays=overlays)
    assert (result.outcome, models.server.refused) == ("pass", 0)


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini", "openrouter", "deepseek"])
def test_questions_about_rows_get_through_too(models, run, provider):
    write_spec(*((f"R-{n}", "Must", "Search replies in a second.") for n in range(100)))
    result = run(MODELS[provider], "spec.md", rubric="rows.yaml")
    assert ([call.error for call in result.calls], models.server.refused) == ([None], 0)


@pytest.mark.parametrize(
    ("path", "schema"),
    [
        ("/v1/messages", closed({f"c{n}": closed({"score": {"type": "number"}}) for n in range(40)})),
        ("/v1/messages", closed({"cite": {"type": "array", "maxItems": 2}})),
        ("/openrouter/chat/completions", closed({"cite": {"type": "array", "maxItems": 2}})),
        ("/deepseek/chat/completions", closed({"score": {"type": "number"}})),
    ],
)
def test_the_mock_vendors_refuse_what_the_real_ones_do(path, schema):
    wanted = {"type": "json_schema", "json_schema": {"schema": schema}}
    body = {"max_tokens": 1, "output_config": {"format": {"schema": schema}}, "response_format": wanted}
    assert refusal(path, CLAUDE, body, 0, 1)[0] == 400


def test_geminis_thinking_is_counted(run):
    assert run(MODELS["gemini"]).cost.tokens.output == 3 * 600


def test_a_deployment_is_priced_and_excluded_as_the_model_behind_it(models, run):
    Path("jurat.toml").write_text('[models."azure/prod"]\nmodel = "gpt-6.2-sol"')
    result = run("azure/prod")
    assert result.cost.usd == pytest.approx((result.cost.tokens.input * 2 + 300 * 10) / 1e6)
    assert (models.requests[0].model, result.findings.seats[0].identity) == ("prod", "gpt-sol-6-2")
    with pytest.raises(jurat.InputError, match="author"):
        run("azure/prod", author="GPT-6.2")


def test_a_deployment_of_an_unknown_model_could_be_the_author(models, run):
    assert "Set `model`" in run("azure/prod", author="gpt-6.2-sol").reasons[0]
    models.script = lambda asked: Raw(json.dumps(sound(asked)), model="gpt-6.1-terra")
    result = run("azure/prod", author="gpt-6.2-sol")
    assert result.outcome == "pass" and result.cost.usd > 0


def test_a_plans_range_holds_the_cost_of_a_model_that_thinks(models, run):
    models.script = lambda asked: Raw(json.dumps(sound(asked)), completion_tokens=8_000)
    plan = jurat.plan("doc.md", rubric="rubric.yaml", author="human", judges=[MODELS["anthropic"]])
    assert plan.usd * 5 < run(MODELS["anthropic"]).cost.usd < plan.most_usd


@pytest.mark.parametrize(
    ("variables", "names", "judges"),
    [
        (["DEEPSEEK_API_KEY", "GEMINI_API_KEY"], [], ["gemini", "deepseek"]),
        (["ANTHROPIC_API_KEY", "AWS_BEARER_TOKEN_BEDROCK", "XAI_API_KEY"], [], ["anthropic", "xai"]),
        (["ANTHROPIC_VERTEX_PROJECT_ID"], [], ["vertex", "vertex"]),
        (["AWS_REGION"], [], []),
        (["OPENAI_API_KEY"], ["bedrock", "ollama/qwen3:32b"], ["bedrock", "ollama"]),
    ],
)
def test_init_proposes_a_panel_from_any_provider(cli, monkeypatch, variables, names, judges):
    for name in variables:
        monkeypatch.setenv(name, "dummy")
    assert cli("init", *names).exit_code == 0
    assert [judge.partition("/")[0] for judge in load_config().panel.judges] == judges


def test_a_function_can_be_a_judge(project, monkeypatch):
    async def answer(model, request):
        if model == "broken":
            raise KeyError("no such model")
        return sound(standin_script.Asked(model, request.text, {}))

    monkeypatch.setitem(PROVIDERS, "mine", Provider(function=print))  # so that it is removed
    jurat.add_provider("mine", answer)
    options = {"rubric": "rubric.yaml", "author": "human"}
    assert jurat.review("doc.md", judges=["mine/a"], **options).outcome == "pass"
    assert "no such model" in jurat.review("doc.md", judges=["mine/broken"], **options).reasons[0]
    with pytest.raises(jurat.InputError, match="own providers"):
        jurat.add_provider("openai", answer)
