"""A cell's value as text, as sources or as messages, in the shapes that evaluation tools save."""

import ast
import json
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from jurat.artifact.readers.messages import role_of
from jurat.common.errors import InputError

Message = dict[str, Any]

_SPEAKER_KEYS = ("role", "from", "type")
_SOURCE_KEYS = ("page_content", "content", "context", "text")
_SPEAKERS = ("user", "human", "assistant", "ai", "gpt", "model")
"""Those that tell a list of messages from other data."""
_LONGEST_LITERAL = 5_000_000
"""Python's parser takes some hundred times the memory of the text that it reads."""


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def unpacked(value: Any) -> Any:
    """The list or mapping that a cell's text spells, in JSON or as pandas writes it. Anything else is unchanged."""
    if not isinstance(value, str) or (text := value.strip())[:1] + text[-1:] not in ("[]", "{}"):
        return value
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    if len(text) < _LONGEST_LITERAL:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about backslashes
            return json.loads(json.dumps(ast.literal_eval(text)))
    return value


def as_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():  # as a data frame writes a whole number
        value = int(value)
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, indent=1) if value not in ([], {}) else ""


def unwrapped(value: Any) -> Any:
    """The one value of a mapping such as `{"question": ...}`, or of a list."""
    if isinstance(value, dict) and len(value) == 1:
        return next(iter(value.values()))
    return value[0] if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str) else value


def as_name(value: Any, column: str) -> str:
    if isinstance(value, bool | list | dict):
        raise InputError(f"{column} must be text")
    return as_text(value).strip()


def as_sources(value: Any) -> list[str]:
    """Text is one source, whatever it holds: a `|` occurs in tables and commands too."""
    found = unpacked(value)
    is_list = isinstance(found, list) and (found is value or all(isinstance(each, str | dict) for each in found))
    return [text for each in (found if is_list else [value]) if (text := _source(each)).strip()]


def _source(value: Any) -> str:
    """A retriever's document is its text, under whatever else it says of itself."""
    if isinstance(value, dict) and (key := next((k for k in _SOURCE_KEYS if isinstance(value.get(k), str)), None)):
        about = (f"{name}: {as_text(each)}" for name, each in value.items() if name != key and as_text(each))
        return "\n".join([*about, value[key]])
    return as_text(value)


def retrieved_in(trace: Any) -> list[str] | None:
    """The documents of the retriever spans in an MLflow trace. None if it has no such span."""
    trace = unpacked(trace)
    data = trace.get("data") if isinstance(trace, dict) else None
    spans = data.get("spans") if isinstance(data, dict) else None
    found = [
        span["attributes"].get("mlflow.spanOutputs")
        for span in (spans if isinstance(spans, list) else ())
        if isinstance(span, dict) and isinstance(span.get("attributes"), dict)
        if "RETRIEVER" in str(span["attributes"].get("mlflow.spanType"))
    ]
    return [text for outputs in found for text in as_sources(outputs)] if found else None


def as_messages(value: Any) -> list[Message] | None:
    """None unless it is a list of messages, bare or under `messages`."""
    value = unpacked(value)
    if isinstance(value, dict):
        value = value.get("messages")
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        return None
    return value if any(speaker(each) in _SPEAKERS for each in value) else None


def speaker(message: Message) -> str:
    return next((message[key].lower() for key in _SPEAKER_KEYS if isinstance(message.get(key), str)), "")


def said(message: Message) -> str:
    content = next((message[key] for key in ("content", "value", "parts") if message.get(key)), "")
    return "\n".join(_parts(content)) if isinstance(content, list) else as_text(content)


def _parts(parts: list[Any]) -> Iterator[str]:
    for part in parts:
        yield part["text"] if isinstance(part, dict) and isinstance(part.get("text"), str) else as_text(part)


def awaits_reply(messages: list[Message]) -> bool:
    return role_of(messages[-1]) == "user"


def has_reply(messages: list[Message]) -> bool:
    return any(role_of(message) == "assistant" for message in messages)


def as_dialogue(messages: list[Message]) -> str:
    """Messages that lead up to an output, as the text of its task."""
    if len(messages) == 1:
        return _turn(messages[0])
    return "\n\n".join(f"{speaker(message)}: {_turn(message)}" for message in messages)


def _turn(message: Message) -> str:
    calls = message.get("tool_calls") or message.get("tools_called")
    return "\n".join(filter(None, [said(message), as_text(calls)])) or as_text(message)
