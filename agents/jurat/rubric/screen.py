"""Optional hints that help the embedded screening models with one criterion. Other judges never see them."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from jurat.common.base import Model


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"is not a regular expression: {error}") from None
    return pattern


Sentence = Annotated[str, Field(pattern=r"\S", max_length=300)]
Pattern = Annotated[str, Field(min_length=1), AfterValidator(_compiles)]


class Screen(Model):
    topic: Sentence | None = None
    """What a passing sentence is about, in a few words: "a security measure"."""
    claims: tuple[Sentence, ...] = ()
    """Plain statements, any one of which follows from a passing sentence."""
    question: Sentence | None = None
    """A narrow question to which a passing sentence answers yes."""
    denial: Sentence | None = None
    """What follows from a sentence that only seems to pass. The challenger tries it on each citation."""
    pattern: Pattern | None = None
    """A regular expression that a passing sentence, with its heading, must contain."""
    like: tuple[Sentence, ...] = ()
    """Sentences that would pass. The more varied, the better."""
    unlike: tuple[Sentence, ...] = ()
    """Sentences that look as if they would pass, and don't."""
    threshold: Annotated[float, Field(ge=-10, le=10)] | None = None
    """The strength, in log-odds, that a sentence needs. Raise it if a check passes too easily."""
