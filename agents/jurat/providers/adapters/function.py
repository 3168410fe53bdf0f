"""The adapter for a provider that a user added as a function."""

import asyncio
import inspect
import json
from dataclasses import replace
from typing import Any

from jurat.common.base import Json
from jurat.providers.adapters.base import Adapter
from jurat.providers.base import ProviderError, Reply, Request


class Function(Adapter):
    def body(self, request: Request) -> Json:
        return {"model": self.target.model, "request": replace(request, max_output=self.output_limit(request))}

    async def send(self, body: Json) -> Any:
        function: Any = self.target.api.function
        try:
            answer = await asyncio.to_thread(function, body["model"], body["request"])
            return await answer if inspect.isawaitable(answer) else answer
        except Exception as error:
            kind: Any = "transient" if isinstance(error, ConnectionError | TimeoutError) else "rejected"
            raise ProviderError(kind, f"its function raised {type(error).__name__}: {error}") from error

    def reply(self, response: Any) -> Reply:
        if not isinstance(response, str | dict):
            raise ProviderError("rejected", f"its function returned {type(response).__name__}, not text or a dict")
        return Reply(response if isinstance(response, str) else json.dumps(response), "complete", "", None)

    async def close(self) -> None:
        pass
