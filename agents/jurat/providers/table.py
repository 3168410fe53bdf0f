"""Every provider, as one entry: its adapter, its credentials and what it can do."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from jurat.common.config import ReplyFormat
from jurat.common.errors import InputError
from jurat.common.plugins import installed


@dataclass(frozen=True)
class Provider:
    adapter: str = "jurat.providers.adapters.chat:Chat"
    """Named and not imported, since an SDK takes a second or more to load."""
    function: Callable[..., Any] | None = None
    """What answers, for a provider that a user added."""

    url: str = ""
    """Its usual address. Each `${NAME}` is an environment variable."""
    url_variable: str = ""
    key_variables: tuple[str, ...] = ()
    """The first that is set holds the key."""
    needs_key: bool = True
    signs_in: bool = False
    """Given no key, its SDK sends the credentials that it finds on the machine."""
    needs: tuple[str, ...] = ()
    """Further variables that must be set."""
    sdk_sends: tuple[str, ...] = ()
    """Variables that its SDK sends of its own accord."""
    shares_endpoint: str = ""
    """Whose settings in `jurat.toml` it takes when it has none of its own."""
    endpoint: Mapping[str, float] = field(default_factory=dict)
    """Its own defaults for those settings."""

    prices: str = ""
    """Its name in the genai-prices table."""
    free: bool = False
    context: int = 128_000
    """Assumed for a model that is not in that table."""
    contexts_per_request: int = 1
    """Jev's context bounds the background plus one question, and a whole request may be twice that."""
    formats: tuple[ReplyFormat, ...] = ("schema", "json", "prompt")
    """The ways to ask it for JSON, best first."""
    images: bool | None = False
    """Whether its models are shown images, unless their settings say. None if they never are."""
    temperature: bool = True
    streams: bool = False
    usage_on_request: bool = True
    """A stream has its token counts only if they are asked for. Mistral always gives them, and refuses the asking."""
    batches: bool = False
    """It has a batch API."""
    decides: bool = False
    """It answers closed questions with probabilities, and writes nothing."""
    served_here: bool = False
    """Jurat starts its server, on this machine."""
    deployments: bool = False
    """Its users name their own deployments, so a name need not be a model's."""
    cuts_prompts: bool = False
    """It is known to cut a long prompt, and answer regardless."""
    more_context: str = "Give the server a larger context, or choose a model that has one"
    suggested: tuple[str, ...] = ()
    """The models that `jurat init` proposes, best first."""


def _hosted(url: str, name: str, prices: str, *suggested: str) -> Provider:
    """A vendor that speaks Chat Completions."""
    keys, address = (f"{name}_API_KEY",), f"{name}_BASE_URL"
    return Provider(url=url, url_variable=address, key_variables=keys, prices=prices, streams=True, suggested=suggested)


_CLAUDE = Provider(
    sdk_sends=("ANTHROPIC_CUSTOM_HEADERS",),
    formats=("schema", "prompt"),
    images=True,
    temperature=False,
    streams=True,
    suggested=("claude-sonnet-5-6", "claude-opus-5-6"),
)
_OPENAI = Provider(
    url="https://api.openai.com/v1",
    url_variable="OPENAI_BASE_URL",
    key_variables=("OPENAI_API_KEY",),
    sdk_sends=("OPENAI_CUSTOM_HEADERS",),
    images=True,
    streams=True,
    suggested=("gpt-6.2-sol", "gpt-6.1-terra"),
)
_DECIDING: dict[str, Any] = {"decides": True, "temperature": False, "streams": False, "formats": ("schema",)}
# It answers few requests at a time, at this machine's pace.
_DESKTOP = Provider(needs_key=False, free=True, cuts_prompts=True, endpoint={"concurrency": 2, "timeout": 3600})

PROVIDERS = {
    "anthropic": replace(
        _CLAUDE,
        adapter="jurat.providers.adapters.anthropic:Messages",
        url="https://api.anthropic.com",
        url_variable="ANTHROPIC_BASE_URL",
        key_variables=("ANTHROPIC_API_KEY",),
        prices="anthropic",
        batches=True,
    ),
    "openai": replace(_OPENAI, adapter="jurat.providers.adapters.openai:Responses", prices="openai", batches=True),
    "bedrock": replace(
        _CLAUDE,
        adapter="jurat.providers.adapters.claude_clouds:Bedrock",
        url="https://bedrock-runtime.${AWS_REGION}.amazonaws.com",
        url_variable="ANTHROPIC_BEDROCK_BASE_URL",
        key_variables=("AWS_BEARER_TOKEN_BEDROCK",),
        needs_key=False,
        signs_in=True,
        needs=("AWS_REGION",),
        prices="aws",
        deployments=True,
        suggested=("global.anthropic.claude-sonnet-5-6", "global.anthropic.claude-opus-5-6"),
    ),
    "vertex": replace(
        _CLAUDE,
        adapter="jurat.providers.adapters.claude_clouds:Vertex",
        url="https://${CLOUD_ML_REGION}-aiplatform.googleapis.com/v1",
        url_variable="ANTHROPIC_VERTEX_BASE_URL",
        key_variables=("CLOUDSDK_AUTH_ACCESS_TOKEN",),
        needs_key=False,
        signs_in=True,
        needs=("ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION"),
        prices="google",
    ),
    "foundry": replace(
        _CLAUDE,
        adapter="jurat.providers.adapters.claude_clouds:Foundry",
        url="https://${ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com/anthropic/",
        url_variable="ANTHROPIC_FOUNDRY_BASE_URL",
        key_variables=("ANTHROPIC_FOUNDRY_API_KEY",),
        prices="azure",
        deployments=True,
    ),
    "azure": replace(
        _OPENAI,
        adapter="jurat.providers.adapters.openai:Azure",
        url="",
        url_variable="AZURE_OPENAI_ENDPOINT",
        key_variables=("AZURE_OPENAI_AD_TOKEN", "AZURE_OPENAI_API_KEY"),
        prices="azure",
        deployments=True,
    ),
    "gemini": replace(
        _hosted("https://generativelanguage.googleapis.com/v1beta/openai/", "GEMINI", "google"),
        images=True,
        suggested=("gemini-4-argon", "gemini-3.5-flash"),
    ),
    "openrouter": _hosted(
        "https://openrouter.ai/api/v1", "OPENROUTER", "openrouter", "anthropic/claude-sonnet-5.6", "openai/gpt-6.2-sol"
    ),
    "deepseek": replace(
        _hosted("https://api.deepseek.com", "DEEPSEEK", "deepseek", "deepseek-v4-pro", "deepseek-v4-flash"),
        formats=("json", "prompt"),
    ),
    "groq": _hosted("https://api.groq.com/openai/v1", "GROQ", "groq", "openai/gpt-oss-120b", "qwen/qwen3.8-27b"),
    "mistral": replace(
        _hosted("https://api.mistral.ai/v1", "MISTRAL", "mistral", "mistral-large-latest"), usage_on_request=False
    ),
    "xai": _hosted("https://api.x.ai/v1", "XAI", "x-ai", "grok-4.7", "grok-4.3"),
    "together": _hosted("https://api.together.xyz/v1", "TOGETHER", "together", "zai-org/GLM-5.3"),
    "ollama": replace(
        _DESKTOP,
        url="http://localhost:11434/v1",
        url_variable="OLLAMA_HOST",
        more_context="Restart Ollama with OLLAMA_CONTEXT_LENGTH=32768 or more",
    ),
    "lmstudio": replace(
        _DESKTOP,
        url="http://localhost:1234/v1",
        url_variable="LMSTUDIO_BASE_URL",
        more_context="Load the model in LM Studio with a Context Length of 32768 or more",
    ),
    "compat": Provider(
        key_variables=("JURAT_COMPAT_API_KEY",),
        needs_key=False,
        more_context="Give the server a larger context (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: --ctx-size)",
    ),
    "local": Provider(served_here=True, needs_key=False, free=True, endpoint={"concurrency": 1, "timeout": 3600}),
    "decisions": replace(
        _OPENAI,
        adapter="jurat.providers.adapters.openai:Decisions",
        prices="openai-decisions",
        shares_endpoint="openai",
        suggested=(),
        **_DECIDING,
    ),
    "jev": Provider(
        adapter="jurat.providers.adapters.jev:SystemOne",
        url="https://api.typesafe.ai",
        url_variable="TYPESAFE_BASE_URL",
        key_variables=("TYPESAFE_API_KEY",),
        prices="typesafe",
        context=32_000,
        contexts_per_request=2,
        images=None,
        **_DECIDING,
    ),
}
NAMED_ENDPOINT = replace(PROVIDERS["compat"], key_variables=())
"""A server that only `jurat.toml` names."""


def add_provider(name: str, function: Callable[..., Any]) -> None:
    """Let `function(model, request)` answer for the models `name/…`. It may be async, and returns text or a dict."""
    if not (isinstance(name, str) and re.fullmatch(r"[a-z][a-z0-9_-]*", name) and callable(function)):
        raise InputError("add_provider takes a name in lower-case letters, digits and hyphens, and a function")
    if name == "embedded" or (name in PROVIDERS and not PROVIDERS[name].function):
        raise InputError(f"{name} is one of Jurat's own providers. Choose another name.")
    PROVIDERS[name] = Provider(
        "jurat.providers.adapters.function:Function", function, needs_key=False, formats=("prompt",)
    )


def find_provider(name: str) -> Provider | None:
    """A built-in or added provider, else one that an installed package offers."""
    if name not in PROVIDERS and (function := installed("jurat.providers", name)):
        add_provider(name, function)
    return PROVIDERS.get(name)
