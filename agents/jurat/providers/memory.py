"""Where a call's answer may already be: in the store, or in a recording."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from jurat.common.base import digest
from jurat.providers.base import Reply, Request
from jurat.providers.ledger import Role
from jurat.providers.targets import Target


class Digest(str):
    """A key that is hashed already."""


@dataclass(frozen=True)
class Asking:
    """All that makes one call differ from another."""

    role: Role
    target: Target
    request: Request
    seat: int = 0
    """Tells apart seats that send the same request to the same model."""
    repeat: int = 0
    """Tells apart whole reviews that are repeated on purpose."""

    @cached_property
    def key(self) -> Digest:
        target, request = self.target, self.request
        prefix = [part if isinstance(part, str) else [part.sha256] for part in request.prefix]
        where = [target.name, target.base_url, target.settings.bearing_on_answers(), self.seat, self.repeat]
        return Digest(digest([*where, request.system, prefix, request.task, request.schema]))


class Memory(Protocol):
    def recall(self, asking: Asking) -> Reply | None:
        """None lets the call go ahead. A `CallError` forbids it."""
        ...

    def keep(self, asking: Asking, reply: Reply) -> None:
        """Called only with a reply that was valid."""
        ...
