"""From a model's name to where it is, which key it gets, and its settings."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from jurat.common.config import Config, EndpointSettings, ModelSettings
from jurat.common.errors import InputError
from jurat.providers.table import PROVIDERS, Provider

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
    def api(self) -> Provider:
        """An endpoint that only `jurat.toml` names is a compatible server."""
        return PROVIDERS.get(self.provider, PROVIDERS["compat"])

    @property
    def host(self) -> str:
        """Safe to show: no user name, password, path or query."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def decides(self) -> bool:
        return self.api.decides

    @property
    def takes_images(self) -> bool:
        if self.api.images is None:
            return False
        return self.api.images if self.settings.images is None else self.settings.images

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
    api = PROVIDERS.get(provider, PROVIDERS["compat"])
    declared = config.endpoint(provider) or config.endpoint(api.shares_endpoint)
    if not model or not (declared or provider in PROVIDERS):
        known = ", ".join(f"{key}/…" for key in dict.fromkeys([*PROVIDERS, *config.endpoints]))
        raise InputError(f"{name!r} is not a model name. Write it as one of {known}")
    endpoint, settings = declared or EndpointSettings(), config.model(f"{provider}/{model}")
    if api.served_here:
        return Target(provider, model, settings, endpoint)
    if not api.temperature and settings.temperature is not None:
        raise InputError(f"{name}: this API takes no temperature. Remove it from jurat.toml.")
    key_variable = endpoint.api_key_env or api.key_variable
    url = endpoint.base_url or os.environ.get(api.url_variable) or api.url
    if provider == "compat":
        url = base_url or url
    key = os.environ.get(key_variable or (COMPAT_KEY if provider == "compat" else ""), "").strip()
    lacks = f"{name} needs a key in the environment variable {key_variable}" if key_variable and not key else ""
    if not (key.isascii() and key.isprintable()) or (api.key_variable and " " in key):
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
