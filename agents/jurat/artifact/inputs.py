"""From what the user named to the files to read."""

import glob
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from jurat.artifact.document import clean
from jurat.artifact.model import Inline
from jurat.common.errors import InputError

MAX_FILES = 2000


@dataclass(frozen=True)
class File:
    name: str
    folder: Path | None = None
    """The folder that the user named, if it was only found there."""


def name_of(path: Path) -> str:
    """Relative to the working folder where it lies under it. A file that is a link keeps its own name."""
    if "\0" in str(path):
        raise InputError(f"{str(path)[:100]!r} is not a path")
    full, here = path.parent.resolve() / path.name, Path.cwd().resolve()
    name = (full.relative_to(here) if full.is_relative_to(here) else full).as_posix()
    if clean(name) != name:
        raise InputError(f"{clean(name)}: the file's name is not Unicode text. Rename it.")
    return name


def within_reach(path: Path, folder: Path) -> bool:
    """Whether a file that the user didn't name lies, once links are followed, under `folder` or the working folder."""
    real = Path(os.path.realpath(path))
    return real.is_relative_to(folder.resolve()) or real.is_relative_to(Path.cwd().resolve())


def gather(inputs: Sequence[str | os.PathLike[str] | Inline]) -> list[File | Inline]:
    """Each input's files, in order and once each."""
    found: dict[object, File | Inline] = {}
    for given in inputs:
        if isinstance(given, Inline):
            found.setdefault(given, given)
            continue
        for file in files_in(os.fspath(given)):
            key = os.path.realpath(file.name)
            earlier = found.setdefault(key, file)
            if isinstance(earlier, File) and file.folder is None:
                found[key] = File(earlier.name)
            if len(found) > MAX_FILES:
                raise InputError(f"{given}: the artifact is past the limit of {MAX_FILES:,} files")
    if not found:
        raise InputError("Nothing to review: no file was given.")
    names: set[str] = set()
    for item in found.values():
        if item.name in names:
            raise InputError(f"{item.name}: two inputs have this name. Give each Inline a name of its own.")
        names.add(item.name)
    return list(found.values())


def files_in(given: str) -> Iterator[File]:
    """Those of a path, a folder or a glob."""
    if "\0" in given or "\n" in given:
        raise InputError(f"{given[:60]!r} is not a path. To review text held in memory, pass Inline(text).")
    pattern = os.path.expanduser(given)  # noqa: PTH111 (Path's raises where the user is unknown)
    matches = [given] if os.path.lexists(given) else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
    if not matches:
        raise InputError(f"{given}: " + ("no file matches" if glob.has_magic(given) else "no such file or folder"))
    empty = True
    try:
        for path in map(Path, matches):
            for file in _walk(path) if path.is_dir() else [File(name_of(path))]:
                empty = False
                yield file
    except OSError as error:
        raise InputError(f"{error.filename or given}: {error.strerror}") from None
    if empty:
        raise InputError(f"{given}: the folder has no files to read")


def _walk(folder: Path) -> Iterator[File]:
    pending = [folder]
    while pending:
        path = pending.pop()
        if path is folder or (path.is_dir() and not path.is_symlink()):
            # Word's lock files, `~$name.docx`, are hidden by an attribute.
            pending += sorted((p for p in path.iterdir() if not p.name.startswith((".", "~$"))), reverse=True)
        else:
            yield File(name_of(path), folder)
