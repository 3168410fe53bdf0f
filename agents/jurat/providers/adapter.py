"""The boundary with every API. An adapter makes one attempt, and knows nothing of retries, storage or rubrics."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from typing import Any

from jurat.common.base import Json
from jurat.providers.base import ProviderError, Reply, Request
from jurat.providers.targets import Target

Results = AsyncIterator[tuple[str, Json | ProviderError]]
"""Of a batch job: each request's key with its response, in any order."""
REST = ""
"""The key under which a job's own failure comes. It is `throttled` if the job is past the account's queue limit."""


class Adapter(ABC):
    def __init__(self, target: Target) -> None:
        self.target = target

    @abstractmethod
    def body(self, request: Request) -> Json:
        """Exactly what is sent."""

    @abstractmethod
    async def send(self, body: Json) -> Any:
        """The response's JSON. Raises `ProviderError`, never an SDK's exception."""

    @abstractmethod
    def reply(self, response: Json) -> Reply:
        """May raise `LookupError`, `TypeError`, `AttributeError` or `ValueError` on a response of another shape."""

    @abstractmethod
    async def close(self) -> None: ...
