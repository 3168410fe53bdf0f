"""The boundary with every API. An adapter makes one attempt, and knows nothing of retries, storage or rubrics."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol

from jurat.artifact.model import Image
from jurat.common.base import Json, Model

IMAGE_TOKENS = 1_600


def count_tokens(text: str) -> int:
    """An estimate from bytes, which holds for scripts without spaces too."""
    return len(text.encode()) * 2 // 7


def closed(properties: Json) -> Json:
    """The schema of an object with exactly these keys, as strict structured output wants it."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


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
        kind: Literal["transient", "throttled", "timeout", "too_long", "schema", "rejected", "fatal"],
        message: str,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.kind, self.retry_after = kind, retry_after


class Provider(Protocol):
    def body(self, request: Request) -> Json:
        """Exactly what is sent."""
        ...

    async def send(self, body: Json) -> Any:
        """The response's JSON. Raises `ProviderError`, never an SDK's exception."""
        ...

    def reply(self, response: Json) -> Reply:
        """May raise `LookupError`, `TypeError`, `AttributeError` or `ValueError` on a response of another shape."""
        ...

    async def close(self) -> None: ...
