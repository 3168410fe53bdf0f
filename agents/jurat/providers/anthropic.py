"""Anthropic's Messages API."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import anthropic

from jurat.artifact.model import Image
from jurat.common.base import Json
from jurat.providers.adapter import REST, Adapter, Results
from jurat.providers.base import ProviderError, Reply, Request, Usage
from jurat.providers.http import from_status, job_errors, json_of
from jurat.providers.prices import output_cap
from jurat.providers.targets import Target

_STATUSES = {"api_error": 500, "overloaded_error": 529, "rate_limit_error": 429, "timeout_error": 504}


class Messages(Adapter):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._client = anthropic.AsyncAnthropic(
            api_key=target.api_key,
            base_url=target.base_url,
            timeout=target.endpoint.timeout,
            max_retries=0,
            http_client=anthropic.DefaultAsyncHttpxClient(follow_redirects=False),
        )

    def body(self, request: Request) -> Json:
        settings = self.target.settings
        content = [_block(part) for part in request.prefix]
        for index in request.cache_marks:
            content[index]["cache_control"] = {"type": "ephemeral"}
        effort = {"effort": settings.effort} if settings.effort else {}
        return {
            "model": self.target.model,
            "max_tokens": request.max_output or output_cap(self.target),
            "system": request.system,
            "messages": [{"role": "user", "content": [*content, _block(request.task)]}],
            "output_config": {"format": {"type": "json_schema", "schema": _accepted(request.schema)}, **effort},
        }

    async def send(self, body: Json) -> Any:
        return await json_of(anthropic, self._client.messages.with_raw_response.create(**body))

    def reply(self, response: Json) -> Reply:
        text = "".join(block["text"] for block in response["content"] if block["type"] == "text")
        reason, model, usage = response["stop_reason"], response.get("model") or "", _usage(response.get("usage"))
        if reason == "refusal":
            return Reply(text, "refusal", model, usage, (response.get("stop_details") or {}).get("category") or "")
        stops: Json = {"end_turn": "complete", "max_tokens": "length", "model_context_window_exceeded": "context"}
        return Reply(text, stops.get(reason, "other"), model, usage, str(reason))

    async def submit(self, bodies: Mapping[str, Json]) -> str:
        requests: Any = [{"custom_id": key, "params": body} for key, body in bodies.items()]
        with job_errors(anthropic):
            return (await self._client.messages.batches.create(requests=requests)).id

    async def results(self, job: str) -> Results | None:
        async def lines() -> Results:
            if not state.results_url:
                yield REST, ProviderError("rejected", f"the results of the job {job} are gone")
                return
            with job_errors(anthropic):
                async for line in await self._client.messages.batches.results(job):
                    yield line.custom_id, _outcome(line.result.to_dict(warnings=False))

        with job_errors(anthropic):
            state = await self._client.messages.batches.retrieve(job)
        return lines() if state.processing_status == "ended" else None

    async def close(self) -> None:
        await self._client.close()


def _outcome(result: Any) -> Json | ProviderError:
    if result["type"] == "succeeded":
        return dict(result["message"])
    if result["type"] == "errored":
        return from_status(_STATUSES.get(result["error"]["error"]["type"], 400), {}, result["error"])
    return ProviderError("transient" if result["type"] == "expired" else "rejected", f"the job was {result['type']}")


def _accepted(schema: Any) -> Any:
    """Without `maxItems`, which the API refuses. Replies are validated here anyway."""
    if isinstance(schema, dict):
        return {key: _accepted(value) for key, value in schema.items() if key != "maxItems" or isinstance(value, dict)}
    return [_accepted(item) for item in schema] if isinstance(schema, list) else schema


def _block(part: str | Image) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    source = {"type": "base64", "media_type": part.media_type, "data": b64encode(part.data).decode()}
    return {"type": "image", "source": source}


def _usage(usage: Json | None) -> Usage | None:
    if not usage:
        return None
    read, written = usage.get("cache_read_input_tokens") or 0, usage.get("cache_creation_input_tokens") or 0
    return Usage(
        input=usage["input_tokens"] + read + written,
        cache_read=read,
        cache_write=written,
        output=usage["output_tokens"],
    )
