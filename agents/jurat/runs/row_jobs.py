"""From a data set's row to the job of its review, for batches and fixtures alike."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from jurat.artifact.dataset.columns import plain_name
from jurat.artifact.dataset.criteria import failing_empty, own_rubric
from jurat.artifact.dataset.row import DataRow
from jurat.artifact.inputs import listed_name, name_of
from jurat.artifact.model import Inline, Inputs
from jurat.common.base import several
from jurat.common.errors import InputError, MissingInput
from jurat.engine.job import Job
from jurat.engine.options import Options
from jurat.providers.identity import is_author
from jurat.record.model import RowStamp
from jurat.rubric.combine import combine

_LONGEST_NAME = 100
_ABOUT_AUTHORS = re.compile(r"author|writ|model|llm|generat|creat|produc|system|agent|engine|provider", re.IGNORECASE)
_VERSIONED = re.compile(r"\S+/\S+|(?:\S+ ){0,3}\S*\d\S*(?: \S+)?")
"""Such as `gpt-6.2` or `Claude Sonnet 5.6`. A topic of `OpenAI` names no author."""
_COLUMN_FOR = {"context": "sources", "reference": "reference"}


def row_job(
    row: DataRow, folder: Path, stamp: RowStamp, shared: Options, build: Callable[[Inputs, Options], Job]
) -> Job:
    """`shared` are the run's own options, and the row's paths start at `folder`."""
    options = _options(row, folder, shared)
    only_own = bool(row.criteria) and not options.get("rubric")
    if only_own:
        options["rubric"] = own_rubric(row.criteria)
    try:
        job = build([listed_name(path, folder) for path in row.paths] or row.artifact, options)
    except InputError as error:
        error.args = (re.sub(r"Give it with --(context|reference) FILE\.", _as_a_column, str(error)),)
        if isinstance(error, MissingInput) and error.option == "author":
            error.args = (
                "A model must not judge its own output. Give --author MODEL, or name it in a column `model`.",
            )
        raise
    _refuse_unnamed_authors(row, job)
    rubric = job.case.rubric
    if row.criteria and not only_own:
        rubric = combine([rubric, own_rubric(row.criteria)])
    if row.is_empty:
        rubric = failing_empty(rubric)
    job = replace(job.with_case(afresh=not row.paths), row=stamp)  # one output is no edit of another
    if rubric is job.case.rubric:
        return job
    return replace(
        job.with_case(rubric=rubric),
        rubric=job.rubric.model_copy(update={"hash": rubric.hash, "sources": ()}),
        row=stamp.model_copy(update={"rubric": job.rubric}),
        fit=None,  # it is for the rubric as it was
    )


def _as_a_column(option: re.Match[str]) -> str:
    role = _COLUMN_FOR[option[1]]
    return f"Put that in a column `{role}`, or name yours with --column {role}=YOURS."


def _options(row: DataRow, folder: Path, shared: Options) -> Options:
    """Authors and sources add up, since leaving either out could wrong the review. The rest is replaced."""
    own: dict[str, Any] = dict(row.details)
    if "risk" in own:
        risk = own["risk"].lower().replace(" ", "-")
        own["risk"] = "normal" if risk in ("low", "medium") else risk
    if (rubric := own.get("rubric")) and os.path.lexists(folder / rubric):
        own["rubric"] = name_of(folder / rubric)
    if not row.paths:
        own.setdefault("title", shared.get("id"))
    for role, text in (("input", row.input), ("reference", row.reference)):
        if text:
            own[role] = Inline(text, f"{role}.txt")
    if row.sources and len(row.sources) == 1 and os.path.isfile(folder / row.sources[0]):  # noqa: PTH113
        raise InputError(f"its sources are text, but {row.sources[0]} is a file. Put it under context_file.")
    files = [Path(listed_name(name, folder)) for name in row.context_files]
    if files or row.context is not None:
        own["context"] = [*several(shared.get("context")), *files, *(row.context or ())]
    merged: Any = {**shared, **own, "author": [*several(shared.get("author")), *row.authors]}
    return merged  # type: ignore[no-any-return]


def _refuse_unnamed_authors(row: DataRow, job: Job) -> None:
    for column, value in row.others.items():
        if not isinstance(value, str) or not 0 < len(value) < _LONGEST_NAME:
            continue
        could_be_one = _ABOUT_AUTHORS.search(column) or _VERSIONED.fullmatch(value.strip())
        if could_be_one and (member := next((m for m in job.panel.members if is_author(m.name, (value,))), None)):
            raise InputError(
                f"its column {column!r} names {member.name}, which would review it. "
                f"If that is its author, give --column author={plain_name(column)}. If not, remove the column."
            )
