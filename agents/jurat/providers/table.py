"""Every provider, as one entry: its adapter, its credentials and what it can do. No other code knows their names."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Provider:
    adapter: str = "jurat.providers.chat:Chat"
    """Named and not imported, since an SDK takes a second or more to load."""
    key_variable: str = ""
    url_variable: str = ""
    url: str = ""
    prices: str = ""
    """Its name in the genai-prices table."""
    context: int = 128_000
    """Assumed for a model that is not in that table."""
    contexts_per_request: int = 1
    """Jev's context bounds the background plus one question, and a whole request may be twice that."""
    images: bool | None = False
    """Whether its models are shown images, unless their settings say. None if they never are."""
    temperature: bool = True
    decides: bool = False
    """It answers closed questions with probabilities, and writes nothing."""
    batches: bool = False
    """It has a batch API."""
    served_here: bool = False
    """Jurat starts its server, on this machine."""
    shares_endpoint: str = ""
    """Whose settings in `jurat.toml` it takes when it has none of its own."""


PROVIDERS = {
    "anthropic": Provider(
        "jurat.providers.anthropic:Messages",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        prices="anthropic",
        images=True,
        temperature=False,
        batches=True,
    ),
    "openai": Provider(
        "jurat.providers.openai:Responses",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        "https://api.openai.com/v1",
        prices="openai",
        images=True,
        batches=True,
    ),
    "decisions": Provider(
        "jurat.providers.decisions:Decisions",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        "https://api.openai.com/v1",
        prices="openai-decisions",
        images=True,
        temperature=False,
        decides=True,
        shares_endpoint="openai",
    ),
    "jev": Provider(
        "jurat.providers.jev:SystemOne",
        "TYPESAFE_API_KEY",
        "TYPESAFE_BASE_URL",
        "https://api.typesafe.ai",
        prices="typesafe",
        context=32_000,
        contexts_per_request=2,
        images=None,
        temperature=False,
        decides=True,
    ),
    "compat": Provider(),
    "local": Provider(served_here=True),
}
