"""Where a call's answer may already be: in the store, or in a recording."""

from dataclasses import dataclass
from typing import Protocol

from jurat.providers.base import Reply, Request
from jurat.providers.ledger import Role
from jurat.providers.targets import Target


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


class Memory(Protocol):
    def recall(self, asking: Asking) -> Reply | None:
        """None lets the call go ahead. A `CallError` forbids it."""
        ...

    def keep(self, asking: Asking, reply: Reply) -> None:
        """Called only with a reply that was valid."""
        ...
