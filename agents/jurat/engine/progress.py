"""What a review tells its caller while it runs."""

from collections.abc import Callable
from dataclasses import dataclass

from jurat.common.base import Json, brief
from jurat.providers.base import Call
from jurat.verdict.findings import Role


@dataclass(frozen=True)
class Prompt:
    """One request, as it would be sent."""

    role: Role
    model: str
    system: str
    text: str
    """With a mark in place of each image."""
    schema: Json
    complete: bool
    """False where what an earlier pass finds is yet to be added."""

    __repr__ = brief


@dataclass(frozen=True)
class Plan:
    """What is about to run, announced before any call."""

    title: str
    files: int
    passages: int
    images: int
    tokens: int
    rubric: str
    rubric_suggested_for: str | None
    """The artifact's type, if the rubric was chosen from it."""
    criteria: int
    authors: tuple[str, ...]
    extractor: str
    judges: tuple[str, ...]
    challenger: str
    passes: tuple[Role, ...]
    """Those that will run."""
    strategy: str
    calls: int
    usd: float | None
    """A rough estimate with no thinking, retries or caching. None where a price is unknown."""
    most_usd: float | None
    """The same with long replies and much thinking."""
    warnings: tuple[str, ...]
    sent: tuple[str, ...]
    """The files that go to the models: the artifact's, then its context's."""
    not_sent: tuple[str, ...]
    """What was left out or could not be read, each with the cause."""
    prompts: tuple[Prompt, ...] = ()
    """Only if they were asked for."""

    __repr__ = brief


@dataclass(frozen=True)
class PassStarted:
    role: Role


Event = Plan | PassStarted | Call
Progress = Callable[[Event], None]
