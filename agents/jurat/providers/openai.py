"""OpenAI's Responses API, and Chat Completions for every compatible server."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai

from jurat.artifact.model import Image
from jurat.providers.base import Json, ProviderError, Reply, Request, Usage
from jurat.providers.http import from_status, job_errors, json_of
from jurat.providers.jobs import Results
from jurat.providers.targets import Target


class Client:
    """The connection that OpenAI's APIs share."""

    def __init__(self, target: Target) -> None:
        self._target = target
        url = urlsplit(target.base_url)
        self._client = openai.AsyncOpenAI(
            api_key=target.api_key or "none",  # left unset, the SDK would take OpenAI's key from the environment
            base_url=url._replace(query="").geturl(),
            default_query=dict(parse_qsl(url.query)),
            timeout=target.endpoint.timeout,
            max_retries=0,
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )

    async def close(self) -> None:
        await self._client.close()


class Responses(Client):
    def body(self, request: Request) -> Json:
        settings = self._target.settings
        content = [input_part(part) for part in (*request.prefix, request.task)]
        version = re.match(r"gpt-(\d+)(?:\.(\d+))?", self._target.model)
        # From 5.6 on, a prompt is written to the cache at a premium unless the request says which part to write.
        explicit = version is not None and (int(version[1]), int(version[2] or 0)) >= (5, 6)
        if explicit and request.cache:
            content[-2]["prompt_cache_breakpoint"] = {"mode": "explicit"}
        return _without_none(
            model=self._target.model,
            instructions=request.system,
            input=[{"role": "user", "content": content}],
            text={"format": {"type": "json_schema", "name": "reply", "strict": True, "schema": request.schema}},
            store=False,
            prompt_cache_options={"mode": "explicit"} if explicit else None,
            max_output_tokens=settings.max_output,
            reasoning={"effort": settings.effort} if settings.effort else None,
            temperature=settings.temperature,
        )

    async def send(self, body: Json) -> Any:
        return await json_of(openai, self._client.responses.with_raw_response.create(**body))

    def reply(self, response: Json) -> Reply:
        if error := response.get("error"):
            # The other codes name a fault in the request, such as a policy or an image, which a retry won't mend.
            status = {"server_error": 500, None: 500, "rate_limit_exceeded": 429}.get(error.get("code"), 400)
            raise from_status(status, {}, response)
        messages = [item for item in response["output"] if item["type"] == "message"]
        parts = [part for item in messages if item.get("phase") != "commentary" for part in item["content"]]
        text = "".join(part["text"] for part in parts if part["type"] == "output_text")
        refusal = "".join(part["refusal"] for part in parts if part["type"] == "refusal")
        reason = (response.get("incomplete_details") or {}).get("reason") or response["status"]
        stops: Json = {"completed": "complete", "max_output_tokens": "length", "content_filter": "refusal"}
        usage = usage_of(response.get("usage"), "input_tokens", "output_tokens")
        stop: Any = "refusal" if refusal else stops.get(reason, "other")
        return Reply(text, stop, response.get("model") or "", usage, refusal or str(reason))

    async def submit(self, bodies: Mapping[str, Json]) -> str:
        lines = ({"custom_id": key, "method": "POST", "url": "/v1/responses", "body": b} for key, b in bodies.items())
        upload = ("requests.jsonl", "".join(f"{json.dumps(line)}\n" for line in lines).encode())
        with job_errors(openai):
            file = await self._client.files.create(file=upload, purpose="batch")
            create = self._client.batches.create
            return (await create(input_file_id=file.id, endpoint="/v1/responses", completion_window="24h")).id

    async def results(self, job: str) -> Results | None:
        async def lines() -> Results:
            with job_errors(openai):
                for file in filter(None, (state.output_file_id, state.error_file_id)):
                    for line in map(json.loads, (await self._client.files.content(file)).content.splitlines()):
                        yield line["custom_id"], _outcome(line)
            if state.status in ("failed", "cancelled"):
                why = "".join(f": {error.message}" for error in ((state.errors and state.errors.data) or [])[:1])
                raise ProviderError("rejected", f"the job {job} {state.status}{why}")

        with job_errors(openai):
            state = await self._client.batches.retrieve(job)
        return lines() if state.status in ("completed", "failed", "expired", "cancelled") else None


class Chat(Client):
    def body(self, request: Request) -> Json:
        settings, parts = self._target.settings, (*request.prefix, request.task)
        content: object = [
            {"type": "text", "text": part}
            if isinstance(part, str)
            else {"type": "image_url", "image_url": {"url": data_url(part)}}
            for part in parts
        ]
        if not request.images:  # some servers take nothing but a string
            content = "\n\n".join(map(str, parts))
        reply_format = {"name": "reply", "strict": True, "schema": request.schema}
        return _without_none(
            model=self._target.model,
            messages=[{"role": "system", "content": request.system}, {"role": "user", "content": content}],
            response_format={"type": "json_schema", "json_schema": reply_format},
            max_tokens=settings.max_output,
            reasoning_effort=settings.effort,
            temperature=settings.temperature,
        )

    async def send(self, body: Json) -> Any:
        # The SDK adds headers from OPENAI_* variables, which are for OpenAI's eyes only.
        headers: Json = {
            name: openai.omit
            for name in self._client.default_headers
            if name.lower() not in ("accept", "content-type", "user-agent")
        }
        headers["Authorization"] = f"Bearer {self._target.api_key}" if self._target.api_key else openai.omit
        create = self._client.chat.completions.with_raw_response.create
        return await json_of(openai, create(**body, extra_headers=headers))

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


def _outcome(line: Json) -> Json | ProviderError:
    if response := line.get("response"):
        status, body = response["status_code"], response["body"]
        return dict(body) if status == 200 else from_status(status, {}, body)
    error = line["error"]
    return ProviderError("transient" if error["code"] == "batch_expired" else "rejected", error["message"])


def input_part(part: str | Image) -> Json:
    if isinstance(part, str):
        return {"type": "input_text", "text": part}
    return {"type": "input_image", "image_url": data_url(part), "detail": "auto"}


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{b64encode(image.data).decode()}"


def _without_none(**values: object) -> Json:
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
