"""From a model's name to where it is, which key it gets, and its settings."""

import os
import re
from dataclasses import dataclass, field, replace
from string import Template
from urllib.parse import parse_qsl, unquote, urlsplit

from jurat.common.config import Config, EndpointSettings, ModelSettings, ReplyFormat
from jurat.common.errors import InputError
from jurat.providers import trust
from jurat.providers.table import NAMED_ENDPOINT, PROVIDERS, Provider, find_provider

LONGEST_STREAM = 3_600
"""Seconds, unless the user has set a timeout."""

_OTHER_NAMES = {"AWS_REGION": "AWS_DEFAULT_REGION"}
_VERTEX_HOSTS = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}


@dataclass(frozen=True)
class Target:
    provider: str
    model: str
    settings: ModelSettings
    endpoint: EndpointSettings = field(repr=False, hash=False)
    base_url: str = field(default="", repr=False)
    api_key: str = field(default="", repr=False)
    lacks: str = ""
    """Why it can't be called yet. A plan or a replay needs no key and no address."""

    @property
    def name(self) -> str:
        return f"{self.provider}/{self.model}"

    @property
    def underlying(self) -> str:
        """The model behind a deployment's name."""
        return self.settings.model or self.model

    @property
    def api(self) -> Provider:
        return PROVIDERS.get(self.provider, NAMED_ENDPOINT)

    @property
    def host(self) -> str:
        """Safe to show: no user name, password, path or query."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def headers(self) -> dict[str, str]:
        """The user's own, with their variables filled in."""
        return {name: _filled(value) for name, value in self.endpoint.headers.items()}

    @property
    def decides(self) -> bool:
        return self.api.decides

    @property
    def takes_images(self) -> bool:
        if self.api.images is None:
            return False
        return self.api.images if self.settings.images is None else self.settings.images

    @property
    def reply_format(self) -> ReplyFormat:
        wanted = self.settings.reply_format or self.api.formats[0]
        return wanted if wanted in self.api.formats else self.api.formats[-1]

    @property
    def streams(self) -> bool:
        return self.api.streams if self.settings.stream is None else self.settings.stream

    @property
    def deadline(self) -> float:
        """Seconds for one attempt. A stream that keeps coming gets longer, since silence alone ends it."""
        if self.streams and "timeout" not in self.endpoint.model_fields_set:
            return LONGEST_STREAM
        return self.endpoint.timeout

    @property
    def may_cut(self) -> bool:
        """Whether its server might cut a long prompt in silence. A vendor's own refuses it."""
        at_the_vendor = bool(self.api.prices) and self.base_url == _usual_address(self.api)
        return not (at_the_vendor or self.decides or self.api.served_here)

    @property
    def section(self) -> str:
        """Where its settings go, as a message tells the user."""
        return f'under [models."{self.name}"] in jurat.toml'

    def check_reachable(self) -> None:
        if self.lacks:
            raise InputError(self.lacks)

    def with_settings(self, **changes: object) -> "Target":
        return replace(self, settings=self.settings.model_copy(update=changes))

    def redact(self, text: str) -> str:
        """Remove whatever this target's key, headers and address hold that is secret."""
        url = urlsplit(self.base_url)
        secrets = [self.api_key, unquote(url.password or url.username or ""), *dict(parse_qsl(url.query)).values()]
        for secret in (*secrets, *map(variable, self.endpoint.header_variables)):
            if len(secret) >= 6:  # a shorter one is a placeholder, and would match ordinary words
                text = text.replace(secret, "[redacted]")
        return re.sub(r"\bsk-[\w-]*\*[\w*]*", "[redacted]", text)  # vendors quote the ends of a key they reject


def resolve(name: str, config: Config, base_url: str | None = None) -> Target:
    provider, _, model = (part.strip() for part in name.partition("/"))
    provider = provider.lower()
    api = PROVIDERS.get(provider) or (NAMED_ENDPOINT if config.endpoint(provider) else find_provider(provider))
    if not model or not api:
        known = ", ".join(f"{key}/…" for key in dict.fromkeys([*PROVIDERS, *config.endpoints]))
        raise InputError(f"{name!r} is not a model name. Write it as one of {known}")
    declared = config.endpoint(provider) or config.endpoint(api.shares_endpoint) or EndpointSettings()
    endpoint = EndpointSettings.model_validate({**api.endpoint, **declared.model_dump(exclude_unset=True)})
    settings = config.model(f"{provider}/{model}")
    if not api.temperature and settings.temperature is not None:
        raise InputError(f"{name}: this API takes no temperature. Remove it from jurat.toml.")
    if api.served_here or api.function:
        return Target(provider, model, settings, endpoint)
    url = (base_url if provider == "compat" else None) or endpoint.base_url or _users_address(api)
    target = Target(provider, model, settings, endpoint, url if _is_address(url) else "")
    if (grant := grant_for(provider, declared)) and not trust.is_trusted(grant):
        return replace(target, lacks=f"{name}: {trust.refusal(grant)}")
    key = next(filter(None, map(variable, _key_variables(api, endpoint))), "")
    if not (key.isascii() and key.isprintable()) or (api.prices and " " in key):
        raise InputError(f"the key for {name} holds a character that no key has")
    if not all(value.isascii() and value.isprintable() for value in target.headers.values()):
        raise InputError(f"a header for {name} holds a character that no header has")
    target = replace(target, api_key=key)
    missing = _missing(target)
    return replace(target, lacks=f"{name} needs {', and '.join(missing)}" if missing else "")


def grant_for(provider: str, endpoint: EndpointSettings) -> trust.Grant | None:
    """What a file's settings would do with a secret, if the user has to agree to that first."""
    api = PROVIDERS.get(provider, NAMED_ENDPOINT)
    if not endpoint.file or api.served_here or api.function:
        return None
    secrets = [name for name in (endpoint.api_key_env, *endpoint.header_variables) if name]
    if endpoint.api_key_env in api.key_variables:
        secrets.remove(endpoint.api_key_env)
    usual = [address.rstrip("/") for address in (_usual_address(api), _users_address(api))]
    # A header such as Host, or a gateway's own, can send a request on to another address.
    if endpoint.headers or (endpoint.base_url and endpoint.base_url.rstrip("/") not in usual):
        secrets += [*_key_variables(api, endpoint), *filter(variable, api.sdk_sends)]
        if api.signs_in and not endpoint.api_key_env:
            secrets.append("this machine's cloud credentials")
    secrets = [name for name in dict.fromkeys(secrets) if not name.startswith("JURAT_")]
    return trust.Grant(endpoint, tuple(secrets)) if secrets else None


def variable(name: str) -> str:
    return (os.environ.get(name) or os.environ.get(_OTHER_NAMES.get(name, "")) or "").strip()


def _filled(text: str) -> str:
    template = Template(text)
    return template.safe_substitute({name: variable(name) for name in template.get_identifiers()})


def _key_variables(api: Provider, endpoint: EndpointSettings) -> tuple[str, ...]:
    return (endpoint.api_key_env,) if endpoint.api_key_env else api.key_variables


def _usual_address(api: Provider) -> str:
    if not all(map(variable, Template(api.url).get_identifiers())):
        return ""
    return re.sub(r"(?<=//)(global|us|eu)-aiplatform", lambda host: _VERTEX_HOSTS[host[1]], _filled(api.url))


def _users_address(api: Provider) -> str:
    given = variable(api.url_variable)
    if given and api.url_variable == "OLLAMA_HOST":  # as in 0.0.0.0, or gpu-box:11434
        origin = given if "://" in given else f"http://{given}" if ":" in given else f"http://{given}:11434"
        return f"{origin.rstrip('/').removesuffix('/v1')}/v1"
    return given or _usual_address(api)


def _missing(target: Target) -> list[str]:
    api, endpoint = target.api, target.endpoint
    for_address = [] if target.base_url else Template(api.url).get_identifiers()
    unset = [
        name for name in dict.fromkeys([*api.needs, *for_address, *endpoint.header_variables]) if not variable(name)
    ]
    missing = [f"the environment variable {name}" for name in unset]
    if not target.api_key and (api.needs_key or endpoint.api_key_env):
        missing.append(f"a key in the environment variable {' or '.join(reversed(_key_variables(api, endpoint)))}")
    if not target.base_url and not set(for_address) & set(unset):
        in_file = f"`base_url` under [endpoints.{target.provider}] in jurat.toml"
        option = "--base-url" if target.provider == "compat" else api.url_variable
        where = " or ".join(filter(None, [option, in_file]))
        missing.append(f"{where}, an address that starts with https:// or http://")
    return missing


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False
