"""The files that have changed since a git ref, so that CI reviews only those."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from jurat.errors import InputError

_SHALLOW = "In CI, fetch the history (for actions/checkout, `fetch-depth: 0`)."


def changed_files(ref: str, paths: Sequence[str | os.PathLike[str]] = (".",)) -> list[str]:
    """The files among `paths` (files, folders and globs) that differ from where this branch left `ref`.

    Uncommitted and new files count, a renamed file has its new name, and a deleted one is left out. So are hidden
    files that `paths` don't name, as in any folder. Names start from the working folder. An empty list means that
    nothing changed: if git fails, or one of `paths` has never matched a file, this raises `InputError`.
    """
    _git("rev-parse", "--show-toplevel", cause="Changed files can be found only in a git checkout.")
    unknown = f"{ref!r} is not a commit that git knows. {_SHALLOW}"
    commit = _git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}", cause=unknown).strip()
    base = _git("merge-base", commit, "HEAD", cause=f"{ref} and HEAD share no history here. {_SHALLOW}").strip()
    found: set[str] = set()
    for path in map(os.fspath, paths):
        spec = f":({'literal' if os.path.lexists(path) else 'glob'}){path}"
        # A misspelt path would otherwise pass every build.
        if not _git("ls-files", "--cached", "--others", "--exclude-standard", f"--with-tree={base}", "--", spec):
            raise InputError(f"{path}: no file that git knows matches, now or at {ref}")
        top = _git("rev-parse", "--show-cdup").strip()
        edited = _git("diff", "--name-only", "-z", "--no-renames", "--no-relative", "--diff-filter=d", base, "--", spec)
        new = _git("ls-files", "-z", "--full-name", "--others", "--exclude-standard", "--", spec)
        names = (Path(os.path.relpath(top + name)) for name in (edited + new).split("\0") if name)
        # A submodule, or a link to a folder, is no file to review.
        found |= {name.as_posix() for name in names if not name.is_dir() and not _hidden(name, Path(path))}
    return sorted(found)


def _hidden(name: Path, given: Path) -> bool:
    named = [part for part in given.parts if part.startswith((".", "~$"))]
    return any(part.startswith((".", "~$")) and not any(map(Path(part).match, named)) for part in name.parts)


def _git(*arguments: str, cause: str = "") -> str:
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, stdin=subprocess.DEVNULL, check=False)
    except (OSError, ValueError) as error:
        raise InputError(f"git could not be run: {error}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise InputError(f"{cause} git {arguments[0]} failed{': ' * bool(said)}{said}".strip())
    return os.fsdecode(done.stdout)
