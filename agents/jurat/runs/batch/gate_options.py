"""What the user asks of a run as a whole, be it one batch or the shards of one."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TypedDict

from jurat.artifact.dataset.columns import plain_name
from jurat.common.errors import InputError
from jurat.common.tables import listed
from jurat.runs.batch.gates import Gates
from jurat.runs.batch.summary import Batch, load_batch


class GateOptions(TypedDict, total=False):
    min_pass_rate: float | str | None
    floors: Mapping[str, float | str]
    """The least share of rows that must meet each of these criteria."""
    baseline: str | Path | Batch | None
    by: Sequence[str]


def gates_of(options: GateOptions) -> Gates:
    given = options.get("baseline")
    baseline = load_batch(given) if isinstance(given, str | PathLike) else given
    return Gates.of(options.get("min_pass_rate"), options.get("floors"), baseline.items if baseline else None)


def check_by(by: Sequence[str], columns: set[str]) -> None:
    if unknown := [name for name in by if plain_name(name) not in map(plain_name, columns)]:
        known = f"The columns to choose from are {listed(sorted(columns))}." if columns else "It has no spare column."
        raise InputError(f"The batch can't be broken down by {unknown[0]!r}. {known}")
