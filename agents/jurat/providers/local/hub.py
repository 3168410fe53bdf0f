"""Downloads from the Hugging Face hub: the only network traffic that local models cause."""

import hashlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Any

from tqdm import tqdm  # type: ignore[import-untyped]

from jurat.common.errors import InputError
from jurat.common.text import one_line

# The client reads this once, on import, so it is imported only inside the functions below.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


class _Bar(tqdm):  # type: ignore[misc]
    """A bar that also shows in logs, where the client's own hides and gigabytes look like a hang."""

    def __init__(self, *args: Any, **options: Any) -> None:
        options.pop("name", None)
        options.update(
            file=sys.stderr,
            disable=(options.get("total") or 0) < 10**7,
            mininterval=0.2 if sys.stderr.isatty() else 10,
            maxinterval=10,
        )
        super().__init__(*args, **options)


def list_files(repository: str) -> list[str]:
    """The names of a repository's files."""
    from huggingface_hub import HfApi

    with _explained(repository):
        return [file.rfilename for file in HfApi().model_info(repository).siblings or ()]


def download(
    repository: str, files: Sequence[str], revision: str | None = None, stop: Event | None = None
) -> list[Path]:
    """Fetch `files` into the hub's cache, unless they are there already, and return their paths."""
    from huggingface_hub import hf_hub_download

    class Bar(_Bar):
        def update(self, n: float | None = 1) -> Any:
            # Ctrl-C reaches only the main thread, and this is the one place where a download calls back.
            if stop and stop.is_set():
                raise InputError("interrupted")
            return super().update(n)

    with _explained(repository):
        paths = [Path(hf_hub_download(repository, file, revision=revision, tqdm_class=Bar)) for file in files]
    for path in paths:
        _verify(path)
    return paths


def _verify(path: Path) -> None:
    """Check a large file against its SHA-256, which is its name in the hub's cache."""
    blob = path.resolve()
    if not re.fullmatch("[0-9a-f]{64}", blob.name):
        return
    with blob.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != blob.name:
            raise InputError(f"The download {blob} is damaged. Delete it and run again.")


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The client lets its HTTP library's and the system's errors out.
        reason = one_line(str(error)) or type(error).__name__
        raise InputError(
            f"Could not download {repository} from the Hugging Face Hub. Check the name, the "
            f"connection and the free disk space, then run again. ({reason})"
        ) from error
