"""From a reply to the one JSON object that it holds. Nothing is guessed: two objects, or a broken one, are an error."""

import json
import re

import jiter

from jurat.common.base import Json
from jurat.common.errors import CallError
from jurat.providers.base import Reply

_OBJECT_BEGINS = re.compile(r'\{\s*"')


class InvalidReply(CallError):
    """The model answered, but not validly. Asking again may help."""

    salvage: object = None
    """Whatever part of the reply was valid."""


def answer_in(reply: Reply) -> Json:
    if reply.stop == "refusal":
        raise InvalidReply(f"the model refused to answer (refusal: {reply.detail[:200] or 'no reason given'})")
    if reply.stop != "complete":
        raise InvalidReply(f"the reply did not finish normally (stop reason: {reply.detail})")
    if not (text := without_thinking(reply.text)) and reply.text.strip():
        raise InvalidReply("the reply holds reasoning and no answer")
    try:
        data = _parsed(text)
    except ValueError:
        try:
            data = _parsed(_only_object_in(text))
        except (ValueError, RecursionError) as error:
            raise InvalidReply(f"the reply is not valid JSON ({error})") from None
    if not isinstance(data, dict):
        raise InvalidReply("the reply is not a JSON object")
    return data


def without_thinking(text: str) -> str:
    """Some servers put it before the answer, with or without its opening tag."""
    text = text.strip()
    if not text.startswith(("{", "```")) and (text.startswith("<think>") or "</think>" in text):
        return text.partition("</think>")[2].strip()
    return text


def _parsed(text: str) -> object:
    return jiter.from_json(text.encode(), allow_inf_nan=False, catch_duplicate_keys=True)


def _only_object_in(text: str) -> str:
    """Without the prose or the fence around it."""
    if not (first := _OBJECT_BEGINS.search(text)):
        raise ValueError("it holds no object")
    _, end = json.JSONDecoder().raw_decode(text, first.start())
    around = text[: first.start()] + " " + text[end:]
    # A key outside the object is the rest of one that was closed too early, or the start of one that holds it.
    if _OBJECT_BEGINS.search(around) or re.search(r'[,{]\s*"\w+"\s*:', around):
        raise ValueError("it holds more than one object")
    return text[first.start() : end]
