"""Refuses, before it is read, any path that leaves the working folder: given, inherited or stamped in a record.

What the readers find by themselves (a folder's links, images, link targets) they already keep under the named folder
or the working one, so it is enough that what is named lies inside.
"""

import glob
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from jurat.common.errors import InputError
from jurat.common.files import read_data, read_text
from jurat.record.formats import from_data, is_record
from jurat.record.staleness import working_folder
from jurat.rubric.locate import built_ins, locate, locate_parent
from jurat.rubric.parse import parse


def _inside(path: str | Path) -> bool:
    """Its folder counts too, since a document's images and a rubric's parents are looked for beside it."""
    root, folder = Path.cwd().resolve(), path if os.path.isdir(path) else Path(path).parent  # noqa: PTH112
    return all(Path(os.path.realpath(each)).is_relative_to(root) for each in (path, folder))


def _outside(name: object) -> InputError:
    """The same words whether or not anything is there."""
    return InputError(f"{name}: it leads outside the folder where the server started")


def check_paths(names: Iterable[str | Path]) -> None:
    """Files, folders and globs."""
    for name in map(str, names):
        if "\0" in name:
            raise InputError(f"{name[:60]!r} is not a path")
        pattern = os.path.expanduser(name)  # noqa: PTH111 (as `gather` does)
        if not _inside(name) or not _inside(pattern) or (glob.has_magic(name) and ".." in Path(name).parts):
            raise _outside(name)
        for match in [name] if os.path.lexists(name) else glob.iglob(pattern, recursive=True):  # noqa: PTH207
            if not _inside(match):
                raise _outside(name)
            if os.path.exists(match) and not (Path(match).is_file() or Path(match).is_dir()):  # noqa: PTH110
                raise InputError(f"{name}: not a regular file")


def check_rubrics(references: Iterable[str | Path]) -> None:
    """Built-in names, and files with all that they inherit."""
    known, pending, seen = built_ins(), list[Path](), set[Path]()
    for reference in references:
        if not (isinstance(reference, str) and reference.strip().lower() in known):
            check_paths([reference])
            with suppress(InputError):  # loading it will say what is wrong
                pending.append(locate(reference))
    while pending:
        if (path := pending.pop()).resolve() not in seen:
            seen.add(path.resolve())
            pending += (parent for parent in _parents(path) if parent not in known.values())


def _parents(path: Path) -> Iterable[Path]:
    try:
        inherits = parse(read_text(path), path).inherits
    except InputError:  # loading stops at the same fault
        return
    for reference in inherits:
        parent = None
        with suppress(InputError):  # its message could tell of files outside
            parent = locate_parent(reference, path)
        if parent is None or not (parent in built_ins().values() or (_inside(parent) and parent.is_file())):
            raise InputError(
                f"{path}: inherits: {reference} is not built in, nor one rubric in the folder where the server started"
            )
        yield parent


def check_validated(name: str) -> None:
    """A rubric, or a record and every path in its stamp."""
    check_rubrics([name])
    try:
        data = None if name in built_ins() else read_data(Path(name))
        record = from_data(data, Path(name)) if is_record(data) else None
    except InputError:  # validation stops at the same fault
        return
    if record:
        stamp, base = record.stamp, working_folder(record, Path(name))
        if not _inside(base):
            raise _outside(name)
        check_paths(base / each for each in (*stamp.inputs, *(file.name for file in stamp.files)))
        check_paths([base / stamp.calibration.name] if stamp.calibration else [])
        if shown := stamp.precedents:
            check_paths(base / each for each in (*shown.sources, *shown.rows))
        check_rubrics(each if each in built_ins() else base / each for each in stamp.rubric.sources)
