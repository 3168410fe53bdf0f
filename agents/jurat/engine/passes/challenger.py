"""Pass 3: read the whole artifact again, for what all the others missed and for what it doesn't bear out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from jurat.common.base import Json, plain
from jurat.engine.passes import forms
from jurat.engine.passes.case import Case
from jurat.engine.passes.request import Planned, planned_parts, request_for
from jurat.engine.passes.scope import Scope, in_parts
from jurat.providers.base import Request
from jurat.providers.caller import Caller
from jurat.providers.session import all_of
from jurat.providers.targets import Target
from jurat.rubric.model import Criterion
from jurat.verdict.consensus import Standing, consensus
from jurat.verdict.defects import list_defects
from jurat.verdict.findings import NA, Candidate, Challenge, Findings, Judgement, Seat, numbers, spans
from jurat.verdict.model import Defect

REPLY_TOKENS = 10
"""For each criterion."""


@dataclass(frozen=True)
class Rebuttal:
    """What the challenger has against the panel."""

    challenges: Sequence[Challenge] = ()
    missed: Sequence[Candidate] = ()
    objections: Mapping[str, str] = field(default_factory=dict)
    """By defect id: why it is none."""


async def challenge(caller: Caller, case: Case, findings: Findings) -> Rebuttal:
    """Disputes of the criteria that every seat answered. Raises `CallError`: failing is not agreeing."""
    rubric = case.rubric
    standings = {name: consensus(rubric, criterion, findings.seats) for name, criterion in rubric.criteria.items()}
    defects = [entry.defect for entry in list_defects(rubric, findings)]

    async def ask(scope: Scope) -> Rebuttal:
        listed = [defect for defect in defects if defect.criterion in scope.ids]
        request = _request(caller.target, standings, findings.seats, listed, scope)
        return await caller.ask(request, partial(_read, scope, listed))

    answered = {name for name, standing in standings.items() if standing.state != "error"}
    scopes = [scope.about(answered) for scope in Scope.everything(case)]
    results = await all_of(in_parts(caller, ask, scope) for scope in scopes if scope.criteria)
    parts = [part for result in results for part in result]
    return Rebuttal(
        challenges=[found for part in parts for found in part.challenges],
        missed=[found for part in parts for found in part.missed],
        objections={name: why for part in parts for name, why in part.objections.items()},
    )


def planned(scope: Scope, target: Target) -> Planned:
    request = partial(_request, target, dict.fromkeys(scope.ids, Standing("error")), (), ())
    return ((request(part), REPLY_TOKENS * len(part.criteria)) for part in planned_parts(scope, target, request))


def _request(
    target: Target, standings: Mapping[str, Standing], seats: Sequence[Seat], defects: Sequence[Defect], scope: Scope
) -> Request:
    values = {
        "standings": {name: _describe(standings[name]) for name in scope.ids},
        "answers": {name: _in_one(name, standings[name], seats) for name in scope.ids},
        "defects": defects,
    }
    lists = ("defects", "objections", "challenges", "agree")
    return request_for("challenger", "challenger", scope, target, lists, **values)


def _describe(standing: Standing) -> str:
    return " to ".join(str(plain(score)) for score in standing.scores) or (NA if standing.state == "na" else "no score")


def _in_one(name: str, standing: Standing, seats: Sequence[Seat]) -> Judgement:
    """All that the judges cited, with one reason for each score that counts. Who said what is lost."""
    answers = [answer for seat in seats if isinstance(answer := seat.answers.get(name), Judgement)]
    counting = [answer for answer in answers if answer.score in standing.scores] or answers
    reasons = {answer.score: answer.rationale for answer in sorted(counting, key=lambda answer: answer.rationale)}
    cited = spans(numbers(span for answer in answers for span in answer.cited))
    return Judgement(score=NA, cited=cited, rationale=" / ".join(sorted(filter(None, reasons.values()))))


def _read(scope: Scope, listed: Sequence[Defect], reply: Json) -> Rebuttal:
    disputes = forms.by_criterion(reply, "challenges", scope.ids)
    agreed = forms.by_criterion(reply, "agree", scope.ids, required=False)
    added = forms.by_criterion(reply, "defects", scope.ids, "criterion", required=False)
    objections = forms.by_number(reply, "objections", forms.ObjectionForm, len(listed))
    # One part can't show that something is absent from the whole, or that nothing elsewhere bears a defect out.
    saw_all = scope.whole and scope.all_sources

    def read(criterion: Criterion) -> tuple[list[Challenge], list[Candidate]]:
        if criterion.id not in disputes and criterion.id not in agreed:
            raise ValueError('the reply leaves it out of both "agree" and "challenges"')
        missed = [scope.candidate(criterion, entry, "challenger") for entry in added.get(criterion.id, ())]
        challenges = [_challenge(scope, criterion, entry) for entry in disputes.get(criterion.id, ())]
        return challenges, [candidate for candidate in missed if candidate.places or saw_all]

    found = forms.read_each(scope.criteria, read).values()
    return Rebuttal(
        challenges=[entry for challenges, _ in found for entry in challenges],
        missed=[entry for _, missed in found for entry in missed],
        objections={listed[number - 1].id: form.why for number, form in objections.items() if saw_all},
    )


def _challenge(scope: Scope, criterion: Criterion, entry: Any) -> Challenge:
    form, case = forms.ChallengeForm.model_validate(entry), scope.case
    cited = scope.cited(form.cite, in_favour=form.type in ("under_scored", "missed_evidence"))
    return Challenge(
        criterion=criterion.id,
        type=form.type,
        cited=cited,
        tier=case.artifact.tier(numbers(cited)),
        missing=(form.missing,) if form.missing and scope.whole else (),
        argument=form.why,
        score=forms.on_scale(form.score, case.rubric.scale_of(criterion)),
        confidence=form.confidence,
    )
