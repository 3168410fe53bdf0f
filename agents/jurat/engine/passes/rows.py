"""The questions about rows: a model answers each, code checks that none is skipped, and flagged rows become defects."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil

from jurat.artifact.model import Passage
from jurat.common.base import Json
from jurat.common.text import one_line
from jurat.engine.passes import forms
from jurat.engine.passes.case import Case
from jurat.engine.passes.places import cut
from jurat.engine.passes.prefix import material
from jurat.engine.passes.request import Planned
from jurat.engine.passes.scope import Scope, halves
from jurat.providers.answers import InvalidReply
from jurat.providers.base import Request, TooLong, closed
from jurat.providers.caller import Caller
from jurat.providers.prices import room_for_reply
from jurat.providers.prompts import render
from jurat.providers.session import all_merged, all_of
from jurat.providers.targets import Target
from jurat.rubric.rows import RowQuestion, fold
from jurat.verdict import rows as counting
from jurat.verdict.findings import Candidate, Findings, Judgement, Row, Vote, numbers

CHANCES = {"yes": 1.0, "lean_yes": 0.65, "lean_no": 0.35, "no": 0.0}
"""The two in the middle are within what the verdict treats as uncertain."""
TOKENS_PER_ANSWER = 12
MAX_ANSWERS = 1_000

_PLAIN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,19}")
_WORD = {"type": "string", "enum": list(CHANCES)}
_ANSWERS = {"type": "array", "items": closed({"row": {"type": "string"}, "answer": _WORD})}
SCHEMA = closed({"rows": {"type": "array", "items": closed({"id": {"type": "string"}, "answers": _ANSWERS})}})


@dataclass(frozen=True)
class RowQuery:
    question: RowQuestion
    row: Row


def planned(target: Target, case: Case, queries: Sequence[RowQuery]) -> Planned:
    return ((_request(target, case, batch), TOKENS_PER_ANSWER * len(batch)) for batch in _batches(target, queries))


def _batches(target: Target, queries: Sequence[RowQuery]) -> list[Sequence[RowQuery]]:
    """As few as the model's output limit allows, with a row's questions side by side."""
    most = max(1, min(MAX_ANSWERS, room_for_reply(target) // TOKENS_PER_ANSWER))
    ordered = sorted(queries, key=lambda query: (query.row.span, query.row.id))
    size = ceil(len(ordered) / ceil(len(ordered) / most)) if ordered else 1
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


async def answer_rows(caller: Caller, case: Case, queries: Sequence[RowQuery]) -> list[float]:
    """For each query, the probability that the answer is yes. Raises `CallError`."""
    chances = await all_merged(_ask(caller, case, batch) for batch in _batches(caller.target, queries))
    return [chances[query.question.id, query.row.id] for query in queries]


def _request(target: Target, case: Case, queries: Sequence[RowQuery]) -> Request:
    rows, keys, asked = _keyed(queries)
    questions = {query.question.id: query.question for query in queries}
    scope = Scope(case, (), (), _background(case, rows.values()), case.context.passages if case.context else ())
    task = render(
        "rows",
        rows={keys[name]: row for name, row in rows.items()},
        questions=[(questions[name], listed) for name, listed in asked.items()],
    )
    schema = _pinned_schema(asked) if target.api.served_here else SCHEMA
    return Request(render("rows_system"), tuple(material(scope, images=target.takes_images)), task, schema)


async def _ask(caller: Caller, case: Case, queries: Sequence[RowQuery]) -> dict[tuple[str, str], float]:
    _, keys, asked = _keyed(queries)
    try:
        read = await caller.ask(_request(caller.target, case, queries), lambda reply: _read(reply, asked))
    except TooLong as error:
        if len(queries) == 1 or not error.reply_too_long:
            raise
        first, second = await all_of(_ask(caller, case, half) for half in halves(queries))
        return first | second
    return {(q.question.id, q.row.id): read[q.question.id][keys[q.row.id]] for q in queries}


def _keyed(queries: Sequence[RowQuery]) -> tuple[dict[str, Row], dict[str, str], dict[str, list[str]]]:
    """The rows by id, the key that a model knows each by, and the keys that each question is asked about."""
    rows = {query.row.id: query.row for query in queries}
    # A key stands outside the fences, so an id that could carry words is replaced.
    keys = {name: name if _PLAIN_ID.fullmatch(name) else f"_{index}" for index, name in enumerate(rows, 1)}
    asked: dict[str, list[str]] = {}
    for query in queries:
        asked.setdefault(query.question.id, []).append(keys[query.row.id])
    return rows, keys, asked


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


def _pinned_schema(asked: dict[str, list[str]]) -> Json:
    """For a small model that is served here: the grammar spells out each entry that is due."""

    def answers(keys: list[str]) -> Json:
        return {"type": "array", "prefixItems": [closed({"row": {"const": key}, "answer": _WORD}) for key in keys]}

    entries = [closed({"id": {"const": name}, "answers": answers(keys)}) for name, keys in asked.items()]
    return closed({"rows": {"type": "array", "prefixItems": entries}})


def _read(reply: Json, asked: dict[str, list[str]]) -> dict[str, dict[str, float]]:
    questions = _exactly(forms.listed(reply, "rows"), "id", list(asked), '"rows"')
    answers = {name: _exactly(questions[name].get("answers"), "row", keys, name) for name, keys in asked.items()}
    return {
        name: {key: _chance(entry.get("answer"), f"{name} for {key}") for key, entry in entries.items()}
        for name, entries in answers.items()
    }


def _exactly(entries: object, field: str, keys: list[str], place: str) -> dict[str, Json]:
    """The entries by that field, if there is one for each key and no other."""
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InvalidReply(f"the reply has no list of entries for {place}")
    found = {str(entry.get(field)): entry for entry in entries}
    if missing := [key for key in keys if key not in found]:
        raise InvalidReply(f"{place} leaves out {', '.join(missing[:10])}")
    if unknown := found.keys() - set(keys):
        raise InvalidReply(f"{place} names {min(unknown)[:60]!r}, which was not asked")
    if len(entries) > len(keys):
        raise InvalidReply(f"{place} gives an answer twice")
    return found


def _chance(word: object, place: str) -> float:
    if not isinstance(word, str) or word.lower() not in CHANCES:
        raise InvalidReply(f"the answer to {place} is {repr(word)[:40]}, and not one of {', '.join(CHANCES)}")
    return CHANCES[word.lower()]


def flagged_rows(case: Case, findings: Findings) -> Iterator[Candidate]:
    rubric = case.rubric
    flags = {(reading.question, reading.row) for reading in counting.read_answers(rubric, findings) if reading.flagged}
    counted = counting.with_counts(rubric, findings, flags).seats
    for question, row in counting.asked(rubric, findings.rows):
        if (question.id, row.id) not in flags:
            continue
        criterion = next((c for c in rubric.criteria.values() if c.count and question.id in c.count.questions), None)
        answer = counted[0].answers.get(criterion.id) if criterion else None
        tolerated = criterion and isinstance(answer, Judgement) and answer.score == rubric.scale_of(criterion).best
        chances = {
            seat.name: yes if question.flag_on == "yes" else 1 - yes
            for seat in findings.seats
            if (yes := seat.row_answers.get(question.id, {}).get(row.id)) is not None
        }
        yield Candidate(
            criterion=criterion.id if criterion else question.id,
            what=f"{row.id}: {one_line(question.question)} {question.flag_on.capitalize()}.",
            fix=question.remedy,
            places=cut(case.artifact.passages, [row.span], ""),
            raised_by="row",
            votes={seat: _vote(chance, "minor" if tolerated else "major") for seat, chance in chances.items()},
        )


def _vote(chance: float, when_sure: Vote) -> Vote:
    if chance > counting.UNCERTAIN_TO:
        return when_sure
    return "doubtful" if chance >= counting.UNCERTAIN_FROM else "no"
