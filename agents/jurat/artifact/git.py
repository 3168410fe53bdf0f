"""Asking git: where a checkout and a branch start, which paths it knows, and which it ignores."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jurat.common.errors import InputError

_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
"""Set while a hook runs. They would point git at the hook's checkout from any other folder."""
_SHALLOW = "In CI, fetch the history (for actions/checkout, `fetch-depth: 0`)."


def git(
    *arguments: str,
    cause: str = "",
    folder: Path | None = None,
    stdin: Iterable[str] = (),
    index: Path | None = None,
    end: bytes = b"\0",
) -> str:
    """What git prints. If it fails, an `InputError` gives `cause` and git's own words. `end` ends each of `stdin`."""
    environment = {key: value for key, value in os.environ.items() if not folder or key not in _OF_A_HOOK}
    environment |= {"GIT_INDEX_FILE": str(index)} if index else {}
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    given = b"".join(os.fsencode(entry) + end for entry in stdin)
    try:
        done = subprocess.run(command, capture_output=True, input=given, cwd=folder, env=environment, check=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{cause} git could not be run: {error}".strip()) from None
    found_nothing = done.returncode == 1 and ("check-ignore" in arguments or arguments[0] == "grep")
    if done.returncode and not found_nothing:
        said = done.stderr.decode(errors="replace").strip()
        raise InputError(f"{cause} git {arguments[0]} failed{': ' * bool(said)}{said}".strip())
    return os.fsdecode(done.stdout)


def git_names(*arguments: str, **options: Any) -> list[str]:
    """The names that a command with `-z` prints."""
    return [name for name in git(*arguments, **options).split("\0") if name]


def untracked(*pathspecs: str, folder: Path | None = None) -> list[str]:
    """The new files that git does not ignore, from the top of the checkout."""
    return git_names("ls-files", "-z", "--full-name", "--others", "--exclude-standard", "--", *pathspecs, folder=folder)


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


def ignored_among(names: Iterable[str], top: Path) -> set[str]:
    """Each name starts with `./`. Outside a checkout, as in an unpacked archive, `.gitignore` files still count."""
    cause = f"Which files git ignores in {top} is not known, so name the files one by one."
    question = ("check-ignore", "--no-index", "--stdin", "-z")
    if not os.path.isfile(top / ".git") and not os.path.isfile(top / ".git" / "HEAD"):  # noqa: PTH113
        with TemporaryDirectory() as empty:
            git("init", "--bare", "--template=", empty, folder=top, cause=cause)
            question_outside = (f"--git-dir={empty}", "--work-tree=.", *question)
            return set(git_names(*question_outside, folder=top, stdin=names, cause=cause))
    matched = set(git_names(*question, folder=top, stdin=names, cause=cause))
    # No rule applies to a tracked file. Left to `check-ignore`, this costs a pass over the index for each name.
    for name in git_names("ls-files", "-z", folder=top, cause=cause) if matched else ():
        while name:
            matched.discard(f"./{name}")
            name = name.rpartition("/")[0]
    return matched
