"""Pass 3: read the whole artifact again, and dispute the scores that it doesn't bear out."""

from collections.abc import Mapping, Sequence
from typing import Any

from jurat.common.base import plain
from jurat.engine.passes import forms
from jurat.engine.passes.asking import Asker, Criteria, Passages, groups, in_parts
from jurat.engine.passes.reviewer import Case
from jurat.providers.caller import all_of
from jurat.rubric.model import Criterion
from jurat.verdict.consensus import Standing, consensus
from jurat.verdict.findings import NA, Challenge, Evidence, Judgement, Seat, numbers


async def challenge(
    asker: Asker, case: Case, evidence: Mapping[str, Evidence], seats: Sequence[Seat]
) -> list[Challenge]:
    rubric, artifact = case.rubric, case.artifact
    standings = {name: consensus(rubric, criterion, seats) for name, criterion in rubric.criteria.items()}
    # Judges go unnamed, so that a challenger can't favour its own answers, and sorted, so that seat order is lost.
    answers = {name: sorted((seat.answers[name] for seat in seats), key=repr) for name in rubric.criteria}
    described = {name: _describe(standing) for name, standing in standings.items()}

    async def ask(criteria: Criteria, passages: Passages) -> dict[str, list[Challenge]]:
        shown = {passage.number for passage in passages}

        def read(criterion: Criterion, entry: Any) -> list[Challenge]:
            if not isinstance(entry, list):
                raise ValueError("expected a list of disputes")
            return [
                Challenge(
                    criterion=criterion.id,
                    type=dispute.type,
                    cited=(cited := forms.cited(dispute.cite, shown)),
                    tier=artifact.tier(numbers(cited)),
                    # One part can't show that something is absent from the whole.
                    missing=forms.phrases(dispute.missing) if len(shown) == len(artifact.passages) else (),
                    argument=dispute.argument.strip(),
                    score=forms.on_scale(dispute.score, rubric.scale_of(criterion)),
                    confidence=dispute.confidence,
                )
                for dispute in map(forms.Dispute.model_validate, entry)
            ]

        shared = _already_sent(asker, criteria, evidence, seats)
        values = {"evidence": evidence, "standings": described, "answers": answers}
        return await asker.ask("challenges", case, criteria, passages, read, shared, **values)

    answered = ([c for c in group if standings[c.id].state != "error"] for group in groups(rubric))
    results = await all_of(in_parts(ask, group, artifact.passages) for group in answered if group)
    return [found for result in results for part in result for disputes in part.values() for found in disputes]


def _already_sent(
    asker: Asker, criteria: Criteria, evidence: Mapping[str, Evidence], seats: Sequence[Seat]
) -> forms.Layout | None:
    """The layout with which this model last read the whole artifact. After an edit, it may not have read it at all."""
    own = next((seat.answers for seat in seats if seat.name == asker.caller.target.name), None)
    if own is None:
        return None if any(evidence[c.id].reused for c in criteria) else forms.every_pass(criteria)
    scored = [c for c in criteria if isinstance(a := own[c.id], Judgement) and not (a.reused or a.from_excerpts)]
    return forms.every_pass(criteria, scored) if scored else None


def _describe(standing: Standing) -> str:
    return " to ".join(str(plain(score)) for score in standing.scores) or (NA if standing.state == "na" else "no score")
