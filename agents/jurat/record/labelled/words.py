"""A verdict or a score, however people type it."""

import re
import unicodedata
from collections.abc import Collection
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from jurat.common.errors import InputError
from jurat.rubric.model import Rubric
from jurat.rubric.scale import Scale
from jurat.verdict.findings import NA

Score = Fraction | Literal["N/A"]

_PASSES = "pass passed passes p yes y true t 1 accept accepted approve approved ok okay good correct ✓ ✔ ✅ 👍"
_FAILS = "fail failed fails f no n false 0 reject rejected not_ok bad incorrect wrong ✗ ✘ ❌ 👎"
_MEANINGS = dict.fromkeys(_PASSES.split(), True) | dict.fromkeys(_FAILS.split(), False)
_NA_SPELLINGS = {"na", "notapplicable"}
_AS_ASCII = str.maketrans(",\N{FULLWIDTH FULL STOP}\N{MINUS SIGN}\N{FULLWIDTH HYPHEN-MINUS}", "..--")
_OUT_OF = re.compile(r"[/\N{FULLWIDTH SOLIDUS}]|out of")
_NUMBER = re.compile(r"[-+]?(\d{1,20}(\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d{1,2})?")


def passes(typed: object, rubric: Rubric | None = None) -> bool | None:
    """None if it is no verdict. A rubric's statuses come first, and a conditional one is not a pass."""
    word = _plain(str(typed))
    for status in rubric.statuses if rubric else ():
        if _plain(status.name) == word:
            return status.outcome == "pass"
    return _MEANINGS.get(word)


def parse_verdict(typed: object, rubric: Rubric | None, origin: str = "") -> bool:
    """As `passes`, where it has to be a verdict. `origin` is the file and line, for the message."""
    if (passed := passes(typed, rubric)) is None:
        where = f"{origin}: " if origin else ""
        raise InputError(
            f"{where}{str(typed)[:30]!r} is not a verdict. "
            "Write pass or fail, yes or no, 1 or 0, accept or reject, or one of the rubric's statuses."
        )
    return passed


def most_pass(votes: Collection[bool]) -> bool:
    return 2 * sum(votes) > len(votes)


def verdict_word(passed: bool) -> str:
    return "pass" if passed else "fail"


def parse_score(text: str, scale: Scale) -> Score | None:
    """From a number, `4/5`, `n/a` or the word for a level, and None from anything else. It may be off the scale."""
    if re.sub(r"[\s./]", "", text.lower()) in _NA_SPELLINGS:
        return NA
    words = {"pass": scale.best, "fail": scale.worst} if scale.two_level else {}
    words |= {label.lower(): level for label, level in zip(scale.labels, scale.levels, strict=False)}
    if text.lower() in words:
        return words[text.lower()]
    number, *top = (part.strip() for part in _OUT_OF.split(text.translate(_AS_ASCII), maxsplit=1))
    if all(map(_NUMBER.fullmatch, (number, *top))) and (not top or Fraction(top[0]) == scale.max):
        return Fraction(number)
    return None


def level_of_word(text: str, scale: Scale) -> Fraction | None:
    """On two levels, any word for a verdict is a score. A yes is the higher level, whichever way is better."""
    if not scale.two_level or (passed := passes(text)) is None:
        return None
    if text.lower() in ("yes", "no", "y", "n", "true", "false", "t", "f"):
        return scale.max if passed else scale.min
    return scale.best if passed else scale.worst


@lru_cache(maxsize=1024)
def _plain(text: str) -> str:
    whole_number = re.sub(r"^([01])[.,]0+$", r"\1", unicodedata.normalize("NFKC", text).strip())
    return re.sub(r"[\s_.!\-\N{VARIATION SELECTOR-16}]+", "_", whole_number.casefold()).strip("_")
