"""A language model as a reviewer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from jurat.engine.passes import challenger, evaluator, extractor, rows
from jurat.engine.passes.asking import Asker
from jurat.engine.passes.reviewer import Case, RowQuery
from jurat.verdict.findings import Challenge, Evidence, Failure, Judgement, Seat


@dataclass(frozen=True)
class Generating:
    asker: Asker

    async def extract(self, case: Case) -> dict[str, Evidence]:
        return await extractor.extract(self.asker, case)

    async def evaluate(self, case: Case, evidence: Mapping[str, Evidence]) -> dict[str, Judgement | Failure]:
        return await evaluator.evaluate(self.asker, case, evidence)

    async def challenge(self, case: Case, evidence: Mapping[str, Evidence], seats: Sequence[Seat]) -> list[Challenge]:
        return await challenger.challenge(self.asker, case, evidence, seats)

    async def answer_rows(self, case: Case, queries: Sequence[RowQuery]) -> list[float]:
        return await rows.answer_rows(self.asker.caller, case, queries)
