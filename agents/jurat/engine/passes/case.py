"""What every pass is given: the rubric, the artifact, and all that is read beside it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from jurat.artifact.checks.run import run_checks
from jurat.artifact.model import Artifact, Image, Passage
from jurat.common.base import Model
from jurat.providers.base import IMAGE_TOKENS, count_tokens, tokens_for
from jurat.rubric.model import Rubric
from jurat.verdict.findings import CheckResult


class Precedent(Model):
    """A person's verdict on another artifact, as models are shown it. It never holds a model's opinion."""

    id: str
    text: str
    """The output that was judged or, for one criterion of a long document, the passages that it turned on."""
    verdict: str
    """`pass` or `fail`, or for one criterion its score."""
    criterion: str | None = None
    comment: str = ""
    marks: tuple[str, ...] = ()
    """The words that people marked as wrong."""
    same_input: bool = False
    """It answers the same input, from the same sources, as the artifact under review."""
    input: str = ""
    sources: str = ""
    """With `input`, as much of its own context as it takes to follow the verdict. Empty with `same_input`."""

    @property
    def tokens(self) -> int:
        """With its tags and labels."""
        return 20 + sum(map(count_tokens, (self.text, self.comment, self.input, self.sources, *self.marks)))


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
    rereaders: frozenset[str] = frozenset()
    """The models that have several roles, so that caching their prefix pays."""
    materials: dict[Hashable, tuple[str | Image, ...]] = field(default_factory=dict, init=False, compare=False)
    """The texts as rendered so far, since every pass and seat sends the same ones. `replace` starts afresh."""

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
