"""What a batch keeps about each artifact: enough to count, gate and compare without opening its record."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from sys import intern
from typing import Any, Literal, Self

from jurat.artifact.dataset.criteria import EMPTY_CHECK, own_criteria_in
from jurat.common.base import Number
from jurat.record.model import Record
from jurat.report.notices import shortfalls
from jurat.verdict.model import Defect, Outcome

KEPT_DEFECTS = 3
DECISIVE_FIRST = (2, 1, 3, 4, 0)
"""Exit codes. A gate that has failed whatever the undecided rows do outranks one that waits for them."""
_LONGEST_TEXT = 300
_SEVERITIES = ("veto", "critical", "major")


@dataclass(frozen=True, slots=True)
class BriefDefect:
    criterion: str
    severity: str
    what: str
    quote: str = ""

    @classmethod
    def of(cls, defect: Defect) -> Self:
        quote = defect.places[0].text[:_LONGEST_TEXT] if defect.places else ""
        return cls(intern(defect.criterion), intern(defect.severity), defect.what[:_LONGEST_TEXT], quote)


_EMPTY = BriefDefect(EMPTY_CHECK.id, "major", "The output is empty.")


@dataclass(frozen=True, slots=True, kw_only=True)
class ItemResult:
    """A plain class with slots, since a batch holds up to a million."""

    name: str
    exit_code: int
    outcome: Outcome | Literal["bad_input"]
    status: str
    reason: str
    key: str | None = None
    """What pairs a row that has no id with its like in another batch: a hash of its task."""
    row: tuple[str, int] | None = None
    """The data set and the line, if the artifact has no file of its own."""
    record: str | None = None
    """The path from the summary's folder. None if there is no verdict to record."""
    record_id: str | None = None
    """With `text`, it tells this review from a later one that took its file."""
    text: str | None = None
    """A hash of the artifact."""
    rubric: str | None = None
    rubric_hash: str | None = None
    """None where the row had a hand in its rubric, as by having no reference."""
    overall: Number | None = None
    merit: float | None = None
    """`overall` from 0 for the worst to 1 for the best."""
    coverage: Number | None = None
    person_required: bool = False
    tripped: str | None = None
    """The gravest gate that failed: `veto`, `critical` or `major`."""
    scores: dict[str, float] = field(default_factory=dict)
    shortfalls: tuple[str, ...] = ()
    unscored: tuple[str, ...] = ()
    """The criteria that apply and have no score."""
    defects: tuple[BriefDefect, ...] = ()
    """The worst few that the panel confirmed."""
    columns: dict[str, Any] = field(default_factory=dict)
    """The row's other columns."""
    usd: float | None = 0
    """What the review cost, in whichever run. None where a price is unknown."""

    @classmethod
    def of(cls, name: str, record: Record, path: Path, summaries: Path) -> Self:
        waits = record.human_review.reasons if record.outcome in ("pass", "scored") else ()
        failed = {gate.severity for gate in record.gates if gate.result == "fail"}
        confirmed = [defect for defect in record.defects if defect.state == "confirmed"]
        is_empty = any(check.id == EMPTY_CHECK.id for check in record.rubric.checks)
        row_shaped_it = is_empty or own_criteria_in(record.rubric) or (record.stamp.row and record.stamp.rubric.skip)
        reason = "the output is empty" if is_empty else next(iter((*waits, *record.reasons)), "")
        return cls(
            name=name,
            exit_code=record.exit_code,
            outcome=record.outcome,
            status=intern(record.status),
            reason=reason[:_LONGEST_TEXT],
            record=Path(os.path.relpath(path, summaries)).as_posix(),
            record_id=record.id,
            text=text_hash(record),
            rubric=intern(record.rubric.id),
            rubric_hash=None if row_shaped_it else intern(record.stamp.rubric.hash),
            overall=record.overall,
            merit=_merit(record),
            coverage=record.coverage,
            person_required=record.human_review.required,
            tripped=next((severity for severity in _SEVERITIES if severity in failed), None),
            scores={intern(c.id): float(c.score) for c in record.criteria if c.score is not None},
            shortfalls=tuple(intern(c.id) for c in shortfalls(record) if c.score is not None),
            unscored=tuple(intern(c.id) for c in record.criteria if c.state not in ("scored", "na")),
            defects=(_EMPTY,) if is_empty else tuple(map(BriefDefect.of, confirmed[:KEPT_DEFECTS])),
            usd=record.cost.usd,
        )

    @classmethod
    def bad(cls, name: str, reason: str) -> Self:
        return cls(name=name, exit_code=2, outcome="bad_input", status="BAD INPUT", reason=reason)

    @classmethod
    def unreached(cls, name: str, reason: str) -> Self:
        return cls(name=name, exit_code=3, outcome="unverified", status="UNVERIFIED", reason=reason)

    @property
    def passed(self) -> bool:
        """With no person required."""
        return self.exit_code == 0

    @property
    def why(self) -> str:
        """Its worst defect if it failed on one, and otherwise its reason."""
        return self.defects[0].what if self.defects and self.exit_code == 1 else self.reason

    @property
    def criteria(self) -> list[str]:
        return [*self.scores, *self.unscored]

    def exit_code_on(self, criterion: str) -> int | None:
        """As `exit_code`, for one criterion. None where it does not apply. A row with no record has them all open."""
        if self.record is None or self.exit_code == 3:
            return self.exit_code if self.record is None or criterion in self.criteria else None
        if criterion in self.unscored:
            return 1 if self.exit_code == 1 and not self.scores else 4  # it failed before any judge saw it
        if criterion not in self.scores:
            return None
        if criterion in self.shortfalls:
            return 1
        return 4 if self.person_required and self.exit_code == 4 else 0

    @property
    def sort_key(self) -> tuple[int, int, float, int, tuple[str, int], str]:
        """Sorts the worst first: bad input, then failures by their gate and score, then the undecided.

        Rows that are as bad as each other keep the order of their data set.
        """
        gate = (*_SEVERITIES, None).index(self.tripped)
        major = sum(defect.severity == "major" for defect in self.defects)
        return DECISIVE_FIRST.index(self.exit_code), gate, self.merit or 0, -major, self.row or ("", 0), self.name


def text_hash(record: Record) -> str:
    return "".join(file.blob[:12] for file in record.stamp.artifact_files[:4])


def _merit(record: Record) -> float | None:
    if record.overall is None:
        return None
    total = record.rubric.total_weight if record.rubric.aggregation == "sum" else 1
    return float(record.rubric.scale.merit(record.overall / total))
