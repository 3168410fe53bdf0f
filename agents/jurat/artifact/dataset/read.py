"""A data set: rows of model output, read one at a time under the column names that evaluation tools use."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from jurat.artifact.dataset import values
from jurat.artifact.dataset.cells import Cells, Data, read_cells
from jurat.artifact.dataset.columns import DETAILS, ROLES, DatasetColumns, UnclearColumns, plain_name
from jurat.artifact.dataset.criteria import read_criteria
from jurat.artifact.dataset.row import DataRow
from jurat.artifact.dataset.values import Message, as_messages, as_text, is_blank
from jurat.common.errors import InputError
from jurat.common.tables import listed

SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx")
_WRAPPERS = ("inputs", "outputs", "reference_outputs", "expectations")
"""Columns that hold a mapping, which an export may spread over several, as in `inputs.question`."""
_PREAMBLE = ("system", "tools")
"""Beside a conversation, these are part of it."""
_SAMPLE = 200
_SENTENCE = re.compile(r"(?:\s*\S+\s){3}(?!.*\.\w{2,8}$)", re.DOTALL)
"""Four words or more, and no file's name."""

Filled = Mapping[str, list[tuple[str, Any]]]
"""By role, the row's columns that have it, each with its value."""


def read_dataset(
    data: Data, columns: Mapping[str, str] | None = None, *, needs_output: bool = True
) -> Iterator[DataRow]:
    """A bad row has a `problem`, and stops no other. A fault in the whole raises `InputError`, maybe at the end.

    `columns` gives the user's own column for a role, as in `{"input": "goal"}`.
    """
    meanings = DatasetColumns(columns or {})
    file = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    name = file or "The data set"
    lines = (
        (n, cells if isinstance(cells, InputError) else _nested(cells)) for n, cells in read_cells(data, meanings.rate)
    )
    first = list(islice(lines, _SAMPLE))
    if not first:
        raise InputError(f"{name} has no rows")
    seen = dict.fromkeys(column for _, cells in first if isinstance(cells, list) for column, _ in cells)
    any_output = False
    try:
        meanings.settle(seen, needs_output=needs_output)
        for number, cells in chain(first, lines):
            if isinstance(cells, InputError):
                row = DataRow(number, problem=str(cells))
            else:
                seen |= dict.fromkeys(column for column, _ in cells)
                row = _row(number, cells, meanings)
            has_output = bool(row.paths or row.conversation or row.output is not None)
            any_output |= has_output or bool(row.problem)
            if needs_output and not has_output and not row.problem:
                row = DataRow(number, row.id, "it has no output", columns=row.columns)
            yield replace(row, problem=f"{place_in(file, number)}: {row.problem}") if row.problem else row
    except UnclearColumns as error:
        raise InputError(f"{name}: {error}") from None
    if seen and (absent := meanings.chosen.keys() - set(map(plain_name, seen))):
        raise InputError(f"{name} has no column {min(absent)!r}. It has {listed(seen)}.")
    if needs_output and not any_output:
        raise InputError(
            f"{name} has no column of outputs, such as `output`, `response` or `messages`. It has {listed(seen)}. "
            "Name yours, as in --column output=summary."
        )


def place_in(file: str | None, line: int) -> str:
    return f"row {line}" if file is None else f"{file}, {'row' if file.lower().endswith('.json') else 'line'} {line}"


def _nested(cells: Cells) -> Cells:
    kept, wrappers = [], defaultdict[str, dict[str, Any]](dict)
    for column, value in cells:
        outer, dot, inner = column.partition(".")
        if dot and outer in _WRAPPERS:
            wrappers[outer][inner] = value
        else:
            kept.append((column, values.unpacked(value) if column in _WRAPPERS else value))
    return [*kept, *wrappers.items()]


def _row(number: int, cells: Cells, meanings: DatasetColumns) -> DataRow:
    roles = meanings.roles(tuple(column for column, _ in cells))
    filled, others, returned = defaultdict(list), {}, {}
    is_about_a_file = any(r == "output" and plain_name(c) != "text" for r, (c, _) in zip(roles, cells, strict=True))
    for named, (column, cell) in zip(roles, cells, strict=True):
        role, value = _by_content(named, cell)
        if role == "path" and is_about_a_file and plain_name(column) not in meanings.chosen:
            role = None
        if role is None and "conversation" in roles and plain_name(column) in _PREAMBLE and _is_prose_or_data(cell):
            role, value = "preamble", values.unpacked(cell)
        if role is None and column:
            others[column] = returned[column] = value
        elif role in ("author", *DETAILS):
            returned[column] = value
        if role and not is_blank(value):
            filled[role].append((plain_name(column), value))
    row = DataRow(number, others=others, columns=returned)
    try:
        row = replace(row, id=values.as_name(_one(filled, "id"), "id"))
        row = _with_task(_with_artifact(row, filled, set(roles)), filled)
    except InputError as error:
        return DataRow(number, row.id, str(error), columns=returned)
    except RecursionError:
        return DataRow(number, row.id, "it is nested too deeply")
    if row.conversation and row.output and (name := filled["output"][0][0]) in {"answer", "text"} - {*meanings.chosen}:
        raise UnclearColumns(
            f"beside a conversation that has its reply, `{name}` may be more output, or the expected answer. "
            f"Give --column output={name}, or --column reference={name}, or --column output= to leave it aside."
        )
    return row


def _by_content(role: str | None, cell: Any) -> tuple[str | None, Any]:
    """The role and the value of a cell whose column's name has more than one use."""
    if role == "rubric" and _is_prose_or_data(cell):
        return "criteria", cell
    if role == "conversation" and not isinstance(cell, list | dict) and as_text(cell).isdecimal():
        return None, cell  # how many turns there were
    if role == "input" and isinstance(spelled := values.unpacked(cell), dict) and any(map(_holds_sources, spelled)):
        return role, spelled
    return role, cell


def _is_prose_or_data(cell: Any) -> bool:
    return isinstance(values.unpacked(cell), list | dict) or bool(_SENTENCE.match(as_text(cell)))


def _one(filled: Filled, role: str) -> Any:
    return filled[role][0][1] if filled.get(role) else None


def _all(filled: Filled, role: str) -> tuple[str, ...]:
    given = (each for _, value in filled.get(role, ()) for each in (value if isinstance(value, list) else [value]))
    return tuple(name for each in given if (name := values.as_name(each, role)))


def _with_artifact(row: DataRow, filled: Filled, roles: set[str | None]) -> DataRow:
    """What is reviewed, and its input. Messages that await a reply are the input of the output beside them."""
    column, output = filled["output"][0] if filled.get("output") else ("", None)
    output = values.unwrapped(output) if column == "outputs" else output
    conversation = _conversation(_one(filled, "conversation"))
    if not isinstance(output, str) and not conversation and values.has_reply(messages := as_messages(output) or []):
        conversation, output = messages, None
    text = as_text(output) if "output" in roles else None
    if paths := _all(filled, "path"):
        if text or conversation:
            raise InputError("give either path or text, not both")
        text = None

    # With nothing else to review, the history or the input may be the whole conversation.
    asked = _without_sources(filled)
    history = _one(filled, "history")
    if (turns := as_messages(history)) and asked is None and text is None and not conversation:
        conversation, history = turns, None
    if (turns := as_messages(asked)) and text is None and not conversation and not paths:
        is_ragas = filled["input"][0][0] == "user_input"
        if values.has_reply(turns) and (is_ragas or not values.awaits_reply(turns)):
            conversation, asked = turns, None
    before = [history, asked]
    if conversation and text is not None and values.awaits_reply(conversation):
        before, conversation = [*before, conversation], None
    if conversation and (text or "").strip() in ("", values.said(conversation[-1]).strip()):
        text = None  # it only repeats the last turn
    if conversation and not values.has_reply(conversation):
        before, conversation = [*before, conversation], None
    if "conversation" in roles and not conversation and not paths and text is None:
        text = ""  # the model gave no reply
    preamble = dict(filled.get("preamble", ()))
    task = "\n\n".join(filter(None, map(_task, before if conversation else [*preamble.values(), *before])))
    return replace(row, output=text, conversation=conversation, preamble=preamble, paths=paths, input=task or None)


def _conversation(value: Any) -> list[Message] | None:
    if value is None or values.unpacked(value) == []:
        return None
    if (messages := as_messages(value)) is None:
        raise InputError(
            "its conversation is not a list of messages. If that column is something else, give --column conversation="
        )
    return messages


def _without_sources(filled: Filled) -> Any:
    asked = _one(filled, "input")
    if isinstance(asked, dict) and "messages" not in asked:
        return values.unwrapped({key: value for key, value in asked.items() if not _holds_sources(key)})
    return asked


def _holds_sources(key: str) -> bool:
    return ROLES.get(plain_name(key)) == "sources"


def _task(value: Any) -> str:
    return values.as_dialogue(messages) if (messages := as_messages(value)) else as_text(value)


def _with_task(row: DataRow, filled: Filled) -> DataRow:
    """What it is judged against."""
    reference = values.unwrapped(_one(filled, "reference"))
    for _, value in filled.get("criteria", ()):
        if is_blank(reference) and isinstance(value, dict):
            reference = value.get("expected_response")
    return replace(
        row,
        sources=_sources(row, filled),
        context_files=_all(filled, "context_file"),
        reference=as_text(reference) or None,
        criteria=tuple(own for column, value in filled.get("criteria", ()) for own in read_criteria(value, column)),
        authors=_all(filled, "author"),
        details={name: values.as_name(_one(filled, name), name) for name in DETAILS if filled.get(name)},
    )


def _sources(row: DataRow, filled: Filled) -> tuple[str, ...] | None:
    """From their own columns, from within the input or the conversation, and from a trace."""
    given = [value for _, value in filled.get("sources", ())]
    for holder in (_one(filled, "input"), values.unpacked(_one(filled, "conversation")), *(row.conversation or ())):
        if isinstance(holder, dict):
            given += [value for key, value in holder.items() if _holds_sources(key) and not is_blank(value)]
    if (retrieved := values.retrieved_in(_one(filled, "trace"))) is not None:
        given.append(retrieved)
    return tuple(dict.fromkeys(text for value in given for text in values.as_sources(value))) if given else None
