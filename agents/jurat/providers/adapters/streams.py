"""From the events of a streamed reply to the JSON that the same API gives when it does not stream."""

from collections.abc import AsyncIterator

from jurat.common.base import Json
from jurat.providers.base import ProviderError

Events = AsyncIterator[Json]


def broken_off() -> ProviderError:
    """Like a call that timed out, it may be billed."""
    return ProviderError("timeout", "the reply's stream broke off before its end")


async def message(events: Events) -> Json:
    """Anthropic's Messages."""
    whole: Json = {"usage": {}}
    texts: list[str] = []
    async for event in events:
        if event["type"] == "error":
            return event
        if event["type"] == "message_start":
            whole |= event["message"]
        elif event["type"] == "content_block_start":
            texts.append(event["content_block"].get("text") or "")
        elif event["type"] == "content_block_delta":
            texts.append(event["delta"].get("text") or "")
        elif event["type"] == "message_delta":
            counts = {name: count for name, count in (event.get("usage") or {}).items() if count is not None}
            whole |= event["delta"] | {"usage": whole["usage"] | counts}
    if not whole.get("stop_reason"):
        raise broken_off()
    return whole | {"content": [{"type": "text", "text": "".join(texts)}]}


async def response(events: Events) -> Json:
    """OpenAI's Responses, whose last event holds all of it."""
    whole = None
    async for event in events:
        if event["type"] == "error":
            whole = {"error": event.get("error") or event}
        elif event["type"] in ("response.completed", "response.incomplete", "response.failed"):
            whole = dict(event["response"])
    if whole is None:
        raise broken_off()
    return whole


async def completion(events: Events) -> Json:
    """Chat Completions."""
    whole: Json = {}
    texts, refusals, reason = list[str](), list[str](), None
    async for event in events:
        if event.get("error"):
            return event
        whole |= {key: event[key] for key in ("model", "usage") if event.get(key)}
        for choice in event.get("choices") or ():
            delta = choice.get("delta") or {}
            texts.append(text_of(delta.get("content")))
            refusals.append(delta.get("refusal") or "")
            reason = choice.get("finish_reason") or reason
    if not reason:
        raise broken_off()
    said = {"content": "".join(texts), "refusal": "".join(refusals)}
    return whole | {"choices": [{"message": said, "finish_reason": reason}]}


def text_of(content: str | list[Json] | None) -> str:
    """Some servers give a list of parts, with the thinking among them."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content or ""
