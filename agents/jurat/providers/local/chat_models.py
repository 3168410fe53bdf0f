"""From the name that a user gave to a GGUF file on disk."""

import re
from functools import partial
from pathlib import Path

from jurat.common.errors import InputError
from jurat.providers.local import hub, to_gguf
from jurat.providers.local.cache import prepared
from jurat.providers.local.weights import Weights

_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<choice>[\w./-]+))?")
_SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json")
_PREFERRED = ("q4_k_m", "q8_0")
_SHARD = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")


def locate(name: str) -> Path:
    """The GGUF file for a path, an `owner/repository` or an `owner/repository:quantisation`."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    match = _HUB_NAME.fullmatch(name)
    # A mistyped path must not be sent to the hub as the name of a repository.
    if not match or match["repository"].lower().endswith(".gguf"):
        raise InputError(f"local/{name} is neither a GGUF file nor a hub repository (owner/name).")
    folder = prepared(name, partial(_fetch, match["repository"], match["choice"]))
    return min(folder.glob("*.gguf"))


def choose_gguf(files: list[str], choice: str | None) -> list[str]:
    """The file, or the shards, of the one build that `choice` or our preference singles out."""
    builds: dict[str, list[str]] = {}
    for file in files:
        if file.endswith(".gguf") and "mmproj" not in file.lower():
            builds.setdefault(_SHARD.sub("", file), []).append(file)
    for wanted in [choice.lower()] if choice else [*_PREFERRED, ""]:
        ending = f"{wanted.removesuffix('.gguf')}.gguf"
        matches = [shards for build, shards in builds.items() if build.lower().endswith(ending)]
        if len(matches) == 1:
            return matches[0]
    raise InputError(
        f"Name one GGUF build, as in local/owner/repository:Q4_K_M. The repository has: {', '.join(builds) or 'none'}."
    )


def _fetch(repository: str, choice: str | None, folder: Path) -> None:
    files = hub.list_files(repository)
    if choice or any(file.endswith(".gguf") for file in files):
        for path in hub.download(repository, choose_gguf(files, choice)):
            _link(path, folder / path.name)
        return
    shards = [file for file in files if re.fullmatch(r"model[\w-]*\.safetensors", file)]
    if not shards or not set(_SETTINGS) <= set(files):
        raise InputError(f"{repository} has no GGUF file, nor safetensors with a tokenizer.")
    source = hub.download(repository, _SETTINGS)[0].parent
    try:
        to_gguf.check_convertible(source, repository)
        to_gguf.convert(source, Weights(*hub.download(repository, shards)), folder / "model.gguf")
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"Could not convert {repository} from {source}: {error!r}") from error


def _link(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source.resolve())
    except OSError:  # The two caches are on different file systems.
        target.symlink_to(source.resolve())
