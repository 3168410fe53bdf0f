"""Everything that checks, models and people contribute to a review: the verdict's only input beside the rubric."""

from collections.abc import Iterable
from typing import Annotated, Final, Literal

from pydantic import Field

from jurat.common.base import Model, Number
from jurat.rubric.model import Text, Tier

NA: Final = "N/A"

Span = tuple[int, int]
"""The first and last number of a run of passages."""
Confidence = Literal["low", "medium", "high"]
EvidenceClass = Literal["observed", "inferred", "external"]
Sufficiency = Literal["sufficient", "partial", "insufficient", "none"]
Role = Literal["extractor", "judge", "challenger"]
Risk = Literal["normal", "high", "customer-facing"]
ChallengeType = Literal["over_scored", "under_scored", "unsupported_claim", "missed_evidence", "rubric_misuse"]
Vote = Literal["major", "minor", "doubtful", "no"]
"""A judge's answer on a candidate defect."""
DefectSeverity = Literal["major", "minor", "doubtful"]
Part = Literal["artifact", "input", "source", "reference"]
"""What a text is to a review: the artifact itself, the task that was set, a citable source, or the expected answer."""


def numbers(spans: Iterable[Span]) -> set[int]:
    return set().union(*(range(first, last + 1) for first, last in spans))


def spans(passages: Iterable[int]) -> tuple[Span, ...]:
    ordered = sorted(set(passages))
    if ordered and ordered[-1] - ordered[0] + 1 == len(ordered):
        return ((ordered[0], ordered[-1]),)
    runs: list[Span] = []
    for number in ordered:
        if runs and runs[-1][1] == number - 1:
            runs[-1] = (runs[-1][0], number)
        else:
            runs.append((number, number))
    return tuple(runs)


class Place(Model):
    """Words that code cut from the artifact or from its context."""

    file: str
    text: str
    lines: tuple[int, int] | None = None
    page: int | None = None
    turn: int | None = None
    part: Part = "artifact"
    passage: int
    """Its number within that part."""
    start: int
    end: int
    """Where `text` lies in the file's text as the record keeps it, in characters."""


class Candidate(Model):
    """Something that a model, a check or a flagged row says is wrong. The judges' votes decide whether it is."""

    criterion: str
    """For a failed check, the check's id."""
    what: str
    fix: str
    places: tuple[Place, ...] = ()
    """Empty where something required is absent."""
    conflicts_with: tuple[Place, ...] = ()
    raised_by: Literal["extractor", "judge", "challenger", "check", "row"]
    votes: dict[str, Vote] = Field(default_factory=dict)
    """By seat."""
    severity: DefectSeverity | None = None
    """As whoever raised it thought. It counts only where no judge voted."""


class Evidence(Model):
    """What the extractor found for one criterion."""

    supports: tuple[Span, ...]
    against: tuple[Span, ...]
    evidence_class: EvidenceClass
    gaps: tuple[str, ...]
    sufficiency: Sufficiency
    reused: bool = False
    """Carried over from the review of an earlier version, since no edit bears on it."""
    sources: tuple[Span, ...] = ()
    """The passages of the sources that bear on it."""
    candidates: tuple[Candidate, ...] = ()


class Judgement(Model):
    """One seat's valid answer on one criterion."""

    score: Number | Literal["N/A"]
    cited: tuple[Span, ...] = ()
    tier: Tier | None = None
    """The tier that the user declared for the cited sources."""
    rationale: str = ""
    confidence: Confidence | None = None
    missing: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()
    from_excerpts: bool = False
    """The judge was shown the evidence, not the whole artifact."""
    probability: float | None = None
    """From a judge that decides instead of writing: its probability for this score."""
    reused: bool = False
    """Carried over from the review of an earlier version, whose evidence for this criterion was the same."""
    votes: tuple[Vote, ...] = ()
    """On the candidates in this criterion's evidence, in their order."""
    added: tuple[Candidate, ...] = ()
    """The defects that this judge found by itself."""


class Failure(Model):
    """No valid answer, which is neither a pass nor a zero."""

    error: str
    reply: str | None = None


class Row(Model):
    """A row of one of the artifact's tables."""

    id: str
    """Unique in the artifact: the row's first cell where that is, and otherwise its table and position."""
    table: str
    """The heading that it stands under, spelt as the rubric spells it."""
    cells: dict[str, str]
    span: Span


class Seat(Model):
    name: str
    kind: Literal["model", "screening", "person"]
    identity: str
    """Equal for two seats that are the same model or person."""
    answers: dict[str, Judgement | Failure]
    row_answers: dict[str, dict[str, Annotated[float, Field(ge=0, le=1)]]] = Field(default_factory=dict)
    """By question and row: the probability that the answer is yes."""
    row_failure: Failure | None = None


class Challenge(Model):
    criterion: str
    type: ChallengeType
    cited: tuple[Span, ...] = ()
    tier: Tier | None = None
    missing: tuple[str, ...] = ()
    argument: str
    score: Number
    confidence: Confidence


class CheckResult(Model):
    id: str
    result: Literal["pass", "fail", "unverified"]
    detail: str = ""
    faults: tuple[Candidate, ...] = ()
    """What it found wrong, each with its place."""


class Unread(Model):
    file: str
    what: str
    text: bool
    """Whether it may hold text, which leaves the review unverified."""
    unseen_image: bool = False
    """It is a sizeable image that no judge saw, so a pass needs a person."""


class Round(Model):
    """An earlier revision of the artifact, reviewed since its last pass."""

    record: str
    version: str | None
    blob: str
    status: str
    overall: Number | None
    reason: str


class Decision(Model):
    """What a person decided after the review. The models' answers stay as they were."""

    kind: Literal["settle", "override", "sign_off", "confirm", "dismiss"]
    criterion: str | None = None
    defect: str | None = None
    """The id of the defect that is confirmed or dismissed."""
    carried_from: str | None = None
    """For a defect: the earlier record in which the person read it."""
    score: Number | Literal["N/A"] | None = None
    by: Text
    date: str
    reason: str


class Hold(Model):
    """Something from an earlier review that nothing has answered since. A pass over it needs a person."""

    reason: str
    score: Decision | None = None
    """A person's earlier score. The hold then counts only if the artifact would not pass with it."""


class Estimated(Model):
    """The score that people would probably give a criterion."""

    score: Number
    interval: tuple[float, float] | None = None
    """It held people's score for 90% of the held-out items."""


class PassBar(Model):
    """A pass stands without a person only if `confidence` is above `threshold`. With None for either, it does not."""

    confidence: float | None
    threshold: float | None

    @property
    def cleared(self) -> bool:
        return self.threshold is not None and self.confidence is not None and self.confidence > self.threshold


class Calibrated(Model):
    """What a saved calibration made of the judges' answers."""

    estimates: dict[str, Estimated] = Field(default_factory=dict)
    bar: PassBar | None = None
    skipped: tuple[str, ...] = ()
    """The judges that were not asked, because the first were sure."""
    stale: tuple[str, ...] = ()
    """Why it was not applied: what only the models' replies could show."""


class Findings(Model):
    checks: tuple[CheckResult, ...] = ()
    unread: tuple[Unread, ...] = ()
    evidence: dict[str, Evidence] = Field(default_factory=dict)
    extractor_failure: Failure | None = None
    seats: tuple[Seat, ...] = ()
    challenges: tuple[Challenge, ...] = ()
    challenger_failure: Failure | None = None
    candidates: tuple[Candidate, ...] = ()
    """Those of the challenger, the checks and the rows. The others are in the evidence and in the judges' answers."""
    objections: dict[str, str] = Field(default_factory=dict)
    """By defect id: the challenger's reason why it is none."""
    quick: bool = False
    """Only the judges were asked, and nothing challenged them."""
    rows: tuple[Row, ...] = ()
    earlier_rounds: tuple[Round, ...] = ()
    risk: Risk = "normal"
    decisions: tuple[Decision, ...] = ()
    """Oldest first."""
    holds: tuple[Hold, ...] = ()
    calibration: Calibrated | None = None

    def judgements(self, criterion: str) -> dict[str, Judgement]:
        """By seat, from those that answered."""
        answers = {seat.name: seat.answers.get(criterion) for seat in self.seats}
        return {name: answer for name, answer in answers.items() if isinstance(answer, Judgement)}

    @property
    def from_sheet(self) -> bool:
        """People's scores alone, with no artifact to run checks on or to read rows from."""
        return bool(self.seats) and all(seat.kind == "person" for seat in self.seats)
