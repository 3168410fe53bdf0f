"""The boundary with every API. An adapter makes one attempt, and knows nothing of retries, storage or rubrics."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from typing import Any

from jurat.common.base import Json
from jurat.providers import prices
from jurat.providers.base import ProviderError, Reply, Request
from jurat.providers.code_words import ReadingTest
from jurat.providers.targets import Target

Results = AsyncIterator[tuple[str, Json | ProviderError]]
"""Of a batch job: each request's key with its response, in any order."""
REST = ""
"""The key under which a job's own failure comes. It is `throttled` if the job is past the account's queue limit."""


class Adapter(ABC):
    def __init__(self, target: Target) -> None:
        self.target = target
        """Its settings change as the server's limits are learnt."""
        self.recalled = False
        """Whether it has been given what earlier runs learnt."""
        self.read_whole: list[tuple[int, int]] = []
        """The tokens and bytes of each request whose count looked like a cut, and proved to be none."""
        self.reading_test = ReadingTest()

    def output_limit(self, request: Request) -> int | None:
        return prices.output_limit(self.target, request)

    def cache_marks(self, request: Request) -> set[int]:
        """The parts of the prefix after which the provider should cache."""
        wanted = [(0, request.cache_head), (len(request.prefix) - 1, request.cache)]
        allowed = request.prefix and self.target.settings.prompt_cache is not False
        return {index for index, marked in wanted if marked and allowed}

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
