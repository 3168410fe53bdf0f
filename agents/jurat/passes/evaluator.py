"""Pass 2: one judge scores every criterion. Its requests are made from the case and the evidence alone."""

from collections.abc import Mapping
from typing import Any

from jurat.errors import CallError
from jurat.passes import forms
from jurat.passes.asking import Asker, Criteria, Passages, all_of, groups, halves
from jurat.passes.reviewer import Case
from jurat.providers.answers import InvalidReply
from jurat.providers.caller import TooLong
from jurat.rubric.model import Criterion
from jurat.verdict.findings import NA, Evidence, Failure, Judgement, numbers

Answers = dict[str, Judgement | Failure]


async def evaluate(asker: Asker, case: Case, evidence: Mapping[str, Evidence]) -> Answers:
    return _joined(await all_of(_score(asker, case, evidence, group) for group in groups(case.rubric)))


async def _score(
    asker: Asker, case: Case, evidence: Mapping[str, Evidence], criteria: Criteria, *, may_read_whole: bool = True
) -> Answers:
    passages: Passages = case.artifact.select(
        numbers(span for c in criteria for span in (*evidence[c.id].supports, *evidence[c.id].against))
    )
    # With nothing pointed at there is nothing to judge from, and the extractor may simply have missed it.
    whole = may_read_whole and (asker.rereads or not passages or any(c.needs_whole for c in criteria))
    try:
        return await _ask(asker, case, evidence, criteria, case.artifact.passages if whole else passages)
    except TooLong as error:
        if whole:
            return await _score(asker, case, evidence, criteria, may_read_whole=False)
        if len(criteria) > 1:
            parts = (_score(asker, case, evidence, half, may_read_whole=False) for half in halves(criteria))
            return _joined(await all_of(parts))
        return {criteria[0].id: Failure(error=f"its evidence alone is past the model's context: {error}")}
    except CallError as error:
        salvage = error.salvage if isinstance(error, InvalidReply) and isinstance(error.salvage, dict) else {}
        answers = {c.id: salvage.get(c.id, Failure(error=str(error))) for c in criteria}
        # The raw reply is kept once, not once for each criterion that it failed.
        first = next(name for name, answer in answers.items() if isinstance(answer, Failure))
        return answers | {first: Failure(error=answers[first].error, reply=error.reply)}


async def _ask(
    asker: Asker, case: Case, evidence: Mapping[str, Evidence], criteria: Criteria, passages: Passages
) -> Answers:
    rubric, shown = case.rubric, {passage.number for passage in passages}

    def read(criterion: Criterion, entry: Any) -> Judgement | Failure:
        offers_na = rubric.offers_na(criterion)
        if isinstance(entry, dict) and not offers_na:
            entry = {"applies": True} | entry
        scored = forms.Scored.model_validate(entry)
        if not scored.applies and not offers_na:
            raise ValueError("N/A is not offered for this criterion")
        if not scored.applies and not scored.rationale.strip():
            raise ValueError("N/A needs a reason")
        cited = forms.cited(scored.cite, shown)
        return Judgement(
            score=forms.on_scale(scored.score, rubric.scale_of(criterion)) if scored.applies else NA,
            cited=cited,
            tier=case.artifact.tier(numbers(cited)),
            rationale=scored.rationale.strip(),
            confidence=scored.confidence,
            missing=forms.phrases(scored.missing),
            actions=forms.phrases(scored.actions),
            from_excerpts=len(shown) < len(case.artifact.passages),
        )

    may_not_apply = [criterion.id for criterion in criteria if rubric.offers_na(criterion)]
    return await asker.ask("judge", case, criteria, passages, read, evidence=evidence, may_not_apply=may_not_apply)


def _joined(parts: list[Answers]) -> Answers:
    return {name: answer for part in parts for name, answer in part.items()}
