"""A pass or a fail, however people type it."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from jurat.rubric.model import Rubric

PASS, FAIL = "pass", "fail"
VERDICT_COLUMNS = (
    "verdict human_verdict overall_verdict",
    "human_label label pass_fail pass passed accept accepted approved ok human",
    "decision result outcome status overall",
)
COMMENT_COLUMNS = ("comment comments human_comment", "critique reason note notes feedback explanation rationale why")
"""The headings for each, in ranks. The first rank that a sheet has decides, and two of one rank are ambiguous."""

_RESULTS = ("passed", "outcome", "status", "overall", "person_required", "reason")
"""In a batch's table of results, these hold what the models found. Each gives way to a user's column of its name."""

_PASSES = "pass passed passes p yes y true t 1 accept accepted approve approved ok okay good correct ✓ ✔ ✅ 👍"
_FAILS = "fail failed fails f no n false 0 reject rejected not_ok bad incorrect wrong ✗ ✘ ❌ 👎"
_MEANINGS = dict.fromkeys(_PASSES.split(), True) | dict.fromkeys(_FAILS.split(), False)
HOW_TO_TYPE = "Write pass or fail, yes or no, 1 or 0, accept or reject, or one of the rubric's statuses."


def peoples_columns(names: Collection[str]) -> Collection[str]:
    """People often write their verdicts into a batch's results, where the models' must not be taken for theirs."""
    if "person_required" not in names:
        return names
    return [name for name in names if name not in _RESULTS or f"jurat_{name}" in names]


def passes(typed: object, rubric: Rubric | None = None) -> bool | None:
    """None if it is no verdict. A rubric's statuses come first, and a conditional one is not a pass."""
    word = _plain(str(typed))
    for status in rubric.statuses if rubric else ():
        if _plain(status.name) == word:
            return status.outcome == "pass"
    return _MEANINGS.get(word)


def verdict_word(passed: bool) -> str:
    return PASS if passed else FAIL


@lru_cache(maxsize=1024)
def _plain(text: str) -> str:
    whole_number = re.sub(r"^([01])[.,]0+$", r"\1", unicodedata.normalize("NFKC", text).strip())
    return re.sub(r"[\s_.!\-\N{VARIATION SELECTOR-16}]+", "_", whole_number.casefold()).strip("_")
