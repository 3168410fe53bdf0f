"""Where a call's answer may already be: in the store, in a batch job, or in a recording."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict, replace
from typing import Any, Protocol

from jurat.common.base import digest
from jurat.providers.adapters.base import Adapter
from jurat.providers.base import Reply, Request
from jurat.providers.budget import Account
from jurat.providers.targets import Target


class Digest(str):
    """A key that is hashed already."""


def call_key(target: Target, request: Request) -> Digest:
    """The hash of all that makes one call differ from another."""
    prefix = [part if isinstance(part, str) else [part.sha256] for part in request.prefix]
    where = [target.name, target.base_url, target.settings.bearing_on_answers(), request.seat, request.repeat]
    return Digest(digest([*where, request.system, prefix, request.task, request.schema]))


class BatchQueue(Protocol):
    def response(self, adapter: Adapter, request: Request, turn: object, account: Account | None) -> Any:
        """What a batch job brought for this request. Raises until it has come."""
        ...

    def is_billed(self, adapter: Adapter, request: Request, turn: object) -> bool:
        """Whether another review has counted that response already."""
        ...


class Cache(ABC):
    is_recording = False
    """A recording is used even where a rubric says that no answer may be reused."""
    queue: BatchQueue | None = None
    """Where requests go, in place of the network, when a batch API answers them."""

    @abstractmethod
    def get(self, request: object) -> Any:
        """What was put for exactly this request (any JSON data), or None."""

    @abstractmethod
    def put(self, request: object, result: object) -> None: ...

    def recall(self, target: Target, request: Request) -> Reply | None:
        """None lets the call go ahead. A `CallError` forbids it."""
        kept = self.get(call_key(target, request))
        return Reply(**kept) if kept else None

    @asynccontextmanager
    async def claim(self, target: Target, request: Request) -> AsyncIterator[Reply | None]:
        """The kept reply. With None, the call is this block's to make."""
        yield self.recall(target, request)

    def keep(self, target: Target, request: Request, reply: Reply) -> None:
        """Called only with a reply that was valid."""
        self.put(call_key(target, request), asdict(replace(reply, usage=None)))
