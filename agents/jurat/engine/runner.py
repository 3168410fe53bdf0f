"""The one way that jobs are run, be it one or many: it owns the session, the cache, the budget and concurrency."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import AsyncExitStack, nullcontext
from functools import partial
from typing import Any, TypeVar, get_args

from jurat.common.base import Json
from jurat.engine.calibrated import model_stamps
from jurat.engine.job import Job
from jurat.engine.orchestrator import examine
from jurat.engine.plan import make_plan
from jurat.engine.progress import Progress
from jurat.providers.base import Call, Request
from jurat.providers.batch_api import Pending
from jurat.providers.budget import Budget
from jurat.providers.cache import Cache
from jurat.providers.caller import Caller
from jurat.providers.prompts import prompts_hash
from jurat.providers.session import Session
from jurat.providers.store import Store
from jurat.providers.targets import Target
from jurat.record.build import build_record, id_prefix
from jurat.record.calibration import with_calibration
from jurat.record.model import Record, Stamp, now, this_release
from jurat.verdict.findings import Findings, Role

Item = TypeVar("Item")
Result = TypeVar("Result")

AT_ONCE = 8


class Runner(AsyncExitStack):
    """Use it with `async with`. With `cache=False` it writes no file until it is asked for its `store`."""

    def __init__(self, *, cache: bool = True, refresh: bool = False, max_usd: float | None = None) -> None:
        super().__init__()
        self.session, self.caches, self._refresh = Session(), cache, refresh
        self.budget = None if max_usd is None else Budget(max_usd)
        self.push_async_exit(self.session)
        self._store: Store | None = None

    async def store(self) -> Store:
        """That of the working folder."""
        self._store = self._store or await self.session.store(refresh=self._refresh)
        return self._store

    async def run(
        self,
        job: Job,
        progress: Progress | None = None,
        *,
        cache: Cache | None = None,
        budget: Budget | None = None,
        repeat: int = 0,
    ) -> Record:
        """Review, and save nothing but the calls. Raises `OverBudget` if the cap leaves the review unfinished.

        `cache` and `budget` replace the runner's own. Each `repeat` makes calls of its own.
        """
        tell, cache, budget = progress or (lambda event: None), await self._cache_for(job, cache), budget or self.budget
        calls: list[Call] = []

        def on_call(call: Call) -> None:
            calls.append(call)
            tell(call)

        with budget.account(make_plan(job).calls) if budget else nullcontext() as account:
            caller_for = partial(
                Caller,
                session=self.session,
                cache=cache,
                authors=job.panel.authors,
                on_call=on_call,
                repeat=repeat,
                account=account,
                cached_by=set(),
            )
            try:
                findings = await examine(job, caller_for, calls, tell)
            except Pending:
                if account:
                    account.budget.promised += account.expected
                raise
            if account:
                account.close(calls)
        return _record(job, findings, calls)

    async def numbered(self, record: Record) -> Record:
        """With the working folder's next id, as a record that is to be saved needs."""
        prefix = id_prefix(record.rubric)
        return record.model_copy(update={"id": f"{prefix}-{(await self.store()).next_number(prefix):04}"})

    def cut_short(self, record: Record) -> str | None:
        """Why the run stopped, if that spoiled this review. It then says nothing of its artifact."""
        return self.session.halted if any(call.error for call in record.calls) else None

    async def each(
        self, items: Iterable[Item], work: Callable[[Item], Awaitable[Result]], at_once: int = AT_ONCE
    ) -> list[Result]:
        """The results in the items' order. An item is taken only when there is room, and an error stops the rest."""
        waiting, results = enumerate(items), dict[int, Result]()

        async def worker() -> None:
            for index, item in waiting:
                results[index] = await work(item)
                await asyncio.sleep(0)  # work that is answered from the cache never yields, not even to Ctrl-C

        workers = [asyncio.create_task(worker()) for _ in range(max(at_once, 1))]
        try:
            await asyncio.gather(*workers)
        finally:
            for task in workers:
                task.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
        return [results[index] for index in range(len(results))]

    async def _cache_for(self, job: Job, given: Cache | None) -> Cache | None:
        if job.case.rubric.cache == "never":
            return given if given and given.is_recording else None
        return given or (await self.store() if self.caches else None)


def ask_once(target: Target, request: Request, parse: Callable[[Json], Result], **settings: Any) -> Result:
    """One call that is no part of a review. The settings are a `Caller`'s."""

    async def ask() -> Result:
        async with Session() as session:
            return await Caller(target, session, **settings).ask(request, parse)

    return run_to_end(ask)


def run_to_end(run: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
    """Runs async work for a caller that is not async, even inside a notebook or an async test."""
    if not _loop_is_running():
        return asyncio.run(run())
    from anyio.from_thread import start_blocking_portal

    with start_blocking_portal() as portal:  # a running loop can't be re-entered, so use another thread's
        result: Result = portal.call(run)
    return result


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _record(job: Job, findings: Findings, calls: list[Call]) -> Record:
    case, rubric, fit = job.case, job.case.rubric, job.fit
    if job.precedents:
        findings = findings.model_copy(update={"holds": (*findings.holds, *job.precedents.holds)})
    if fit:
        findings = with_calibration(fit.calibration, rubric, findings, fit.stale(job.panel, calls))
    return build_record(
        id=f"{id_prefix(rubric)}-0000",
        subject=job.subject,
        rubric=rubric,
        artifact=case.artifact,
        context={"input": case.input, "source": case.context, "reference": case.reference},
        findings=findings,
        calls=sorted(calls, key=lambda call: (get_args(Role).index(call.role), call.model)),
        stamp=Stamp(
            date=now(),
            jurat=this_release(),
            inputs=job.inputs,
            files=job.files,
            rubric=job.rubric,
            prompts=prompts_hash(),
            models=tuple(model_stamps(rubric, job.panel, calls)),
            reassess=rubric.cache == "never",
            given=job.given,
            row=job.row,
            calibration=fit.stamp if fit else None,
            precedents=job.precedents.stamp if job.precedents else None,
        ),
    )
