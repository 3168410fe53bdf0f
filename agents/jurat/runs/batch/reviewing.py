"""Works through a batch: a window of reviews at a time, each saved as it ends, in rounds if answers come by job."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from sys import intern

from jurat.common.config import SUMMARIES
from jurat.common.errors import CallError, InputError
from jurat.engine.job import Job
from jurat.engine.progress import Event
from jurat.engine.review import keep
from jurat.engine.runner import Runner
from jurat.providers.base import Call, ProviderError, total_usd
from jurat.providers.batch_api import BatchJobs, DeferringCache, Pending
from jurat.record.model import Record
from jurat.runs.batch.item import Item
from jurat.runs.batch.page import RowViews
from jurat.runs.batch.plan import BatchPlan
from jurat.runs.batch.ray_cluster import Cluster, cluster
from jurat.runs.batch.result import ItemResult

POLL_SECONDS = (1, 60)
"""The first pause between looks at the jobs, and the longest."""
FAILED_POLLS = 8
"""In a row, before the wait is given up."""


@dataclass(frozen=True)
class Finished:
    result: ItemResult
    record: Record | None = None


@dataclass(frozen=True)
class WaitingForJobs:
    jobs: tuple[str, ...]


@dataclass
class BatchRun:
    plan: BatchPlan
    runner: Runner
    tell: Callable[[Finished | WaitingForJobs], None]
    results: dict[str, ItemResult] = field(default_factory=dict)
    views: RowViews = field(default_factory=RowViews)
    jobs: BatchJobs | None = None
    cluster: Cluster | None = None
    requests: int = 0
    usd: float | None = 0
    """None where a price is unknown."""

    @property
    def pending_jobs(self) -> tuple[str, ...]:
        return tuple(self.jobs.awaited) if self.jobs else ()

    async def review_all(self) -> None:
        """Every item gets its result and is told as `Finished`, whether or not it was reached."""
        plan, runner = self.plan, self.runner
        await self._take_known()
        if (address := plan.options.get("ray")) and plan.to_do:
            self.cluster = await runner.enter_async_context(cluster(address, runner, plan.concurrency))
        if plan.options.get("batch_api"):
            self.jobs = runner.enter_context(BatchJobs(await runner.store()))
            await self._in_rounds(self.jobs, wait=plan.options.get("wait", True))
        else:  # a review spends part of its time between calls
            await runner.each(self._left(), self._review, at_once=2 * plan.concurrency)
        unreached = [item for item in plan.to_do if item.name not in self.results]
        if runner.session.halted:
            why = f"not reviewed: {runner.session.halted}"
        elif self.pending_jobs:
            why = "its job is pending"
        else:
            why = f"not reviewed: {runner.budget}" + (" is too low for one review" if unreached == plan.to_do else "")
        for item in unreached:
            self._finish(item, ItemResult.unreached(item.name, why))

    async def _take_known(self) -> None:
        """Bad input, and the reviews that an earlier run finished."""
        plan = self.plan
        for item in plan.items:
            if item.name in plan.estimate.bad:
                self._finish(item, ItemResult.bad(item.name, plan.estimate.bad[item.name]))
        for item, key in plan.finished:
            if found := plan.earlier.find(key):
                self._finish_with_record(item, *found)
            else:
                plan.to_do.append(item)
            await asyncio.sleep(0)

    def _left(self) -> Iterator[Item]:
        return (item for item in self.plan.to_do if item.name not in self.results and not self.runner.session.halted)

    async def _review(self, item: Item) -> None:
        try:
            job = self.plan.kept.pop(item.name, None) or await asyncio.to_thread(self.plan.make_job, item)
        except InputError as error:  # it has changed since the estimate
            self._finish(item, ItemResult.bad(item.name, str(error)))
            return
        try:
            record = await self._run(job)
        except (Pending, CallError):
            return
        if self.runner.cut_short(record):
            return  # it must not replace an earlier verdict
        review = keep(await self.runner.numbered(record), self.plan.folder, json_only=True)
        self.plan.earlier.add(self.plan.earlier.key(job), review, review.saved.json)
        self._finish_with_record(item, review, review.saved.json)

    async def _run(self, job: Job) -> Record:
        if self.cluster:
            return await self.cluster.review(job, self.plan.earlier.key(job), self._count)
        if not self.jobs:
            return await self.runner.run(job, self._count)
        calls = list[Event]()  # each round replays them, so they are counted only by the last
        answers, last = DeferringCache(self.jobs), True
        try:
            return await self.runner.run(job, calls.append, cache=answers)
        except Pending:
            last = False
            raise
        finally:
            if last:
                answers.finish()
                for call in calls:
                    self._count(call)

    def _count(self, event: Event) -> None:
        if isinstance(event, Call):
            self.requests += event.attempts
            self.usd = total_usd([self.usd, event.usd])

    def _finish_with_record(self, item: Item, record: Record, path: Path) -> None:
        self.views.add(item.name, record, len(self.plan.items))
        self._finish(item, ItemResult.of(item.name, record, path, self.plan.folder / SUMMARIES), record)

    def _finish(self, item: Item, result: ItemResult, record: Record | None = None) -> None:
        if item.dataset and (row := item.row):
            place = None if row.paths else (item.dataset.stamp.dataset, row.line)
            columns = {intern(name): cell for name, cell in row.columns.items()}
            result = replace(result, key=item.key, row=place, columns=columns)
        self.results[item.name] = result
        self.tell(Finished(result, record))

    async def _in_rounds(self, jobs: BatchJobs, *, wait: bool) -> None:
        """One review at a time, so that of two which share a response, only the first is billed for it."""
        try:
            while True:
                # Or two batches might both send a request that neither has sent yet.
                async with jobs.store.exclusive("batch API"):
                    if self.runner.budget:
                        self.runner.budget.promised = 0
                    await self.runner.each(self._left(), self._review, at_once=1)
                    if not self.runner.session.halted:
                        await jobs.submit()
                if self.runner.session.halted or not jobs.awaited:
                    return
                self.tell(WaitingForJobs(tuple(jobs.awaited)))
                await _collect(jobs, wait=wait)
                if jobs.awaited:
                    return
        except ProviderError as error:
            self.runner.session.halt(f"the batch API failed: {error}")


async def _collect(jobs: BatchJobs, *, wait: bool) -> None:
    pause, failures = POLL_SECONDS[0], 0
    while True:
        try:
            await jobs.collect()
            failures = 0
        except ProviderError as error:
            if error.kind in ("fatal", "rejected") or (failures := failures + 1) == FAILED_POLLS or not wait:
                raise
        if not (jobs.awaited and wait):
            return
        await asyncio.sleep(pause)
        pause = min(2 * pause, POLL_SECONDS[1])
