"""Models that run on this machine: fetching, conversion and runtimes.

Everything here needs the `local` extra except this module and `server`, which import without it.
"""

import os
from dataclasses import dataclass
from importlib.util import find_spec

from jurat.common.errors import InputError

_EXTRA = ("ctranslate2", "gguf", "huggingface_hub", "py3langid", "tokenizers", "xllamacpp")


def require_extra() -> None:
    """Raise `InputError`, saying what to do, unless the `local` extra is installed."""
    if missing := [module for module in _EXTRA if find_spec(module) is None]:
        raise InputError(
            f"Local models need the `local` extra ({missing[0]} is not installed). "
            'Run `pip install ".[local]"` in a clone of Jurat, '
            "or name a hosted judge with --judge or `jurat init`."
        )


def is_on_this_machine(name: str) -> bool:
    """Whether a model is a file, or a repository that was downloaded before."""
    require_extra()
    from jurat.providers.local.cache import entry_folder

    return os.path.isfile(os.path.expanduser(name)) or os.path.isdir(entry_folder(name))  # noqa: PTH111, PTH112, PTH113


def usable_cores() -> int:
    """Threads for a runtime: the cores that this process may use, up to the eight that pay off."""
    affinity = getattr(os, "sched_getaffinity", None)
    return min(len(affinity(0)) if affinity else os.cpu_count() or 1, 8)


@dataclass(frozen=True)
class Checkpoint:
    """One version of a model on the hub."""

    repository: str
    revision: str
    download: str
    """Its size, as told to the user."""

    @property
    def name(self) -> str:
        return f"{self.repository}@{self.revision[:8]}"


# The two models of the embedded panel, each pinned to a commit.
EMBEDDER = Checkpoint("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "91 MB")
READER = Checkpoint("google/flan-t5-large", "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a", "3.1 GB")
