"""One artifact of a batch."""

from dataclasses import dataclass, field
from typing import Any

from jurat.artifact.model import Input
from jurat.common.base import several
from jurat.common.errors import InputError
from jurat.engine.options import Options

MAX_ITEMS = 1_000_000


@dataclass(frozen=True)
class Item:
    name: str
    artifact: tuple[Input, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    """What its row adds to the batch's options."""
    problem: str = ""
    others: dict[str, str] = field(default_factory=dict)
    """Its row's short cells that mean nothing to Jurat."""
    row: tuple[str, int] | None = None
    """The manifest and the line, if it has no file of its own."""

    def with_options(self, shared: Options) -> Options:
        """Authors and context add up, since leaving either out could wrong the review. The rest is replaced."""
        merged: Any = {**shared, **self.options}
        for name in ("author", "context"):
            merged[name] = [*several(shared.get(name)), *several(self.options.get(name))]
        merged["context"] = merged["context"] or (None if shared.get("context") is None else [])
        return merged  # type: ignore[no-any-return]


def check_count(count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(f"The batch is past the limit of {MAX_ITEMS:,} artifacts")
