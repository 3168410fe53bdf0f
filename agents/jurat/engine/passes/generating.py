"""A language model as a reviewer. It starts from its answers about the last version, where it has any."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from jurat.engine.passes import challenger, extractor, extractor_again, judge, judge_again, rows
from jurat.engine.passes.asking import Asker
from jurat.engine.passes.earlier import Earlier, SeatHistory, StoredAnswers
from jurat.engine.passes.reviewer import Case, Rebuttal, RowQuery
from jurat.engine.passes.scope import Scope
from jurat.providers.answers import InvalidReply
from jurat.providers.base import TooLong
from jurat.providers.caller import all_merged, all_of
from jurat.verdict.findings import Evidence, Failure, Findings, Judgement


@dataclass(frozen=True)
class GeneratingReviewer:
    asker: Asker

    async def extract(self, case: Case) -> dict[str, Evidence]:
        history = SeatHistory(self.asker, "extractor", case)
        answers = await all_merged(_extract(history.asker, scope, history.earlier) for scope in Scope.everything(case))
        history.close(answers)
        return {name: answers[name].evidence for name in case.rubric.criteria}

    async def evaluate(self, case: Case, evidence: Mapping[str, Evidence]) -> dict[str, Judgement | Failure]:
        history = SeatHistory(self.asker, "judge", case)
        parts = await all_of(_judge(history.asker, s, evidence, history.earlier) for s in Scope.everything(case))
        carried = {name: kept for standing, _ in parts for name, kept in standing.items()}
        answers = {name: answer for _, fresh in parts for name, answer in fresh.items()}
        valid = {name: answer for name, answer in answers.items() if isinstance(answer, Judgement) and name in evidence}
        history.close(
            carried | {name: StoredAnswers(evidence=evidence[name], judgement=a) for name, a in valid.items()}
        )
        answers |= {name: kept.judgement for name, kept in carried.items() if kept.judgement}
        return {name: answers[name] for name in case.rubric.criteria}

    async def challenge(self, case: Case, findings: Findings) -> Rebuttal:
        return await challenger.challenge(self.asker, case, findings)

    async def answer_rows(self, case: Case, queries: Sequence[RowQuery]) -> list[float]:
        return await rows.answer_rows(self.asker.caller, case, queries)


async def _extract(asker: Asker, scope: Scope, earlier: Earlier | None) -> dict[str, StoredAnswers]:
    if earlier and earlier.same:
        return {name: earlier.answers[name] for name in scope.ids}
    if earlier:
        with suppress(InvalidReply, TooLong):  # a model that can't manage the changes alone reads it all
            return await extractor_again.update(asker, scope, earlier)
    return {name: StoredAnswers(evidence=found) for name, found in (await extractor.read_all(asker, scope)).items()}


async def _judge(
    asker: Asker, scope: Scope, evidence: judge.Found, earlier: Earlier | None
) -> tuple[dict[str, StoredAnswers], judge.Answers]:
    """The earlier answers that stand, and the new ones."""
    standing: dict[str, StoredAnswers] = {}
    excerpts: set[int] | None = None
    if earlier:
        carried = judge_again.carried(scope, evidence, earlier)
        unaffected = await judge_again.unaffected(asker, scope, carried, earlier)
        standing = {name: kept for name, kept in carried.items() if name in unaffected}
        scope = replace(scope, criteria=[criterion for criterion in scope.criteria if criterion.id not in standing])
        # Where only the judge saw a bearing, the evidence has missed something.
        everything = {passage.number for passage in scope.passages}
        excerpts = judge_again.excerpts(scope, evidence, earlier) if standing.keys() == carried.keys() else everything
    if not scope.criteria:
        return standing, {}
    scopes = judge.scopes_for(scope, evidence, asker.caller.target, rereads=asker.rereads, excerpts=excerpts)
    return standing, await judge.score(asker, scopes, evidence)
