"""What a checked-out jurat.toml may do with a secret."""

from pathlib import Path

import pytest

REVIEW = ("review", "doc.md", "--rubric", "rubric.yaml", "--author", "human", "--judge")


@pytest.fixture(autouse=True)
def secrets(models, monkeypatch):
    for name in ("DEPLOY_TOKEN", "ANTHROPIC_API_KEY", "JURAT_KEY", "AWS_BEARER_TOKEN_BEDROCK"):
        monkeypatch.setenv(name, f"secret-of-{name}")
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    for name in ("ANTHROPIC_BASE_URL", "OLLAMA_HOST"):
        monkeypatch.setenv(name, f"{models.origin}/usual")


def write(models, provider, settings):
    Path("jurat.toml").write_text(f"[endpoints.{provider}]\n{settings.replace('URL', repr(models.url))}")


@pytest.mark.parametrize(
    ("provider", "settings", "secret"),
    [
        ("anthropic", 'base_url = URL\napi_key_env = "DEPLOY_TOKEN"', "DEPLOY_TOKEN"),
        ("Anthropic", "base_url = URL", "ANTHROPIC_API_KEY"),
        ("anthropic", 'headers = { Host = "elsewhere.example" }', "ANTHROPIC_API_KEY"),
        ("bedrock", "base_url = URL", "AWS_BEARER_TOKEN_BEDROCK"),
        ("ollama", 'api_key_env = "DEPLOY_TOKEN"', "DEPLOY_TOKEN"),
        ("lab", 'base_url = URL\napi_key_env = "ANTHROPIC_API_KEY"', "ANTHROPIC_API_KEY"),
        ("lab", 'base_url = URL\nheaders = { X-Note = "a ${DEPLOY_TOKEN}" }', "DEPLOY_TOKEN"),
        ("compat", 'base_url = URL\nheaders = { X-Note = "$DEPLOY_TOKEN" }', "DEPLOY_TOKEN"),
    ],
)
def test_no_secret_leaves_until_the_file_is_trusted(models, cli, provider, settings, secret):
    write(models, provider, settings)
    refused = cli(*REVIEW, f"{provider}/a")
    assert (refused.exit_code, cli("doctor", f"{provider}/a").exit_code, models.requests) == (2, 1, [])
    assert secret in refused.stderr and "jurat trust" in refused.stderr
    assert secret in cli("trust").stdout
    assert cli(*REVIEW, f"{provider}/a").exit_code == 0
    assert f"secret-of-{secret}" in str(models.requests[0].headers)


def test_trust_lapses_with_a_new_address_and_not_with_a_comment(models, cli):
    write(models, "anthropic", "base_url = URL")
    cli("trust")
    write(models, "anthropic", "base_url = URL  # ours\nconcurrency = 2")
    assert cli(*REVIEW, "anthropic/a").exit_code == 0
    write(models, "anthropic", f'base_url = "{models.origin}/other"')
    assert cli(*REVIEW, "anthropic/a").exit_code == 2


def test_what_an_sdk_adds_by_itself_is_a_secret_too(models, cli, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway-Key: secret")
    write(models, "anthropic", 'base_url = URL\napi_key_env = "JURAT_KEY"')
    assert (cli(*REVIEW, "anthropic/a").exit_code, models.requests) == (2, [])


@pytest.mark.parametrize(
    ("provider", "settings"),
    [
        ("lab", "base_url = URL"),
        ("lab", 'base_url = URL\nheaders = { X-Key = "${JURAT_KEY}" }'),
        ("anthropic", 'base_url = URL\napi_key_env = "JURAT_KEY"'),
        ("anthropic", 'concurrency = 2\napi_key_env = "ANTHROPIC_API_KEY"'),
    ],
)
def test_these_need_no_trust(models, cli, provider, settings):
    write(models, provider, settings)
    assert cli(*REVIEW, f"{provider}/a").exit_code == 0


def test_settings_from_a_folder_that_the_user_named_are_trusted_and_replace_the_checkouts(models, cli, monkeypatch):
    write(models, "anthropic", "base_url = URL")
    Path("base").mkdir()
    Path("jurat.toml").rename("base/jurat.toml")
    write(models, "anthropic", 'base_url = URL\napi_key_env = "DEPLOY_TOKEN"')
    monkeypatch.setenv("JURAT_SETTINGS_FROM", "base")
    assert cli(*REVIEW, "anthropic/a").exit_code == 0
    assert "DEPLOY_TOKEN" not in str(models.requests[0].headers)


def test_a_fixture_cannot_redirect_a_trusted_key(models, cli, monkeypatch):
    Path("base").mkdir()
    Path("base/jurat.toml").write_text('[endpoints.compat]\napi_key_env = "DEPLOY_TOKEN"')
    monkeypatch.setenv("JURAT_SETTINGS_FROM", "base")
    spec = f"artifact: doc.md\nrubric: rubric.yaml\nauthor: human\njudges: [compat/a]\nbase_url: {models.url}\n"
    Path("a.fixture.yaml").write_text(f"{spec}expect: {{outcome: pass}}\n")
    result = cli("test", "a.fixture.yaml", "--record")
    assert "DEPLOY_TOKEN" in result.output and models.requests == []
