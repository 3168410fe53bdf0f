"""Telling fixtures from the files beside them. It goes by a file's keys and forgives typos, so that a mistyped fixture
is loaded and refused rather than skipped. Every pytest run imports this module, so it uses only the standard library.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from jurat.errors import InputError

DEFAULT_FOLDER = "fixtures"
RECORDING = ".recording.json"
MARKDOWN = (".md", ".markdown")

_MARKS = ("rubric", "expect", "artifact", "subject", "judges", "author")
_OTHER_FORMATS = {"seal", "stamp", "evaluation_id", "rubric_id", "dimensions"}
_NOT_OURS = {"node_modules", "__pycache__", "site-packages"}
_SNIFFED_BYTES = 1_000_000
_FRONT_MATTER = re.compile(r"\s*(?:[-+]{2,}[ \t]*\n)(.*?)(?:^[-+.]{3,}[ \t]*$|\Z)|\s*(.*?)(?:\n\s*\n|\Z)", re.S | re.M)
_KEY = re.compile(r"""^( *)(?:- )?["']?(\w+)["']?[ \t]*(?:[:=]|$)""", re.M)


def recording_of(fixture: Path) -> Path:
    return fixture.with_name(fixture.name.removesuffix(".yaml") + RECORDING)


def is_fixture(path: Path, *, among_fixtures: bool = True) -> bool:
    """Outside a folder that is known to hold fixtures, other tools' files abound, and it takes more to be one."""
    name = path.name.lower()
    suffix = Path(name.removesuffix(".txt")).suffix
    if name.endswith(RECORDING):
        return False
    if among_fixtures and ".fixture." in name:
        return True
    if suffix not in (*MARKDOWN, ".yaml", ".yml", ".yam", ".ymal", ".yalm") or not path.is_file():
        return False
    if recording_of(path).exists():
        return True
    try:
        with path.open("rb") as file:
            data = file.read(_SNIFFED_BYTES)
    except OSError:
        return among_fixtures
    text = data.decode(json.detect_encoding(data), errors="replace").lower()
    if not among_fixtures and "rubric" not in text and "judges" not in text:
        return False
    keys = _keys(text.replace("\r\n", "\n").replace("\r", "\n"), markdown=suffix in MARKDOWN)
    if keys & _OTHER_FORMATS:
        return False
    marks = {mark for key in keys for mark in get_close_matches(key, _MARKS, n=1, cutoff=0.75)}
    if among_fixtures:  # an artifact may well state its author and its subject
        return bool(keys & {"rubric", "expect"}) or len(marks - {"author"}) >= 2
    return keys >= {"rubric", "expect"} or (len(marks) >= 3 and bool(marks & {"rubric", "judges"}))


def _keys(text: str, *, markdown: bool) -> set[str]:
    """The outermost keys, of a file that may not parse."""
    if markdown and (head := _FRONT_MATTER.match(text)):
        text = head[1] or head[2] or ""
    if text.lstrip().startswith("{"):
        return set(re.findall(r"(\w+)[\"']?\s*:", text[:10_000]))
    found = _KEY.findall(text)
    outermost = min((indent for indent, _ in found), default="")
    return {key for indent, key in found if indent == outermost}


def find_fixtures(given: Sequence[str | os.PathLike[str]]) -> list[Path]:
    """Each file that is named, and the fixtures in each folder. None at all is an error."""
    found: dict[Path, Path] = {}
    for path in map(Path, given or [DEFAULT_FOLDER]):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Name the fixtures: jurat test FILE_OR_FOLDER")
        fixtures = list(filter(is_fixture, _walk(path))) if path.is_dir() else [path]
        if not fixtures:
            raise InputError(
                f"{path}: it holds no fixture (YAML, or Markdown front matter, with `rubric` and `expect`)"
            )
        for fixture in fixtures:
            found.setdefault(fixture.resolve(), fixture)
    return list(found.values())


def _walk(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    seen = {top.resolve()}
    for folder, folders, files in os.walk(top, onerror=refuse, followlinks=True):
        below = {Path(folder, name).resolve(): name for name in folders if name[0] != "." and name not in _NOT_OURS}
        folders[:] = sorted(name for real, name in below.items() if real not in seen)
        seen.update(below)
        yield from (Path(folder, name) for name in sorted(files) if name[0] != ".")
