"""The options of a batch, and those of them that a merge of shards takes too."""

import math
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TypedDict

from jurat.artifact.dataset.columns import plain_name
from jurat.common.errors import InputError
from jurat.common.tables import listed
from jurat.engine.options import Options
from jurat.runs.batch.gates import Gates, share
from jurat.runs.batch.summary import Batch, load_batch


class GateOptions(TypedDict, total=False):
    min_pass_rate: float | str | None
    floors: Mapping[str, float | str]
    """The least share of rows that must meet each of these criteria."""
    baseline: str | Path | Batch | None
    by: Sequence[str]


class BatchOptions(Options, GateOptions, total=False):
    """Those of `review`, which apply to every artifact, and these."""

    changed_since: str | None
    columns: Mapping[str, str]
    shard: str | None
    max_usd: float | None
    concurrency: int | None
    batch_api: bool
    wait: bool
    ray: str | None


def check_options(options: BatchOptions) -> None:
    if (cap := options.get("max_usd")) is not None and not 0 <= cap < math.inf:
        raise InputError("The spend cap must be a number of US dollars, 0 or more")
    if (concurrency := options.get("concurrency")) is not None and concurrency < 1:
        raise InputError("The concurrency must be 1 or more")
    if options.get("batch_api") and (options.get("ray") or not options.get("cache", True)):
        raise InputError("--batch-api can't be used with --ray or --no-cache")
    if not options.get("wait", True) and not options.get("batch_api"):
        raise InputError("--no-wait is only for --batch-api")


def gates_of(options: GateOptions) -> Gates:
    given = options.get("baseline")
    baseline = load_batch(given) if isinstance(given, str | PathLike) else given
    rate, floors = options.get("min_pass_rate"), options.get("floors") or {}
    return Gates(
        None if rate is None else share(rate, "The minimum pass rate"),
        {name: share(floor, f"The floor for {name}") for name, floor in floors.items()},
        baseline.items if baseline else None,
    )


def check_by(by: Sequence[str], columns: set[str]) -> None:
    if unknown := [name for name in by if plain_name(name) not in map(plain_name, columns)]:
        known = f"The columns to choose from are {listed(sorted(columns))}." if columns else "It has no spare column."
        raise InputError(f"The batch can't be broken down by {unknown[0]!r}. {known}")
