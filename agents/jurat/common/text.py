"""Small pieces of text that every layer needs. `jurat --help` loads this, so it imports nothing slow."""

import re
from collections.abc import Sequence

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    """With one space for each run of white space, and none at the ends."""
    return " ".join(text.split())


def squeezed(text: str) -> str:
    """With no white space, for comparing words however they are wrapped."""
    return "".join(text.split())


def shortened(text: str, width: int) -> str:
    """On one line, and cut at a space if there is one to cut at: some scripts have none."""
    if len(flat := one_line(text)) <= width:
        return flat
    words = flat[:width].rpartition(" ")[0]
    return (words if len(words) > width // 2 else flat[: width - 1]) + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(names: Sequence[str], most: int) -> str:
    """`a, b and 3 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def printable(text: str) -> str:
    """Without the characters that drive a terminal or reorder what is shown."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)
