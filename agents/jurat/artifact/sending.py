"""What may be sent to a model. Folders, globs, changes and links all ask here.

A file that the user names is sent. Any other is not if it is hidden, holds keys, or is ignored by git. A link, named or
not, reaches only what naming its folder or the working folder would.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from jurat.artifact.git import ignored_among

HIDDEN_PREFIXES = (".", "~$")
"""Word's lock files, `~$name.docx`, are hidden by an attribute."""

_KEY_NAME = re.compile(
    r""".*\.(pem|key|p8|p12|pfx|pkcs12|jks|keystore|ppk|kdbx|keytab|env|envrc|tfvars|tfstate(\.backup)?|kubeconfig)
    | (.*\.)?env\.(local|dev|development|prod|production|staging|test) | \.env[._-].*
    | id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]*)? | [._](netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials) | kubeconfig
    | (.*[._-])?(secrets?|credentials)(\.(ya?ml|json|toml|ini|cfg|conf|properties))?""",
    re.IGNORECASE | re.VERBOSE,
)
_KEY_CONTENT = re.compile(rb'(?:\A\s*|"private_key"\s*:\s*")-----BEGIN [A-Z ]*PRIVATE KEY')
_KEY_WITHIN = 4096
_DEVICES = ("/dev/", "/proc/")
"""Standard input and a shell's `<(command)` are links that the system makes."""


class Withheld(NamedTuple):
    cause: str
    is_link: bool = False
    """A reader of the folder would see a document here, so text went unread."""


def withheld(paths: Iterable[Path], folder: Path = Path(), *, send_hidden: bool = False) -> dict[Path, Withheld]:
    """Those of some files and folders, found under `folder` and not named by the user, that must not be sent.

    With `send_hidden`, a name that starts with a dot is no cause by itself, except as a link's target.
    """
    home = _real(folder)
    # Where each would be if nothing below the folder were a link, and where it is.
    places = {path: (Path(os.path.normpath(home / os.path.relpath(path, folder))), _real(path)) for path in paths}
    ignored = _ignored_by_git({target if _in_a_link(place) else place for place, target in places.values()}, home)
    ignored |= _ignored_by_git({target for place, target in places.values() if target != place}, home)
    found = {}
    for path, (place, target) in places.items():
        if cause := _cause(place, home, ignored, send_hidden=send_hidden):
            found[path] = Withheld(cause)
        elif target != place and (cause := _cause(target, home, ignored, send_hidden=False)):
            found[path] = Withheld(f"a link to what is {cause}", is_link=True)
    return found


def barred_link(path: Path) -> str:
    """Why a path that the user named can't be followed, if it can't. A shell's `docs/*` names links unseen."""
    full, here = Path(os.path.abspath(path)), Path.cwd()  # noqa: PTH100 (Path's keeps the `..`)
    if full.as_posix().startswith(_DEVICES):
        return ""
    # Links above the working folder are the machine's own, such as /tmp on macOS.
    parents = [parent for parent in reversed(full.parents) if parent.is_relative_to(here)]
    steps = parents if os.path.isdir(full) and not full.is_relative_to(here) else [*parents, full]  # noqa: PTH112
    if not (link := next(filter(os.path.islink, steps), None)):
        return ""
    home, target = _real(link.parent), _real(path)
    cause = _cause(target, home, _ignored_by_git({target}, home), send_hidden=False)
    return cause and f"a link to what is {cause}"


def barred_in_a_list(path: Path, folder: Path) -> str:
    """Why a file that a data set in `folder` names can't be sent, if it can't. Anyone may have written its rows."""
    target = _real(path)
    is_private = ".git" in target.parts or (not within_reach(target, folder) and "/." in target.as_posix())
    if is_private or target.is_relative_to("/proc"):
        return "hidden"
    return "a key file" if _holds_keys(target) else ""


def holds_keys(name: str, text: str) -> bool:
    """The rule on key files, for one that may be on no disk, as in a patch."""
    start = text[:_KEY_WITHIN].encode(errors="replace")
    return bool(_KEY_NAME.fullmatch(name.rpartition("/")[2]) or _KEY_CONTENT.search(start))


def within_reach(path: Path, folder: Path) -> bool:
    """Whether a path lies, once links are followed, under `folder` or the working folder."""
    return bool(_ways_to(_real(path), _real(folder)))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _in_a_link(place: Path) -> bool:
    return _real(place.parent) != place.parent


def _ways_to(place: Path, home: Path) -> list[tuple[str, ...]]:
    """The names that lead down to it, from the folder and from the working folder."""
    return [place.parts[len(start.parts) :] for start in (home, Path.cwd()) if place.is_relative_to(start)]


def _cause(place: Path, home: Path, ignored: set[Path], *, send_hidden: bool) -> str:
    ways = _ways_to(place, home)
    if not ways:
        return "outside its folder and the working folder"
    if not send_hidden and all(any(name.startswith(HIDDEN_PREFIXES) for name in way) for way in ways):
        return "hidden"
    if place in ignored:
        return "ignored by git"
    return "a key file" if _holds_keys(place) else ""


def _holds_keys(place: Path) -> bool:
    if _KEY_NAME.fullmatch(place.name):
        return not os.path.isdir(place)  # noqa: PTH112 (Path's can raise)
    if place.is_symlink() or not os.path.isfile(place):  # noqa: PTH113
        return False
    try:
        with place.open("rb") as file:
            return bool(_KEY_CONTENT.search(file.read(_KEY_WITHIN)))
    except OSError:
        return False  # whoever reads it says why it can't be read


def _ignored_by_git(places: set[Path], home: Path) -> set[Path]:
    tops = {folder: _top(folder, home) for folder in {place.parent for place in places}}
    by_top: dict[Path, dict[str, Path]] = defaultdict(dict)
    for place in places:
        if top := tops[place.parent]:
            by_top[top]["/".join((".", *place.parts[len(top.parts) :]))] = place
    return {names[name] for top, names in by_top.items() for name in ignored_among(names, top)}


def _top(folder: Path, home: Path) -> Path | None:
    """The checkout that holds a folder, or else the highest folder within reach that has a `.gitignore`."""
    above = [folder, *folder.parents]
    checkouts = [each for each in above if os.path.lexists(each / ".git")]
    with_rules = (each for each in reversed(above) if _ways_to(each, home) and os.path.lexists(each / ".gitignore"))
    return checkouts[0] if checkouts else next(with_rules, None)
