"""`batch` and `abatch`: find the artifacts, estimate, review what is left, and sum up."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Unpack

from jurat.common.arguments import takes
from jurat.common.base import several
from jurat.common.files import STATE_FOLDER
from jurat.engine.runner import Runner, run_to_end
from jurat.providers.store import Store
from jurat.record.model import now
from jurat.record.store.save import prepare_folder
from jurat.runs.batch.discovery import Inputs
from jurat.runs.batch.estimate import Estimate
from jurat.runs.batch.item import Item
from jurat.runs.batch.options import BatchOptions
from jurat.runs.batch.page import RowViews, save_with_page
from jurat.runs.batch.plan import BatchPlan
from jurat.runs.batch.reviewing import BatchRun, Finished, WaitingForJobs
from jurat.runs.batch.summary import Batch

BatchProgress = Callable[[Estimate | Finished | WaitingForJobs], None]
_AT_A_TIME = 20
"""Artifacts that are read between two chances to stop."""

_takes_options = takes(BatchOptions, without=("diff", "id", "title"))


@_takes_options
def estimate_batch(inputs: Inputs, **options: Unpack[BatchOptions]) -> Estimate:
    """What `batch` would do with the same arguments, and roughly what it would cost. Calls no model."""
    with closing(Store(Path(STATE_FOLDER), refresh=options.get("refresh", False))) as store:
        plan = BatchPlan(inputs, options, store)
        for item in plan.items:
            plan.add(item)
        return plan.conclude()


@_takes_options
def batch(inputs: Inputs, *, progress: BatchProgress | None = None, **options: Unpack[BatchOptions]) -> Batch:
    """Review each file of some folders and globs, or each row of a data set, and save the records and a summary.

    An artifact that is bad input gets a result that says so. What is wrong with the batch itself raises `InputError`.
    """
    return run_to_end(partial(abatch, inputs, progress=progress, **options))


@_takes_options
async def abatch(inputs: Inputs, *, progress: BatchProgress | None = None, **options: Unpack[BatchOptions]) -> Batch:
    """`batch`, for async code."""
    summary, path, views = await _reviewed(inputs, options, progress or (lambda event: None))
    return save_with_page(summary, path, views)


async def _reviewed(inputs: Inputs, options: BatchOptions, tell: BatchProgress) -> tuple[Batch, Path, RowViews]:
    """With what is needed to save it. All else that the run held is freed on return, before its page is drawn."""
    async with Runner(
        cache=options.get("cache", True), refresh=options.get("refresh", False), max_usd=options.get("max_usd")
    ) as runner:
        plan = await asyncio.to_thread(BatchPlan, inputs, options, await runner.store())
        for start in range(0, len(plan.items), _AT_A_TIME):
            await asyncio.to_thread(_add_reachable, plan, plan.items[start : start + _AT_A_TIME])
        tell(plan.conclude())
        prepare_folder(plan.folder)
        run = BatchRun(plan, runner, tell)
        await run.review_all()
        stopped = [f"Stopped by {runner.session.halted}"] if runner.session.halted else []
    ordered = tuple(run.results[item.name] for item in plan.items)
    summary = Batch(
        date=now(),
        inputs=plan.inputs,
        selection=plan.selection,
        basis=plan.basis,
        shard=(plan.shard.index, plan.shard.count),
        usd=run.usd and round(run.usd, 6),
        requests=run.requests,
        resumed=plan.estimate.resumed,
        pending_jobs=run.pending_jobs,
        notes=(*stopped, *plan.estimate.notes),
        gates=plan.gates.apply(ordered),
        by=tuple(several(options.get("by"))),
        items=ordered,
    )
    return summary, plan.summary_path, run.views


def _add_reachable(plan: BatchPlan, items: list[Item]) -> None:
    for item in items:
        if (panel := plan.add(item)) and not plan.options.get("ray"):  # Ray's workers have keys of their own
            panel.check_reachable()
