"""What every kind of mechanical check shares."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import regex

from jurat.artifact.document import label
from jurat.artifact.rows import ArtifactFile
from jurat.common.errors import InputError

PATTERN_SECONDS = 10.0
"""For all of one check's matching."""


class Fault(NamedTuple):
    text: str
    unverified: bool = False
    """The check could not look here, so it found the artifact neither right nor wrong."""
    file: ArtifactFile | None = None
    """With `start`, where it is, unless it is that something is absent."""
    start: int = 0
    end: int | None = None
    """By default, the end of the line."""


def fault_at(file: ArtifactFile, start: int, what: str, end: int | None = None) -> Fault:
    return Fault(f"{file.locate(start)}: {what}", file=file, start=start, end=end)


def quoted(value: object) -> str:
    return repr(label(str(value)))


class Matcher:
    """Runs a rubric's patterns, which may backtrack without end, within one time limit. Past it, `InputError`."""

    def __init__(self) -> None:
        self._left = PATTERN_SECONDS
        self._compile = cache(regex.compile)

    def search(self, pattern: str, text: str, start: int = 0) -> regex.Match[str] | None:
        return self._run(pattern, self._compile(pattern).search, text, start)

    def fits(self, pattern: str, text: str) -> bool:
        return self._run(pattern, self._compile(pattern).fullmatch, text, 0) is not None

    def _run(self, pattern: str, method: Callable[..., Any], text: str, start: int) -> regex.Match[str] | None:
        began = time.thread_time()
        with suppress(TimeoutError, MemoryError):
            found: regex.Match[str] | None = method(text, start, timeout=self._left)
            self._left -= time.thread_time() - began
            if self._left > 0:
                return found
        raise InputError(f"the pattern {quoted(pattern)} ran past the limit of {PATTERN_SECONDS:g} s")
