"""OpenAI's Decisions API."""

import json
from typing import Any

import openai

from jurat.common.base import Json
from jurat.providers.adapters.chat import usage_of
from jurat.providers.adapters.http import json_of
from jurat.providers.adapters.openai import Client, input_part
from jurat.providers.base import Reply, Request, kind_of


class Decisions(Client):
    def body(self, request: Request) -> Json:
        return {
            "model": self.target.model,
            "input": [{"role": "user", "content": [input_part(part) for part in request.prefix]}],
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
