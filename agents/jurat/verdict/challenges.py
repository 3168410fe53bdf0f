"""The rules that settle a challenge. The challenger argues; it never decides."""

from collections.abc import Sequence

from jurat.rubric.model import Criterion
from jurat.rubric.scale import Scale
from jurat.verdict.consensus import Standing, disagreement, open_between, trips_veto
from jurat.verdict.findings import Challenge, numbers
from jurat.verdict.model import Ruling


def settle(
    criterion: Criterion, scale: Scale, panel: Standing, challenges: Sequence[Challenge], cited_by_judges: set[int]
) -> tuple[Standing, list[Ruling]]:
    """The criterion's standing after its challenges, and a ruling on each. Their order doesn't matter."""
    dismissals = [_dismissal(criterion, scale, panel, challenge, cited_by_judges) for challenge in challenges]
    counted = {challenge.score for challenge, dismissal in zip(challenges, dismissals, strict=True) if not dismissal}
    after = panel
    if counted and panel.state == "na":
        after = open_between(scale, (scale.min, scale.max), "the challenger says that it does apply")
    elif counted:
        ends = [*panel.scores, *counted]
        reason = disagreement(criterion, scale, ends)
        if panel.state == "open":
            after = open_between(scale, ends, panel.note)
        elif reason or len(counted) > 1:
            after = open_between(scale, ends, f"the panel and the challenger are {reason or 'not of one mind'}")
        else:
            after = Standing("scored", tuple(counted))
    rulings = []
    for challenge, dismissal in zip(challenges, dismissals, strict=True):
        if dismissal:
            rulings.append(Ruling(challenge=challenge, effect="dismissed", rule=dismissal))
        elif after.state == "scored":
            rule = "it is grounded, within the tolerance, and crosses no gate or veto"
            rulings.append(Ruling(challenge=challenge, effect="adopted", rule=rule))
        else:
            rule = "it widens the open range" if panel.state == "open" else after.note
            rulings.append(Ruling(challenge=challenge, effect="opened", rule=f"it is grounded, and {rule}"))
    return after, rulings


def _dismissal(
    criterion: Criterion, scale: Scale, panel: Standing, challenge: Challenge, cited_by_judges: set[int]
) -> str | None:
    """Why a challenge has no effect, if it has none."""
    if challenge.score not in scale:
        return "its score is off the scale"
    if not panel.scores and panel.state != "na":
        return "the panel has no verified score to dispute"
    if challenge.confidence == "low":
        return "its confidence is low"
    if panel.state == "na" or scale.worse(challenge.score, panel.scores[0]):
        return None if challenge.cited or challenge.missing else "it cites no passage and names nothing missing"
    if not scale.worse(panel.scores[-1], challenge.score):
        return "a challenge never narrows an open range" if panel.state == "open" else "it proposes the same score"
    if trips_veto(criterion, scale, panel.scores[0]):
        return "no challenge lifts a veto"
    if not numbers(challenge.cited) - cited_by_judges:
        return "it asks for a better score without a passage that the judges missed"
    if criterion.min_tier and (challenge.tier is None or challenge.tier > criterion.min_tier):
        return f"it cites no source of tier {criterion.min_tier} or stronger"
    return None
