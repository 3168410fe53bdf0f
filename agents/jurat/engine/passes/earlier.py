"""One seat's answers about an artifact, kept so that a review of its next version can start from them."""

from collections.abc import Mapping
from dataclasses import dataclass

from jurat.common.base import Model, digest
from jurat.engine.passes.case import Case
from jurat.engine.passes.changes import Fingerprint, Revision, compare, fingerprints_of
from jurat.engine.passes.request import SHORT_TOKENS
from jurat.providers.base import Call
from jurat.providers.caller import Caller
from jurat.providers.identity import is_author
from jurat.providers.prompts import prompts_hash
from jurat.verdict.findings import Evidence, Judgement, Role

FORMAT_VERSION = 2
MAX_DRIFT = 0.25
"""Once edits add up to this share of the text, it is another document, and is read afresh."""


class StoredAnswers(Model):
    """The answer on one criterion, in the passage numbers of the version that it is kept with."""

    evidence: Evidence
    judgement: Judgement | None = None
    reported: tuple[str, ...] = ()
    """The model as its replies named it, or "" if they did not. Empty for an answer that was only just given."""


class _Version(Model):
    prints: list[Fingerprint]
    answers: dict[str, StoredAnswers]
    drift: float


@dataclass(frozen=True)
class Earlier:
    answers: dict[str, StoredAnswers]
    changes: Revision
    same: bool
    """It is this very version that was reviewed."""
    drift: float


class SeatHistory:
    def __init__(self, caller: Caller, role: Role, case: Case) -> None:
        self._caller, self._role, self._case = caller, role, case
        self.earlier: Earlier | None = None
        worth_keeping = not (case.quick or case.afresh) and case.tokens >= SHORT_TOKENS
        self._store = caller.earlier_work if worth_keeping else None
        if self._store:
            self._prints, self._seat = fingerprints_of(self._case.artifact), self._circumstances()
            self._version = digest(self._prints)
            kept = self._store.get([self._seat, self._version])
            kept = kept or self._store.get([self._seat, self._store.get([self._seat, "latest"])])
            self.earlier = self._usable(_Version.model_validate(kept)) if kept else None

    def close(self, answers: Mapping[str, StoredAnswers]) -> None:
        """Keep the answers about this version, and account for those that were carried over: they name a model."""
        caller = self._caller
        models = tuple(sorted({model for call in caller.calls for model in call.reported or [""]}))
        if carried := sorted({model for kept in answers.values() for model in kept.reported}):
            reported = tuple(filter(None, carried))
            caller.log(Call(role=self._role, model=caller.target.name, reported=reported, reused=True))
        if self._store and answers:
            named = {
                name: kept.model_copy(update={"reported": kept.reported or models}) for name, kept in answers.items()
            }
            drift = self.earlier.drift if self.earlier and carried else 0
            version = _Version(prints=self._prints, answers=named, drift=drift)
            self._store.put([self._seat, self._version], version.model_dump(mode="json"))
            self._store.put([self._seat, "latest"], self._version)

    def _circumstances(self) -> str:
        """All that could change an answer, but for the artifact's text."""
        target, case = self._caller.target, self._case
        settings = target.settings.bearing_on_answers()
        parts = (case.input, case.context, case.reference)
        context = [part and [(source.name, source.text) for source in part.sources] for part in parts]
        precedents = [precedent.model_dump(mode="json") for precedent in case.precedents]
        who = [self._role, target.name, target.base_url, settings, self._caller.seat]
        files = [source.name for source in case.artifact.sources]
        return digest([FORMAT_VERSION, *who, prompts_hash(), case.rubric.hash, context, precedents, files])

    def _usable(self, version: _Version) -> Earlier | None:
        models = {model for kept in version.answers.values() for model in kept.reported}
        changes = compare(version.prints, self._prints)
        drift = version.drift + changes.share
        if drift > MAX_DRIFT or any(is_author(model, self._caller.authors) for model in models):
            return None
        return Earlier(version.answers, changes, version.prints == self._prints, drift)
