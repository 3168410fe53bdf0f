"""A patch, as what it does to each file."""

import codecs
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from jurat.artifact.document import clean
from jurat.common.errors import InputError
from jurat.common.files import blob_hash

PLAIN, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"
"""Git's modes."""

_NO_FILE = "/dev/null"
_HEADER = re.compile(
    r"diff |Index: |={20,}$|--- |\+\+\+ |@@ -|index \w+\.\.|(new|old|new file|deleted file) mode \d|"
    r"(rename|copy) (from|to) |(dis)?similarity index |Binary files? .* (differ|has changed)$|\\ "
)
_BINARY_DATA = re.compile(r"^GIT binary patch\n(?:(?:literal|delta) \d+\n(?:\S+\n)*\n?)*", re.M)
_MERGE = re.compile(r"^diff --(cc|combined) ", re.M)


@dataclass(frozen=True)
class FileEdit:
    """What a patch does to one file."""

    old: str | None
    """The file's path before, or None if it is new."""
    new: str | None
    hunks: tuple[Hunk, ...]
    blob: str
    """The git blob hash of its part of the patch."""
    modes: tuple[str | None, str | None] = (None, None)
    is_binary: bool = False
    is_copy: bool = False

    @property
    def path(self) -> str:
        return self.new or self.old or ""

    def side(self, sign: str) -> str:
        """The lines that the patch shows of the old file (`-`) or the new one (`+`)."""
        return "".join(line.value for hunk in self.hunks for line in hunk if line.line_type in (sign, " "))


def parse_patch(text: str, name: str) -> tuple[list[FileEdit], str]:
    """Its edits, and its remarks: all that is no part of an edit, such as a commit's message."""
    if re.search(r"^@@ -.*\r$", text, re.M):  # the patch itself was saved with Windows line ends
        text = text.replace("\r\n", "\n")
    if _MERGE.search(text):
        raise InputError(f"{name}: the diff of a merge can't be read. Make it against one parent: git diff A B")
    try:
        files = PatchSet(text)
    except UnidiffParseError as error:
        cause = str(error).partition(":")[0].lower()  # the rest quotes a line, which may be a key
        raise InputError(f"{name}: not a readable patch ({cause}). Was it cut short or edited?") from None
    lines = text.split("\n")
    starts = [(file.diff_line_no or 1) - 1 for file in files]
    parts = ("\n".join(lines[start:end]).rstrip("\n") for start, end in pairwise([*starts, len(lines)]))
    in_hunks = {line.diff_line_no for file in files for hunk in file for line in hunk}
    rest = "".join(f"{line}\n" for number, line in enumerate(lines, 1) if number not in in_hunks)
    remarks = (line for line in _BINARY_DATA.sub("", rest).split("\n") if not _HEADER.match(line))
    return [_edit(file, part) for file, part in zip(files, parts, strict=True)], "\n".join(remarks).strip()


def _edit(file: PatchedFile, part: str) -> FileEdit:
    header = "".join(file.patch_info or ())
    old, new = _paths(file, header)
    return FileEdit(
        old,
        new,
        tuple(file),
        blob_hash(part.encode(errors="backslashreplace")),
        (file.source_mode, file.target_mode),
        file.is_binary_file,
        is_copy="\ncopy from " in header,
    )


def _paths(file: PatchedFile, header: str) -> tuple[str | None, str | None]:
    if moved := re.search(r"^(?:rename|copy) from (.*)\n(?:rename|copy) to (.*)", header, re.M):
        return _unquoted(moved[1]), _unquoted(moved[2])
    old, new = (None if name == _NO_FILE else _unquoted(name) for name in (file.source_file, file.target_file))
    if old and new:
        # `diff -ru old new` names two folders, and `diff -u a.orig a` two files. Neither is a rename.
        in_two_trees = old != new and "/" in old and old.partition("/")[2] == new.partition("/")[2]
        path = new.partition("/")[2] if in_two_trees else new
        return path, path
    return old and re.sub(r"^[aciow]/", "", old), new and re.sub(r"^[bciow]/", "", new)


def _unquoted(name: str) -> str:
    """Git quotes a name that has unusual characters, and writes them as C does."""
    if len(name) > 1 and name[0] == name[-1] == '"':
        try:
            return os.fsdecode(codecs.decode(os.fsencode(name[1:-1]), "unicode_escape").encode("latin-1"))
        except UnicodeError:
            return clean(name)
    return name


def applied(edit: FileEdit, text: str) -> str | None:
    """The file after the edit, given its text either before or after. None if it is neither."""
    lines = text.removesuffix("\n").split("\n")
    if not edit.side("+").strip():
        return None  # any file would seem to match
    if all(lines[at : at + len(shown)] == shown for at, shown in _sides(edit, "+")):
        return text
    for (at, before), (_, after) in reversed(list(zip(_sides(edit, "-"), _sides(edit, "+"), strict=True))):
        if not before or lines[at : at + len(before)] != before:
            return None
        lines[at : at + len(before)] = after
    return "\n".join(lines) + "\n"


def _sides(edit: FileEdit, sign: str) -> Iterator[tuple[int, list[str]]]:
    """Where each hunk starts in the old file (`-`) or the new one (`+`), from 0, and its lines there."""
    for hunk in edit.hunks:
        start = hunk.source_start if sign == "-" else hunk.target_start
        yield start - 1, [line.value.rstrip("\r\n") for line in hunk if line.line_type in (sign, " ")]
