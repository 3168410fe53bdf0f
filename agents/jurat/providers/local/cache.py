"""The user's cache of models that are ready to run. An entry is whole or it is absent."""

import json
import os
import shutil
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from platformdirs import user_cache_path

from jurat.common.errors import InputError

_MANIFEST = "checksums.json"


def cache_folder() -> Path:
    """Where converted models are kept: under `JURAT_CACHE_DIR`, or else the platform's cache."""
    return Path(os.environ.get("JURAT_CACHE_DIR") or user_cache_path("jurat")) / "models"


def entry_folder(name: str) -> Path:
    return cache_folder() / quote(name.replace("/", "--"), safe="@")


def prepared(name: str, build: Callable[[Path], None]) -> Path:
    """The folder of entry `name`. If it is missing or damaged, `build` fills a new one."""
    folder = entry_folder(name)
    if _intact(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not _intact(folder):  # Another process may have built it while this one waited.
                why = "the cached copy is damaged" if folder.exists() else "first use only"
                print(f"Preparing {name} ({why})", file=sys.stderr)
                _build(folder, build)
    except OSError as error:
        raise InputError(
            f"Could not write {name} to {folder.parent}: {error.strerror or error}. "
            "Free some space, or set JURAT_CACHE_DIR to another folder."
        ) from error
    return folder


def _build(folder: Path, build: Callable[[Path], None]) -> None:
    partial = Path(f"{folder}.partial")
    shutil.rmtree(partial, ignore_errors=True)  # Left by a process that was killed.
    partial.mkdir()
    try:
        build(partial)
        checksums = {path.name: _crc(path) for path in partial.iterdir()}
        (partial / _MANIFEST).write_text(json.dumps(checksums), "utf-8")
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _intact(folder: Path) -> bool:
    # A runtime loads flipped weights without complaint, and then scores nonsense.
    try:
        recorded = json.loads((folder / _MANIFEST).read_bytes())
        return bool(recorded) and all(_crc(folder / file) == crc for file, crc in recorded.items())
    except (OSError, ValueError, AttributeError):
        return False


def _crc(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            crc = zlib.crc32(block, crc)
    return crc
