"""Running one fixture: from its recording, or with real calls."""

import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from jurat.errors import CallError, InputError
from jurat.intake import Intake
from jurat.panel import EMBEDDED
from jurat.progress import Event
from jurat.providers.ledger import Call
from jurat.providers.session import Session
from jurat.record.model import Record
from jurat.suite import subjects
from jurat.suite.blind import conduct_blind
from jurat.suite.expectation import misses
from jurat.suite.fixture import Fixture
from jurat.suite.preparing import Preparation, Settings, seating
from jurat.suite.recording import (
    Output,
    Recording,
    ScreeningTape,
    Take,
    Tape,
    check_writable,
    file_hashes,
    load_recording,
    save_recording,
    short_hash,
)
from jurat.suite.results import Result, Run, State
from jurat.verdict.findings import Failure

_UNRECORDED = "it has no recording"


class _Stale(Exception):
    pass


async def run_fixture(fixture: Fixture, settings: Settings, session: Session) -> Result:
    """Raises nothing on account of the fixture, its subject or its models: the result says what went wrong."""
    started, runner = time.monotonic(), _Runner(fixture, settings, session)
    result = await runner.attempt(live=settings.mode in ("record", "live"))
    if settings.mode == "record-stale" and result.state == "stale":
        result = await runner.attempt(live=True)
    if runner.made and settings.mode != "live":
        result = await runner.keep(result, runner.made)
    return replace(result, calls=tuple(runner.paid), seconds=time.monotonic() - started)


class _Runner:
    def __init__(self, fixture: Fixture, settings: Settings, session: Session) -> None:
        self._fixture, self._settings, self._session = fixture, settings, session
        self.paid: list[Call] = []
        self.made: Recording | None = None
        """Of real calls, if every one was answered."""

    async def attempt(self, *, live: bool) -> Result:
        runs: list[Run] = []
        state: State
        try:
            await (self._call(runs) if live else self._replay(runs))
            state, problem = "failed" if any(run.misses for run in runs) else "passed", ""
        except _Stale as stale:
            state, problem, runs = "stale", str(stale), []
        except CallError as error:
            state, problem = "error", str(error)
        except InputError as error:
            state, problem = "invalid", str(error)
        return Result(self._fixture.name, state, problem, tuple(runs), self._fixture.spec.expect)

    async def keep(self, result: Result, recording: Recording) -> Result:
        path = self._fixture.recording
        if result.state == "failed" and path.exists():
            earlier = _Runner(self._fixture, replace(self._settings, repeats=None), self._session)
            if (await earlier.attempt(live=False)).state == "passed":
                return replace(
                    result, note=f"Not recorded: {path.name} is current and passes. Delete it to replace it."
                )
        try:
            save_recording(recording, path)
        except InputError as error:
            return replace(result, state="invalid", problem=str(error))
        return replace(result, note="Recorded.")

    async def _call(self, runs: list[Run]) -> None:
        fixture, takes = self._fixture, list[Take]()
        prepared, origin = Preparation(fixture, self._settings), subjects.origin(fixture)
        if self._settings.mode != "live":
            check_writable(fixture.recording)
        if fixture.spec.subject:
            prepared.panel().check_reachable()  # before the subject is paid for
        for number in range(self._settings.repeats or fixture.spec.repeats):
            output = await self._produce(prepared)
            intake = prepared.intake(output)
            intake.panel.check_reachable()
            record, tape = await self._review(intake, None)
            heard = {"output": output if origin else None, "calls": tuple(tape.calls()), "screening": tape.screening}
            takes.append(_inputs(intake).model_copy(update=heard))
            key = secrets.token_hex(12) if self._settings.mode == "live" else _key(number, takes[-1])
            self._add(runs, record, key)
        panel, models = seating(intake.panel)
        self.made = Recording(format_version=1, panel=panel, models=models, subject=origin, runs=tuple(takes))

    async def _replay(self, runs: list[Run]) -> None:
        fixture, recording = self._fixture, self._recording()
        prepared, origin = Preparation(fixture, self._settings, recording), subjects.origin(fixture)
        wanted = self._settings.repeats or max(fixture.spec.repeats, len(recording.runs) if recording else 1)
        if recording:
            parts = dict.fromkeys([*origin, *recording.subject])
            _refuse([f"the subject's {part}" for part in parts if origin.get(part) != recording.subject.get(part)])
            if wanted > len(recording.runs):
                raise _Stale(f"{wanted} repeats are asked for, and its recording has {len(recording.runs)}")
        for number in range(wanted):
            take = recording.runs[number] if recording else None
            output = await self._produce(prepared) if not origin else take.output if take else None
            if origin and not output:
                prepared.panel()  # a subject that would judge itself is wrong with or without a recording
                raise _Stale(_UNRECORDED)
            intake = prepared.intake(output)
            if recording and take:
                _refuse(list(_changes(recording, take, intake, produced=bool(output))))
            # With no recording, a review that ends at its mechanical checks still needs none.
            take = take or _inputs(intake)
            record, tape = await self._review(intake, take)
            if tape.unrecorded and not recording:
                raise _Stale(_UNRECORDED)
            _refuse([f"the prompt of the {whose}" for whose in sorted(tape.unrecorded)])
            self._add(runs, record, _key(number, take))

    def _recording(self) -> Recording | None:
        if self._settings.mode == "replay":
            return load_recording(self._fixture.recording)
        with suppress(InputError):  # a damaged one is about to be replaced
            return load_recording(self._fixture.recording)
        return None

    async def _produce(self, prepared: Preparation) -> Output | None:
        if not (subject := self._fixture.spec.subject):
            return None
        try:
            if not subject.model:
                return await subjects.run_program(self._fixture, subject)
            target = prepared.subject_target(subject.model)
            return await subjects.ask_model(self._fixture, subject, target, self._session, self.paid.append)
        except CallError as error:
            raise CallError(f"the subject failed: {error}") from None

    async def _review(self, intake: Intake, take: Take | None) -> tuple[Record, Tape]:
        def note(event: Event) -> None:
            if isinstance(event, Call) and not event.reused and not take:
                self.paid.append(event)

        tape = ScreeningTape(take) if EMBEDDED in intake.panel.members else Tape(take)
        return await conduct_blind(intake, self._session, tape, note), tape

    def _add(self, runs: list[Run], record: Record, key: str) -> None:
        """A review in which a model failed meets no expectation, not even that of `unverified`."""
        runs.append(Run(record, tuple(misses(self._fixture.spec.expect, record)), key))
        if failures := list(dict.fromkeys(_failures(record))):
            raise CallError("\n".join(failures))


def _inputs(intake: Intake) -> Take:
    case = intake.case
    return Take(rubric=case.rubric.hash[:24], artifact=file_hashes(case.artifact), context=file_hashes(case.context))


def _key(number: int, take: Take) -> str:
    return short_hash([number, take.model_dump(mode="json", exclude_defaults=True)])


def _refuse(changed: list[str]) -> None:
    if changed:
        raise _Stale(f"changed since it was recorded: {', '.join(changed)}")


def _changes(recording: Recording, take: Take, intake: Intake, *, produced: bool) -> Iterator[str]:
    now, case = _inputs(intake), intake.case
    if now.rubric != take.rubric:
        yield f"the rubric ({case.rubric.id})"
    for what, artifact, hashes, recorded in (
        ("artifact", case.artifact, now.artifact, take.artifact),
        ("context", case.context, now.context, take.context),
    ):
        if hashes != recorded:
            files = zip(artifact.sources if artifact else (), hashes, strict=True)
            names = ", ".join([source.name for source, its in files if its not in recorded][:5])
            which = "the subject's output" if produced and what == "artifact" else names
            yield f"the {what} ({which or 'a file is gone, or their order differs'})"
    panel, models = seating(intake.panel)
    if panel != recording.panel:
        was, is_now = (
            f"{', '.join(p.judges)}; {p.extractor} extracts, {p.challenger} challenges"
            for p in (recording.panel, panel)
        )
        yield f"the models (recorded: {was}. Now: {is_now})"
    else:
        yield from (f"the settings of the model {n}" for n in models if models[n] != recording.models.get(n))


def _failures(record: Record) -> Iterator[str]:
    findings = record.findings
    for role, failure in (("extractor", findings.extractor_failure), ("challenger", findings.challenger_failure)):
        if failure:
            yield f"the {role} failed: {failure.error}"
    for seat in findings.seats:
        for answer in (*seat.answers.values(), seat.row_failure):
            if isinstance(answer, Failure):
                yield f"the judge {seat.name} failed: {answer.error}"
