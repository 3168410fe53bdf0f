"""The requests that a first review would send, made by the passes' own code and with no call."""

from collections.abc import Callable, Iterator
from functools import partial

from jurat.engine.passes import challenger, extractor, judge
from jurat.engine.passes.asking import PassTask, request_for
from jurat.engine.passes.reviewer import Case
from jurat.engine.passes.scope import Scope, planned_parts
from jurat.providers.attempts import check_fit, check_room
from jurat.providers.base import Request
from jurat.providers.targets import Target
from jurat.verdict.consensus import Standing
from jurat.verdict.findings import Role

REPLY_TOKENS = {"evidence": 40, "defects": 70, "scores": 70, "challenges": 10}
"""For each criterion, as a strong model writes them."""


def planned_requests(role: Role, target: Target, case: Case, *, rereads: bool) -> Iterator[tuple[Request, int]]:
    """Each request, and about how many tokens its reply takes. The later passes lack what the earlier will find."""
    request = partial(request_for, target=target, rereads=rereads)

    def fits(make: Callable[[Scope], PassTask], scope: Scope) -> None:
        check_room(target, scope.least_tokens)
        check_fit(target, request(make(scope)))

    for whole in Scope.everything(case):
        make, side_by_side = _tasks(role, target, whole, rereads)
        parts = list(planned_parts(partial(fits, make), whole))
        for task in side_by_side if side_by_side and len(parts) == 1 else map(make, parts):
            lists = [name for name in task.lists if name != "defects" or role == "extractor" or case.quick]
            yield request(task), sum(REPLY_TOKENS.get(name, 0) for name in lists) * len(task.scope.criteria)


def _tasks(
    role: Role, target: Target, whole: Scope, rereads: bool
) -> tuple[Callable[[Scope], PassTask], list[PassTask]]:
    """How the role makes its task for any scope, and the tasks that it sends side by side if all fits."""
    if role == "extractor":
        return extractor.extraction, extractor.side_by_side(whole, target)
    if role == "judge":
        evidence = {} if whole.case.quick else dict.fromkeys(whole.ids, extractor.NO_EVIDENCE)
        make = partial(judge.judging, evidence=evidence)
        return make, [make(scope) for scope in judge.scopes_for(whole, {}, target, rereads=rereads)]
    standings = dict.fromkeys(whole.ids, Standing("error"))
    return partial(challenger.challenging, standings=standings, seats=(), defects=()), []
