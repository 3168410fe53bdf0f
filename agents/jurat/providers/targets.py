"""From a model's name to where it is, which key it gets, and its settings."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from jurat.common.config import Config, EndpointSettings, ModelSettings
from jurat.common.errors import InputError

# provider: the variable with its key, the variable with its address, its usual address
VENDORS = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "decisions": ("OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "jev": ("TYPESAFE_API_KEY", "TYPESAFE_BASE_URL", "https://api.typesafe.ai"),
}
COMPAT_KEY = "JURAT_COMPAT_API_KEY"


@dataclass(frozen=True)
class Target:
    provider: str
    model: str
    settings: ModelSettings
    endpoint: EndpointSettings = field(repr=False)
    base_url: str = field(default="", repr=False)
    api_key: str = field(default="", repr=False)
    lacks: str = ""
    """Why it can't be called yet. A plan or a replay needs no key and no address."""

    @property
    def name(self) -> str:
        return f"{self.provider}/{self.model}"

    @property
    def host(self) -> str:
        """Safe to show: no user name, password, path or query."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def decides(self) -> bool:
        """It answers closed questions with probabilities, and writes nothing."""
        return self.provider in ("jev", "decisions")

    @property
    def takes_images(self) -> bool:
        if self.provider == "jev":  # its support is experimental
            return False
        return self.provider in VENDORS if self.settings.images is None else self.settings.images

    def redact(self, text: str) -> str:
        """Remove whatever this target's key and address hold that is secret."""
        url = urlsplit(self.base_url)
        secrets = [self.api_key, unquote(url.password or url.username or ""), *dict(parse_qsl(url.query)).values()]
        for secret in secrets:
            if len(secret) >= 6:  # a shorter one is a placeholder, and would match ordinary words
                text = text.replace(secret, "[redacted]")
        return re.sub(r"\bsk-[\w-]*\*[\w*]*", "[redacted]", text)  # vendors quote the ends of a key they reject


def resolve(name: str, config: Config, base_url: str | None = None) -> Target:
    provider, _, model = (part.strip() for part in name.partition("/"))
    provider = provider.lower()
    # Whoever sends OpenAI's traffic through a gateway means this API's too.
    declared = config.endpoint(provider) or (config.endpoint("openai") if provider == "decisions" else None)
    if not model or not (declared or provider in (*VENDORS, "compat", "local")):
        known = ", ".join(f"{key}/…" for key in dict.fromkeys([*VENDORS, "compat", "local", *config.endpoints]))
        raise InputError(f"{name!r} is not a model name. Write it as one of {known}")
    endpoint, settings = declared or EndpointSettings(), config.model(f"{provider}/{model}")
    if provider == "local":
        return Target(provider, model, settings, endpoint)
    if provider in ("anthropic", "jev", "decisions") and settings.temperature is not None:
        raise InputError(f"{name}: this API takes no temperature. Remove it from jurat.toml.")
    key_variable, url = endpoint.api_key_env, endpoint.base_url
    if provider in VENDORS:
        usual_key, url_variable, usual_url = VENDORS[provider]
        key_variable, url = key_variable or usual_key, url or os.environ.get(url_variable) or usual_url
    elif provider == "compat":
        url = base_url or url
    key = os.environ.get(key_variable or (COMPAT_KEY if provider == "compat" else ""), "").strip()
    lacks = f"{name} needs a key in the environment variable {key_variable}" if key_variable and not key else ""
    if not (key.isascii() and key.isprintable()) or (provider in VENDORS and " " in key):
        raise InputError(f"the key for {name} holds a character that no key has")
    if not _is_address(url or ""):
        where = "--base-url" if provider == "compat" else f"`base_url` under [endpoints.{provider}] in jurat.toml"
        url, lacks = "", f"{name} needs {where}, an address such as http://127.0.0.1:11434/v1"
    return Target(provider, model, settings, endpoint, url or "", key, lacks)


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False
