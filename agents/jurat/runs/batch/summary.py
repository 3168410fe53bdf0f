"""The portfolio: a line for each artifact of a batch, saved as JSON and as a page."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from statistics import mean
from typing import Literal, Self

from pydantic import Field

from jurat.common.base import Model, Number
from jurat.common.files import write_whole
from jurat.record.formats import to_json
from jurat.record.model import Record
from jurat.report import pages
from jurat.report.notices import shortfalls
from jurat.verdict.model import WORST_FIRST, Outcome, worst_exit_code


class Line(Model):
    name: str
    exit_code: int
    outcome: Outcome | Literal["bad_input"]
    status: str
    reason: str
    row: tuple[str, int] | None = None
    """The manifest and the line, if the artifact has no file of its own."""
    record: str | None = None
    """The path from the summary's folder. None if there is no verdict to record."""
    rubric: str | None = None
    rubric_hash: str | None = None
    overall: Number | None = None
    coverage: Number | None = None
    person_required: bool = False
    scores: dict[str, float] = Field(default_factory=dict)
    shortfalls: tuple[str, ...] = ()
    usd: float | None = 0
    """What the review cost, in whichever run. None where a price is unknown."""

    @classmethod
    def of(cls, name: str, record: Record, path: Path, summaries: Path) -> Self:
        waits = record.human_review.reasons if record.outcome in ("pass", "scored") else ()
        return cls(
            name=name,
            exit_code=record.exit_code,
            outcome=record.outcome,
            status=record.status,
            reason=next(iter((*waits, *record.reasons)), "")[:300],
            record=Path(os.path.relpath(path, summaries)).as_posix(),
            rubric=record.rubric.id,
            rubric_hash=record.stamp.rubric.hash,
            overall=record.overall,
            coverage=record.coverage,
            person_required=record.human_review.required,
            scores={c.id: float(c.score) for c in record.criteria if c.score is not None},
            shortfalls=tuple(c.id for c in shortfalls(record) if c.score is not None),
            usd=record.cost.usd,
        )

    @classmethod
    def bad(cls, name: str, reason: str) -> Self:
        return cls(name=name, exit_code=2, outcome="bad_input", status="BAD INPUT", reason=reason)

    @classmethod
    def unreached(cls, name: str, reason: str) -> Self:
        return cls(name=name, exit_code=3, outcome="unverified", status="UNVERIFIED", reason=reason)


@dataclass(frozen=True)
class Gap:
    """One criterion across the artifacts that have a score on it."""

    rubric: str
    criterion: str
    scored: int
    short: int
    mean: float


class Batch(Model):
    format_version: Literal[1] = 1
    date: str
    inputs: tuple[str, ...]
    selection: str
    """A hash of the names of all the artifacts, in every shard."""
    basis: str | None = None
    """For a shard, a hash of the text of all the artifacts, and of the panel and the options."""
    shard: tuple[int, int] = (1, 1)
    usd: float | None
    """What this run spent. None where a price is unknown."""
    requests: int
    resumed: int = 0
    """Artifacts whose records an earlier run had finished."""
    pending_jobs: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    items: tuple[Line, ...]
    saved: Path | None = Field(None, exclude=True)

    @property
    def exit_code(self) -> int:
        return worst_exit_code(line.exit_code for line in self.items) if self.items else 0

    @property
    def worst_first(self) -> list[Line]:
        return sorted(self.items, key=lambda line: (WORST_FIRST.index(line.exit_code), line.name))

    @property
    def outcomes(self) -> dict[str, int]:
        return dict(Counter(line.outcome for line in self.worst_first))

    @property
    def gaps(self) -> list[Gap]:
        """The criteria on which most artifacts fall short come first."""
        return sorted(_gaps(self.items), key=lambda gap: -Fraction(gap.short, gap.scored))

    def to_json(self) -> str:
        return to_json(self.model_dump(mode="json") | {"exit_code": self.exit_code, "outcomes": self.outcomes})

    def html(self) -> str:
        return pages.render("portfolio.html.j2", "jurat.runs.batch", batch=self)

    def save(self, path: Path) -> Self:
        write_whole(path.with_suffix(".html"), self.html().encode())
        write_whole(path, self.to_json().encode())
        return self.model_copy(update={"saved": path})


def _gaps(lines: Sequence[Line]) -> Iterator[Gap]:
    scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    for line in lines:
        for criterion, score in line.scores.items():
            scores[line.rubric or "", criterion].append(score)
    short = Counter((line.rubric or "", criterion) for line in lines for criterion in line.shortfalls)
    return (Gap(*key, len(found), short[key], mean(found)) for key, found in scores.items())
