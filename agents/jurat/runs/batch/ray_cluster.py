"""Reviews on a Ray cluster. Workers call the models. The store and the records stay on this machine."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

from anyio.from_thread import start_blocking_portal

from jurat.common.config import Config
from jurat.common.errors import CallError, InputError
from jurat.engine.job import Job
from jurat.engine.panel import target_of
from jurat.engine.runner import Runner
from jurat.providers.cache import Cache
from jurat.providers.session import Session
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


class _Worker:
    """Ray calls it from many threads. Their reviews share one event loop, and so one limit for each provider."""

    def __init__(self, store: Any, workers: int) -> None:
        async def opened() -> Runner:
            return Runner(cache=False)

        self._store, self._workers, self._stack = store and _RemoteStore(store), workers, ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._runner = self._portal.call(opened)

    def review(self, job: Job) -> tuple[Record | None, str | None]:
        """The record, and why this worker can make no more calls, if it can't."""
        try:
            panel = job.panel.changed(self._with_own_key)
            panel.check_reachable()
            record = self._portal.call(partial(self._runner.run, replace(job, panel=panel), cache=self._store))
        except InputError as error:
            return None, f"on a Ray worker, {error}"
        return record, self._runner.session.halted

    def close(self) -> None:
        self._portal.call(self._runner.aclose)
        self._stack.close()

    def _with_own_key(self, target: Target) -> Target:
        share = {"base_url": target.base_url, "concurrency": max(target.endpoint.concurrency // self._workers, 1)}
        endpoints = {target.provider: target.endpoint.model_copy(update=share)}
        return target_of(target.name, Config(endpoints=endpoints, models={target.name: target.settings}))


class Cluster:
    def __init__(self, workers: list[Any], session: Session) -> None:
        self._load, self._session = dict.fromkeys(workers, 0), session

    async def review(self, job: Job) -> Record:
        """Raises `CallError` if the cluster gave no record."""
        await asyncio.to_thread(lambda: job.case.checks)  # they may look at files, which are on this machine
        keyless = job.panel.changed(lambda target: replace(target, api_key=""))  # Ray's channels are not private
        worker = min(self._load, key=self._load.__getitem__)
        self._load[worker] += 1
        try:
            asked = worker.review.remote(replace(job, panel=keyless))
            record, halted = await asyncio.wrap_future(asked.future())
        except _ray().exceptions.RayError as error:
            record, halted = None, f"Ray: {str(error).strip().splitlines()[-1]}"
        finally:
            self._load[worker] -= 1
        if halted:
            self._session.halt(halted)
        if not isinstance(record, Record):
            raise CallError(halted)
        return record


@asynccontextmanager
async def cluster(address: str, kept: Store | None, concurrency: int, session: Session) -> AsyncIterator[Cluster]:
    """A worker for each CPU, which divide each provider's limit among them."""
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
            yield Cluster(workers, session)
            ray.wait([worker.close.remote() for worker in workers], num_returns=count, timeout=10)
        finally:
            for started in filter(None, (*workers, store)):
                ray.kill(started)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    from unittest.mock import patch

    ray = _ray()
    if address.startswith("ray://"):
        raise InputError("With Ray Client the store would not be on this machine. Run Jurat on a node of the cluster.")
    if ray.is_initialized():  # the caller's own connection, which is theirs to close
        yield ray
        return
    own = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if address == "local" else {}
    try:
        # Even with reporting off, a new cluster's dashboard process asks cloud metadata servers where it is.
        with patch("ray._private.node.Node.start_api_server"):
            ray.init(address, log_to_driver=False, logging_level="ERROR", **own)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise InputError(f"No Ray cluster answers at {address}: {error}") from None
    try:
        yield ray
    finally:
        ray.shutdown()
