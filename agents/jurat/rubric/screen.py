"""Optional hints that help the embedded screening models with one criterion. Other judges never see them."""

from typing import Annotated

from pydantic import Field

from jurat.common.base import Model

Sentence = Annotated[str, Field(pattern=r"\S", max_length=300)]


class Screen(Model):
    topic: Sentence | None = None
    """What a passing sentence is about, in a few words: "a security measure"."""
    claims: tuple[Sentence, ...] = ()
    """Plain statements, any one of which follows from a passing sentence."""
    question: Sentence | None = None
    """A narrow question to which a passing sentence answers yes."""
    denial: Sentence | None = None
    """What follows from a sentence that only seems to pass. The challenger tries it on each citation."""
    pattern: Annotated[str, Field(min_length=1)] | None = None
    """A regular expression that a passing sentence, with its heading, must contain."""
    like: tuple[Sentence, ...] = ()
    """Sentences that would pass. The more varied, the better."""
    unlike: tuple[Sentence, ...] = ()
    """Sentences that look as if they would pass, and don't."""
    threshold: Annotated[float, Field(ge=-10, le=10)] | None = None
    """The strength, in log-odds, that a sentence needs. Raise it if a check passes too easily."""
