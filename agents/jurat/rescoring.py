"""`jurat rescore`: reviews again whatever has gone stale, as each record's stamp says that it was reviewed."""

import asyncio
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Literal, Unpack, cast

from jurat.common.arguments import takes
from jurat.common.base import plain_or_none, several
from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.engine.allowed_paths import check_change, check_reach
from jurat.engine.job import Job, JobBuilder
from jurat.engine.options import Options, PanelOptions
from jurat.engine.plan import make_plan
from jurat.engine.rerun import current_job
from jurat.engine.review import check_ready, keep
from jurat.engine.runner import Runner, run_to_end
from jurat.record.labelled.loading import precedent_changes
from jurat.record.model import Record
from jurat.record.naming import file_stem, subject_of
from jurat.record.store.collect import RecordFile, collect
from jurat.verdict.model import worst_exit_code


class RescoreOptions(PanelOptions, total=False):
    """As for `review`. Authors are added to the record's."""

    calibration: str | Path | None
    author: str | Sequence[str] | None
    cache: bool


@dataclass(frozen=True)
class Rescored:
    """One artifact on one rubric. From `record` to `exit_code`, the fields are those of its newest record."""

    subject: str
    rubric: str
    record: str
    path: str
    status: str
    outcome: str
    overall: float | None
    exit_code: int
    action: Literal["current", "due", "rescored", "error"] = "current"
    """Only a dry run leaves anything `due`."""
    reasons: tuple[str, ...] = ()
    previous_status: str | None = None
    models: tuple[str, ...] = ()
    usd: float | None = 0.0
    """What it cost, or for `due` the estimate. None where a price is unknown."""
    error: str | None = None


@takes(RescoreOptions)
def rescore(
    records: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    *,
    rubric: str | Sequence[str] | None = None,
    everything: bool = False,
    dry_run: bool = False,
    allow: str | Path | Sequence[str | Path] = (),
    progress: Callable[[Rescored], None] | None = None,
    **overrides: Unpack[RescoreOptions],
) -> list[Rescored]:
    """Bring records, given as files or folders, up to date. One that can't be reviewed does not stop the others.

    A record reaches only what naming the working folder would, and the files and folders in `allow`.
    """
    if not several(records) and not REVIEWS.is_dir():
        raise InputError(f"{REVIEWS}: no record is there. Review something first, or name the records' folder.")
    found = _newest(collect(several(records) or [REVIEWS], rubric))
    builder, results = JobBuilder(), dict[Path, Rescored]()

    async def one(runner: Runner, kept: RecordFile) -> None:
        job = partial(_job, kept, overrides, builder, several(allow))
        results[kept.path] = await _rescore(runner, kept, job, everything=everything, dry_run=dry_run)
        if progress:
            progress(results[kept.path])

    async def run() -> None:
        # A runner for each panel, since one model's bad key stops all of its runner's calls.
        for _, group in groupby(sorted(found, key=_models), _models):
            async with Runner(cache=overrides.get("cache", True)) as runner:
                await runner.each(group, partial(one, runner))

    run_to_end(run)
    return [results[kept.path] for kept in found]


def _models(kept: RecordFile) -> list[str]:
    return [model.requested for model in kept.record.stamp.models]


def exit_code(results: Iterable[Rescored]) -> int:
    """The worst among all the records, so that a failure that is up to date still fails. A stale pass is no pass."""
    codes = (2 if result.error else 3 if result.action == "due" else result.exit_code for result in results)
    return worst_exit_code(codes)


def _newest(found: Iterable[RecordFile]) -> list[RecordFile]:
    """An older record or a loose copy stands for the newest review of its artifact."""
    newest: dict[Path, RecordFile] = {}
    for kept in found:
        saved = ((kept.folder or REVIEWS) / f"{file_stem(kept.record)}.json").resolve()
        rivals = collect([saved]) if saved.is_file() and saved != kept.path.resolve() else []
        newest[saved] = max([kept, newest.get(saved, kept), *rivals], key=lambda each: each.moment)
    return sorted(newest.values(), key=lambda kept: (subject_of(kept.record), kept.record.rubric.id))


def _result(record: Record, path: Path) -> Rescored:
    overall = plain_or_none(record.overall)
    figures = (record.status, record.outcome, overall, record.exit_code)
    return Rescored(subject_of(record), record.rubric.id, record.id, path.as_posix(), *figures)


async def _rescore(
    runner: Runner, kept: RecordFile, make_job: Callable[[], Job], *, everything: bool, dry_run: bool
) -> Rescored:
    result = _result(kept.record, kept.path)
    try:
        reasons = tuple(_reasons(kept)) or (("all were asked for",) if everything else ())
        if not reasons:
            return result
        result = replace(result, reasons=reasons)
        job = await asyncio.to_thread(make_job)
        if dry_run:
            plan = make_plan(job)
            models = tuple(dict.fromkeys([plan.extractor, *plan.judges, plan.challenger]))
            return replace(result, action="due", models=models, usd=plan.usd)
        folder = kept.folder or REVIEWS
        await check_ready(runner, job, folder)
        review = keep(await runner.numbered(await runner.run(job)), folder)
    except InputError as error:
        return replace(result, action="error", error=str(error))
    return replace(
        _result(review, review.saved.json),
        action="rescored",
        reasons=reasons,
        previous_status=kept.record.status,
        models=tuple(dict.fromkeys(model.requested for model in review.stamp.models)),
        usd=review.cost.usd,
    )


def _reasons(kept: RecordFile) -> Iterator[str]:
    yield from kept.staleness()
    yield from precedent_changes(kept.record, kept.base)
    if kept.record.stamp.reassess:
        yield "its rubric asks for a new review each time"
    # Otherwise an outage during one rescore would leave a record that looks up to date for ever.
    if kept.record.outcome == "unverified" and any(call.error for call in kept.record.calls):
        yield "a model failed during the review"


def _job(kept: RecordFile, overrides: RescoreOptions, builder: JobBuilder, allowed: Sequence[str | Path]) -> Job:
    if kept.inline:
        raise InputError("its text was given in memory, so review it again the way that it was first reviewed")
    if kept.base.resolve() != Path.cwd().resolve():
        raise InputError(f"its paths start from {kept.base}, so run this there")
    check_reach(kept.record.stamp, builder.config, allowed)
    job = current_job(kept.record, cast(Options, overrides), builder)
    if job.given.diff:
        check_change([file.name for file in job.files if file.in_change], allowed)
    return job
