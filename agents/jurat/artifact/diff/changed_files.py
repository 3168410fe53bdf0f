"""The files that have changed since a git ref, so that CI reviews only those."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import quote

from jurat.artifact.git import fork_point, git_names, known_pathspecs, top_of_checkout, untracked
from jurat.artifact.inputs import LeftOut
from jurat.artifact.readers.formats import is_picture_or_font, markup_of
from jurat.artifact.sending import HIDDEN_PREFIXES, withheld
from jurat.common.errors import InputError

_DIFF = ("diff", "--name-only", "-z", "--no-relative")


def changed_files(
    ref: str,
    paths: Sequence[str | os.PathLike[str]] = (".",),
    left_out: LeftOut | None = None,
    *,
    unchanged_too: bool = False,
) -> list[str]:
    """The files among `paths` (files, folders and globs) that differ from where this branch left `ref`.

    Uncommitted and new files count, a renamed file has its new name, and a deleted one is left out. So are hidden
    files that `paths` don't name, as in any folder; key files go to `left_out`.
    A document has changed if a picture that it shows has.
    Names start from the working folder. An empty list means that nothing changed: if git fails, or one of `paths` has
    never matched a file, this raises `InputError`.
    """
    top, base = top_of_checkout(), fork_point(ref)
    pictures = _changed_pictures(base, top)
    found: set[str] = set()
    for path in (os.fspath(given) for given in paths):
        specs = known_pathspecs(path, base)
        edited = git_names(*_DIFF, "--no-renames", "--diff-filter=d", base, "--", *specs)
        listed = [*edited, *untracked(*specs), *_showing(pictures, specs)]
        if unchanged_too:
            tracked = git_names("ls-files", "-z", "--full-name", "--", *specs)
            listed += (name for name in tracked if os.path.lexists(top / name))
        # A folder here is a submodule or a link.
        names = [name for name in _not_hidden(listed, top, path) if not name.is_dir()]
        barred = withheld(names, top, send_hidden=True)
        for name in names:
            if (why := barred.get(name)) and why.is_link:  # whoever wrote the change chose its target
                raise InputError(f"{name}: {why.cause}")
            if not why or name == Path(path):
                found.add(name.as_posix())
            elif left_out is not None:
                left_out[name.as_posix()] = why
    return sorted(found)


def changed_among(ref: str, paths: Sequence[Path]) -> list[str]:
    """Those of some files, folders and globs in which anything differs from where the branch left `ref`."""
    top = top_of_checkout()
    changes = [top / name for name in _all_changes(fork_point(ref), top)]

    def has_changed(path: Path) -> bool:
        places = {Path(os.path.realpath(path)), Path(os.path.realpath(path.parent), path.name)}
        pattern = os.path.realpath(path).replace("**/", "*")
        return any(
            any(change.is_relative_to(place) or place.is_relative_to(change) for place in places)  # or its submodule
            or fnmatchcase(str(change), pattern)
            for change in changes
        )

    return [os.path.relpath(path) for path in dict.fromkeys(paths) if has_changed(path)]


def _all_changes(base: str, top: Path) -> list[str]:
    return [*git_names(*_DIFF, "--no-renames", base, folder=top), *untracked(folder=top)]


def _changed_pictures(base: str, top: Path) -> set[str]:
    """Their names with no folder, as a link may spell them."""
    names = {Path(name).name for name in _all_changes(base, top)}
    names = {name for name in names if is_picture_or_font(name) or name.lower().endswith(".svg")}
    return names | {quote(os.fsencode(name)) for name in names}


def _showing(pictures: set[str], specs: Sequence[str]) -> list[str]:
    """The documents that mention one of them. One too many costs a review, and one too few would pass unread."""
    if not pictures:
        return []
    search = ("grep", "--files-with-matches", "-z", "--full-name", "--fixed-strings", "-f", "-")
    names = git_names(*search, "--", *specs, stdin=pictures, end=b"\n")
    return [name for name in names if markup_of(name) in ("markdown", "html", "plain")]


def deleted_files(ref: str, paths: Sequence[str]) -> list[str]:
    """The files among `paths` that are gone since this branch left `ref`, and not only renamed."""
    top, base = top_of_checkout(), fork_point(ref)
    found: set[str] = set()
    for path in paths:
        deleted = git_names(*_DIFF, "--find-renames", "--diff-filter=D", base, "--", *known_pathspecs(path, base))
        found.update(name.as_posix() for name in _not_hidden(deleted, top, path))
    return sorted(found)


def _not_hidden(names: list[str], top: Path, given: str) -> Iterator[Path]:
    """Git's names as paths from the working folder. A hidden part must be one that `given` spells out."""
    spelled = _hidden_parts(Path(given))
    for name in dict.fromkeys(names):
        path = Path(os.path.relpath(top / name))
        if all(any(map(Path(part).match, spelled)) for part in _hidden_parts(path)):
            yield path


def _hidden_parts(path: Path) -> list[str]:
    return [part for part in path.parts if part.startswith(HIDDEN_PREFIXES) and part != ".."]
