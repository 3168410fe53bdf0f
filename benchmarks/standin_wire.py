"""A scripted reply as each API sends it: Chat Completions, Messages and Responses, whole or as a stream."""

import json
import struct
import zlib
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from standin_requests import Asked, Json

Api = Literal["chat", "messages", "responses"]


@dataclass
class Raw:
    """A reply with something wrong with it, or an HTTP error."""

    content: str | None = ""
    finish: str = "stop"
    refusal: str | None = None
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    model: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int = 100


def api_of(path: str) -> Api:
    path = path.partition("?")[0]
    return "chat" if path.endswith("/completions") else "responses" if path.endswith("/responses") else "messages"


def text_in(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def tokens_in(asked: Asked) -> int:
    """One for every four bytes, but never near a power of two, which Jurat would test as a server's limit."""
    body = asked.body
    system = [message["content"] for message in body.get("messages", ()) if message["role"] == "system"]
    texts = [asked.text, *map(text_in, [*system, body.get("system", ""), body.get("instructions", "")])]
    count = len("".join(texts).encode()) // 4
    return count + 20 if (count + 8).bit_length() > max(count - 8, 0).bit_length() else count


def chat_response(asked: Asked, reply: Raw | str | Json) -> tuple[Raw, Json]:
    raw = reply if isinstance(reply, Raw) else Raw(reply if isinstance(reply, str) else json.dumps(reply))
    if raw.status != 200:
        return raw, {"error": {"message": raw.content}}
    message = {"role": "assistant", "content": raw.content, "refusal": raw.refusal}
    return raw, {
        "model": raw.model or asked.model,
        "choices": [{"index": 0, "finish_reason": raw.finish, "message": message}],
        "usage": {"prompt_tokens": raw.prompt_tokens or tokens_in(asked), "completion_tokens": raw.completion_tokens},
    }


def in_dialect(path: str, response: Json) -> Json:
    """A whole reply from `chat_response`, as the API at this path gives it."""
    if "error" in response or api_of(path) == "chat":
        return response
    choice, usage = response["choices"][0], response["usage"]
    text, cut_off = choice["message"]["content"], choice["finish_reason"] == "length"
    tokens = {"input_tokens": usage["prompt_tokens"], "output_tokens": usage["completion_tokens"]}
    head = {"model": response["model"], "usage": tokens}
    if api_of(path) == "messages":
        head |= {"type": "message", "role": "assistant", "content": [{"type": "text", "text": text}]}
        return head | {"stop_reason": "max_tokens" if cut_off else "end_turn"}
    head |= {"output": [{"type": "message", "content": [{"type": "output_text", "text": text}]}]}
    if cut_off:
        return head | {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    return head | {"status": "completed"}


def streamed(path: str, response: Json) -> tuple[str, bytes]:
    """The content type and the bytes of a reply from `in_dialect`, as a stream."""
    events = {"chat": _chat_events, "messages": _message_events, "responses": _response_events}[api_of(path)](response)
    if path.endswith("/invoke-with-response-stream"):
        return "application/vnd.amazon.eventstream", b"".join(map(_bedrock_frame, events))
    if api_of(path) == "chat":
        lines = [*(f"data: {json.dumps(event)}\n\n" for event in events), "data: [DONE]\n\n"]
    else:
        lines = [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events]
    return "text/event-stream", "".join(lines).encode()


def _pieces(text: str | None) -> list[str]:
    return [text[start : start + 200] for start in range(0, len(text), 200)] if text else []


def _chat_events(response: Json) -> Iterator[Json]:
    choice, head = response["choices"][0], {"model": response["model"]}
    for piece in _pieces(choice["message"]["content"]):
        yield head | {"choices": [{"index": 0, "delta": {"content": piece}, "finish_reason": None}]}
    last = {"refusal": choice["message"]["refusal"]}
    yield head | {"choices": [{"index": 0, "delta": last, "finish_reason": choice["finish_reason"]}]}
    yield head | {"choices": [], "usage": response["usage"]}


def _message_events(response: Json) -> Iterator[Json]:
    usage = response["usage"]
    begun: Json = response | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": begun}
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": ""}}
    yield {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "Let me see."}}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}}
    for piece in _pieces(response["content"][0]["text"]):
        yield {"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": piece}}
    yield {"type": "content_block_stop", "index": 1}
    ended = {"stop_reason": response["stop_reason"]}
    yield {"type": "message_delta", "delta": ended, "usage": {"output_tokens": usage["output_tokens"]}}
    yield {"type": "message_stop"}


def _response_events(response: Json) -> Iterator[Json]:
    yield {"type": "response.created", "response": {"status": "in_progress", "output": []}}
    for piece in _pieces(response["output"][0]["content"][0]["text"]):
        yield {"type": "response.output_text.delta", "delta": piece}
    yield {"type": f"response.{response['status']}", "response": response}


def _bedrock_frame(event: Json) -> bytes:
    """AWS's event stream: two lengths and their checksum, the headers, the payload, and a checksum of it all."""
    named = {b":message-type": b"event", b":event-type": b"chunk", b":content-type": b"application/json"}
    headers = b"".join(bytes([len(k)]) + k + struct.pack(">BH", 7, len(v)) + v for k, v in named.items())
    payload = json.dumps({"bytes": b64encode(json.dumps(event).encode()).decode()}).encode()
    lengths = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))
