"""One call's three types: the `Request`, the `Reply`, and the `Call` that a record keeps. And how it fails."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from jurat.artifact.model import Image
from jurat.common.base import Json, Model
from jurat.common.errors import CallError
from jurat.verdict.findings import Role

IMAGE_TOKENS = 1_600
MAX_LEVELS = 10
"""Of a closed question that the APIs treat as ordered. One with more is asked as a plain choice."""


def count_tokens(text: str) -> int:
    return tokens_for(len(text.encode()))


def tokens_for(size: int) -> int:
    """An estimate from bytes, which holds for scripts without spaces too."""
    return size * 2 // 7


def closed(properties: Json) -> Json:
    """The schema of an object with exactly these keys, as strict structured output wants it."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def kind_of(asked: Json) -> str:
    """Which of the deciding APIs' three kinds a question of the request's schema is."""
    return "yes/no" if not asked["levels"] else "score" if len(asked["levels"]) <= MAX_LEVELS else "choice"


@dataclass(frozen=True)
class Request:
    system: str
    prefix: tuple[str | Image, ...]
    """The rubric and the artifact: what every pass sends unchanged."""
    task: str
    schema: Json
    """The reply's JSON Schema or, for a deciding model, its closed questions."""
    cache: bool = False
    """Another call will reread the prefix, so paying to cache it is worthwhile."""
    cache_head: bool = False
    """Other reviews will reread the prefix's first part, which is the same for every artifact."""
    brief: bool = False
    """After an invalid reply, the model is also told to be brief."""
    role: Role = "judge"
    seat: int = 0
    """Tells apart seats that send the same request to the same model."""
    repeat: int = 0
    """Tells apart whole reviews that are repeated on purpose."""
    max_output: int | None = None
    """A lower limit on the reply than the model's own, as a spend cap sets. It is no part of the call's key."""

    @property
    def images(self) -> list[Image]:
        return [part for part in self.prefix if isinstance(part, Image)]

    @cached_property
    def text(self) -> str:
        return "\n\n".join([self.system, *(part for part in self.prefix if isinstance(part, str)), self.task])

    @property
    def tokens(self) -> int:
        return count_tokens(self.text) + IMAGE_TOKENS * len(self.images)


class Usage(Model):
    input: int = 0
    """All input tokens, cached or not."""
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in self})


@dataclass(frozen=True)
class Reply:
    text: str
    stop: Literal["complete", "length", "context", "refusal", "other"]
    model: str
    """As the server named it."""
    usage: Usage | None
    detail: str = ""


class ProviderError(Exception):
    def __init__(
        self,
        kind: Literal["transient", "throttled", "timeout", "too_long", "overrun", "rejected", "fatal"],
        message: str,
        retry_after: float | None = None,
        context: int = 0,
    ) -> None:
        super().__init__(message)
        self.kind, self.retry_after = kind, retry_after
        self.context = context
        """The server's, in tokens, if this failure showed it."""


class TooLong(CallError):
    """The request is past the model's context. A smaller one may do."""

    def __init__(self, message: str = "", tokens: int = 0, *, reply_too_long: bool = False) -> None:
        super().__init__(message)
        self.tokens = tokens
        self.reply_too_long = reply_too_long
        """It was the reply that hit its limit, so ask for less rather than show less."""


class Call(Model):
    # What was asked of which model, and what it cost. Failed attempts count.
    role: Role
    model: str
    reported: tuple[str, ...] = ()
    """The model as its replies named it."""
    reused: bool = False
    """Answered from the store, with no request."""
    attempts: int = 0
    tokens: Usage = Usage()
    usd: float | None = 0.0
    """None where the price is unknown."""
    error: str | None = None


class Cost(Model):
    usd: float | None
    """None if any price is unknown."""
    requests: int
    reused: int
    tokens: Usage


def total(calls: Sequence[Call]) -> Cost:
    usd = total_usd([call.usd for call in calls])
    return Cost(
        usd=usd and round(usd, 6),
        requests=sum(call.attempts for call in calls),
        reused=sum(call.reused for call in calls),
        tokens=sum((call.tokens for call in calls), Usage()),
    )


def total_usd(prices: Sequence[float | None]) -> float | None:
    """None if any is unknown, since unknown is not free."""
    return None if None in prices else sum(filter(None, prices))
