"""The forms in which APIs and evaluation tools write a message, all read into one: who said what."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from jurat.common.base import Json

Act = Literal["says", "thinks", "calls", "result", "error", "data"]

_ROLES = {
    **dict.fromkeys(("assistant", "ai", "gpt", "chatgpt", "model", "bot", "agent", "function_call"), "assistant"),
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "observation", "ipython", "function_response", "tool_response"), "tool"),
}
_ROLE_KEYS = ("role", "from", "speaker", "type")
_CONTENT_KEYS = ("content", "parts", "value", "text", "refusal")
_CALLS_KEYS = ("tool_calls", "toolCalls", "tools_called", "function_call")
_THOUGHT_KEYS = ("reasoning_content", "reasoning", "thinking")
_ID_KEYS = ("call_id", "tool_call_id", "tool_use_id", "toolCallId", "id")
_NAME_KEYS = ("name", "tool_name", "toolName", "function")
_RESULT_KEYS = ("output", "result", "results", "response", "tool_result", "outputs")
_BOOKKEEPING = {
    *(*_ROLE_KEYS, *_ID_KEYS, *_NAME_KEYS),
    *("model", "usage", "stop_reason", "finish_reason", "index", "cache_control", "signature", "logprobs"),
    *("usage_metadata", "response_metadata", "encrypted_content", "thoughtSignature"),
}
_CALL_ENDINGS = ("_call", "-call", "tool_use")
_RESULT_ENDINGS = ("_call_output", "_call_response", "tool_result", "tool-result")
_THOUGHTS = ("thinking", "reasoning", "redacted_thinking")
_IMAGES = ("image", "image_url", "input_image")
_FILES = ("file", "input_file", "document", "audio", "input_audio", "video", "blob", "uri")


@dataclass(frozen=True)
class Attachment:
    kind: str
    image: str = ""
    """A picture's `data:` address, if the message holds the picture itself."""


@dataclass(frozen=True)
class Utterance:
    """One thing in a message: its words, a call of a tool, or a tool's result."""

    role: str
    act: Act
    text: str
    name: str = ""
    """The tool that is called or that answers, or the field that holds the data."""
    call_id: str = ""
    attachments: tuple[Attachment, ...] = ()


def unwrap(item: object) -> object:
    """The message within a line of a log, a choice of a reply, or a framework's envelope."""
    if not isinstance(item, dict) or any(key in item for key in _CONTENT_KEYS):
        return item
    for key in ("message", "payload", "data"):
        if isinstance(inner := item.get(key), dict):
            return {"type": item.get("type"), **inner}
    return item


def is_message(item: object) -> bool:
    if not isinstance(item, dict):
        return False
    has_content = any(key in item for key in (*_CONTENT_KEYS, *_CALLS_KEYS))
    return (has_content and role_of(item) in _ROLES.values()) or _is_bare_part(item)


def utterances(message: object) -> list[Utterance]:
    """All that a message holds, in order. What has no known meaning is kept as data."""
    if not isinstance(message, dict):
        return [Utterance("", "data", as_text(message))]
    if _is_bare_part(message):
        return list(_part(message, "assistant"))
    role, rest = role_of(message), dict(message)
    if role == "tool":
        return [*_tool_message(message)]
    found = [Utterance(role, "thinks", as_text(rest.pop(key))) for key in _THOUGHT_KEYS if rest.get(key)]
    if message.get("from") == "function_call":
        found.append(_written_call(rest.pop("value", "")))
    for key in _CONTENT_KEYS:
        found += (utterance for part in _listed(rest.pop(key, None)) for utterance in _part(part, role))
    for key in _CALLS_KEYS:
        found += (utterance for call in _listed(rest.pop(key, None)) for utterance in _call(call, role))
    data = [Utterance(role, "data", as_text(value), key) for key, value in _telling(rest).items()]
    return (found or [Utterance(role, "says", "")]) + data


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def role_of(message: Json) -> str:
    """`assistant`, `user`, `system` or `tool`, by any of their names. Another speaker's is as it was written."""
    stated = _first(message, _ROLE_KEYS)
    return _ROLES.get(stated.strip().lower(), stated)


def _type(part: Json) -> str:
    return _first(part, ("type",))


def _first(fields: Json, keys: tuple[str, ...]) -> str:
    return next((fields[key] for key in keys if isinstance(fields.get(key), str)), "")


def _listed(value: object) -> list[Any]:
    if value is None or value == "":
        return []
    return value if isinstance(value, list) else [value]


def _telling(fields: Json) -> Json:
    """Without what is empty or only bookkeeping."""
    kept = {key: value for key, value in fields.items() if key not in _BOOKKEEPING and value not in (None, "", [], {})}
    return {key: value for key, value in kept.items() if (key, value) != ("status", "completed")}


def _is_bare_part(item: Json) -> bool:
    """The Responses API lists calls, results and reasoning beside the messages, with no role."""
    kind = _type(item)
    is_tool_use = kind.endswith((*_CALL_ENDINGS, *_RESULT_ENDINGS)) and bool(_first(item, _ID_KEYS))
    return "role" not in item and (is_tool_use or kind == "reasoning")


def _part(part: object, role: str) -> Iterator[Utterance]:
    fields = part if isinstance(part, dict) else {}
    kind = _type(fields)
    if call := fields.get("functionCall") or fields.get("function_call"):
        yield from _call(call, role)
    elif isinstance(result := fields.get("functionResponse") or fields.get("function_response"), dict):
        yield _result(result)
    elif kind.endswith(_RESULT_ENDINGS):
        yield _result(fields)
    elif kind.endswith(_CALL_ENDINGS):
        yield from _call(fields, role)
    elif kind in _THOUGHTS:
        thoughts = [fields.get(key) for key in ("summary", *_THOUGHT_KEYS, *_CONTENT_KEYS)]
        yield Utterance(role, "thinks", _words(thoughts)[0] or "[not in the transcript]")
    else:
        text, attachments = _words(part)
        yield Utterance(role, "says", text, attachments=attachments)


def _call(call: object, role: str) -> Iterator[Utterance]:
    if not isinstance(call, dict):
        yield Utterance(role, "calls", as_text(call))
        return
    fields = dict(call)
    for key in ("tool_call", "function"):
        if isinstance(fields.get(key), dict):
            inner = fields.pop(key)
            fields |= inner
    name, call_id = _first(fields, (*_NAME_KEYS, "type")), _first(fields, _ID_KEYS)
    # Some tools keep the result with its call. It is still not the assistant's own words.
    answer = {key: fields.pop(key) for key in (*_RESULT_KEYS, "error") if fields.get(key) is not None}
    yield Utterance(role, "calls", as_text(_sole_value(_telling(fields))), name, call_id)
    if answer:
        yield _result({**answer, "name": name, "id": call_id})


def _written_call(value: object) -> Utterance:
    """ShareGPT writes a call as JSON in a string."""
    try:
        name = json.loads(value)["name"] if isinstance(value, str) else ""
    except (ValueError, LookupError, TypeError, RecursionError):
        name = ""
    return Utterance("assistant", "calls", as_text(value), as_text(name))


def _tool_message(message: Json) -> Iterator[Utterance]:
    parts = [part for key in _CONTENT_KEYS for part in _listed(message.get(key))]
    within = [utterance for part in parts for utterance in _part(part, "tool")]
    if not within or any(utterance.act not in ("result", "error") for utterance in within):
        yield _result(message)
        return
    for part in parts:
        yield from _part({"tool_call_id": _first(message, _ID_KEYS), **part} if "id" not in part else part, "tool")


def _result(result: Json) -> Utterance:
    fields = _telling(result)
    failed = bool(fields.pop("is_error", False) or fields.get("error"))
    bodies = [fields.pop(key) for key in (*_CONTENT_KEYS, *_RESULT_KEYS) if key in fields]
    text, attachments = _words([*bodies, fields or None])
    act: Act = "error" if failed else "result"
    return Utterance("tool", act, text, _first(result, _NAME_KEYS), _first(result, _ID_KEYS), attachments)


def _sole_value(fields: Json) -> object:
    return next(iter(fields.values())) if len(fields) == 1 else fields


def _words(content: object) -> tuple[str, tuple[Attachment, ...]]:
    """The text of some content, with a marker where each attachment stands."""
    if content is None:
        return "", ()
    if isinstance(content, list):
        read = [_words(part) for part in content]
        return "\n".join(text for text, _ in read if text), tuple(each for _, found in read for each in found)
    if not isinstance(content, dict):
        return as_text(content), ()
    kind, source = _type(content), content.get("source")
    if isinstance(source, dict) and source.get("type") in ("text", "content"):
        return _words([content.get("title"), source.get("data"), source.get("content")])
    if kind in _IMAGES:
        return "[image]", (Attachment("image", _embedded_image(content)),)
    if kind in _FILES and not _is_plain_data(content):
        return f"[{kind}]", (Attachment(kind),)
    if kind.endswith(("text", "refusal")) or content.keys() == {"text"}:
        return as_text(_sole_value(_telling(content)) or ""), ()
    return as_text(content), ()


def _is_plain_data(content: Json) -> bool:
    """A tool's own JSON can have a `type` of "file" too, as a listing of a folder does."""
    holders = {"file", "file_id", "file_data", "file_url", "source", "audio", "input_audio", "uri", "modality", "data"}
    return not holders & content.keys()


def _embedded_image(part: Json) -> str:
    """Only a picture within the transcript is shown: an address could name any file on this machine."""
    source = part.get("source") or part.get("image_url") or part.get("image")
    if isinstance(source, dict):
        source = f"data:{source.get('media_type')};base64,{source['data']}" if "data" in source else source.get("url")
    return source if isinstance(source, str) and source.startswith("data:") else ""
