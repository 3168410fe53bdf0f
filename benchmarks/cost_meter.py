"""A model server on loopback that counts tokens, keeps a prompt cache and takes its time. A token is four characters.

Chat Completions caches any prefix, free of charge. Anthropic's Messages and OpenAI's Responses follow the vendors'
rules: only a prefix that the request marks is cached, and writing it costs extra.
"""

import asyncio
import json
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web
from cost_replies import reply
from prompt_cache import PRICES, PromptCache
from standin_requests import Json

BASE_SECONDS, READ_PER_SECOND, WRITTEN_PER_SECOND = 0.4, 10_000, 80


@dataclass
class Meter:
    criteria: int
    pace: float = 1
    """Multiplies every delay."""
    url: str = ""
    counts: Counter[str] = field(default_factory=Counter)
    _cache: PromptCache = field(default_factory=PromptCache)

    def take(self) -> Json:
        """The bill so far. The counts start again, and the cache is cold."""
        bill: Json = {"billed": round(sum(self.counts[kind] * price for kind, price in PRICES.items()))}
        bill |= {kind: self.counts[kind] for kind in ("requests", *PRICES)}
        self.counts.clear()
        self._cache = PromptCache()
        return bill

    async def answer(
        self, body: Json, prompt: str, schema: Json | None, marks: list[int] | None
    ) -> tuple[str, Counter[str]]:
        """`marks` are where the marked prefixes end, or None where any prefix is cached."""
        prefixes, now = self._cache.prefixes(body["model"], prompt, marks), time.monotonic()
        cached = self._cache.read(prefixes, now)
        written = max(prefixes.values(), default=0) - cached if marks else 0
        text, tokens = reply(prompt, body, schema, self.criteria), len(prompt) // 4
        used = Counter(requests=1, uncached=tokens - cached - written, cached=cached, written=written)
        used["output"] = len(text) // 4
        self.counts += used
        reading = (BASE_SECONDS + (tokens - cached) / READ_PER_SECOND) * self.pace
        self._cache.write(prefixes, now + reading)  # so requests that arrive together all miss
        await asyncio.sleep(reading + used["output"] / WRITTEN_PER_SECOND * self.pace)
        return text, used

    async def chat(self, request: web.Request) -> web.Response:
        body = await request.json()
        parts = [json.dumps(body[key]) for key in ("tools", "response_format") if body.get(key)]
        for message in body["messages"]:
            content = message["content"]
            text = content if isinstance(content, str) else "".join(part["text"] for part in content)
            parts.append(f"{message['role']}: {text}")
        tool = body["tools"][0]["function"] if body.get("tools") else None
        schema = tool["parameters"] if tool else body.get("response_format", {}).get("json_schema", {}).get("schema")
        text, used = await self.answer(body, "\n".join(parts), schema, None)
        said: Json = {"role": "assistant", "content": None if tool else text}
        if tool:
            call = {"name": tool["name"], "arguments": text}
            said["tool_calls"] = [{"id": "call", "type": "function", "function": call}]
        choice = {"index": 0, "message": said, "finish_reason": "tool_calls" if tool else "stop"}
        read = used["uncached"] + used["cached"]
        usage: Json = {"prompt_tokens": read, "completion_tokens": used["output"]}
        usage |= {"total_tokens": read + used["output"], "prompt_tokens_details": {"cached_tokens": used["cached"]}}
        head = {"id": "simulated", "object": "chat.completion", "created": 0, "model": body["model"]}
        return web.json_response(head | {"choices": [choice], "usage": usage})

    async def messages(self, request: web.Request) -> web.Response:
        body = await request.json()
        shape, blocks = body["output_config"]["format"], body["messages"][0]["content"]
        text, used = await self._marked(body, shape, body["system"], blocks, "cache_control")
        usage = {
            "input_tokens": used["uncached"],
            "cache_read_input_tokens": used["cached"],
            "cache_creation_input_tokens": used["written"],
            "output_tokens": used["output"],
        }
        said = [{"type": "text", "text": text}]
        return web.json_response({"model": body["model"], "content": said, "stop_reason": "end_turn", "usage": usage})

    async def responses(self, request: web.Request) -> web.Response:
        body = await request.json()
        shape, blocks, mark = body["text"]["format"], body["input"][0]["content"], "prompt_cache_breakpoint"
        if body.get("prompt_cache_options", {}).get("mode") != "explicit":
            blocks[-1][mark] = "implicit"
        text, used = await self._marked(body, shape, body["instructions"], blocks, mark)
        usage = {
            "input_tokens": used["uncached"] + used["cached"] + used["written"],
            "input_tokens_details": {"cached_tokens": used["cached"], "cache_write_tokens": used["written"]},
            "output_tokens": used["output"],
        }
        said = [{"type": "message", "content": [{"type": "output_text", "text": text}]}]
        return web.json_response({"model": body["model"], "output": said, "status": "completed", "usage": usage})

    async def _marked(
        self, body: Json, shape: Json, system: str, blocks: list[Json], mark: str
    ) -> tuple[str, Counter[str]]:
        prompt, marks = f"{json.dumps(shape)}\n{system}", []
        for block in blocks:
            prompt += f"\n{block['text']}"
            if mark in block:
                marks.append(len(prompt))
        return await self.answer(body, prompt, shape["schema"], marks)


@asynccontextmanager
async def serving(meter: Meter) -> AsyncIterator[Meter]:
    app = web.Application(client_max_size=2**26)
    for path, handler in {
        "chat/completions": meter.chat,
        "messages": meter.messages,
        "responses": meter.responses,
    }.items():
        app.router.add_post(f"/v1/{path}", handler)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=4096).start()
        meter.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        yield meter
    finally:
        await runner.cleanup()
