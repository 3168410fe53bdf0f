"""The three roles of the screening panel. Each blocks, so it is `run` on a thread of the panel's own."""

import asyncio
import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from jurat.artifact.model import Artifact
from jurat.common.errors import CallError
from jurat.common.text import one_line
from jurat.engine.passes.case import Case
from jurat.engine.passes.rows import RowQuery
from jurat.engine.passes.screening.check import FINALISTS, ScreenedItem
from jurat.engine.passes.screening.models import Models
from jurat.engine.passes.screening.statements import Statement, foreign_passages, statements
from jurat.providers.cache import Cache
from jurat.providers.prompts import render
from jurat.rubric.model import Criterion
from jurat.verdict.findings import Candidate, Challenge, Evidence, Failure, Judgement, Seat, numbers, spans

T = TypeVar("T")

MAX_STATEMENTS = 10_000
"""About 300 pages. Embedding is the one cost that grows with the document."""

_STRONGER = "Name a stronger judge with --judge, or run `jurat init`."
_CLEAR_MARGIN = 2
_CLEAR_DOUBT = 0.5


@dataclass(frozen=True)
class _Text:
    statements: list[Statement]
    unreadable: list[int]
    """Passages in another language."""


class ScreeningPanel:
    def __init__(self, store: Cache | None) -> None:
        self._models = Models(store)
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="screening")

    async def run(self, role: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, role, *arguments)

    def close(self) -> None:
        """Stop any work in progress after its current batch."""
        self._models.stop.set()
        self._worker.shutdown(cancel_futures=True)

    def extract(self, case: Case) -> dict[str, Evidence]:
        text = _text(case.artifact)
        evidence = {}
        for criterion in case.rubric.criteria.values():
            check = ScreenedItem(criterion, case.rubric.scale_of(criterion), self._models)
            if _can_judge(case, criterion):
                found = check.shortlist(text.statements)
            else:
                found = check.retrieve(text.statements)[:FINALISTS]
            evidence[criterion.id] = Evidence(
                supports=spans(statement.passage for statement in found),
                against=(),
                evidence_class="observed",
                gaps=tuple(f"No passage resembles: {item}" for item in check.gaps(text.statements)),
                sufficiency="partial" if found else "none",
            )
        return evidence

    def evaluate(self, case: Case, evidence: Mapping[str, Evidence]) -> dict[str, Judgement | Failure]:
        text, evidence = _text(case.artifact), evidence or self.extract(case)
        answers: dict[str, Judgement | Failure] = {}
        for criterion in case.rubric.criteria.values():
            try:
                answers[criterion.id] = self._judge(case, criterion, text, evidence[criterion.id])
            except CallError as error:
                answers[criterion.id] = Failure(error=str(error))
        return answers

    def challenge(self, case: Case, seats: Sequence[Seat]) -> list[Challenge]:
        """Dispute a pass when every passage cited for it reads as the opposite."""
        text = _text(case.artifact)
        challenges = []
        for criterion in case.rubric.criteria.values():
            scale = case.rubric.scale_of(criterion)
            answers = [seat.answers.get(criterion.id) for seat in seats]
            cited = numbers(
                span for a in answers if isinstance(a, Judgement) and a.score == scale.best for span in a.cited
            )
            if not all(isinstance(answer, Judgement) for answer in answers):
                continue
            if not _can_judge(case, criterion):  # silence would read as agreement
                raise CallError(
                    f"The embedded models can challenge only two-level presence checks, which {criterion.id} is not. "
                    "Name a language model with --challenger."
                )
            if not cited:
                continue
            check = ScreenedItem(criterion, scale, self._models)
            weighed = check.weigh([s for s in check.shortlist(text.statements) if s.passage in cited])
            doubt = min(check.doubt([one.statement for one in weighed if one.margin > 0]), default=0)
            if doubt > 0:
                challenges.append(
                    Challenge(
                        criterion=criterion.id,
                        type="unsupported_claim",
                        cited=spans(cited),
                        tier=case.artifact.tier(cited),
                        argument=f"Read the other way round, the cited text denies it (p = {_chance(doubt):.2f}).",
                        score=scale.worst,
                        confidence="medium" if doubt > _CLEAR_DOUBT else "low",
                    )
                )
        return challenges

    def answer_rows(self, case: Case, queries: Sequence[RowQuery]) -> list[float]:
        """The reader has room for one row and its question, and for none of the artifact around them."""
        unreadable = set(_text(case.artifact).unreadable)
        if foreign := next((query.row for query in queries if numbers([query.row.span]) & unreadable), None):
            raise CallError(f"The embedded models read only English text, and could not read {foreign.id}. {_STRONGER}")
        asked = [render("deciding", part="screened row", question=query.question, row=query.row) for query in queries]
        return [round(yes, 4) for yes, _ in self._models.choose(asked, ("yes", "no"))]

    def _judge(self, case: Case, criterion: Criterion, text: _Text, evidence: Evidence) -> Judgement | Failure:
        if not _can_judge(case, criterion):
            return Failure(error=f"The embedded models judge only two-level presence checks. {_STRONGER}")
        scale = case.rubric.scale_of(criterion)
        check, shown = ScreenedItem(criterion, scale, self._models), numbers(evidence.supports)
        weighed = check.weigh(
            [statement for statement in check.shortlist(text.statements) if statement.passage in shown]
        )
        margin = weighed[0].margin if weighed else None
        if margin is not None and margin > 0:
            cited = [one.statement.passage for one in weighed if one.margin > 0]
            return Judgement(
                score=scale.best,
                cited=spans(cited),
                tier=case.artifact.tier(cited),
                rationale="The cited text reads as stating this.",
                confidence="medium" if margin > _CLEAR_MARGIN else "low",
                probability=_chance(margin),
            )
        if text.unreadable:
            where = (
                f"{len(text.unreadable)} of {len(case.artifact.passages)} passages, first passage {text.unreadable[0]}"
            )
            return Failure(error=f"The embedded models read only English text, and could not read {where}. {_STRONGER}")
        return Judgement(
            score=scale.worst,
            rationale=f"Of {len(text.statements)} statements searched, the closest do not read as stating this.",
            confidence="low" if margin is not None and margin > -_CLEAR_MARGIN else "medium",
            missing=criterion.required_evidence,
            actions=criterion.remedies,
            probability=None if margin is None else _chance(-margin),
            added=(_absent(criterion),),
        )


def _absent(criterion: Criterion) -> Candidate:
    """A check that nothing in the text meets is a defect with no place."""
    what = f"Nothing was found that meets this: {one_line(criterion.question)}"
    fix = " ".join(criterion.remedies)
    return Candidate(criterion=criterion.id, what=what, fix=fix, raised_by="judge", severity="major")


def _can_judge(case: Case, criterion: Criterion) -> bool:
    scale = case.rubric.scale_of(criterion)
    # Where higher is worse, it is unclear whether finding the thing is good news.
    return scale.two_level and not scale.higher_is_worse and not criterion.needs_whole


def _text(artifact: Artifact) -> _Text:
    found = statements(artifact)
    if len(found) > MAX_STATEMENTS:
        raise CallError(
            f"The artifact has {len(found):,} sentences, and the embedded models read up to {MAX_STATEMENTS:,}. "
            f"{_STRONGER}"
        )
    foreign = set(foreign_passages(found))
    return _Text([statement for statement in found if statement.passage not in foreign], sorted(foreign))


def _chance(log_odds: float) -> float:
    return round(1 / (1 + math.exp(-log_odds)), 3)
