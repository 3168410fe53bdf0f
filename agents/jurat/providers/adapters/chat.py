"""Chat Completions, for every compatible server. OpenAI's SDK would add a second to start-up, for one POST."""

import re
from base64 import b64encode
from typing import Any
from urllib.parse import urlsplit

import httpx2

from jurat.artifact.model import Image
from jurat.common.base import Json, without_none
from jurat.providers.adapters import streams
from jurat.providers.adapters.base import Adapter
from jurat.providers.adapters.http import from_body, post
from jurat.providers.base import Reply, Request, Usage
from jurat.providers.targets import Target

_REASONS = re.compile(r"(?:^|/)(?:o\d|gpt-[5-9])")
"""OpenAI's models that refuse `max_tokens`, which is all that some other servers know."""
_BOUNDS = ("maxItems", "minimum", "maximum", "minLength", "maxLength")


class Chat(Adapter):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        url = urlsplit(target.base_url)
        self._url = url._replace(path=f"{url.path.rstrip('/')}/chat/completions").geturl()
        headers = {"Accept": "application/json", "User-Agent": "jurat"}
        self._client = httpx2.AsyncClient(
            headers=headers
            | ({"Authorization": f"Bearer {target.api_key}"} if target.api_key else {})
            | target.headers,
            timeout=target.endpoint.timeout,
            limits=httpx2.Limits(max_connections=None),  # the provider's `Limit` is the only one
        )

    def body(self, request: Request) -> Json:
        target, settings = self.target, self.target.settings
        parts = [_part(part) for part in (*request.prefix, request.task)]
        # Other models cache by themselves, but Claude behind a vendor's gateway has to be told where.
        marks = self.cache_marks(request) if target.api.prices and "claude" in target.underlying else set()
        for index in marks:
            parts[index]["cache_control"] = {"type": "ephemeral"}
        # Some servers take nothing but a string.
        content = parts if request.images or marks else "\n\n".join(part["text"] for part in parts)
        # llama.cpp holds a small model to the bounds, which it needs.
        strict = {
            "name": "reply",
            "strict": True,
            "schema": request.schema if target.api.free else portable(request.schema),
        }
        formats = {"schema": {"type": "json_schema", "json_schema": strict}, "json": {"type": "json_object"}}
        limit = "max_completion_tokens" if _REASONS.search(target.underlying) else "max_tokens"
        return without_none(
            model=target.model,
            messages=[{"role": "system", "content": request.system}, {"role": "user", "content": content}],
            response_format=formats.get(target.reply_format),
            **{limit: self.output_limit(request)},
            reasoning_effort=settings.effort,
            temperature=settings.temperature,
            stream=target.streams or None,
            stream_options={"include_usage": True} if target.streams and target.api.usage_on_request else None,
        )

    async def send(self, body: Json) -> Any:
        return await post(self._client, self._url, body, streams.completion)

    def reply(self, response: Json) -> Reply:
        if response.get("error"):  # gateways report an upstream failure inside a 200
            raise from_body(response, otherwise=502)
        choice = response["choices"][0]
        message, reason = choice["message"], choice.get("finish_reason")
        text, refusal = streams.text_of(message.get("content")), message.get("refusal")
        stops: Json = {"stop": "complete", "eos": "complete", "length": "length", "content_filter": "refusal"}
        stops |= {"model_length": "context"}
        usage = usage_of(response.get("usage"), "prompt_tokens", "completion_tokens")
        stop: Any = "refusal" if refusal else stops.get(reason, "other")
        return Reply(text, stop, response.get("model") or "", usage, str(refusal or reason))

    async def close(self) -> None:
        await self._client.aclose()


def _part(part: str | Image) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": data_url(part)}}


def portable(schema: Any) -> Any:
    """Without the bounds that Claude refuses, through any gateway. Replies are validated here anyway."""
    if isinstance(schema, dict):
        return {key: portable(value) for key, value in schema.items() if key not in _BOUNDS or isinstance(value, dict)}
    return [portable(item) for item in schema] if isinstance(schema, list) else schema


def unstreamed(body: Json) -> Json:
    """For a batch job."""
    return {key: value for key, value in body.items() if key != "stream"}


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{b64encode(image.data).decode()}"


def usage_of(usage: Json | None, input_name: str, output_name: str) -> Usage | None:
    if not usage:
        return None
    details = usage.get(f"{input_name}_details") or {}
    read = usage.get(input_name) or 0
    return Usage(
        input=read,
        cache_read=details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0,
        cache_write=details.get("cache_write_tokens") or 0,
        # Gemini and Grok leave thinking out of the output, but not out of the total.
        output=max(usage.get(output_name) or 0, (usage.get("total_tokens") or 0) - read),
    )
