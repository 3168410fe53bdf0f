"""A verdict, with every step that led to it."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, Self

from jurat.common.base import Model, Number, show
from jurat.rubric.model import Severity
from jurat.verdict.consensus import State
from jurat.verdict.findings import Challenge, Confidence, DefectSeverity, Place, Vote

Outcome = Literal["pass", "conditional", "fail", "scored", "diverged", "unverified"]
DefectState = Literal["confirmed", "disputed", "dismissed"]
WORST_FIRST = (2, 3, 1, 4, 0)
"""Exit codes."""


class Ruling(Model):
    challenge: Challenge
    effect: Literal["adopted", "opened", "dismissed"]
    rule: str


class CriterionVerdict(Model):
    id: str
    state: State
    score: Number | None
    """Set only in the state `scored`."""
    range: tuple[Number, Number] | None
    """The worst and best score of an `open` criterion."""
    note: str
    """Why it has no score."""
    confidence: Confidence | None
    challenges: tuple[Ruling, ...]
    calibrated: Number | None = None
    """What a calibration puts in place of `score` in the roll-up. Gates and vetoes never see it."""

    @property
    def possible_scores(self) -> tuple[Fraction, ...]:
        """Its one score, or the two ends of an open range with the worst first, or none."""
        return self.range or (() if self.score is None else (self.score,))

    @property
    def score_at_worst(self) -> Fraction | None:
        """Its score or, while it is open, the worst of its range, as the roll-up counts it."""
        return self.range[0] if self.range else self.score


class DimensionVerdict(Model):
    id: str
    score: Number | None
    weak: bool


class GateVerdict(Model):
    criterion: str
    severity: Severity | Literal["veto"]
    result: Literal["pass", "fail", "open", "na", "unverified"]


class RowVerdict(Model):
    question: str
    row: str
    probability: float
    """That the row deserves the flag, by the judge that thinks it likeliest."""
    flagged: bool
    uncertain: bool


class RowSeatVerdict(Model):
    id: str
    vote: Literal["APPROVE", "REQUEST_CHANGES", "REJECT"]
    basis: str


class Defect(Model):
    id: str
    """From its criterion and its words, so that it survives edits elsewhere."""
    criterion: str
    state: DefectState
    severity: DefectSeverity
    what: str
    fix: str
    places: tuple[Place, ...]
    """Empty where something required is absent."""
    conflicts_with: tuple[Place, ...]
    raised_by: tuple[str, ...]
    votes: dict[str, Vote]
    """By seat."""
    note: str = ""
    """Why it is disputed or dismissed."""

    @property
    def is_confirmed_major(self) -> bool:
        return self.state == "confirmed" and self.severity == "major"


class HumanReview(Model):
    required: bool
    reasons: tuple[str, ...]


class Raw(Model):
    """The verdict without the calibration."""

    status: str
    overall: Number | None


class Verdict(Model):
    outcome: Outcome
    status: str
    reasons: tuple[str, ...]
    overall: Number | None
    """Over the criteria that have a score, with open ones at their worst."""
    coverage: Number
    """From 0 to 1."""
    confidence: Confidence | None
    human_review: HumanReview
    status_before_challenges: str
    gates: tuple[GateVerdict, ...]
    dimensions: tuple[DimensionVerdict, ...]
    criteria: tuple[CriterionVerdict, ...]
    defects: tuple[Defect, ...] = ()
    """Worst first."""
    rows: tuple[RowVerdict, ...] = ()
    """The rows that are flagged or in doubt."""
    row_seats: tuple[RowSeatVerdict, ...] = ()
    raw: Raw | None = None
    """Set only in a calibrated review."""

    def __repr__(self) -> str:
        overall = None if self.overall is None else show(self.overall)
        return (
            f"{type(self).__name__}(outcome={self.outcome!r}, status={self.status!r}, overall={overall}, "
            f"exit_code={self.exit_code}, criteria={len(self.criteria)}, defects={len(self.defects)})"
        )

    __str__ = __repr__

    @property
    def exit_code(self) -> int:
        """0 only for a pass, or a plain score, that needs no person."""
        if self.outcome in ("pass", "scored") and not self.human_review.required:
            return 0
        return {"fail": 1, "unverified": 3}.get(self.outcome, 4)

    def with_reasons_for_a_person(self, reasons: Iterable[str]) -> Self:
        """A person is required if there are any."""
        listed = tuple(reasons)
        return self.model_copy(update={"human_review": HumanReview(required=bool(listed), reasons=listed)})


def worst_exit_code(codes: Iterable[int]) -> int:
    """With none it is unverified, since an empty list approves nothing."""
    return min(codes, key=WORST_FIRST.index, default=3)
