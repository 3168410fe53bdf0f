"""The files to read: those that the user named, and those that a document links to."""

import base64
import glob
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from jurat.artifact.document import clean
from jurat.artifact.model import Inline, Input
from jurat.artifact.sending import Withheld, barred_in_a_list, barred_link, withheld, within_reach
from jurat.common.errors import InputError
from jurat.common.files import blob_hash, read_bytes

MAX_FILES = 2000

_NOT_WORTH_LISTING = {".git", ".gitignore", ".gitkeep", ".jurat", ".DS_Store"}
_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+:|[/\\]{2}", re.I)
_BADGE = re.compile(r"//img\.shields\.io/|\bbadge(s|n)?\b|/emoticons/", re.I)

LeftOut = dict[str, Withheld]
"""By name, the files and folders that were found and are not to be sent."""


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


def gather(inputs: Sequence[Input], left_out: LeftOut | None = None) -> list[File | Inline]:
    """Each input's files, in order and once each. What is not to be sent is added to `left_out`."""
    found: dict[object, File | Inline] = {}
    for given in inputs:
        if isinstance(given, Inline):
            found.setdefault(given, given)
            continue
        for file in files_in(os.fspath(given), left_out):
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
        if left_out:
            left_out.pop(item.name, None)
    return list(found.values())


def files_in(given: str, left_out: LeftOut | None = None) -> list[File]:
    """Those of a path, a folder or a glob that may be sent. The others are added to `left_out`."""
    if "\0" in given or "\n" in given:
        raise InputError(f"{given[:60]!r} is not a path. To review text held in memory, pass Inline(text).")
    omitted: dict[Path, Withheld] = {}
    files = []
    try:
        for path in _matches(given, omitted):
            files += _walk(path, omitted) if path.is_dir() else [File(name_of(path))]
    except OSError as error:
        raise InputError(f"{error.filename or given}: {error.strerror}") from None
    outermost = (path for path in sorted(omitted) if omitted.keys().isdisjoint(path.parents))
    listed = {_as_found(path): omitted[path] for path in outermost if path.name not in _NOT_WORTH_LISTING}
    if not files:
        causes = [f"{name} is left out: {why.cause}" for name, why in listed.items()]
        advice = ["To send such a file, name it by itself."] if causes else []
        raise InputError("\n".join([f"{given}: there are no files to read", *causes[:10], *advice]))
    if left_out is not None:
        left_out |= listed
    return files


def listed_name(given: str, folder: Path) -> str:
    """The name of a path that a data set in `folder` gives. Raises `InputError` if it leads to keys or the like."""
    name = name_of(folder / given)
    for file in files_in(name):
        if cause := barred_in_a_list(Path(file.name), folder):
            raise InputError(
                f"{file.name}: it is {cause}, which a data set can't send. To review it, name it yourself."
            )
    return name


def _as_found(path: Path) -> str:
    return clean(Path(os.path.relpath(path) if path.is_relative_to(Path.cwd()) else path).as_posix())


def _matches(given: str, omitted: dict[Path, Withheld]) -> list[Path]:
    pattern = given if os.path.lexists(given) else os.path.expanduser(given)  # noqa: PTH111 (Path's can raise)
    is_named = os.path.lexists(pattern)
    named = Path(*takewhile(lambda part: is_named or not glob.has_magic(part), Path(pattern).parts))
    if cause := barred_link(named):
        raise InputError(f"{named}: {cause}. To send it, name what it leads to: {os.path.realpath(named)}")
    if is_named:
        return [named]
    matches = list(map(Path, sorted(glob.glob(pattern, recursive=True))))  # noqa: PTH207 (may be absolute)
    if not matches:
        raise InputError(f"{given}: " + ("no file matches" if glob.has_magic(given) else "no such file or folder"))
    # A glob matches a hidden name only where it spells out the dot.
    omitted |= withheld(matches, named, send_hidden=True)
    return [path for path in matches if path not in omitted]


def _walk(folder: Path, omitted: dict[Path, Withheld]) -> list[File]:
    """A level at a time, so that git is asked once for each and no ignored folder is entered."""
    files: list[Path] = []
    level = [folder]
    while level:
        entries = [entry for parent in level for entry in parent.iterdir()]
        omitted |= withheld(entries, folder)
        level = []
        for entry in (entry for entry in entries if entry not in omitted):
            (level if not entry.is_symlink() and entry.is_dir() else files).append(entry)
    return [File(name_of(path), folder) for path in sorted(files)]


class NotShown(Exception):
    """Why a picture, or another file that a document links to, can't be given to a model."""

    def __init__(self, cause: str, *, may_matter: bool = True) -> None:
        super().__init__(cause)
        self.may_matter = may_matter
        """A reader may see a sizeable image here. One whose size is not known counts as that."""


class LinkedFiles:
    """The images and style sheets that documents link to. Those that the user `named` too are never left out."""

    def __init__(self, named: Iterable[str] = ()) -> None:
        self._named = set(map(os.path.realpath, named))
        self.attachments: dict[str, str] = {}

    def read(self, link: str, folder: Path) -> bytes:
        if link[:5].lower() == "data:":
            kind, _, payload = link.partition(",")
            data = unquote_to_bytes(payload)
            try:
                return base64.b64decode(data + b"==") if kind.lower().endswith(";base64") else data
            except ValueError:
                raise NotShown("its data is not valid base64") from None
        if _REMOTE.match(link):
            raise NotShown("remote images are never fetched", may_matter=not _BADGE.search(link))
        local = unquote(re.split(r"[?#]", link)[0]).replace("\\", "/")
        # A leading slash usually means the root of the repository or site.
        paths = [folder / local, Path(local.lstrip("/"))] if local.startswith("/") else [folder / local, folder / link]
        paths = [path for path in paths if "\0" not in str(path)]
        reachable = [path for path in paths if within_reach(path, folder)]
        path = next(filter(os.path.isfile, reachable), None)
        if path is None:
            outside = "it lies outside the document's folder and the working folder"
            raise NotShown("no such file" if reachable == paths else outside)
        if os.path.realpath(path) not in self._named and (why := withheld([path], folder).get(path)):
            raise NotShown(f"left out, as it is {why.cause}")
        try:
            data = read_bytes(path)
            self.attachments[name_of(path)] = blob_hash(data)
        except InputError as error:
            raise NotShown(str(error).rpartition(": ")[2]) from None
        return data
