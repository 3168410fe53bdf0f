"""What people's typed verdicts mean under a rubric."""

from dataclasses import dataclass
from fractions import Fraction

from jurat.common.errors import InputError
from jurat.record.labelled.model import DEFECT, NO_DEFECT, Labelled
from jurat.record.labelled.words import Score, level_of_word, most_pass, parse_score, parse_verdict, verdict_word
from jurat.rubric.model import Rubric
from jurat.rubric.scale import Scale
from jurat.verdict.findings import NA, Decision, Hold


@dataclass(frozen=True)
class Meaning:
    verdict: str
    """As models are shown it: that of most people, and of two the worse."""
    favourable: bool
    hold: Hold | None = None
    """What keeps this very text from passing without a person."""
    score: Fraction | None = None


def meaning_of(entry: Labelled, rubric: Rubric) -> Meaning:
    if entry.verdicts[0] in (DEFECT, NO_DEFECT):
        if DEFECT not in entry.verdicts:
            return Meaning(NO_DEFECT, True)
        return Meaning(DEFECT, False, Hold(reason=f"a person confirmed a defect in this very text, as {entry.id}"))
    if entry.criterion:
        return _of_scores(entry, rubric.scale_of(entry.criterion))
    votes = [parse_verdict(typed, rubric, entry.origin) for typed in entry.verdicts]
    passed = most_pass(votes)
    hold = None if all(votes) else Hold(reason=f"a person failed this very text, as {entry.id}")
    return Meaning(verdict_word(passed), passed, hold)


def _of_scores(entry: Labelled, scale: Scale) -> Meaning:
    given = (_score(text, scale, entry) for text in entry.verdicts)
    if not (scores := sorted((score for score in given if score != NA), key=scale.merit)):
        return Meaning(NA, True)
    middle, worst = scores[(len(scores) - 1) // 2], scores[0]
    override = Decision(kind="override", criterion=entry.criterion, score=worst, by="people", date="", reason="")
    reason = f"a person gave this very text {scale.label(worst)} for {entry.criterion}, as {entry.id}"
    hold = None if worst == scale.best else Hold(reason=reason, score=override)
    verdict = verdict_word(middle == scale.best) if scale.two_level else scale.label(middle)
    return Meaning(verdict, scale.merit(middle) > Fraction(1, 2), hold, middle)


def _score(text: str, scale: Scale, entry: Labelled) -> Score:
    for score in (parse_score(text, scale), level_of_word(text, scale)):
        if score is not None and (score == NA or score in scale):
            return score
    raise InputError(f"{entry.origin}: {text[:30]!r} is not a score for {entry.criterion}, whose scale is {scale}")
