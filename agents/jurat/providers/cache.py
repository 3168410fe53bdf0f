"""Where a call's answer may already be: in the store, in a batch job, or in a recording."""

from abc import ABC, abstractmethod
from dataclasses import asdict, replace
from typing import Any, Protocol

from jurat.common.base import Json, digest
from jurat.providers.adapter import Adapter
from jurat.providers.base import Reply, Request
from jurat.providers.targets import Target


class Digest(str):
    """A key that is hashed already."""


def call_key(target: Target, request: Request) -> Digest:
    """The hash of all that makes one call differ from another."""
    prefix = [part if isinstance(part, str) else [part.sha256] for part in request.prefix]
    where = [target.name, target.base_url, target.settings.bearing_on_answers(), request.seat, request.repeat]
    return Digest(digest([*where, request.system, prefix, request.task, request.schema]))


class JobQueue(Protocol):
    def response(self, adapter: Adapter, body: Json, turn: object) -> Any:
        """What a batch job brought for this body. Raises until it has come."""
        ...


class Cache(ABC):
    is_recording = False
    """A recording is used even where a rubric says that no answer may be reused."""
    queue: JobQueue | None = None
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

    def keep(self, target: Target, request: Request, reply: Reply) -> None:
        """Called only with a reply that was valid."""
        self.put(call_key(target, request), asdict(replace(reply, usage=None)))
