"""The vendors' batch APIs. A review runs until it needs an answer that has not come, and is run again when it has."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO, Any, Protocol, cast

from jurat.common.base import Json, digest
from jurat.providers.adapters.base import MALFORMED, REST, Adapter, Results
from jurat.providers.base import ProviderError, Request
from jurat.providers.budget import Account, OverBudget, RequestPrice, Reservation
from jurat.providers.cache import Cache
from jurat.providers.limits import MAX_WAIT
from jurat.providers.store import Store, pack, unpack

DISCOUNT = 0.5
MAX_REQUESTS, MAX_BYTES = 20_000, 40_000_000
"""In one job. Well under both vendors' limits, since a job is held in memory while it is sent."""
MOST_SUBMISSIONS = 6
KEPT_DAYS = 29
"""After this a vendor may have deleted a job's results."""


class BatchApi(Protocol):
    async def submit(self, bodies: Mapping[str, Json]) -> str:
        """The new job's id. Each of these methods raises `ProviderError`, never an SDK's exception."""
        ...

    async def results(self, job: str) -> Results | None:
        """None while the job runs."""
        ...


class Pending(Exception):
    """The review needs an answer that a job has yet to bring."""


class BatchJobs(ExitStack):
    """Which job holds each request and, once it has ended, the response. The store keeps both for a later run."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self.awaited: dict[str, Adapter] = {}
        self._unsent: dict[str, tuple[Adapter, IO[bytes]]] = {}
        self._queued: set[str] = set()
        self._reserved: dict[str, tuple[Account, Reservation, RequestPrice]] = {}
        self._charged: set[str] = set()
        self.spent: set[str] = set()
        """Responses to forget when the round ends. Until then, an identical artifact may be reading them."""
        self.callback(self._forget)
        self._room: dict[str, int] = {}
        """How many requests a model may have queued, once its vendor has refused more."""
        store.run("CREATE TABLE IF NOT EXISTS deferred (key TEXT PRIMARY KEY, job TEXT, sent REAL, result TEXT)")
        store.run("CREATE INDEX IF NOT EXISTS deferred_by_job ON deferred (job)")

    def response(self, adapter: Adapter, key: str, request: Request, account: Account | None) -> Any:
        """Raises `Pending` until a job has brought it."""
        rows = self.store.run("SELECT job, CAST(result AS BLOB) FROM deferred WHERE key = ?", key)
        if not rows:
            self._queue(adapter, key, request, account)
            raise Pending
        ((job, result),) = rows
        if result is None:
            self.awaited[job] = adapter
            with suppress(OverBudget):  # an earlier run has sent it, whatever it costs
                self._reserve(adapter, key, request, account)
            raise Pending
        response = self._unpacked(result)
        if account and key not in self._charged:
            self._charged.add(key)
            _charge(account, None, RequestPrice.of(adapter.target, request, DISCOUNT), adapter, response)
        return response

    def _queue(self, adapter: Adapter, key: str, request: Request, account: Account | None) -> None:
        if key in self._queued or not (affordable := self._reserve(adapter, key, request, account)):
            return
        self._queued.add(key)
        if adapter.target.name not in self._unsent:
            self._unsent[adapter.target.name] = adapter, self.enter_context(TemporaryFile())  # noqa: SIM115
        _, spool = self._unsent[adapter.target.name]
        spool.write(json.dumps([key, _body(adapter, affordable)]).encode() + b"\n")

    def _unpacked(self, result: bytes) -> Any:
        """The stored response. A stored failure is raised."""
        if not (outcome := unpack(result)):
            raise ProviderError("transient", "its stored response is damaged")
        if "response" in outcome:
            return outcome["response"]
        kind, message = outcome["failure"]
        if kind == "fatal":  # it stops this run, and the next must ask afresh
            self.store.run("DELETE FROM deferred WHERE result LIKE ?", '{"failure": ["fatal"%')
        raise ProviderError(kind, message)

    def _reserve(self, adapter: Adapter, key: str, request: Request, account: Account | None) -> Request | None:
        """The request as it can be afforded, or None if it must wait for a later round."""
        if not account or key in self._reserved:
            return request
        quote = RequestPrice.of(adapter.target, request, DISCOUNT)
        if not (reservation := account.reserve(quote)):
            return None
        self._reserved[key] = account, reservation, quote
        return replace(request, max_output=reservation.max_output)

    async def submit(self) -> None:
        """Send all that has been asked for since the last time, in jobs of one model each."""
        self._forget()
        self._queued.clear()
        while self._unsent:
            name, (adapter, spool) = self._unsent.popitem()
            with spool, _redacted(adapter):
                for bodies in _portions(spool, self._room.get(name, MAX_REQUESTS)):
                    if name in self._room and adapter in self.awaited.values():
                        break  # the rest are asked for again in the next round
                    job = await _patiently(cast(BatchApi, adapter).submit, bodies)
                    sql = "INSERT OR REPLACE INTO deferred SELECT value, ?, julianday(), NULL FROM json_each(?)"
                    self.store.run(sql, job, json.dumps(list(bodies)))
                    self.awaited[job] = adapter

    async def collect(self) -> None:
        """Fetch the results of the awaited jobs that have ended. One that can't be fetched is kept: it is paid for."""
        for job, adapter in list(self.awaited.items()):
            ((size, days),) = self.store.run("SELECT count(), julianday() - min(sent) FROM deferred WHERE job = ?", job)
            with _redacted(adapter):
                try:
                    rest = await self._fetch(job, adapter)
                except ProviderError as error:
                    if error.kind != "rejected" or (days or 0) < KEPT_DAYS:
                        raise
                    rest = error
            if rest and rest.kind == "throttled" and size > 1:
                self._room[adapter.target.name] = size // 2
                self.store.run("DELETE FROM deferred WHERE job = ? AND result IS NULL", job)
            elif rest:
                sql = "UPDATE deferred SET result = ? WHERE job = ? AND result IS NULL"
                self.store.run(sql, _kept(adapter, rest), job)
            if rest:
                del self.awaited[job]
        while self._reserved and not self.awaited:  # these brought no response, and are not billed
            account, reservation, _ = self._reserved.popitem()[1]
            account.budget.settle(reservation, 0)

    def _forget(self) -> None:
        sql = "DELETE FROM deferred WHERE result IS NOT NULL AND key IN (SELECT value FROM json_each(?))"
        self.store.run(sql, json.dumps(list(self.spent)))
        self.spent.clear()

    async def _fetch(self, job: str, adapter: Adapter) -> ProviderError | None:
        """Why any request that has no result has none, or None if the job is still running."""
        if (results := await cast(BatchApi, adapter).results(job)) is None:
            return None
        rest = ProviderError("transient", f"the job {job} ended without an answer")
        async for key, result in results:
            if key == REST and isinstance(result, ProviderError):
                rest = result
            else:
                sql = "UPDATE deferred SET result = ? WHERE key = ? AND job = ?"
                self.store.run(sql, _kept(adapter, result), key, job)
                if key in self._reserved and not isinstance(result, ProviderError):
                    self._charged.add(key)
                    _charge(*self._reserved.pop(key), adapter, result)
        return rest


class DeferringCache(Cache):
    """One review's cache. It writes nothing until the review is whole, so that its record bills every call."""

    def __init__(self, jobs: BatchJobs) -> None:
        self._jobs, self._used, self._unwritten = jobs, list[str](), list[tuple[object, object]]()
        self.queue = self

    def get(self, request: object) -> Any:
        return self._jobs.store.get(request)

    def put(self, request: object, result: object) -> None:
        self._unwritten.append((request, result))

    def response(self, adapter: Adapter, request: Request, turn: object, account: Account | None) -> Any:
        self._used.append(key := _key(adapter, request, turn))
        return self._jobs.response(adapter, key, request, account)

    def is_billed(self, adapter: Adapter, request: Request, turn: object) -> bool:
        return _key(adapter, request, turn) in self._jobs.spent

    def finish(self) -> None:
        """Keep the valid answers, and forget the responses, so that a later run asks again about any that failed."""
        for request, result in self._unwritten:
            self._jobs.store.put(request, result)
        self._jobs.spent.update(self._used)


def _key(adapter: Adapter, request: Request, turn: object) -> str:
    """`turn` tells apart the seats and the attempts that send the same body."""
    return digest([adapter.target.name, adapter.target.base_url, _body(adapter, request), turn])


def _body(adapter: Adapter, request: Request) -> Json:
    """The passes are hours apart, so a cached prefix would never be read."""
    return adapter.body(replace(request, cache=False, cache_head=False))


def _charge(
    account: Account, reservation: Reservation | None, quote: RequestPrice, adapter: Adapter, response: Json
) -> None:
    try:
        account.settle(reservation, quote, adapter.reply(response))
    except MALFORMED:  # the review will report it
        account.budget.settle(reservation, reservation.usd if reservation else 0)


def _portions(spool: IO[bytes], most: int) -> Iterator[dict[str, Json]]:
    bodies: dict[str, Json] = {}
    size = spool.seek(0)
    for line in spool:
        if bodies and (len(bodies) == most or size + len(line) > MAX_BYTES):
            yield bodies
            bodies, size = {}, 0
        key, bodies[key] = json.loads(line)
        size += len(line)
    yield bodies


def _kept(adapter: Adapter, result: Json | ProviderError) -> str:
    outcome = {"failure": [result.kind, str(result)]} if isinstance(result, ProviderError) else {"response": result}
    return pack(adapter.target.redact(json.dumps(outcome)))


async def _patiently(submit: Callable[[Mapping[str, Json]], Awaitable[str]], bodies: Mapping[str, Json]) -> str:
    """Only a throttled submission is sent again: after any other failure, the job may exist."""
    for attempt in range(1, MOST_SUBMISSIONS):
        try:
            return await submit(bodies)
        except ProviderError as error:
            if error.kind != "throttled" or (error.retry_after or 0) > MAX_WAIT:
                raise
            await asyncio.sleep(2**attempt if error.retry_after is None else error.retry_after)
    return await submit(bodies)


@contextmanager
def _redacted(adapter: Adapter) -> Iterator[None]:
    try:
        yield
    except ProviderError as error:
        raise ProviderError(error.kind, adapter.target.redact(str(error))[:400]) from None
