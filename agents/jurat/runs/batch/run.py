"""`batch` and `abatch`: find the artifacts, estimate, review what is left, and sum up."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from sys import intern
from typing import Unpack

from jurat.common.arguments import takes
from jurat.common.base import several
from jurat.common.files import STATE_FOLDER
from jurat.engine.runner import Runner, run_to_end
from jurat.providers.store import Store
from jurat.record.model import now
from jurat.record.store.save import prepare_folder
from jurat.runs.batch.discovery import Inputs
from jurat.runs.batch.estimate import BatchOptions, Estimate, Survey
from jurat.runs.batch.item import Item
from jurat.runs.batch.line import Line
from jurat.runs.batch.reviewing import BatchRun, Finished, WaitingForJobs
from jurat.runs.batch.row_views import RowViews
from jurat.runs.batch.summary import Batch

BatchProgress = Callable[[Estimate | Finished | WaitingForJobs], None]
_AT_A_TIME = 20
"""Artifacts that are read between two chances to stop."""

_takes_options = takes(BatchOptions, without=("diff", "id", "title"))


@_takes_options
def estimate_batch(inputs: Inputs, **options: Unpack[BatchOptions]) -> Estimate:
    """What `batch` would do with the same arguments, and roughly what it would cost. Calls no model."""
    with closing(Store(Path(STATE_FOLDER), refresh=options.get("refresh", False))) as store:
        survey = Survey(inputs, options, store)
        for item in survey.items:
            survey.look_at(item)
        return survey.conclude()


@_takes_options
def batch(inputs: Inputs, *, progress: BatchProgress | None = None, **options: Unpack[BatchOptions]) -> Batch:
    """Review each file of some folders and globs, or each row of a data set, and save the records and a summary.

    An artifact that is bad input gets a line that says so. What is wrong with the batch itself raises `InputError`.
    """
    return run_to_end(partial(abatch, inputs, progress=progress, **options))


@_takes_options
async def abatch(inputs: Inputs, *, progress: BatchProgress | None = None, **options: Unpack[BatchOptions]) -> Batch:
    """`batch`, for async code."""
    views = RowViews()
    result, path = await _reviewed(inputs, progress, options, views)
    return result.save(path, views)


async def _reviewed(
    inputs: Inputs, progress: BatchProgress | None, options: BatchOptions, views: RowViews
) -> tuple[Batch, Path]:
    """With where to save it. What the run held is freed on return, before its page is drawn."""
    lines: dict[str, Line] = {}

    def tell(event: Estimate | Finished | WaitingForJobs) -> None:
        if isinstance(event, Finished):
            event = replace(event, line=_placed(event.line, items[event.line.name]))
            lines[event.line.name] = event.line
            if event.record:
                views.add(event.line.name, event.record, len(items))
        if progress:
            progress(event)

    async with Runner(
        cache=options.get("cache", True), refresh=options.get("refresh", False), max_usd=options.get("max_usd")
    ) as runner:
        store = await runner.store()
        survey = await asyncio.to_thread(Survey, inputs, options, store)
        items = {item.name: item for item in survey.items}
        for start in range(0, len(survey.items), _AT_A_TIME):
            some = survey.items[start : start + _AT_A_TIME]
            await asyncio.to_thread(_look_at, survey, some, on_ray=bool(options.get("ray")))
        tell(survey.conclude())
        prepare_folder(survey.folder)
        for name, problem in survey.estimate.bad.items():
            tell(Finished(Line.bad(name, problem)))
        for item, key in survey.finished:
            if found := survey.earlier.find(key):
                tell(Finished(survey.line(item, *found), found[0]))
            else:
                survey.to_do.append(item)
            await asyncio.sleep(0)
        run = BatchRun(survey, runner, tell)
        await run.through(survey.to_do, options)
        stopped = [f"Stopped by {runner.session.halted}"] if runner.session.halted else []
    ordered = tuple(lines[item.name] for item in survey.items)
    result = Batch(
        date=now(),
        inputs=survey.inputs,
        selection=survey.selection,
        basis=survey.basis,
        shard=(survey.shard.index, survey.shard.count),
        usd=run.usd,
        requests=run.requests,
        resumed=survey.estimate.resumed,
        pending_jobs=run.pending_jobs,
        notes=(*stopped, *survey.estimate.notes),
        gates=survey.gates.apply(ordered),
        by=tuple(several(options.get("by"))),
        items=ordered,
    )
    return result, survey.summary_path


def _look_at(survey: Survey, items: list[Item], on_ray: bool) -> None:
    for item in items:
        if (panel := survey.look_at(item)) and not on_ray:  # Ray's workers have keys of their own
            panel.check_reachable()


def _placed(line: Line, item: Item) -> Line:
    """With what its data set says about it."""
    if not (item.dataset and (row := item.row)):
        return line
    place = None if row.paths else (item.dataset.stamp.dataset, row.line)
    return replace(line, key=item.key, row=place, columns={intern(name): cell for name, cell in row.columns.items()})
