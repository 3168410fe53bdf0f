"""Joins the shards of a batch, and refuses a set that is not the whole of one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack

from jurat.common.arguments import takes
from jurat.common.base import digest, several
from jurat.common.config import REVIEWS, SUMMARIES
from jurat.common.errors import InputError
from jurat.providers.base import total_usd
from jurat.record.model import Record
from jurat.record.store.collect import open_record
from jurat.runs.batch.options import GateOptions, check_by, gates_of
from jurat.runs.batch.page import save_with_page
from jurat.runs.batch.pairing import key_of
from jurat.runs.batch.result import ItemResult
from jurat.runs.batch.reviewing import Finished
from jurat.runs.batch.summary import Batch, load_batch


@takes(GateOptions)
def merge(
    shards: str | PathLike[str] | Sequence[str | PathLike[str]],
    *,
    out: str | Path | None = None,
    progress: Callable[[Finished], None] | None = None,
    **options: Unpack[GateOptions],
) -> Batch:
    """One summary from the shards' own, or from folders that hold them. Each verdict is read again from its record."""
    found = {path.resolve(): path for given in several(shards) for path in _summaries(Path(given))}
    loaded = sorted(((load_batch(path), path) for path in found.values()), key=lambda pair: pair[0].shard)
    parts = [part for part, _ in loaded]
    _check_whole(parts)
    first, first_path = loaded[0]
    gates, by = gates_of(options), tuple(several(options.get("by"))) or first.by
    stated = [result for part in parts for result in part.items]
    check_by(by, {name for result in stated for name in result.columns})
    criteria, keys = {name for result in stated for name in result.criteria}, set(map(key_of, stated))
    gates.check(criteria, keys, scores_only=any(result.outcome == "scored" for result in stated))
    folder, results = Path(out or REVIEWS, SUMMARIES), list[ItemResult]()
    for part, path in loaded:
        for result in part.items:
            fresh, record = _read_again(result, path.parent, folder)
            results.append(replace(fresh, key=result.key, row=result.row, columns=result.columns))
            if progress:
                progress(Finished(results[-1], record))
    versions = {(result.rubric, result.rubric_hash) for result in results if result.rubric_hash}
    if len(versions) > len({name for name, _ in versions}):
        raise InputError("The shards were reviewed against different versions of a rubric")
    usd = total_usd([part.usd for part in parts])
    merged = Batch(
        date=max(part.date for part in parts),
        inputs=first.inputs,
        selection=first.selection,
        usd=usd and round(usd, 6),
        requests=sum(part.requests for part in parts),
        resumed=sum(part.resumed for part in parts),
        pending_jobs=tuple(job for part in parts for job in part.pending_jobs),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        gates=gates.apply(results),
        by=by,
        items=tuple(sorted(results, key=lambda result: result.name)),
    )
    return save_with_page(merged, folder / f"{first_path.stem.partition('.shard-')[0]}.json")


def _summaries(given: Path) -> list[Path]:
    found = sorted(given.rglob("*.shard-*-of-*.json")) if given.is_dir() else [given]
    if not found:
        raise InputError(f"{given}: no shard's summary is there")
    return found


def _check_whole(parts: list[Batch]) -> None:
    if len({(part.selection, part.shard[1]) for part in parts}) != 1:
        raise InputError("These shards are not of one batch: their artifacts, or their number, differ")
    if len({part.basis for part in parts}) != 1:
        raise InputError("These shards are not of one batch: the text, the panel or the options changed between them")
    present, count = [part.shard[0] for part in parts], parts[0].shard[1]
    if missing := next((index for index in range(1, count + 1) if index not in present), None):
        raise InputError(f"Shard {missing}/{count} is missing")
    if len(present) > count:
        raise InputError(f"Shard {next(index for index in present if present.count(index) > 1)}/{count} is given twice")
    if digest(sorted(result.name for part in parts for result in part.items)) != parts[0].selection:
        raise InputError("The shards do not list all of the batch's artifacts")


def _read_again(result: ItemResult, summaries: Path, merged: Path) -> tuple[ItemResult, Record | None]:
    if not result.record:
        return (ItemResult.bad if result.exit_code == 2 else ItemResult.unreached)(result.name, result.reason), None
    try:
        kept = open_record(summaries / result.record)
    except InputError as error:
        return ItemResult.unreached(result.name, str(error)), None
    return ItemResult.of(result.name, kept.record, kept.path, merged), kept.record
