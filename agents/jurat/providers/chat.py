"""Chat Completions, for every compatible server. OpenAI's SDK would add a second to start-up, for one POST."""

import re
from base64 import b64encode
from typing import Any
from urllib.parse import urlsplit

import httpx2

from jurat.artifact.model import Image
from jurat.common.base import Json
from jurat.providers.adapter import Adapter
from jurat.providers.base import Reply, Request, Usage
from jurat.providers.http import from_status, post
from jurat.providers.targets import Target

_REASONS = re.compile(r"(?:^|/)(?:o\d|gpt-[5-9])")
"""OpenAI's models that refuse `max_tokens`, which is all that some other servers know."""


class Chat(Adapter):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        url = urlsplit(target.base_url)
        self._url = url._replace(path=f"{url.path.rstrip('/')}/chat/completions").geturl()
        headers = {"Accept": "application/json", "User-Agent": "jurat"}
        self._client = httpx2.AsyncClient(
            headers=headers | ({"Authorization": f"Bearer {target.api_key}"} if target.api_key else {}),
            timeout=target.endpoint.timeout,
            limits=httpx2.Limits(max_connections=None),  # the provider's `Limit` is the only one
        )

    def body(self, request: Request) -> Json:
        settings, parts = self.target.settings, (*request.prefix, request.task)
        content: object = [
            {"type": "text", "text": part}
            if isinstance(part, str)
            else {"type": "image_url", "image_url": {"url": data_url(part)}}
            for part in parts
        ]
        if not request.images:  # some servers take nothing but a string
            content = "\n\n".join(map(str, parts))
        reply_format = {"name": "reply", "strict": True, "schema": request.schema}
        return without_none(
            model=self.target.model,
            messages=[{"role": "system", "content": request.system}, {"role": "user", "content": content}],
            response_format={"type": "json_schema", "json_schema": reply_format},
            **{
                "max_completion_tokens" if _REASONS.search(self.target.model) else "max_tokens": request.max_output
                or settings.max_output
            },
            reasoning_effort=settings.effort,
            temperature=settings.temperature,
        )

    async def send(self, body: Json) -> Any:
        return await post(self._client, self._url, body)

    def reply(self, response: Json) -> Reply:
        if error := response.get("error"):  # gateways report an upstream failure inside a 200
            code = error.get("code") if isinstance(error, dict) else None
            raise from_status(code if isinstance(code, int) else 502, {}, response)
        choice = response["choices"][0]
        message, reason = choice["message"], choice.get("finish_reason")
        text, refusal = message.get("content") or "", message.get("refusal")
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        stops: Json = {"stop": "complete", "eos": "complete", "length": "length", "content_filter": "refusal"}
        usage = usage_of(response.get("usage"), "prompt_tokens", "completion_tokens")
        stop: Any = "refusal" if refusal else stops.get(reason, "other")
        return Reply(text, stop, response.get("model") or "", usage, str(refusal or reason))

    async def close(self) -> None:
        await self._client.aclose()


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{b64encode(image.data).decode()}"


def without_none(**values: object) -> Json:
    return {key: value for key, value in values.items() if value is not None}


def usage_of(usage: Json | None, input_name: str, output_name: str) -> Usage | None:
    if not usage:
        return None
    details = usage.get(f"{input_name}_details") or {}
    return Usage(
        input=usage.get(input_name) or 0,
        cache_read=details.get("cached_tokens") or 0,
        cache_write=details.get("cache_write_tokens") or 0,
        output=usage.get(output_name) or 0,
    )
