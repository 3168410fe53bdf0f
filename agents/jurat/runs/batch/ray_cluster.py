"""Reviews on a Ray cluster. Workers call the models. The store and the records stay on this machine."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any

from anyio.from_thread import start_blocking_portal

from jurat.common.config import Config
from jurat.common.errors import CallError, InputError
from jurat.engine.job import Job
from jurat.engine.panel import target_of
from jurat.engine.plan import make_plan
from jurat.engine.progress import Event, Progress
from jurat.engine.runner import Runner
from jurat.providers import prices
from jurat.providers.base import Call, Usage
from jurat.providers.budget import Budget, OverBudget
from jurat.providers.cache import Cache
from jurat.providers.store import Store
from jurat.providers.targets import Target
from jurat.record.model import Record

START_SECONDS = 120


def _ray() -> Any:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        return import_module("ray")
    except ImportError:
        raise InputError("--ray needs the extra `ray`: install jurat[ray]") from None


class _RemoteStore(Cache):
    def __init__(self, actor: Any) -> None:
        self._actor, self._wait = actor, _ray().get

    def get(self, request: object) -> Any:
        return self._wait(self._actor.get.remote(request))

    def put(self, request: object, result: object) -> None:
        self._wait(self._actor.put.remote(request, result))


@dataclass(frozen=True)
class _Outcome:
    record: Record | None
    calls: list[Call]
    usd: float
    """What counts against the spend cap."""
    halted: str | None
    """Why the worker can make no more calls, if it can't."""


class _Worker:
    """Ray calls it from many threads. Their reviews share one event loop, and so one limit for each provider."""

    def __init__(self, store: Any, workers: int) -> None:
        async def opened() -> Runner:
            return Runner(cache=False)

        self._store, self._workers, self._stack = store and _RemoteStore(store), workers, ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._runner = self._portal.call(opened)

    def review(self, job: Job, max_usd: float | None) -> _Outcome:
        events, budget = list[Event](), None if max_usd is None else Budget(max_usd)
        record, problem = None, None
        try:
            job = replace(job, panel=job.panel.changed(self._with_own_key))
            job.panel.check_reachable()
            with suppress(OverBudget):
                record = self._portal.call(
                    partial(self._runner.run, job, events.append, cache=self._store, budget=budget)
                )
        except InputError as error:
            problem = f"on a Ray worker, {error}"
        calls = [event for event in events if isinstance(event, Call)]
        return _Outcome(record, calls, budget.used if budget else 0, problem or self._runner.session.halted)

    def close(self) -> None:
        self._portal.call(self._runner.aclose)
        self._stack.close()

    def _with_own_key(self, target: Target) -> Target:
        share = {"base_url": target.base_url, "concurrency": max(target.endpoint.concurrency // self._workers, 1)}
        endpoints = {target.provider: target.endpoint.model_copy(update=share)}
        return target_of(target.name, Config(endpoints=endpoints, models={target.name: target.settings}))


class Cluster:
    def __init__(self, workers: list[Any], runner: Runner, store: Store | None) -> None:
        self._load, self._runner, self._store = dict.fromkeys(workers, 0), runner, store

    async def review(self, job: Job, key: str, progress: Progress) -> Record:
        """Raises `CallError` if there is no record. Of two batches, only one at a time reviews a job with this key."""
        await asyncio.to_thread(lambda: job.case.checks)  # they may look at files, which are on this machine
        async with self._store.exclusive(f"review {key}") if self._store else nullcontext():
            outcome = await self._within(self._runner.budget, job) if self._runner.budget else await self._send(job)
        for call in outcome.calls:
            progress(call)
        if outcome.halted:
            self._runner.session.halt(outcome.halted)
        if not outcome.record:
            raise CallError(outcome.halted or "")
        return outcome.record

    async def _within(self, budget: Budget, job: Job) -> _Outcome:
        """A worker can't ask before each call, so it gets a cap of its own, which is set aside here."""
        plan = make_plan(job)
        longest = (prices.cost(member, Usage(output=prices.output_cap(member))) for member in job.panel.members)
        most_usd = 4 * (plan.usd or 0) + plan.calls * max(usd or 0 for usd in longest)
        with budget.account(plan.calls) as account:
            reservation = await account.wait_for(partial(account.reserve_whole, most_usd))
            outcome = await self._send(job, reservation.usd)
            budget.settle(reservation, outcome.usd)
            if outcome.record:
                account.close(outcome.calls)
            elif outcome.calls and not outcome.halted:  # even this much did not buy a review
                budget.dearest_review = max(budget.dearest_review or 0, reservation.usd)
        return outcome

    async def _send(self, job: Job, max_usd: float | None = None) -> _Outcome:
        keyless = job.panel.changed(lambda target: replace(target, api_key=""))  # Ray's channels are not private
        worker = min(self._load, key=self._load.__getitem__)
        self._load[worker] += 1
        try:
            asked = worker.review.remote(replace(job, panel=keyless), max_usd)
            outcome: _Outcome = await asyncio.wrap_future(asked.future())
        except _ray().exceptions.RayError as error:
            outcome = _Outcome(None, [], max_usd or 0, f"Ray: {str(error).strip().splitlines()[-1]}")
        finally:
            self._load[worker] -= 1
        return outcome


@asynccontextmanager
async def cluster(address: str, runner: Runner, concurrency: int) -> AsyncIterator[Cluster]:
    """A worker for each CPU, which divide each provider's limit among them."""
    kept = await runner.store() if runner.caches else None
    with _connected(address) as ray:
        here = import_module("ray.util.scheduling_strategies").NodeAffinitySchedulingStrategy(
            ray.get_runtime_context().get_node_id(), soft=False
        )
        keeper = ray.remote(Store).options(num_cpus=0, scheduling_strategy=here)
        store = kept and keeper.remote(kept.folder.resolve(), refresh=kept.refresh)
        count = max(min(int(ray.available_resources().get("CPU", 0)), concurrency), 1)
        # A worker that is lost starts again, and finds its finished calls in the store.
        actor = ray.remote(_Worker).options(
            num_cpus=1, max_concurrency=2 * concurrency, max_restarts=3, max_task_retries=3
        )
        workers = [actor.remote(store, count) for _ in range(count)]
        try:
            try:
                ray.get([worker.__ray_ready__.remote() for worker in workers], timeout=START_SECONDS)
            except ray.exceptions.RayError as error:
                cause = str(error).strip().splitlines()[-1]
                raise InputError(f"Ray's workers did not start. Each needs a free CPU, and Jurat: {cause}") from None
            yield Cluster(workers, runner, kept)
            ray.wait([worker.close.remote() for worker in workers], num_returns=count, timeout=10)
        finally:
            for started in filter(None, (*workers, store)):
                ray.kill(started)


@contextmanager
def _no_dashboard() -> Iterator[None]:
    """Whatever its settings, a new cluster starts a dashboard process, which asks cloud metadata servers where it is.

    Ray has no public way to prevent that, so its version is pinned, and a test watches this private method.
    """
    node = import_module("ray._private.node").Node
    if not (start := getattr(node, "start_api_server", None)):
        raise InputError("This version of Ray is not supported: install jurat[ray], which names one that is")
    node.start_api_server = lambda *args, **options: None
    try:
        yield
    finally:
        node.start_api_server = start


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    ray = _ray()
    if address.startswith("ray://"):
        raise InputError("With Ray Client the store would not be on this machine. Run Jurat on a node of the cluster.")
    if ray.is_initialized():  # the caller's own connection, which is theirs to close
        yield ray
        return
    own = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if address == "local" else {}
    try:
        with _no_dashboard():
            ray.init(address, log_to_driver=False, logging_level="ERROR", **own)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise InputError(f"No Ray cluster answers at {address}: {error}") from None
    try:
        yield ray
    finally:
        ray.shutdown()
