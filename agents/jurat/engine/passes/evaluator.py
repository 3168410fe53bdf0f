"""Pass 2: one judge scores every criterion. Its requests are made from the case and the evidence alone."""

from collections.abc import Mapping
from typing import Any

from jurat.artifact.leads import with_leads
from jurat.common.errors import CallError
from jurat.engine.passes import forms
from jurat.engine.passes.asking import Asker, Criteria, Passages, groups, halves
from jurat.engine.passes.earlier import Earlier, Kept, Notebook
from jurat.engine.passes.extractor import pointed_at
from jurat.engine.passes.reviewer import Case
from jurat.providers.answers import InvalidReply
from jurat.providers.caller import TooLong, all_of
from jurat.rubric.model import Criterion
from jurat.verdict.findings import NA, Evidence, Failure, Judgement, numbers

Answers = dict[str, Judgement | Failure]


async def evaluate(asker: Asker, case: Case, evidence: Mapping[str, Evidence]) -> Answers:
    notebook = Notebook(asker, "judge", case)
    asker, earlier = notebook.asker, notebook.earlier
    carried = {
        name: kept
        for name, criterion in case.rubric.criteria.items()
        if earlier and (kept := _carried(criterion, evidence[name], earlier))
    }

    async def score(group: Criteria) -> Answers:
        criteria = [criterion for criterion in group if criterion.id not in carried]
        if not criteria:
            return {}
        excerpts = _excerpts_after_edit(criteria, evidence, earlier) if earlier else None
        return await _score(asker, case, evidence, criteria, forms.every_pass(group, criteria), excerpts)

    answers = _joined(await all_of(map(score, groups(case.rubric))))
    fresh = {
        name: Kept(evidence=evidence[name], judgement=a) for name, a in answers.items() if isinstance(a, Judgement)
    }
    notebook.close(carried | fresh)
    answers |= {name: kept.judgement for name, kept in carried.items() if kept.judgement}
    return {name: answers[name] for name in case.rubric.criteria}


def _carried(criterion: Criterion, evidence: Evidence, earlier: Earlier) -> Kept | None:
    """The earlier answer in today's passage numbers, if all that it rested on is as it was, and in the same order."""
    kept, changes = earlier.answers.get(criterion.id), earlier.changes
    if not kept or not kept.judgement or kept.evidence.gaps != evidence.gaps:
        return None
    then = [(changes.places.get(number), *stance) for number, *stance in _stances(kept.evidence)]
    if then != _stances(evidence) or not changes.left_whole(kept.judgement.cited):
        return None
    if earlier.same:
        return kept
    cited = changes.follow(kept.judgement.cited)
    # What the judge found by itself is not searched for again, so nothing may have changed around it.
    own = numbers(cited) - pointed_at([evidence])
    if criterion.needs_whole or any(number + step in changes.new for number in own for step in (-1, 0, 1)):
        return None
    judgement = kept.judgement.model_copy(update={"cited": cited, "reused": True})
    return Kept(evidence=evidence, judgement=judgement, reported=kept.reported)


def _stances(evidence: Evidence) -> list[tuple[int, bool, bool]]:
    supports, against = numbers(evidence.supports), numbers(evidence.against)
    return [(number, number in supports, number in against) for number in sorted(supports | against)]


def _excerpts_after_edit(criteria: Criteria, evidence: Mapping[str, Evidence], earlier: Earlier) -> set[int] | None:
    """Besides the evidence, the changes and this judge's own earlier citations. None if it must start afresh."""
    excerpts = set(earlier.changes.new)
    for criterion in criteria:
        kept = earlier.answers.get(criterion.id)
        if not kept or not kept.judgement or not pointed_at([evidence[criterion.id]]):
            return None
        excerpts |= numbers(earlier.changes.follow(kept.judgement.cited))
    return excerpts


async def _score(
    asker: Asker,
    case: Case,
    evidence: Mapping[str, Evidence],
    criteria: Criteria,
    shared: forms.Layout | None = None,
    excerpts: set[int] | None = None,
) -> Answers:
    """Without `shared`, the whole artifact has proved too long."""
    pointed = pointed_at(evidence[c.id] for c in criteria) | (excerpts or set())
    cheaper = asker.rereads and excerpts is None
    # With nothing pointed at there is nothing to judge from, and the extractor may simply have missed it.
    whole = shared is not None and (cheaper or not pointed or any(c.needs_whole for c in criteria))
    passages = case.artifact.passages if whole else with_leads(case.artifact, pointed)
    try:
        return await _ask(asker, case, evidence, criteria, passages, shared)
    except TooLong as error:
        if whole:
            return await _score(asker, case, evidence, criteria)
        if len(criteria) > 1:
            parts = (_score(asker, case, evidence, half) for half in halves(criteria))
            return _joined(await all_of(parts))
        return {criteria[0].id: Failure(error=f"its evidence alone is past the model's context: {error}")}
    except CallError as error:
        salvage = error.salvage if isinstance(error, InvalidReply) and isinstance(error.salvage, dict) else {}
        answers = {c.id: salvage.get(c.id, Failure(error=str(error))) for c in criteria}
        # The raw reply is kept once, not once for each criterion that it failed.
        first = next(name for name, answer in answers.items() if isinstance(answer, Failure))
        return answers | {first: Failure(error=answers[first].error, reply=error.reply)}


async def _ask(
    asker: Asker,
    case: Case,
    evidence: Mapping[str, Evidence],
    criteria: Criteria,
    passages: Passages,
    shared: forms.Layout | None,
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

    values = {
        "evidence": evidence,
        "may_not_apply": [criterion.id for criterion in criteria if rubric.offers_na(criterion)],
        "continuous": any(rubric.scale_of(criterion).continuous for criterion in criteria),
    }
    return await asker.ask("scores", case, criteria, passages, read, shared, **values)


def _joined(parts: list[Answers]) -> Answers:
    return {name: answer for part in parts for name, answer in part.items()}
