"""The boundary with every API. An adapter makes one attempt, and knows nothing of retries, storage or rubrics."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from jurat.common.base import Json
from jurat.providers import prices
from jurat.providers.base import ProviderError, Reply, Request
from jurat.providers.targets import Target
from jurat.providers.truncation import TruncationCheck

Results = AsyncIterator[tuple[str, Json | ProviderError]]
"""Of a batch job: each request's key with its response, in any order."""
REST = ""
"""The key under which a job's own failure comes. It is `throttled` if the job is past the account's queue limit."""
MALFORMED = (LookupError, TypeError, AttributeError, ValueError)
"""What reading a response of another shape raises."""
WRONG_FORMAT = "the server's response is not in this API's format"


class Adapter(ABC):
    def __init__(self, target: Target) -> None:
        self.target = target
        """Its settings change as the server's limits are learnt."""
        self.recalled = False
        """Whether it has been given what earlier runs learnt."""
        self.truncation = TruncationCheck()

    def output_limit(self, request: Request) -> int | None:
        return prices.output_limit(self.target, request)

    def cache_marks(self, request: Request) -> set[int]:
        """The parts of the prefix after which the provider should cache."""
        wanted = [(0, request.cache_head), (len(request.prefix) - 1, request.cache)]
        allowed = request.prefix and self.target.settings.prompt_cache is not False
        return {index for index, marked in wanted if marked and allowed}

    def read(self, response: Any) -> Reply:
        """The reply in any response, with no secret and no broken character in it. Raises `ProviderError`."""
        target = self.target
        try:
            reply = self.reply(response)
            said = (target.redact(part) for part in (reply.text, reply.model, reply.detail))
            text, model, detail = (part.encode(errors="replace").decode() for part in said)
        except MALFORMED:
            raise ProviderError("rejected", WRONG_FORMAT) from None
        if target.settings.model and model in ("", target.model):  # a deployment may give only its own name
            model = target.settings.model
        return replace(reply, text=text, model=model, detail=detail)

    @abstractmethod
    def body(self, request: Request) -> Json:
        """Exactly what is sent."""

    @abstractmethod
    async def send(self, body: Json) -> Any:
        """The response's JSON. Raises `ProviderError`, never an SDK's exception."""

    @abstractmethod
    def reply(self, response: Json) -> Reply:
        """May raise any of `MALFORMED` on a response of another shape."""

    @abstractmethod
    async def close(self) -> None: ...
