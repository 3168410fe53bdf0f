"""Finds text that the embedded models can't read. They know English, and answer confidently in any language."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

from jurat.engine.passes.screening.statements import Statement

_MIN_BYTES = 40
"""Names and labels are shorter than this, and their language says nothing about the document's."""
_SURE = 0.9


def foreign_passages(statements: Sequence[Statement]) -> list[int]:
    """The passages that are not in English, or all of them if the text as a whole is not."""
    passages = {
        number: " ".join(statement.words for statement in group)
        for number, group in groupby(statements, lambda statement: statement.passage)
    }
    found = [number for number, text in passages.items() if _is_foreign(text)]
    if not found and _is_foreign(" ".join(statement.text for statement in statements)[:20_000]):
        return list(passages)
    return found


def _is_foreign(text: str) -> bool:
    if len(text.encode()) < _MIN_BYTES:
        return False
    # Close relatives, such as Danish and Norwegian, share their probability, so no one language need be sure.
    ranking = _identifier().rank(text)
    return dict(ranking)["en"] < 1e-3 and sum(chance for _, chance in ranking[:3]) > _SURE and ranking[0][0] != "zxx"


@cache
def _identifier() -> Any:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
