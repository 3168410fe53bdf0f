"""Finding a rubric's file: by path, by built-in name, by inherited id, or from an artifact's type."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from itertools import islice
from pathlib import Path

from jurat.common.errors import InputError
from jurat.common.files import parse_data, parse_yaml, read_text

SUFFIXES = (".yaml", ".yml", ".json")
CHECKLIST_SUFFIXES = (".md", ".markdown")
MAX_NEIGHBOURS = 5_000


@cache
def built_ins() -> Mapping[str, Path]:
    return {path.stem: path for path in sorted(Path(str(files("jurat.rubrics"))).glob("*.yaml"))}


def is_checklist(path: Path) -> bool:
    return path.suffix.lower() in CHECKLIST_SUFFIXES


def locate(reference: str | Path) -> Path:
    known = built_ins()
    if isinstance(reference, str) and reference.strip().lower() in known:
        return known[reference.strip().lower()]
    if os.path.isfile(reference):  # noqa: PTH113 (Path's can raise)
        return Path(reference)
    close = get_close_matches(str(reference).lower(), known, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"The built-in rubrics are {', '.join(known)}."
    raise InputError(f"{reference}: no such rubric or file. {hint}")


def locate_parent(reference: str, child: Path) -> Path:
    """The file that `child` inherits: beside it, else built in, else in the folders around it."""
    folder = child.resolve().parent
    if reference.lower().endswith(SUFFIXES + CHECKLIST_SUFFIXES):
        return folder / reference
    wanted, _, version = reference.partition("@")
    around = (path for pattern in ("*", "*/*") for path in folder.parent.glob(pattern))
    other_versions = set()
    for place in (folder.glob("*"), built_ins().values(), folder.glob("*/*"), around):
        found: dict[str, Path] = {}
        for path, text, its_version in _declaring(wanted, islice(place, MAX_NEIGHBOURS)):
            if path.resolve() == child.resolve():
                continue
            if version in ("", its_version):
                found.setdefault(text, path)
            other_versions.add(its_version)
        if len(found) > 1:
            paths = " and ".join(sorted(map(str, found.values())))
            raise InputError(f"{child}: inherits: {reference} could be {paths}. Give its version or its path.")
        if found:
            return next(iter(found.values()))
    seen = f" (only version {', '.join(sorted(other_versions))})" if other_versions else ""
    raise InputError(f"{child}: inherits: {reference} is not built in, nor in the folders around this file{seen}")


def _declaring(wanted: str, paths: Iterator[Path]) -> Iterator[tuple[Path, str, str]]:
    declares = re.compile(rf"""id["']?\s*:\s*["']?{re.escape(wanted)}(?![\w-])""")
    for path in paths:
        text = ""
        if path.suffix.lower() in SUFFIXES and path.is_file():
            with suppress(InputError):  # an unrelated file that can't be read is no concern of this rubric
                text = read_text(path)
        data = parse_data(text, path, as_text=True) if declares.search(text) else None
        if isinstance(data, dict) and "version" in data and wanted in (data.get("id"), data.get("rubric_id")):
            yield path, text, str(data["version"])


def suggest(artifact_type: str) -> str | None:
    """The built-in rubric for this kind of artifact."""
    wanted = re.sub(r"[\W_]+", "_", artifact_type.strip().lower())
    for name, path in built_ins().items():
        if wanted in parse_yaml(read_text(path), path).get("artifact_types", ()):
            return name
    return None
