"""OpenAI's Responses and Decisions APIs."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai

from jurat.artifact.model import Image
from jurat.common.base import Json, without_none
from jurat.providers.adapters import streams
from jurat.providers.adapters.base import REST, Adapter, Results
from jurat.providers.adapters.chat import data_url, unstreamed, usage_of
from jurat.providers.adapters.http import from_body, from_status, job_errors, json_of
from jurat.providers.base import ProviderError, Reply, Request, kind_of
from jurat.providers.targets import Target, variable

AZURE_VERSION = "2025-04-01-preview"
"""The last dated version of Azure's API. Its `/openai/v1` addresses take none."""


class Client(Adapter):
    """The connection that OpenAI's APIs share."""

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        url = urlsplit(target.base_url)
        self._client: openai.AsyncOpenAI = self._open(
            base_url=url._replace(query="").geturl(),
            default_headers=target.headers,
            default_query=dict(parse_qsl(url.query)),
            timeout=target.endpoint.timeout,
            max_retries=0,
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )

    def _open(self, **options: Any) -> Any:
        return openai.AsyncOpenAI(api_key=self.target.api_key, **options)

    async def close(self) -> None:
        await self._client.close()


class Responses(Client):
    def body(self, request: Request) -> Json:
        settings = self.target.settings
        content = [_input_part(part) for part in (*request.prefix, request.task)]
        version = re.match(r"gpt-(\d+)(?:\.(\d+))?", self.target.underlying)
        # From 5.6 on, a prompt is written to the cache at a premium unless the request says which part to write.
        explicit = version is not None and (int(version[1]), int(version[2] or 0)) >= (5, 6)
        explicit &= settings.prompt_cache is not False
        for index in self.cache_marks(request) if explicit else ():
            content[index]["prompt_cache_breakpoint"] = {"mode": "explicit"}
        strict = {"type": "json_schema", "name": "reply", "strict": True, "schema": request.schema}
        formats = {"schema": {"format": strict}, "json": {"format": {"type": "json_object"}}}
        return without_none(
            model=self.target.model,
            instructions=request.system,
            input=[{"role": "user", "content": content}],
            text=formats.get(self.target.reply_format),
            store=False,
            prompt_cache_options={"mode": "explicit"} if explicit else None,
            max_output_tokens=self.output_limit(request),
            reasoning={"effort": settings.effort} if settings.effort else None,
            temperature=settings.temperature,
            stream=self.target.streams or None,
        )

    async def send(self, body: Json) -> Any:
        return await json_of(openai, self._client.responses.with_raw_response.create(**body), streams.response)

    def reply(self, response: Json) -> Reply:
        if response.get("error"):
            raise from_body(response)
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
        call = {"method": "POST", "url": "/v1/responses"}
        lines = ({"custom_id": key, **call, "body": unstreamed(body)} for key, body in bodies.items())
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
                errors = ((state.errors and state.errors.data) or [])[:1]
                why = "".join([f"the job {job} {state.status}", *(f": {error.message}" for error in errors)])
                full = any(error.code == "token_limit_exceeded" for error in errors)
                yield REST, ProviderError("throttled" if full else "rejected", why)

        with job_errors(openai):
            state = await self._client.batches.retrieve(job)
        return lines() if state.status in ("completed", "failed", "expired", "cancelled") else None


class Azure(Responses):
    def _open(self, **options: Any) -> Any:
        key, address = self.target.api_key, options.pop("base_url").rstrip("/")
        undated = address.endswith("/v1")
        version = options["default_query"].get("api-version") or ("v1" if undated else variable("OPENAI_API_VERSION"))
        options["azure_ad_token" if key == variable("AZURE_OPENAI_AD_TOKEN") else "api_key"] = key
        return openai.AsyncAzureOpenAI(
            base_url=address if undated else f"{address.removesuffix('/openai')}/openai",
            api_version=version or AZURE_VERSION,
            **options,
        )


def _outcome(line: Json) -> Json | ProviderError:
    if response := line.get("response"):
        status, body = response["status_code"], response["body"]
        return dict(body) if status == 200 else from_status(status, {}, body)
    error = line["error"]
    return ProviderError("transient" if error["code"] == "batch_expired" else "rejected", error["message"])


def _input_part(part: str | Image) -> Json:
    if isinstance(part, str):
        return {"type": "input_text", "text": part}
    return {"type": "input_image", "image_url": data_url(part), "detail": "auto"}


class Decisions(Client):
    def body(self, request: Request) -> Json:
        return {
            "model": self.target.model,
            "input": [{"role": "user", "content": [_input_part(part) for part in request.prefix]}],
            "questions": [_question(name, asked) for name, asked in request.schema.items()],
            "prompt_cache_options": {"mode": "explicit"},  # with no breakpoint: don't pay to cache what is read once
        }

    async def send(self, body: Json) -> Any:
        return await json_of(openai, self._client.decisions.with_raw_response.create(**body))

    def reply(self, response: Json) -> Reply:
        listed, model = response["answers"], response.get("model") or ""
        usage = usage_of(response.get("usage"), "input_tokens", "output_tokens")
        if refused := sum(answer["type"] == "refusal" for answer in listed):
            return Reply("", "refusal", model, usage, f"{refused} of {len(listed)} questions")
        answers = {answer.get("name") or f"q{index}": _answer(answer) for index, answer in enumerate(listed)}
        if len(answers) < len(listed):
            raise ValueError("a question is answered twice")
        return Reply(json.dumps(answers), "complete", model, usage)


def _question(name: str, asked: Json) -> Json:
    kind, question = kind_of(asked), {"name": name, "instructions": asked["text"]}
    if kind == "yes/no":
        return question | {"type": "predicate"}
    field, key = ("levels", "label") if kind == "score" else ("choices", "value")
    return question | {"type": kind, field: [{key: label, "description": text} for label, text in asked["levels"]]}


def _answer(answer: Json) -> object:
    if answer["type"] == "predicate":
        return answer["probability"]
    key = "label" if answer["type"] == "score" else "value"
    return {option[key]: option["probability"] for option in answer["probabilities"]}
