"""What the orchestrator asks of whatever fills a role, be it a language model or the screening panel."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from jurat.artifact.checks.run import run_checks
from jurat.artifact.model import Artifact, Image, Passage
from jurat.providers.base import IMAGE_TOKENS, tokens_for
from jurat.record.precedent import Precedent
from jurat.rubric.model import Rubric
from jurat.rubric.rows import RowQuestion
from jurat.verdict.findings import Candidate, Challenge, CheckResult, Evidence, Failure, Findings, Judgement, Row


def tokens_in(passages: Sequence[Passage]) -> int:
    return sum(tokens_for(passage.size) + 3 + IMAGE_TOKENS * len(passage.images) for passage in passages)


@dataclass(frozen=True)
class Case:
    rubric: Rubric
    artifact: Artifact
    context: Artifact | None = None
    """The sources: citable, but they earn the artifact no credit. With no passages, there are known to be none."""
    input: Artifact | None = None
    """The task that was set."""
    reference: Artifact | None = None
    """The expected answer, which goes only to criteria that ask for it."""
    precedents: tuple[Precedent, ...] = ()
    common_precedents: bool = False
    """Other reviews are shown the same precedents, so they are worth caching with the rubric."""
    quick: bool = False
    """Ask only the judges, in one call each."""
    afresh: bool = False
    """It is no version of an artifact that was reviewed under the same name, so nothing is carried over."""
    alone: bool = False
    """Someone is waiting for this one review, so its answer is wanted sooner, for a somewhat larger bill."""
    extractor_is_blind: bool = False
    """It takes no images, so it can't point the judges at one."""
    materials: dict[Hashable, tuple[str | Image, ...]] = field(default_factory=dict, init=False, compare=False)
    """The texts as rendered so far, since every pass and seat sends the same ones. `replace` starts afresh."""
    cached_by: set[str] = field(default_factory=set, init=False, compare=False)
    """The models that have been sent all of it to cache."""

    @property
    def parts(self) -> list[Artifact]:
        """The artifact, and all that is read beside it."""
        return [part for part in (self.artifact, self.input, self.context, self.reference) if part]

    @cached_property
    def tokens(self) -> int:
        """Of the artifact."""
        return tokens_in(self.artifact.passages)

    @cached_property
    def checks(self) -> tuple[CheckResult, ...]:
        """The mechanical checks, run once for the plan and the review."""
        return run_checks(self.rubric.checks, self.artifact) if self.rubric.checks else ()


@dataclass(frozen=True)
class RowQuery:
    question: RowQuestion
    row: Row


@dataclass(frozen=True)
class Rebuttal:
    """What the challenger has against the panel."""

    challenges: Sequence[Challenge] = ()
    missed: Sequence[Candidate] = ()
    objections: Mapping[str, str] = field(default_factory=dict)
    """By defect id: why it is none."""


class Reviewer(Protocol):
    async def extract(self, case: Case) -> dict[str, Evidence]:
        """Evidence for every criterion. Raises `CallError`: failing is not finding nothing."""
        ...

    async def evaluate(self, case: Case, evidence: Mapping[str, Evidence]) -> dict[str, Judgement | Failure]:
        """An answer for every criterion. No other seat's answer is within reach."""
        ...

    async def challenge(self, case: Case, findings: Findings) -> Rebuttal:
        """Disputes of the criteria that every seat answered. Raises `CallError`: failing is not agreeing."""
        ...

    async def answer_rows(self, case: Case, queries: Sequence[RowQuery]) -> list[float]:
        """For each query, the probability that the answer is yes. Raises `CallError`."""
        ...
