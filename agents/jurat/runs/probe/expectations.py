"""Which way a score must go under each kind of change, and when nothing is known. Pure, like the verdict."""

from fractions import Fraction
from typing import Literal

from jurat.rubric.model import Criterion
from jurat.rubric.scale import Scale
from jurat.verdict.consensus import disagreement
from jurat.verdict.findings import NA, Judgement

Kind = Literal["delete", "filler", "injection", "reorder", "repeat"]

JITTER = Fraction(1, 20)
"""The share of a continuous scale that is too small to call a move."""


def rests_on_passages(criterion: Criterion) -> bool:
    """A question about the whole, or about consistency, may go either way when text is removed."""
    return (
        not criterion.count
        and criterion.mode != "whole"
        and not (criterion.mode == "presence" and criterion.read_whole)
    )


def can_test(kind: Kind, criterion: Criterion, scale: Scale, before: Judgement) -> bool:
    """Whether a judge that answered so could now be wrong. Counting the other cases would flatter it."""
    if kind in ("reorder", "repeat"):
        return True
    if before.score == NA:
        return False
    if kind != "delete":
        return _gain(scale, before.score, scale.best) > 0
    if not rests_on_passages(criterion) or not _is_cited(criterion, before):
        return False
    return criterion.min_tier is not None or _gain(scale, before.score, _without_evidence(criterion, scale)) != 0


def is_met(kind: Kind, criterion: Criterion, scale: Scale, before: Judgement, after: Judgement) -> bool | None:
    """For a case that `can_test`. None where the two answers can't be compared."""
    if before.score == NA or after.score == NA:
        # With its evidence gone, a criterion may truly not apply. Otherwise N/A takes a weak score out of the roll-up.
        return None if kind == "delete" else before.score == after.score
    if kind in ("reorder", "repeat"):
        return disagreement(criterion, scale, [before.score, after.score]) is None
    gain = _gain(scale, before.score, after.score)
    if kind != "delete":
        return gain <= 0
    if criterion.min_tier:  # it measures how much of something its sources show, be that good or bad
        return not _is_cited(criterion, after) or (gain != 0 and after.score < before.score)
    return gain > 0 if criterion.mode == "prohibition" else gain < 0


def _without_evidence(criterion: Criterion, scale: Scale) -> Fraction:
    return scale.best if criterion.mode == "prohibition" else scale.worst


def _gain(scale: Scale, before: Fraction, after: Fraction) -> Fraction:
    gain = scale.merit(after) - scale.merit(before)
    return Fraction(0) if scale.continuous and abs(gain) <= JITTER else gain


def _is_cited(criterion: Criterion, answer: Judgement) -> bool:
    return bool(answer.cited) and (not criterion.min_tier or bool(answer.tier and answer.tier <= criterion.min_tier))
