"""Puts a working reviewer behind each member of a panel, and keeps the list of their calls."""

from collections.abc import Callable, Mapping
from contextlib import closing

from jurat.errors import CallError
from jurat.panel import EMBEDDED, Panel
from jurat.passes.asking import Asker
from jurat.passes.generating import Generating
from jurat.passes.reviewer import Case, Reviewer
from jurat.passes.screening import Screening
from jurat.providers.caller import Caller
from jurat.providers.identity import identity
from jurat.providers.ledger import Call
from jurat.providers.session import Session
from jurat.providers.store import Store
from jurat.providers.targets import Target
from jurat.verdict.findings import Evidence, Failure, Judgement, Seat


class Staff:
    def __init__(self, panel: Panel, session: Session, store: Store | None, on_call: Callable[[Call], None]) -> None:
        self.panel, self.calls = panel, list[Call]()
        self._session, self._store, self._on_call = session, store, on_call
        self._screening = session.enter_context(closing(Screening(store))) if EMBEDDED in panel.members else None

    def reviewer(self, target: Target, repeat: int = 0) -> Reviewer:
        if self._screening and target == EMBEDDED:
            return self._screening
        caller = Caller(target, self._session, self._store, self.panel.authors, self._log, repeat)
        roles = (target == self.panel.extractor) + (target in self.panel.judges) + (target == self.panel.challenger)
        return Generating(Asker(caller, rereads=roles > 1))

    async def judge(self, index: int, case: Case, evidence: Mapping[str, Evidence]) -> Seat:
        """The answers of the panel's judge at this index."""
        target = self.panel.judges[index]
        repeat = self.panel.judges[:index].count(target)
        answers: dict[str, Judgement | Failure]
        try:
            answers = await self.reviewer(target, repeat).evaluate(case, evidence)
        except CallError as error:
            answers = {name: Failure(error=str(error)) for name in case.rubric.criteria}
        # Two names for one model are one judge, and only its replies can tell.
        reported = [model for call in self.calls if call.model == target.name for model in call.reported]
        return Seat(
            name=f"{target.name}#{repeat + 1}" if repeat else target.name,
            kind="screening" if target == EMBEDDED else "model",
            identity=identity(min(reported, default=target.model)),
            answers=answers,
        )

    def _log(self, call: Call) -> None:
        self.calls.append(call)
        self._on_call(call)
