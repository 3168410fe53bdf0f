"""Formatting that changes what words say: 10^6 is not 106, struck words don't hold, and hidden ones aren't seen.

A reader wraps each run of text as it meets it, and renders a whole block at once, so that neighbours share marks.
"""

import re
from typing import NamedTuple

from jurat.common.text import one_line

Colour = tuple[float, float, float]
"""Red, green and blue, from 0 to 1."""
WHITE: Colour = (1, 1, 1)
TINY_POINTS = 2
"""Text of this size or less can't be read."""

_FAINT = 0.06
_STRUCK, _RAISED, _LOWERED, _HIDDEN = "\x01\x02", "\x03\x04", "\x05\x06", "\x0e\x0f"
_OWN = re.compile("[\x01-\x06\x0e\x0f]")
_STRUCK_WORDS = re.compile(r"(?<!~)~~(?=[^\s~])(?:[^~\n]|~(?!~)|\n(?!\n))++~~(?!~)|<(del|s|strike)>[^<]*+</\1>", re.I)


class Effects(NamedTuple):
    hidden: bool = False
    struck: bool = False
    raised: bool = False
    lowered: bool = False


def blends(colour: Colour | None, background: Colour | None) -> bool:
    """False if either is not known."""
    if colour is None or background is None:
        return False
    return all(abs(one - other) < _FAINT for one, other in zip(colour, background, strict=True))


def wrap(text: str, effects: Effects) -> str:
    text = _OWN.sub("", text)
    if effects.hidden:
        return text and _HIDDEN[0] + text + _HIDDEN[1]
    words = text.strip()
    marked = words
    for applies, ends in ((effects.raised, _RAISED), (effects.lowered, _LOWERED), (effects.struck, _STRUCK)):
        marked = ends[0] + marked + ends[1] if applies else marked
    return text.replace(words, marked, 1) if words else text


def render(wrapped: str) -> tuple[str, str]:
    """What a reader sees, with its marks, and what is hidden."""
    if not _OWN.search(wrapped):
        return wrapped, ""
    parts = re.split("[\x0e\x0f]", wrapped.replace("\x0f\x0e", ""))
    text = re.sub("\x02( *)\x01", r"\1", "".join(parts[::2])).replace("\x04\x03", "").replace("\x06\x05", "")
    text = re.sub("([\x03\x05])([^\x03-\x06]*)[\x04\x06](?=(\\d?))", _script, text)
    return _OWN.sub("", re.sub(f"[{_STRUCK}]", "~~", text)), one_line(" ".join(parts[1::2]))


def without_struck(text: str) -> str:
    """With spaces for the words that are struck out, so that every place in the text stays where it was."""
    return _STRUCK_WORDS.sub(lambda found: re.sub(".", " ", found[0]), text)


def _script(match: re.Match[str]) -> str:
    sign, words, digit_follows = "^" if match[1] == _RAISED[0] else "_", match[2], match[3]
    is_one_term = re.fullmatch(r"[-+\u2212]?[\w.]*|\[.*\]|\W+", words) and not digit_follows
    return sign + (words if is_one_term else f"({words})")
