"""A language model answers the questions about rows: one word for each, keyed so that none can be skipped."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from math import ceil

from jurat.artifact.model import Passage
from jurat.common.base import Json
from jurat.engine.passes.asking import halves, prefix_of
from jurat.engine.passes.prompts import render
from jurat.engine.passes.reviewer import Case, RowQuery
from jurat.providers.answers import InvalidReply
from jurat.providers.base import Request, closed
from jurat.providers.caller import Caller, Question, TooComplex, all_of, room_for_reply
from jurat.providers.targets import Target
from jurat.rubric.rows import fold
from jurat.verdict.findings import Row, numbers

CHANCES = {"yes": 1.0, "lean_yes": 0.65, "lean_no": 0.35, "no": 0.0}
"""The two in the middle are within what the verdict treats as uncertain."""
TOKENS_PER_ANSWER = 8
MAX_ANSWERS = 1_000

_PLAIN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,19}")


def batches(target: Target, queries: Sequence[RowQuery]) -> list[Sequence[RowQuery]]:
    """As few as the model's output limit allows, with a row's questions side by side."""
    most = max(1, min(MAX_ANSWERS, room_for_reply(target) // TOKENS_PER_ANSWER))
    ordered = sorted(queries, key=lambda query: (query.row.span, query.row.id))
    size = ceil(len(ordered) / ceil(len(ordered) / most)) if ordered else 1
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


async def answer_rows(caller: Caller, case: Case, queries: Sequence[RowQuery]) -> list[float]:
    parts = await all_of(_ask(caller, case, batch) for batch in batches(caller.target, queries))
    chances = {pair: chance for part in parts for pair, chance in part.items()}
    return [chances[query.question.id, query.row.id] for query in queries]


async def _ask(caller: Caller, case: Case, queries: Sequence[RowQuery]) -> dict[tuple[str, str], float]:
    rows = {query.row.id: query.row for query in queries}
    # A key stands outside the fences, so an id that could carry words is replaced.
    keys = {name: name if _PLAIN_ID.fullmatch(name) else f"_{index}" for index, name in enumerate(rows, 1)}
    questions = {query.question.id: query.question for query in queries}
    asked = {name: [keys[query.row.id] for query in queries if query.question.id == name] for name in questions}
    _, *artifact = prefix_of(case, (), _background(case, rows.values()), images=caller.target.takes_images)

    def request(problem: str) -> Request:
        task = render(
            "rows",
            rows={keys[name]: row for name, row in rows.items()},
            questions=[(questions[name], listed) for name, listed in asked.items()],
            problem=problem,
        )
        return Request(render("rows_system"), tuple(artifact), task, _schema(asked))

    try:
        read = await caller.ask(Question("judge", request(""), lambda reply: _read(reply, asked), again=request))
    except TooComplex:
        if len(queries) == 1:
            raise
        first, second = await all_of(_ask(caller, case, half) for half in halves(queries))
        return first | second
    return {(q.question.id, q.row.id): read[q.question.id][keys[q.row.id]] for q in queries}


def _background(case: Case, listed: Iterable[Row]) -> list[Passage]:
    """The artifact, without the passages that say nothing but what the listed rows in them say."""
    said: dict[int, Counter[str]] = {}
    for row in listed:
        for number in numbers([row.span]):
            said.setdefault(number, Counter()).update(fold(" ".join([*row.cells, *row.cells.values()])).split())
    return [
        passage
        for passage in case.artifact.passages
        if passage.number not in said or passage.images or Counter(fold(passage.text).split()) - said[passage.number]
    ]


def _schema(asked: dict[str, list[str]]) -> Json:
    # Questions about the same rows share a definition, which keeps the schema within the vendors' limits.
    shapes = {keys: f"d{index}" for index, keys in enumerate(dict.fromkeys(map(tuple, asked.values())))}
    definitions = {name: closed({key: {"$ref": "#/$defs/answer"} for key in keys}) for keys, name in shapes.items()}
    answers = closed({name: {"$ref": f"#/$defs/{shapes[tuple(keys)]}"} for name, keys in asked.items()})
    return closed({"rows": answers}) | {"$defs": definitions | {"answer": {"type": "string", "enum": list(CHANCES)}}}


def _read(reply: Json, asked: dict[str, list[str]]) -> dict[str, dict[str, float]]:
    entries = _exactly(reply.get("rows"), list(asked), '"rows"')
    return {
        name: {key: _chance(word, f"{name} for {key}") for key, word in _exactly(entries[name], keys, name).items()}
        for name, keys in asked.items()
    }


def _exactly(entries: object, keys: list[str], place: str) -> Json:
    if not isinstance(entries, dict):
        raise InvalidReply(f"the reply has no {place} object")
    if missing := [key for key in keys if key not in entries]:
        raise InvalidReply(f"{place} leaves out {', '.join(missing[:10])}")
    if unknown := entries.keys() - set(keys):
        raise InvalidReply(f"{place} names {min(unknown)[:60]!r}, which was not asked")
    return entries


def _chance(word: object, place: str) -> float:
    if not isinstance(word, str) or word.lower() not in CHANCES:
        raise InvalidReply(f"the answer to {place} is {repr(word)[:40]}, and not one of {', '.join(CHANCES)}")
    return CHANCES[word.lower()]
