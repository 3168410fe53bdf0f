"""Anthropic's Messages API."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import anthropic

from jurat.artifact.model import Image
from jurat.common.base import Json, without_none
from jurat.providers.adapters import streams
from jurat.providers.adapters.base import REST, Adapter, Results
from jurat.providers.adapters.chat import portable, unstreamed
from jurat.providers.adapters.http import from_body, job_errors, our_errors, read, receiving
from jurat.providers.base import ProviderError, Reply, Request, Usage
from jurat.providers.targets import Target


class Messages(Adapter):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._client: anthropic.AsyncAnthropic = self._open(
            base_url=target.base_url,
            default_headers=target.headers,
            timeout=target.endpoint.timeout,
            max_retries=0,
            http_client=anthropic.DefaultAsyncHttpxClient(follow_redirects=False),
        )

    def _open(self, **options: Any) -> Any:
        return anthropic.AsyncAnthropic(api_key=self.target.api_key, **options)

    def body(self, request: Request) -> Json:
        target = self.target
        content = [_block(part) for part in request.prefix]
        for index in self.cache_marks(request):
            content[index]["cache_control"] = {"type": "ephemeral"}
        strict = (
            {"type": "json_schema", "schema": portable(request.schema)} if target.reply_format == "schema" else None
        )
        return without_none(
            model=target.model,
            max_tokens=self.output_limit(request),
            system=request.system,
            messages=[{"role": "user", "content": [*content, _block(request.task)]}],
            output_config=without_none(format=strict, effort=target.settings.effort) or None,
            stream=target.streams or None,
        )

    async def send(self, body: Json) -> Any:
        with our_errors(anthropic):
            raw = await self._client.messages.with_raw_response.create(**body)
        async with receiving(raw.http_response):
            return await self._read(raw)

    async def _read(self, raw: Any) -> Any:
        return await read(raw.http_response, streams.message)

    def reply(self, response: Json) -> Reply:
        if response.get("type") == "error":
            raise from_body(response)
        text = "".join(block["text"] for block in response["content"] if block["type"] == "text")
        reason, model, usage = response["stop_reason"], response.get("model") or "", _usage(response.get("usage"))
        if reason == "refusal":
            return Reply(text, "refusal", model, usage, (response.get("stop_details") or {}).get("category") or "")
        stops: Json = {"end_turn": "complete", "max_tokens": "length", "model_context_window_exceeded": "context"}
        return Reply(text, stops.get(reason, "other"), model, usage, str(reason))

    async def submit(self, bodies: Mapping[str, Json]) -> str:
        requests: Any = [{"custom_id": key, "params": unstreamed(body)} for key, body in bodies.items()]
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
        return from_body(result["error"])
    return ProviderError("transient" if result["type"] == "expired" else "rejected", f"the job was {result['type']}")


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
