"""Joins the shards of a batch, and refuses a set that is not the whole of one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack

from jurat.common.arguments import takes
from jurat.common.base import digest, several
from jurat.common.config import REVIEWS, SUMMARIES
from jurat.common.errors import InputError
from jurat.providers.ledger import total_usd
from jurat.record.store.collect import open_record
from jurat.runs.batch.line import Line
from jurat.runs.batch.options import GateOptions, check_by, gates_of
from jurat.runs.batch.pairing import key_of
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
    parts = sorted(((load_batch(path), path) for path in found.values()), key=lambda part: part[0].shard)
    _check_whole([part for part, _ in parts])
    gates, by = gates_of(options), tuple(several(options.get("by"))) or parts[0][0].by
    stated = [line for part, _ in parts for line in part.items]
    check_by(by, {name for line in stated for name in line.columns})
    criteria, keys = {name for line in stated for name in line.criteria}, set(map(key_of, stated))
    gates.check(criteria, keys, scores_only=any(line.outcome == "scored" for line in stated))
    folder, lines = Path(out or REVIEWS, SUMMARIES), list[Line]()
    for part, path in parts:
        for line in part.items:
            finished = _read_again(line, path.parent, folder)
            finished = replace(finished, line=replace(finished.line, key=line.key, row=line.row, columns=line.columns))
            lines.append(finished.line)
            if progress:
                progress(finished)
    versions = {(line.rubric, line.rubric_hash) for line in lines if line.rubric_hash}
    if len(versions) > len({name for name, _ in versions}):
        raise InputError("The shards were reviewed against different versions of a rubric")
    first, usd = parts[0][0], total_usd([part.usd for part, _ in parts])
    return Batch(
        date=max(part.date for part, _ in parts),
        inputs=first.inputs,
        selection=first.selection,
        usd=usd and round(usd, 6),
        requests=sum(part.requests for part, _ in parts),
        resumed=sum(part.resumed for part, _ in parts),
        pending_jobs=tuple(job for part, _ in parts for job in part.pending_jobs),
        notes=tuple(dict.fromkeys(note for part, _ in parts for note in part.notes)),
        gates=gates.apply(lines),
        by=by,
        items=tuple(sorted(lines, key=lambda line: line.name)),
    ).save(folder / f"{parts[0][1].stem.partition('.shard-')[0]}.json")


def _summaries(given: Path) -> Iterator[Path]:
    found = sorted(given.rglob("*.shard-*-of-*.json")) if given.is_dir() else [given]
    if not found:
        raise InputError(f"{given}: no shard's summary is there")
    return iter(found)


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
    if digest(sorted(line.name for part in parts for line in part.items)) != parts[0].selection:
        raise InputError("The shards do not list all of the batch's artifacts")


def _read_again(line: Line, summaries: Path, merged: Path) -> Finished:
    if not line.record:
        return Finished((Line.bad if line.exit_code == 2 else Line.unreached)(line.name, line.reason))
    try:
        kept = open_record(summaries / line.record)
    except InputError as error:
        return Finished(Line.unreached(line.name, str(error)))
    return Finished(Line.of(line.name, kept.record, kept.path, merged), kept.record)
