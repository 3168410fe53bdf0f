"""A user's own chat model, served on loopback by llama.cpp so that the usual adapter can call it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jurat.common.errors import InputError
from jurat.providers.local import require_extra, usable_cores

MAX_CONTEXT = 16_384
"""Tokens. llama.cpp reserves memory for the whole context, and many models offer far more."""


@dataclass(frozen=True)
class Served:
    """Where a running model answers Chat Completions requests."""

    base_url: str
    api_key: str = field(repr=False)
    context: int
    """The tokens that a request and its reply may take together."""


@contextmanager
def serve(name: str) -> Iterator[Served]:
    """Serve a GGUF file or a hub repository until the block ends. Entering it blocks."""
    require_extra()
    from jurat.providers.local.chat_models import locate

    path = locate(name)
    context = min(_trained_context(path), MAX_CONTEXT)
    key = secrets.token_urlsafe(24)
    server = _start(path, name, key, context)
    try:
        yield Served(f"{server.listening_address}/v1", key, context)
    finally:
        del server  # The binding has no `close`: the server stops with its last reference.


def _trained_context(path: Path) -> int:
    from gguf import GGUFReader

    try:
        fields = GGUFReader(path).fields
        return int(fields[f"{fields['general.architecture'].contents()}.context_length"].contents())
    except (OSError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not a readable GGUF model: {error}") from error


def _start(path: Path, name: str, key: str, context: int) -> Any:
    import xllamacpp  # type: ignore[import-untyped]

    options = xllamacpp.CommonParams()
    options.model.path = str(path)
    options.model_alias = {name}
    options.hostnames, options.port, options.api_keys = ["127.0.0.1"], 0, [key]
    options.n_ctx, options.n_parallel = context, 1
    options.ctx_shift = False  # An overlong request must be refused, not cut.
    options.cache_ram_mib = 0
    options.offline, options.ui, options.endpoint_slots = True, False, False
    options.verbosity = 1  # Errors only, which go to standard error.
    options.cpuparams.n_threads = options.cpuparams_batch.n_threads = usable_cores()
    try:
        return xllamacpp.Server(options)
    except RuntimeError as error:
        raise InputError(f"llama.cpp could not load {path}: {error}") from error
