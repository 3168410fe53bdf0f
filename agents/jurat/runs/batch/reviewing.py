"""Works through a batch: a window of reviews at a time, each saved as it ends, in rounds if answers come by job."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from jurat.common.errors import CallError, InputError
from jurat.engine.job import Job
from jurat.engine.progress import Event
from jurat.engine.review import keep
from jurat.engine.runner import Runner
from jurat.providers.base import ProviderError
from jurat.providers.batch_api import DeferringCache, Jobs, Pending
from jurat.providers.ledger import Call, total_usd
from jurat.record.model import Record
from jurat.runs.batch.estimate import BatchOptions, Survey
from jurat.runs.batch.item import Item
from jurat.runs.batch.line import Line
from jurat.runs.batch.ray_cluster import Cluster, cluster

POLL_SECONDS = (1, 60)
"""The first pause between looks at the jobs, and the longest."""
FAILED_POLLS = 8
"""In a row, before the wait is given up."""


@dataclass(frozen=True)
class Finished:
    line: Line
    record: Record | None = None


@dataclass(frozen=True)
class WaitingForJobs:
    jobs: tuple[str, ...]


@dataclass
class BatchRun:
    survey: Survey
    runner: Runner
    tell: Callable[[Finished | WaitingForJobs], None]
    jobs: Jobs | None = None
    cluster: Cluster | None = None
    requests: int = 0
    _usd: float | None = 0
    _ended: set[str] = field(default_factory=set)

    @property
    def usd(self) -> float | None:
        """None where a price is unknown."""
        return self._usd and round(self._usd, 6)

    @property
    def pending_jobs(self) -> tuple[str, ...]:
        return tuple(self.jobs.awaited) if self.jobs else ()

    async def through(self, items: Sequence[Item], options: BatchOptions) -> None:
        """Every item is told as `Finished`, whether or not it was reached."""
        runner, store = self.runner, await self.runner.store()
        if (address := options.get("ray")) and items:
            self.cluster = await runner.enter_async_context(cluster(address, runner, self.survey.concurrency))
        if options.get("batch_api"):
            self.jobs = runner.enter_context(Jobs(store))
            await self._in_rounds(self.jobs, items, wait=options.get("wait", True))
        else:  # a review spends part of its time between calls
            await runner.each(self._left(items), self._review, at_once=2 * self.survey.concurrency)
        if runner.session.halted:
            why = f"not reviewed: {runner.session.halted}"
        elif self.pending_jobs:
            why = "its job is pending"
        else:
            why = f"not reviewed: {runner.budget}" + ("" if self._ended else " is too low for one review")
        for item in items:
            if item.name not in self._ended:
                self.tell(Finished(Line.unreached(item.name, why)))

    def _left(self, items: Iterable[Item]) -> Iterator[Item]:
        return (item for item in items if item.name not in self._ended and not self.runner.session.halted)

    async def _review(self, item: Item) -> None:
        try:
            job = self.survey.kept.pop(item.name, None) or await asyncio.to_thread(self.survey.make_job, item)
        except InputError as error:  # it has changed since the estimate
            return self._end(Finished(Line.bad(item.name, str(error))))
        try:
            record = await self._run(job)
        except (Pending, CallError):
            return None
        if self.runner.cut_short(record):
            return None  # it must not replace an earlier verdict
        review = keep(await self.runner.numbered(record), self.survey.folder, json_only=True)
        self.survey.earlier.add(self.survey.earlier.key(job), review, review.saved.json)
        return self._end(Finished(self.survey.line(item, review, review.saved.json), review))

    async def _run(self, job: Job) -> Record:
        if self.cluster:
            return await self.cluster.review(job, self.survey.earlier.key(job), self._count)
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
            self._usd = total_usd([self._usd, event.usd])

    def _end(self, finished: Finished) -> None:
        self._ended.add(finished.line.name)
        self.tell(finished)

    async def _in_rounds(self, jobs: Jobs, items: Sequence[Item], *, wait: bool) -> None:
        """One review at a time, so that of two which share a response, only the first is billed for it."""
        try:
            while True:
                async with jobs.turn():
                    if self.runner.budget:
                        self.runner.budget.promised = 0
                    await self.runner.each(self._left(items), self._review, at_once=1)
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


async def _collect(jobs: Jobs, *, wait: bool) -> None:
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
