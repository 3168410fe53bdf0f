"""What came of a fixture."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from jurat.providers.ledger import Call
from jurat.record.model import Record
from jurat.suite.expectation import Expectation, Miss

State = Literal["passed", "failed", "stale", "error", "invalid"]


@dataclass(frozen=True)
class Run:
    """One review, of a fixture's one or more."""

    record: Record
    misses: tuple[Miss, ...]
    key: str
    """Equal for a recorded review and every replay of it, so that it is counted once."""


@dataclass(frozen=True)
class Result:
    name: str
    """The fixture's file, from the working folder."""
    state: State
    """Only `passed` and `failed` say anything about the artifact."""
    problem: str = ""
    """Why it is stale, in error or invalid."""
    runs: tuple[Run, ...] = ()
    expected: Expectation | None = None
    note: str = ""
    calls: tuple[Call, ...] = ()
    """Those that were paid for, a subject model's among them."""
    seconds: float = 0.0

    @property
    def records(self) -> list[Record]:
        return [run.record for run in self.runs]

    @property
    def judged(self) -> bool:
        return self.state in ("passed", "failed")

    @property
    def met(self) -> int:
        return sum(not run.misses for run in self.runs)

    @property
    def flips(self) -> int:
        """How many runs gave a status other than the commonest."""
        return len(self.runs) - max(Counter(record.status for record in self.records).values(), default=0)

    @property
    def flip_rate(self) -> float | None:
        return self.flips / len(self.runs) if self.judged and len(self.runs) > 1 else None
