"""From a reply to the one JSON object that it holds. Prose is never searched, and nothing is guessed."""

import re

import jiter

from jurat.common.base import Json
from jurat.common.errors import CallError
from jurat.providers.base import Reply

_FENCED = re.compile(r"```[a-zA-Z]*\s(.*)```", re.DOTALL)


class InvalidReply(CallError):
    """The model answered, but not validly. Asking again may help."""

    salvage: object = None
    """Whatever part of the reply was valid."""


def answer_in(reply: Reply) -> Json:
    if reply.stop == "length":
        raise InvalidReply("the reply was truncated: it was cut off at the output limit")
    if reply.stop == "refusal":
        raise InvalidReply(f"the model refused to answer (refusal: {reply.detail[:200] or 'no reason given'})")
    if reply.stop == "other":
        raise InvalidReply(f"the reply did not finish normally (stop reason: {reply.detail})")
    text = reply.text.strip()
    if not text.startswith(("{", "```")) and (text.startswith("<think>") or "</think>" in text):
        text = text.partition("</think>")[2].strip()
        if not text:
            raise InvalidReply("the reply holds reasoning and no answer")
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    try:
        data = jiter.from_json(text.encode(), allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError as error:
        raise InvalidReply(f"the reply is not valid JSON ({error})") from None
    if not isinstance(data, dict):
        raise InvalidReply("the reply is not a JSON object")
    return data
