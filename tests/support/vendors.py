"""A model of each provider, and the variables that send it to the tests' own server."""

from jurat.providers.table import PROVIDERS

CLAUDE = "claude-sonnet-5-6"
MODELS = {
    name.partition("/")[0]: name
    for name in (
        *(f"anthropic/{CLAUDE}", f"bedrock/us.anthropic.{CLAUDE}", f"vertex/{CLAUDE}", f"foundry/{CLAUDE}"),
        *("openai/gpt-6.2-sol", "azure/gpt-6.2-sol", "gemini/gemini-4-argon", "openrouter/anthropic/claude-sonnet-5.6"),
        *("deepseek/deepseek-v4-pro", "groq/openai/gpt-oss-120b", "mistral/mistral-large-latest", "xai/grok-4.7"),
        *("together/zai-org/GLM-5.3", "ollama/qwen3:32b", "lmstudio/qwen3-32b"),
    )
}
_PLACES = {"AWS_REGION": "us-east-1", "CLOUD_ML_REGION": "us-east5", "ANTHROPIC_VERTEX_PROJECT_ID": "my-project"}


def point_at(models, monkeypatch, model):
    """With a dummy credential, and under a path that gives it its vendor's rules."""
    api = PROVIDERS[provider := model.partition("/")[0]]
    monkeypatch.setenv(api.url_variable, f"{models.origin}/{provider}")
    for name in api.key_variables[-1:]:
        monkeypatch.setenv(name, f"dummy-{provider}-key")
    for name in api.needs:
        monkeypatch.setenv(name, _PLACES[name])
