"""The files that have changed since a git ref, so that CI reviews only those."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import quote

from jurat.artifact.git import git
from jurat.artifact.inputs import LeftOut
from jurat.artifact.readers.formats import is_picture_or_font, markup_of
from jurat.artifact.sending import withheld
from jurat.common.errors import InputError

_SHALLOW = "In CI, fetch the history (for actions/checkout, `fetch-depth: 0`)."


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
        specs = ["--", *known_pathspecs(path, base)]
        edited = git("diff", "--name-only", "-z", "--no-renames", "--no-relative", "--diff-filter=d", base, *specs)
        new = git("ls-files", "-z", "--full-name", "--others", "--exclude-standard", *specs)
        listed = [*(edited + new).split("\0"), *_showing(pictures, specs)]
        if unchanged_too:
            tracked = git("ls-files", "-z", "--full-name", *specs).split("\0")
            listed += (name for name in tracked if os.path.lexists(top / name))
        names = [Path(os.path.relpath(top / name)) for name in dict.fromkeys(listed) if name]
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
    edited = git("diff", "--name-only", "-z", "--no-renames", base, folder=top)
    new = git("ls-files", "-z", "--others", "--exclude-standard", folder=top)
    return list(filter(None, (edited + new).split("\0")))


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
    names = git(*search, *specs, stdin=pictures, end=b"\n").split("\0")
    return [name for name in names if markup_of(name) in ("markdown", "html", "plain")]


def deleted_files(ref: str, paths: Sequence[str]) -> list[str]:
    """The files among `paths` that are gone since this branch left `ref`, and not only renamed."""
    top, base = top_of_checkout(), fork_point(ref)
    found = set()
    for path in paths:
        listing = ("diff", "--name-only", "-z", "--find-renames", "--no-relative", "--diff-filter=D", base)
        names = filter(None, git(*listing, "--", *known_pathspecs(path, base)).split("\0"))
        found |= {
            name for name in (Path(os.path.relpath(top / name)) for name in names) if not _hidden(name, Path(path))
        }
    return sorted(name.as_posix() for name in found)


def top_of_checkout(folder: Path | None = None) -> Path:
    outside = "Changed files can be found only in a git checkout."
    return Path(git("rev-parse", "--show-toplevel", cause=outside, folder=folder).removesuffix("\n"))


def fork_point(ref: str, head: str = "HEAD") -> str:
    """The commit at which `head` left `ref`."""
    apart = f"{ref} and {head} share no history here. {_SHALLOW}"
    return git("merge-base", _commit(ref), _commit(head), cause=apart).strip()


def _commit(ref: str) -> str:
    unknown = f"{ref!r} is not a commit that git knows. {_SHALLOW}"
    return git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}", cause=unknown).strip()


def known_pathspecs(path: str, base: str, folder: Path | None = None) -> list[str]:
    """A file, folder or glob as git takes it. One that matches nothing is refused: a slip would pass every build."""
    place = (folder or Path()) / path
    if os.path.lexists(place):
        specs = [f":(literal){place.resolve() if place.is_dir() else path}"]
    else:
        specs = [f":(glob){path}", f":(glob){path.rstrip('/')}/**"]
    listing = ("ls-files", "--cached", "--others", "--exclude-standard", f"--with-tree={base}")
    if not git(*listing, "--", *specs, folder=folder):
        raise InputError(f"{path}: no file that git knows matches, now or before the change")
    return specs


def _hidden(name: Path, given: Path) -> bool:
    named, dotted = ([p for p in each.parts if p.startswith((".", "~$")) and p != ".."] for each in (given, name))
    return not all(any(map(Path(part).match, named)) for part in dotted)
