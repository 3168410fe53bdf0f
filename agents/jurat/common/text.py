"""Small pieces of text that every layer needs."""

from collections.abc import Sequence
from fractions import Fraction

from jurat.common.base import exact


def one_line(text: str) -> str:
    """With one space for each run of white space, and none at the ends."""
    return " ".join(text.split())


def squeezed(text: str) -> str:
    """With no white space, for comparing words however they are wrapped."""
    return "".join(text.split())


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(names: Sequence[str], most: int) -> str:
    """`a, b and 3 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def whole_percent(share: Fraction | float) -> str:
    """Cut and never rounded, so that 99.6% is not shown as the 100% that it missed."""
    return f"{int(exact(share) * 100)}%"
