"""Puts a working reviewer behind each member of a panel, and keeps the list of their calls."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from jurat.common.errors import CallError
from jurat.engine.panel import EMBEDDED, Panel
from jurat.engine.passes.asking import Asker
from jurat.engine.passes.deciding import DecidingReviewer
from jurat.engine.passes.generating import GeneratingReviewer
from jurat.engine.passes.reviewer import Case, Reviewer, RowQuery
from jurat.engine.passes.screening import Screening
from jurat.providers.budget import Account
from jurat.providers.cache import Cache
from jurat.providers.caller import Caller, all_of
from jurat.providers.deciding import Decider
from jurat.providers.identity import identity
from jurat.providers.ledger import Call
from jurat.providers.session import Session
from jurat.providers.targets import Target
from jurat.verdict.findings import Evidence, Failure, Judgement, Seat


class Reviewers:
    def __init__(
        self,
        panel: Panel,
        session: Session,
        cache: Cache | None,
        on_call: Callable[[Call], None],
        repeat: int = 0,
        account: Account | None = None,
    ) -> None:
        self.panel, self.calls = panel, list[Call]()
        self._session, self._cache, self._on_call, self._repeat = session, cache, on_call, repeat
        self._account = account
        self._store = None if repeat else cache

    def reviewer(self, target: Target, seat: int = 0) -> Reviewer:
        if target == EMBEDDED:
            return self._session.shared((Screening, self._store), lambda: closing(Screening(self._store)))
        caller = Caller(
            target, self._session, self._cache, self.panel.authors, self._log, seat, self._repeat, self._account
        )
        if target.decides:
            return DecidingReviewer(target, Decider(caller))
        return GeneratingReviewer(Asker(caller, rereads=self.panel.rereads(target), store=self._store))

    async def judge(
        self, index: int, case: Case, evidence: Mapping[str, Evidence], queries: Sequence[RowQuery]
    ) -> Seat:
        """The answers of the panel's judge at this index, on the criteria and on the rows."""
        target = self.panel.judges[index]
        reviewer = self.reviewer(target, seat=self.panel.judges[:index].count(target))
        parts = await all_of([_scores(reviewer, case, evidence), _rows(reviewer, case, queries)])
        # Two names for one model are one judge, and only its replies can tell.
        reported = [model for call in self.calls if call.model == target.name for model in call.reported]
        return Seat.model_validate(
            {
                "name": self.panel.seat_names[index],
                "kind": "screening" if target == EMBEDDED else "model",
                "identity": identity(min(reported, default=target.model)),
                **parts[0],
                **parts[1],
            }
        )

    def _log(self, call: Call) -> None:
        self.calls.append(call)
        if self._account:
            self._account.count_call()
        self._on_call(call)


async def _scores(reviewer: Reviewer, case: Case, evidence: Mapping[str, Evidence]) -> dict[str, object]:
    answers: dict[str, Judgement | Failure]
    try:
        answers = await reviewer.evaluate(case, evidence) if case.rubric.criteria else {}
    except CallError as error:
        answers = {name: Failure(error=str(error)) for name in case.rubric.criteria}
    return {"answers": answers}


async def _rows(reviewer: Reviewer, case: Case, queries: Sequence[RowQuery]) -> dict[str, object]:
    answers: dict[str, dict[str, float]] = {}
    try:
        for query, yes in zip(queries, await reviewer.answer_rows(case, queries) if queries else (), strict=True):
            answers.setdefault(query.question.id, {})[query.row.id] = yes
    except CallError as error:
        return {"row_failure": Failure(error=str(error), reply=error.reply)}
    return {"row_answers": answers}
