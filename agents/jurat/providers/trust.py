"""A `jurat.toml` may come from anyone, so it sends no secret where it likes until the user has agreed."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_config_path

from jurat.common.base import digest
from jurat.common.config import EndpointSettings
from jurat.common.files import write_whole

EVERYTHING = "JURAT_TRUST_CONFIG"
"""Set to 1 where the file is known to be the user's own, as in a job on a protected branch."""


@dataclass(frozen=True)
class Grant:
    endpoint: EndpointSettings
    secrets: tuple[str, ...]

    def __str__(self) -> str:
        try:
            host = urlsplit(self.endpoint.base_url or "").netloc.rpartition("@")[2]
        except ValueError:
            host = "an unreadable address"
        headers = f", with the headers {', '.join(self.endpoint.headers)}" if self.endpoint.headers else ""
        return f"{' and '.join(self.secrets)} to {host or 'the provider'}{headers}"

    @property
    def mark(self) -> Path:
        """Outside any checkout. It lapses when the file changes what is sent or where."""
        endpoint = self.endpoint
        agreed = [endpoint.file, endpoint.base_url, endpoint.api_key_env, endpoint.headers, self.secrets]
        return user_config_path("jurat") / "trusted" / digest(agreed)


def is_trusted(grant: Grant) -> bool:
    return os.environ.get(EVERYTHING) == "1" or os.path.isfile(grant.mark)  # noqa: PTH113


def agree(grant: Grant) -> None:
    write_whole(grant.mark, f"{grant.endpoint.file} may send {grant}\n".encode())


def refusal(grant: Grant) -> str:
    return (
        f"jurat.toml would send {grant}, so nothing was sent. If you meant that, run `jurat trust` in its folder, "
        "or keep the secret in a variable whose name starts with JURAT_."
    )
