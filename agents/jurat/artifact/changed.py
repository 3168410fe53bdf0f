"""The files that have changed since a git ref, so that CI reviews only those."""

import os
from collections.abc import Sequence
from pathlib import Path

from jurat.artifact.git import git
from jurat.artifact.inputs import LeftOut
from jurat.artifact.sending import withheld
from jurat.common.errors import InputError

_SHALLOW = "In CI, fetch the history (for actions/checkout, `fetch-depth: 0`)."


def changed_files(
    ref: str, paths: Sequence[str | os.PathLike[str]] = (".",), left_out: LeftOut | None = None
) -> list[str]:
    """The files among `paths` (files, folders and globs) that differ from where this branch left `ref`.

    Uncommitted and new files count, a renamed file has its new name, and a deleted one is left out. So are hidden
    files that `paths` don't name, as in any folder; key files go to `left_out`.
    Names start from the working folder. An empty list means that nothing changed: if git fails, or one of `paths` has
    never matched a file, this raises `InputError`.
    """
    outside = "Changed files can be found only in a git checkout."
    top = Path(git("rev-parse", "--show-toplevel", cause=outside).removesuffix("\n"))
    unknown = f"{ref!r} is not a commit that git knows. {_SHALLOW}"
    commit = git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}", cause=unknown).strip()
    base = git("merge-base", commit, "HEAD", cause=f"{ref} and HEAD share no history here. {_SHALLOW}").strip()
    found: set[str] = set()
    for path in (os.fspath(given) for given in paths):
        specs = ["--", *_pathspecs(path)]
        # A misspelt path would otherwise pass every build.
        if not git("ls-files", "--cached", "--others", "--exclude-standard", f"--with-tree={base}", *specs):
            raise InputError(f"{path}: no file that git knows matches, now or at {ref}")
        edited = git("diff", "--name-only", "-z", "--no-renames", "--no-relative", "--diff-filter=d", base, *specs)
        new = git("ls-files", "-z", "--full-name", "--others", "--exclude-standard", *specs)
        names = [Path(os.path.relpath(top / name)) for name in (edited + new).split("\0") if name]
        # A folder here is a submodule or a link.
        names = [name for name in names if not name.is_dir() and not _hidden(name, Path(path))]
        barred = withheld(names, top, send_hidden=True)
        for name in names:
            if (why := barred.get(name)) and why.is_link:  # whoever wrote the change chose its target
                raise InputError(f"{name}: {why.cause}")
            if not why or name == Path(path):
                found.add(name.as_posix())
            elif left_out is not None:
                left_out[name.as_posix()] = why
    return sorted(found)


def _pathspecs(path: str) -> list[str]:
    if not os.path.lexists(path):
        return [f":(glob){path}", f":(glob){path.rstrip('/')}/**"]
    return [f":(literal){Path(path).resolve() if Path(path).is_dir() else path}"]


def _hidden(name: Path, given: Path) -> bool:
    named, dotted = ([p for p in each.parts if p.startswith((".", "~$")) and p != ".."] for each in (given, name))
    return not all(any(map(Path(part).match, named)) for part in dotted)
