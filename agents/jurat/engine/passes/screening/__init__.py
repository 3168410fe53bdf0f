"""The embedded screening panel: retrieval extracts, probabilities judge, and an opposite reading challenges.

This module imports without the `local` extra. The rest of the package needs it.
"""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from jurat.engine.passes.prompts import render
from jurat.engine.passes.reviewer import Case, Rebuttal, RowQuery
from jurat.providers.cache import Cache
from jurat.providers.deciding import Background, Closed
from jurat.providers.local import EMBEDDER, READER, require_extra
from jurat.rubric.model import Rubric
from jurat.verdict.findings import Candidate, Evidence, Failure, Findings, Judgement

__all__ = ["MODELS", "Screening"]

MODELS: tuple[str, ...] = (READER.repository, EMBEDDER.repository)

_Result = TypeVar("_Result")


class Screening:
    """A `Reviewer` that needs no key. Its models are fetched and loaded when a review first needs them."""

    def __init__(self, store: Cache | None) -> None:
        require_extra()
        from jurat.engine.passes.screening.models import Models
        from jurat.engine.passes.screening.panel import ScreeningJudges

        self._models = Models(store)
        self._panel = ScreeningJudges(self._models)
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="screening")

    async def extract(self, case: Case) -> dict[str, Evidence]:
        return await self._run(lambda: self._panel.extract(case))

    async def evaluate(self, case: Case, evidence: Mapping[str, Evidence]) -> dict[str, Judgement | Failure]:
        answers = await self._run(lambda: self._panel.evaluate(case, evidence or self._panel.extract(case)))
        return {name: _with_defect(case.rubric, name, answer) for name, answer in answers.items()}

    async def challenge(self, case: Case, findings: Findings) -> Rebuttal:
        return Rebuttal(await self._run(lambda: self._panel.challenge(case, findings.seats)))

    async def answer_rows(self, case: Case, queries: Sequence[RowQuery]) -> list[float]:
        """The reader has room for one row and its question, and for none of the artifact around them."""
        await self._run(lambda: self._panel.require_english(case, [query.row for query in queries]))
        asked = [Closed(render("deciding", part="screened row", question=q.question, row=q.row)) for q in queries]
        return [round(yes, 4) for yes, _ in await self.choose((), asked)]

    async def choose(self, background: Background, questions: Sequence[Closed]) -> list[list[float]]:
        """The reader as a `Chooser`. Each option must be one token, as "yes" and "no" are."""
        return await self._run(lambda: self._panel.choose(background, questions))

    def close(self) -> None:
        """Stop any work in progress after its current batch."""
        self._models.stop.set()
        self._worker.shutdown(cancel_futures=True)

    async def _run(self, work: Callable[[], _Result]) -> _Result:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work)


def _with_defect(rubric: Rubric, name: str, answer: Judgement | Failure) -> Judgement | Failure:
    """A check that nothing in the text meets is a defect with no place."""
    criterion = rubric.criteria[name]
    if isinstance(answer, Failure) or answer.score != rubric.scale_of(criterion).worst:
        return answer
    what = f"Nothing was found that meets this: {' '.join(criterion.question.split())}"
    absent = Candidate(criterion=name, what=what, fix=" ".join(criterion.remedies), raised_by="judge", severity="major")
    return answer.model_copy(update={"added": (absent,)})
