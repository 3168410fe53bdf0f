"""One file's edit as text. Each line starts with `+`, `-` or a space, so that none can pass for a heading."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from unidiff.patch import Hunk

from jurat.artifact.diff.patch import EXECUTABLE, LINK, PLAIN, SUBMODULE, FileEdit
from jurat.artifact.document import clean
from jurat.common.text import one_line

_KINDS = {EXECUTABLE: "an executable file", LINK: "a symbolic link", SUBMODULE: "a submodule", PLAIN: "a plain file"}
_BREAKS = re.compile("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")


class HunkRun(NamedTuple):
    """Neighbouring lines that are all added, all removed or all untouched; or a heading."""

    text: str
    is_own: bool
    line: int | None = None
    """Where it starts in the real file."""
    advances: bool = False
    """Whether each of its lines is a line of that file. Removed lines all stood at one."""


def runs(edit: FileEdit, name: str, old_name: str) -> Iterator[HunkRun]:
    """The edit's heading, then its hunks."""
    facts = list(_facts(edit))
    moved = edit.old and edit.new and edit.old != edit.new
    if moved:
        what = f"File {'copied' if edit.is_copy else 'renamed'}: {old_name} -> {name}"
    else:
        what = f"File {'added' if not edit.old else 'deleted' if not edit.new else 'changed'}: {name}"
    heading = f"{what} ({'; '.join(facts)})" if facts else what
    is_own = bool(facts or moved) or not (edit.old and edit.new and edit.hunks)
    yield HunkRun(one_line(heading), is_own, 1 if edit.hunks else None)
    for hunk in edit.hunks:
        yield from _hunk(hunk, is_deletion=not edit.new)


def _facts(edit: FileEdit) -> Iterator[str]:
    """What the lines alone don't show."""
    before, after = edit.modes
    if before and after and before != after:
        yield f"was {_KINDS.get(before, 'a file')}, mode {before}; is now {_KINDS.get(after, 'a file')}, mode {after}"
    elif (mode := after or before) in (LINK, SUBMODULE) or (mode == EXECUTABLE and not edit.old):
        yield _KINDS[mode or ""]
    if edit.is_binary:
        yield "binary, so its content is not shown"
    if edit.old and edit.new and ("\r\n" in edit.side("-")) != ("\r\n" in edit.side("+")):
        yield f"lines now end with {'CR LF' if chr(13) in edit.side('+') else 'LF'}"


def _hunk(hunk: Hunk, *, is_deletion: bool) -> Iterator[HunkRun]:
    # A hunk with no new lines gives the line above it.
    line = max(hunk.target_start + (hunk.target_length == 0), 1)
    last = max(hunk.target_start + hunk.target_length - 1, hunk.target_start, 1)
    if line > 1:
        yield HunkRun(f"@@ line {line} {_shown(hunk.section_header)}".strip(), False, min(line, last))
    for sign, group in groupby(hunk, lambda each: each.line_type):
        if not sign:  # the blank lines that follow a hunk in an email
            continue
        lines = [sign + _shown(each.value) for each in group]
        if sign == "-" and is_deletion:
            yield HunkRun("\n".join(lines), True, hunk.source_start, advances=True)
        elif sign == "-":
            yield HunkRun("\n".join(lines), True, min(line, last))
        elif sign == "\\":  # the last line has no end
            yield HunkRun("\n".join(lines), False, min(line, last))
        else:
            yield HunkRun("\n".join(lines), sign == "+", line, advances=True)
            line += len(lines)


def _shown(line: str) -> str:
    """On one line, as git counts them."""
    return _BREAKS.sub(lambda found: f"<U+{ord(found[0]):04X}>", clean(line).removesuffix("\n").removesuffix("\r"))
