"""Models that decide instead of writing: closed questions go in, and probabilities come out.

Their requests go through `Caller` like any other. The questions travel as the request's `schema`, and an adapter
gives the probabilities as the reply's JSON, so the store, recordings, retries and the bill need know nothing more.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from jurat.artifact.model import Image
from jurat.common.base import Json
from jurat.providers import prices
from jurat.providers.answers import InvalidReply
from jurat.providers.base import IMAGE_TOKENS, Request, TooLong, count_tokens
from jurat.providers.caller import Caller
from jurat.providers.session import all_of
from jurat.providers.targets import Target

Background = Sequence[str | Image]

MAX_QUESTIONS = 400
_ROUNDING = 0.05


@dataclass(frozen=True)
class ClosedQuestion:
    """A question with a fixed set of answers."""

    text: str
    levels: dict[str, str] = field(default_factory=dict)
    """Each answer's label and meaning, worst first. With none, the answers are yes and no."""

    @property
    def options(self) -> list[str]:
        return list(self.levels or ("yes", "no"))

    @property
    def tokens(self) -> int:
        return count_tokens(self.text + "".join(self.levels.values())) + 5 * len(self.options)


async def choose(caller: Caller, background: Background, questions: Sequence[ClosedQuestion]) -> list[list[float]]:
    """For each question, the probability of each of its options. Raises `CallError` if any has no answer."""
    size = sum(count_tokens(part) if isinstance(part, str) else IMAGE_TOKENS for part in background)
    parts = await all_of(_ask(caller, background, batch) for batch in batches(caller.target, size, questions))
    return [chances for part in parts for chances in part]


async def _ask(caller: Caller, background: Background, questions: Sequence[ClosedQuestion]) -> list[list[float]]:
    named = {f"q{index}": question for index, question in enumerate(questions)}
    # Levels go as pairs, because their order matters and a stored request's keys are sorted.
    schema = {name: {"text": q.text, "levels": list(map(list, q.levels.items()))} for name, q in named.items()}
    try:
        return await caller.ask(Request("", tuple(background), "", schema), lambda reply: _read(reply, named))
    except TooLong:
        if len(questions) == 1:
            raise
    # The server counts more tokens than we did. In turn, so that a background that can never fit fails early.
    half = len(questions) // 2
    return await _ask(caller, background, questions[:half]) + await _ask(caller, background, questions[half:])


def batches(target: Target, background_tokens: int, questions: Sequence[ClosedQuestion]) -> list[list[ClosedQuestion]]:
    """The questions in as few requests as the API's limits allow."""
    room = prices.context_size(target) * target.api.contexts_per_request - background_tokens
    most = target.settings.max_questions or MAX_QUESTIONS
    found: list[list[ClosedQuestion]] = []
    used = 0
    for question in questions:
        if not found or len(found[-1]) == most or used + question.tokens > room:
            found.append([])
            used = 0
        found[-1].append(question)
        used += question.tokens
    return found


def _read(reply: Json, questions: dict[str, ClosedQuestion]) -> list[list[float]]:
    if missing := questions.keys() - reply.keys():
        raise InvalidReply(f"the reply has no answer to {len(missing)} of its {len(questions)} questions")
    if reply.keys() - questions.keys():
        raise InvalidReply("the reply answers a question that was not asked")
    return [_chances(reply[name], question) for name, question in questions.items()]


def _chances(answer: object, question: ClosedQuestion) -> list[float]:
    """An adapter gives a yes/no answer as a number, a score as a list, and a choice as an object."""
    options = question.options
    values: object = None
    if not question.levels:
        values = [answer, 1 - answer] if isinstance(answer, int | float) else None
    elif isinstance(answer, dict) and answer.keys() <= set(options):
        values = [answer.get(option, 0) for option in options]
    elif isinstance(answer, list) and len(answer) == len(options):
        values = answer
    if (
        not isinstance(values, list)
        or not all(type(value) in (int, float) and 0 <= value <= 1 for value in values)
        or abs(sum(values) - 1) > _ROUNDING
    ):
        raise InvalidReply(f"{json.dumps(answer)[:80]} is not a probability for each answer that was offered")
    return [value / sum(values) for value in values]
