"""What the panel, taken together, says about one criterion."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, get_args

from jurat.common.base import plain
from jurat.rubric.model import Criterion, Rubric
from jurat.rubric.scale import Scale
from jurat.verdict.findings import NA, Confidence, Failure, Judgement, Seat

State = Literal["scored", "na", "open", "uncited", "below_min_tier", "error"]
EXCLUDED: tuple[State, ...] = ("uncited", "below_min_tier")


@dataclass(frozen=True)
class Standing:
    state: State
    scores: tuple[Fraction, ...] = ()
    """Worst first: the one score of a `scored` criterion, or the two ends of an `open` one."""
    note: str = ""


def open_between(scale: Scale, scores: Iterable[Fraction], note: str) -> Standing:
    ordered = sorted(scores, key=scale.merit)
    return Standing("open", (ordered[0], ordered[-1]), note)


def fails_gate(criterion: Criterion, scale: Scale, score: Fraction) -> bool:
    return criterion.gate is not None and scale.worse(score, criterion.gate.threshold)


def trips_veto(criterion: Criterion, scale: Scale, score: Fraction) -> bool:
    return criterion.veto is not None and not scale.worse(criterion.veto.at, score)


def disagreement(criterion: Criterion, scale: Scale, scores: Sequence[Fraction]) -> str | None:
    """Why these scores can't be treated as one opinion, if they can't."""
    if len(scores) == 1:
        return None
    if len({trips_veto(criterion, scale, score) for score in scores}) > 1:
        return "on both sides of the veto"
    if len({fails_gate(criterion, scale, score) for score in scores}) > 1:
        return "on both sides of the gate"
    if max(scores) - min(scores) > scale.tolerance:
        return "further apart than the scale's tolerance"
    return None


def answer_of(rubric: Rubric, criterion: Criterion, seat: Seat) -> Judgement | Failure:
    """The seat's answer, or a failure if it gave none or one that the scale doesn't offer."""
    answer = seat.answers.get(criterion.id) or Failure(error="gave no answer")
    if isinstance(answer, Failure):
        return answer
    if answer.score == NA:
        return answer if rubric.offers_na(criterion) else Failure(error="N/A is not offered for this criterion")
    if answer.score not in (scale := rubric.scale_of(criterion)):
        return Failure(error=f"the score {plain(answer.score)} is off the scale {scale}")
    return answer


def needs_citation(criterion: Criterion, scale: Scale, score: Fraction) -> bool:
    exempt = {"presence": scale.worst, "prohibition": scale.best, "whole": score}[criterion.mode]
    return criterion.min_tier is not None or score != exempt


def _unverified(criterion: Criterion, scale: Scale, seat: Seat, answer: Judgement) -> State | None:
    if answer.score == NA:
        return None
    if seat.kind != "person" and not answer.cited and needs_citation(criterion, scale, answer.score):
        return "uncited"
    if criterion.min_tier is None:
        return None
    if answer.tier is None:
        return "uncited"
    return "below_min_tier" if answer.tier > criterion.min_tier else None


def vetoing_scores(rubric: Rubric, criterion: Criterion, seats: Sequence[Seat]) -> list[tuple[str, Fraction]]:
    """Each seat whose verified score trips this criterion's veto."""
    scale, found = rubric.scale_of(criterion), []
    for seat in seats:
        answer = answer_of(rubric, criterion, seat)
        if isinstance(answer, Judgement) and answer.score != NA and not _unverified(criterion, scale, seat, answer):
            found.append((seat.name, answer.score))
    return sorted((name, score) for name, score in found if trips_veto(criterion, scale, score))


def consensus(rubric: Rubric, criterion: Criterion, seats: Sequence[Seat]) -> Standing:
    scale = rubric.scale_of(criterion)
    answers = [(seat, answer_of(rubric, criterion, seat)) for seat in sorted(seats, key=lambda seat: seat.name)]
    failures = [f"{seat.name}: {answer.error}" for seat, answer in answers if isinstance(answer, Failure)]
    if failures or not answers:
        return Standing("error", note="; ".join(failures) or "no judge was asked")
    judged = [(seat, answer) for seat, answer in answers if isinstance(answer, Judgement)]
    for state in EXCLUDED:
        if names := [seat.name for seat, answer in judged if _unverified(criterion, scale, seat, answer) == state]:
            lacked = f"source of tier {criterion.min_tier} or stronger" if criterion.min_tier else "passage"
            return Standing(state, note=f"{', '.join(names)} cited no {lacked}")
    scores = sorted((answer.score for _, answer in judged if answer.score != NA), key=scale.merit)
    if not scores:
        return Standing("na")
    if len(scores) < len(judged):
        return open_between(scale, (scale.min, scale.max), "only some judges say that it does not apply")
    if reason := disagreement(criterion, scale, scores):
        return open_between(scale, scores, f"the judges' scores are {reason}")
    return Standing("scored", (scores[(len(scores) - 1) // 2],))


def median_confidence(values: Iterable[Confidence | None]) -> Confidence | None:
    """Of two middle values, the lower."""
    ordered = sorted((value for value in values if value), key=get_args(Confidence).index)
    return ordered[(len(ordered) - 1) // 2] if ordered else None
