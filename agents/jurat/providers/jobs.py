"""The vendors' batch APIs. A review runs until it needs an answer that has not come, and is run again when it has."""

import json
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile
from typing import IO, Any, Protocol, cast

from jurat.base import digest
from jurat.providers.base import Json, ProviderError
from jurat.providers.session import Connection
from jurat.providers.store import Store

VENDORS = ("anthropic", "openai")
DISCOUNT = 0.5
MAX_REQUESTS, MAX_BYTES = 20_000, 40_000_000
"""In one job. Well under both vendors' limits, since a job is held in memory while it is sent."""

Results = AsyncIterator[tuple[str, Json | ProviderError]]


class JobApi(Protocol):
    async def submit(self, bodies: Mapping[str, Json]) -> str:
        """The new job's id. Each of these methods raises `ProviderError`, never an SDK's exception."""
        ...

    async def results(self, job: str) -> Results | None:
        """Each request's key with its response, in any order. None while the job runs."""
        ...


class Pending(Exception):
    """The review needs an answer that a job has yet to bring."""


class Jobs(ExitStack):
    """Which job holds each request and, once it has ended, the response. The store keeps both for a later run."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self.awaited: dict[str, Connection] = {}
        self._unsent: dict[str, tuple[Connection, IO[bytes]]] = {}
        self._queued: set[str] = set()
        store.run("CREATE TABLE IF NOT EXISTS deferred (key TEXT PRIMARY KEY, job TEXT NOT NULL, result TEXT)")
        store.run("CREATE INDEX IF NOT EXISTS deferred_by_job ON deferred (job)")

    def response(self, connection: Connection, key: str, body: Json) -> Any:
        for job, result in self.store.run("SELECT job, result FROM deferred WHERE key = ?", key):
            if result is None:
                self.awaited[job] = connection
                raise Pending
            if "failure" in (outcome := json.loads(result)):
                raise ProviderError(*outcome["failure"])
            return outcome["response"]
        if key not in self._queued:
            self._queued.add(key)
            if connection.target.name not in self._unsent:
                self._unsent[connection.target.name] = connection, self.enter_context(TemporaryFile())  # noqa: SIM115
            self._unsent[connection.target.name][1].write(json.dumps([key, body]).encode() + b"\n")
        raise Pending

    async def submit(self) -> None:
        """Send all that has been asked for since the last time, in a job for each model."""
        self._queued.clear()
        while self._unsent:
            connection, spool = self._unsent.popitem()[1]
            with spool, _redacted(connection):
                for bodies in _portions(spool):
                    job = await cast(JobApi, connection.provider).submit(bodies)
                    sql = "INSERT OR REPLACE INTO deferred SELECT value, ?, NULL FROM json_each(?)"
                    self.store.run(sql, job, json.dumps(list(bodies)))
                    self.awaited[job] = connection

    async def collect(self) -> None:
        """Fetch the results of the awaited jobs that have ended."""
        for job, connection in list(self.awaited.items()):
            rest = ProviderError("transient", f"the job {job} ended without an answer")
            try:
                if (results := await cast(JobApi, connection.provider).results(job)) is None:
                    continue
                async for key, result in results:
                    sql = "UPDATE deferred SET result = ? WHERE key = ? AND job = ?"
                    self.store.run(sql, _kept(connection, result), key, job)
            except ProviderError as error:
                if error.kind != "rejected":
                    with _redacted(connection):
                        raise
                rest = error  # the job failed as a whole, or is too old to be fetched
            sql = "UPDATE deferred SET result = ? WHERE job = ? AND result IS NULL"
            self.store.run(sql, _kept(connection, rest), job)
            del self.awaited[job]


class Deferring(Store):
    """One review's memory. It writes nothing until the review is whole, so that its record bills every call."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs, self._used, self._unwritten = jobs, list[str](), list[tuple[object, object]]()

    def get(self, request: object) -> Any:
        return self._jobs.store.get(request)

    def put(self, request: object, result: object) -> None:
        self._unwritten.append((request, result))

    def response(self, connection: Connection, body: Json, turn: object) -> Any:
        """`turn` tells apart the seats and the attempts that send the same body."""
        key = digest([connection.target.name, connection.target.base_url, body, turn])
        self._used.append(key)
        return self._jobs.response(connection, key, body)

    def finish(self) -> None:
        """Keep the valid answers, and forget the responses, so that a later run asks again about any that failed."""
        for request, result in self._unwritten:
            self._jobs.store.put(request, result)
        sql = "DELETE FROM deferred WHERE result IS NOT NULL AND key IN (SELECT value FROM json_each(?))"
        self._jobs.store.run(sql, json.dumps(self._used))


@contextmanager
def _redacted(connection: Connection) -> Iterator[None]:
    try:
        yield
    except ProviderError as error:
        raise ProviderError(error.kind, connection.target.redact(str(error))[:400]) from None


def _portions(spool: IO[bytes]) -> Iterator[dict[str, Json]]:
    bodies: dict[str, Json] = {}
    size = spool.seek(0)
    for line in spool:
        if bodies and (len(bodies) == MAX_REQUESTS or size + len(line) > MAX_BYTES):
            yield bodies
            bodies, size = {}, 0
        key, bodies[key] = json.loads(line)
        size += len(line)
    yield bodies


def _kept(connection: Connection, result: Json | ProviderError) -> str:
    outcome = {"failure": [result.kind, str(result)]} if isinstance(result, ProviderError) else {"response": result}
    return connection.target.redact(json.dumps(outcome))
