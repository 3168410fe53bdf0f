"""Pass 2: one judge votes on the candidates and scores the criteria, from the case and the evidence alone."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from jurat.common.base import Json
from jurat.common.errors import CallError
from jurat.engine.passes import forms
from jurat.engine.passes.case import Case, tokens_in
from jurat.engine.passes.earlier import Earlier, SeatHistory, StoredAnswers
from jurat.engine.passes.evidence import NO_EVIDENCE, Found, pointed_at
from jurat.engine.passes.judge_again import after_edit
from jurat.engine.passes.request import Planned, calls_for, planned_parts, request_for
from jurat.engine.passes.scope import Passages, Scope, illustrated, images_left_to
from jurat.providers.answers import InvalidReply
from jurat.providers.base import Request, TooLong
from jurat.providers.caller import Caller
from jurat.providers.session import all_merged, all_of
from jurat.providers.targets import Target
from jurat.rubric.model import Criterion
from jurat.verdict.findings import NA, Candidate, Evidence, Failure, Judgement, Vote, numbers, spans

Answers = dict[str, Judgement | Failure]

SCORE_TOKENS = 70
"""Of a reply, for each criterion. In a quick review its defects take as many again."""


async def evaluate(caller: Caller, case: Case, evidence: Found) -> Answers:
    """An answer for every criterion. No other seat's answer is within reach."""
    history = SeatHistory(caller, "judge", case)
    parts = await all_of(_evaluate(caller, scope, evidence, history.earlier) for scope in Scope.everything(case))
    carried = {name: kept for standing, _ in parts for name, kept in standing.items()}
    answers = {name: answer for _, fresh in parts for name, answer in fresh.items()}
    valid = {name: answer for name, answer in answers.items() if isinstance(answer, Judgement) and name in evidence}
    history.close(carried | {name: StoredAnswers(evidence=evidence[name], judgement=a) for name, a in valid.items()})
    answers |= {name: kept.judgement for name, kept in carried.items() if kept.judgement}
    return {name: answers[name] for name in case.rubric.criteria}


def planned(scope: Scope, target: Target, *, has_cached: bool) -> Planned:
    quick = scope.case.quick
    request = partial(_request, target, {} if quick else dict.fromkeys(scope.ids, NO_EVIDENCE))
    parts = planned_parts(scope, target, request)
    for part in scope.side_by_side(calls_for(scope, target, has_cached=has_cached)) if len(parts) == 1 else parts:
        yield request(part), SCORE_TOKENS * (2 if quick else 1) * len(part.criteria)


async def _evaluate(
    caller: Caller, scope: Scope, evidence: Found, earlier: Earlier | None
) -> tuple[dict[str, StoredAnswers], Answers]:
    """The earlier answers that stand, and the new ones."""
    standing, excerpts = await after_edit(caller, scope, evidence, earlier) if earlier else ({}, None)
    scope = scope.about(set(scope.ids) - standing.keys())
    scopes = _scopes(caller, scope, evidence, excerpts) if scope.criteria else []
    return standing, await all_merged(_score(caller, part, evidence) for part in scopes)


def _scopes(caller: Caller, scope: Scope, evidence: Found, excerpts: set[int] | None) -> list[Scope]:
    """A judge gets the evidence and any `excerpts`, or all the artifact where that is needed or cached already."""
    target = caller.target
    pointed = pointed_at(_of(scope, evidence)) | (excerpts or set())
    cached = target.name in scope.case.rereaders and excerpts is None
    # With nothing pointed at there is nothing to judge from, and the extractor may simply have missed it.
    if cached or not pointed or any(criterion.needs_whole for criterion in scope.criteria):
        return scope.side_by_side(calls_for(scope, target, has_cached=caller.has_cached))
    pointed |= illustrated(scope.passages) if target.takes_images else set()
    return [scope.showing(pointed)]


def _request(target: Target, evidence: Found, scope: Scope) -> Request:
    candidates = _candidates(scope, evidence)
    others = (found for name, found in evidence.items() if name not in scope.ids)
    # Nothing but their passages is given away, since other criteria may have seen the reference.
    elsewhere = {place.passage for found in others for candidate in found.candidates for place in candidate.places}
    shown = spans(elsewhere & {passage.number for passage in scope.passages})
    values = {"evidence": evidence, "candidates": candidates, "elsewhere": shown}
    return request_for("judge", "judge", scope, target, ("votes", "defects", "scores"), len(candidates), **values)


async def _score(caller: Caller, scope: Scope, evidence: Found) -> Answers:
    try:
        caller.check_room(scope.least_tokens)
        return await caller.ask(_request(caller.target, evidence, scope), partial(_read, scope, evidence))
    except TooLong as error:
        if smaller := _smaller(scope, evidence, caller.target, error):
            return await all_merged(_score(caller, part, evidence) for part in smaller)
        what = (
            "it can't be read in one call, as --quick needs"
            if scope.case.quick
            else "its evidence alone is past the model's context"
        )
        return {name: Failure(error=str(error) if error.reply_too_long else f"{what}: {error}") for name in scope.ids}
    except CallError as error:
        salvage = error.salvage if isinstance(error, InvalidReply) and isinstance(error.salvage, dict) else {}
        answers = {name: salvage.get(name, Failure(error=str(error))) for name in scope.ids}
        # The raw reply is kept once, not once for each criterion that it failed.
        first = next(name for name, answer in answers.items() if isinstance(answer, Failure))
        return answers | {first: Failure(error=answers[first].error, reply=error.reply)}


def _smaller(scope: Scope, evidence: Found, target: Target, error: TooLong) -> list[Scope]:
    """A score can't be joined from parts. So the sources or the artifact shrink to the evidence, then the criteria."""
    case = scope.case
    if error.reply_too_long:
        return scope.halves(error) if len(scope.criteria) > 1 else []
    if case.quick:
        return scope.fewer_criteria()
    passages = _least_shown(scope, evidence, target)
    sources = case.context.with_lead_ins(pointed_at(_of(scope, evidence), "source")) if case.context else []
    from_artifact = tokens_in(scope.passages) - tokens_in(passages) if scope.whole else 0
    from_sources = tokens_in(scope.sources) - tokens_in(sources)
    if from_sources > max(from_artifact, error.tokens / 4):
        return [replace(scope, sources=sources)]
    if from_artifact > 0:
        return [replace(scope, passages=passages)]
    narrowed = [
        part if scope.whole else replace(part, passages=_least_shown(part, evidence, target))
        for part in scope.fewer_criteria()
    ]
    return narrowed or ([replace(scope, sources=sources)] if from_sources > 0 else [])


def _least_shown(scope: Scope, evidence: Found, target: Target) -> Passages:
    return scope.case.artifact.with_lead_ins(pointed_at(_of(scope, evidence)) | images_left_to(target, scope.case))


def _of(scope: Scope, evidence: Found) -> list[Evidence]:
    return [evidence[name] for name in scope.ids if name in evidence]


def _candidates(scope: Scope, evidence: Found) -> list[Candidate]:
    return [candidate for found in _of(scope, evidence) for candidate in found.candidates]


def _read(scope: Scope, evidence: Found, reply: Json) -> Answers:
    candidates = _candidates(scope, evidence)
    entries = forms.by_criterion(reply, "scores", scope.ids)
    added = forms.by_criterion(reply, "defects", scope.ids, "criterion", required=scope.case.quick)
    votes = forms.by_number(reply, "votes", forms.VoteForm, len(candidates))

    def read(criterion: Criterion) -> Judgement | Failure:
        own = {number: found for number, found in enumerate(candidates, 1) if found.criterion == criterion.id}
        if unanswered := own.keys() - votes.keys():
            raise ValueError(f"the reply has no vote on candidate {min(unanswered)}")
        voted = [(candidate, votes[number].vote) for number, candidate in own.items()]
        return _judgement(scope, criterion, forms.the_entry(entries, criterion), voted, added.get(criterion.id, ()))

    return forms.read_each(scope.criteria, read)


def _judgement(
    scope: Scope, criterion: Criterion, entry: Any, voted: Sequence[tuple[Candidate, Vote]], defects: Iterable[Any]
) -> Judgement:
    rubric, form = scope.case.rubric, forms.ScoreForm.model_validate(entry)
    if form.score == NA and not rubric.offers_na(criterion):
        raise ValueError("N/A is not offered for this criterion")
    if form.score == NA and not form.why:
        raise ValueError("N/A needs a reason")
    added = [scope.candidate(criterion, defect, "judge") for defect in defects]
    upheld = [candidate for candidate, vote in (*voted, *((c, c.severity) for c in added)) if vote != "no"]
    cited = scope.cited(form.cite, in_favour=criterion.mode != "prohibition")
    if not cited and criterion.mode == "prohibition":  # a defect's place shows a breach as well as a citation does
        cited = spans(place.passage for candidate in upheld for place in candidate.places)
    return Judgement(
        score=NA if form.score == NA else forms.on_scale(form.score, rubric.scale_of(criterion)),
        cited=cited,
        tier=scope.case.artifact.tier(numbers(cited)),
        rationale=form.why,
        confidence=form.confidence,
        missing=tuple(candidate.what for candidate in upheld if not candidate.places),
        actions=tuple(dict.fromkeys(filter(None, (form.next, *(candidate.fix for candidate in upheld))))),
        from_excerpts=not scope.whole,
        votes=tuple(vote for _, vote in voted),
        added=tuple(added),
    )
