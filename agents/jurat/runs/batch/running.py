"""Works through a batch: a window of reviews at a time, each saved as it ends, in rounds if answers come by job."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from jurat.common.errors import CallError, InputError
from jurat.engine.job import Job
from jurat.engine.progress import Event
from jurat.engine.review import keep
from jurat.engine.runner import Runner
from jurat.providers.base import ProviderError
from jurat.providers.jobs import Deferring, Jobs, Pending
from jurat.providers.ledger import Call
from jurat.providers.session import Session
from jurat.record.model import Record
from jurat.runs.batch.budget import Budget
from jurat.runs.batch.item import Item
from jurat.runs.batch.ray_cluster import Cluster, cluster
from jurat.runs.batch.summary import Line
from jurat.runs.batch.survey import BatchOptions, Survey

POLL_SECONDS = (1, 60)
"""The first pause between looks at the jobs, and the longest."""
FAILED_POLLS = 8
"""In a row, before the wait is given up."""


@dataclass(frozen=True)
class Finished:
    line: Line
    record: Record | None = None

    def at(self, row: tuple[str, int] | None) -> "Finished":
        return Finished(self.line.model_copy(update={"row": row}), self.record)


@dataclass(frozen=True)
class Waiting:
    jobs: tuple[str, ...]


@dataclass
class Reviewing:
    survey: Survey
    runner: Runner
    tell: Callable[[Finished | Waiting], None]
    budget: Budget = field(default_factory=lambda: Budget(None))
    jobs: Jobs | None = None
    cluster: Cluster | None = None
    requests: int = 0
    priced: bool = True
    _ended: set[str] = field(default_factory=set)

    @property
    def session(self) -> Session:
        return self.runner.session

    @property
    def usd(self) -> float | None:
        return round(self.budget.spent, 6) if self.priced else None

    @property
    def pending_jobs(self) -> tuple[str, ...]:
        return tuple(self.jobs.awaited) if self.jobs else ()

    async def through(self, items: Sequence[Item], options: BatchOptions) -> None:
        """Every item is told as `Finished`, whether or not it was reached."""
        store, left, wait = await self.runner.store(), list(items), options.get("wait", True)
        self.budget = Budget(options.get("max_usd"))
        if options.get("batch_api"):
            self.jobs = self.runner.enter_context(Jobs(store))
        if (address := options.get("ray")) and items:
            opening = cluster(address, store if self.runner.caches else None, self.survey.concurrency, self.session)
            self.cluster = await self.runner.enter_async_context(opening)
        while left:
            await self._round(left)
            left = [item for item in left if item.name not in self._ended]
            if self.session.halted or not (self.jobs and left and await self._next_answers(self.jobs, wait)):
                break
        why = self.session.halted or self._cap_reached
        for item in left:
            waiting = self.jobs and self.jobs.awaited and not self.session.halted and self.budget.holds(item.name)
            self.tell(Finished(Line.unreached(item.name, "its job is pending" if waiting else f"not reviewed: {why}")))

    @property
    def _cap_reached(self) -> str:
        return f"the spend cap of ${self.budget.cap or 0:g}"

    async def _round(self, items: Sequence[Item]) -> None:
        queue, running = deque(items), set[asyncio.Task[None]]()
        window = 2 * self.survey.concurrency  # a review spends part of its time between calls
        try:
            while True:
                while queue and len(running) < window and not self.session.halted:
                    if self.budget.hold(queue[0].name, self.survey.costs[queue[0].name]):
                        running.add(asyncio.create_task(self._review(queue.popleft())))
                    elif running:  # one that ends may leave room
                        break
                    else:
                        queue.popleft()
                if not running:
                    return
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.gather(*done)
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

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
            return None  # it says nothing of the artifact, and must not replace an earlier verdict
        review = keep(await self.runner.numbered(record), self.survey.folder)
        self.survey.marks.add(self.survey.marks.key(job), review, review.saved.json)
        return self._end(Finished(self.survey.line(item, review, review.saved.json), review))

    async def _run(self, job: Job) -> Record:
        if self.cluster:
            record = await self.cluster.review(job)
        elif self.jobs:
            record = await self.runner.run(job, cache=(memory := Deferring(self.jobs)))
            if not memory.finish() and not any(call.error for call in record.calls):
                record = await self.runner.run(job, cache=Deferring(self.jobs))  # its twin has paid for the answers
        else:
            return await self.runner.run(job, self._pay)
        for call in record.calls:
            self._pay(call)
        return record

    def _pay(self, event: Event) -> None:
        if isinstance(event, Call):
            self.requests += event.attempts
            self.budget.spent += event.usd or 0
            self.priced &= event.usd is not None
            if self.budget.cap is not None and event.usd is None:
                self.session.halt(f"{event.model} did not report its tokens, so the spend cap can't be kept")
            elif self.budget.used_up and not self.jobs:  # what a job has brought is paid for already
                self.session.halt(self._cap_reached)

    def _end(self, finished: Finished) -> None:
        self._ended.add(finished.line.name)
        calls = finished.record.calls if finished.record else ()
        typical = not any(call.reused or call.error for call in calls)
        self.budget.release(finished.line.name, finished.line.usd if typical else None)
        self.tell(finished)

    async def _next_answers(self, jobs: Jobs, wait: bool) -> bool:
        """Send what the round asked for, and say whether there are answers for another."""
        pause, failures = POLL_SECONDS[0], 0
        try:
            await jobs.submit()
            if not jobs.awaited:
                return False
            self.tell(Waiting(tuple(jobs.awaited)))
            while True:
                try:
                    await jobs.collect()
                    failures = 0
                except ProviderError as error:
                    if error.kind in ("fatal", "rejected") or (failures := failures + 1) == FAILED_POLLS or not wait:
                        raise
                if not (jobs.awaited and wait):
                    return not jobs.awaited
                await asyncio.sleep(pause)
                pause = min(2 * pause, POLL_SECONDS[1])
        except ProviderError as error:
            self.session.halt(f"the batch API failed: {error}")
            return False
