"""`review` and `areview`: intake, plan, the three passes, then the saved record."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Unpack

from anyio.from_thread import start_blocking_portal
from pydantic import Field

from jurat.config import STATE_FOLDER
from jurat.errors import InputError
from jurat.intake import Inputs, Intake, Options, take_in
from jurat.orchestrator import examine
from jurat.panel import EMBEDDED
from jurat.passes.prompts import prompts_hash
from jurat.passes.screening import MODELS
from jurat.planning import make_plan
from jurat.progress import Plan, Progress
from jurat.providers.ledger import Call
from jurat.providers.session import Session
from jurat.providers.store import Store
from jurat.record.build import build_record, id_prefix
from jurat.record.model import FileStamp, ModelStamp, Record, RubricStamp, Stamp
from jurat.record.save import Saved, prepare_folder, save
from jurat.report.markdown import markdown
from jurat.staff import Staff


class Review(Record):
    """A record, and where it was saved. A notebook shows it as its report."""

    saved: Saved = Field(exclude=True)

    def _repr_markdown_(self) -> str:
        return markdown(self)


def plan(artifact: Inputs, **options: Unpack[Options]) -> Plan:
    """What `review` would do with the same arguments, and roughly what it would cost. Calls no model."""
    return make_plan(take_in(artifact, options))


def review(artifact: Inputs, *, progress: Progress | None = None, **options: Unpack[Options]) -> Review:
    """Review files, a folder or `Inline` text against a rubric, and save the record.

    Bad input raises `InputError` before any call. A model's failure raises nothing: the outcome is `unverified`.
    """
    run = partial(areview, artifact, progress=progress, **options)
    if not _loop_is_running():
        return asyncio.run(run())
    with start_blocking_portal() as portal:  # a notebook's loop can't be re-entered, so use another thread's
        return portal.call(run)


async def areview(artifact: Inputs, *, progress: Progress | None = None, **options: Unpack[Options]) -> Review:
    """`review`, for async code. Reviews on one event loop share each provider's limit."""
    tell = progress or (lambda event: None)
    intake = await asyncio.to_thread(take_in, artifact, options)
    folder = Path(options.get("out") or Path(STATE_FOLDER, "reviews"))
    if options.get("out") and any(_would_read(Path(name), folder) for name in intake.inputs):
        raise InputError(f"{folder} is inside the folder under review, so judges would read earlier verdicts")
    case = intake.case
    async with Session() as session:
        store = session.enter_context(closing(Store(Path(STATE_FOLDER))))
        prepare_folder(folder)
        staff = Staff(intake.panel, session, store if options.get("cache", True) else None, tell)
        if progress:
            progress(make_plan(intake))
        findings = await examine(case, staff, intake.subject.risk, tell)
        number = store.next_number(id_prefix(case.rubric))
    record = build_record(
        id=f"{id_prefix(case.rubric)}-{number:04}",
        subject=intake.subject,
        rubric=case.rubric,
        artifact=case.artifact,
        findings=findings,
        calls=sorted(staff.calls, key=lambda call: (("extractor", "judge", "challenger").index(call.role), call.model)),
        stamp=_stamp(intake, staff.calls),
    )
    return Review(**dict(record), saved=save(record, markdown(record), folder))


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _would_read(given: Path, folder: Path) -> bool:
    inside = folder.resolve().is_relative_to(given.resolve())
    return inside and not any(part.startswith(".") for part in folder.resolve().relative_to(given.resolve()).parts)


def _stamp(intake: Intake, calls: Sequence[Call]) -> Stamp:
    rubric = intake.case.rubric
    return Stamp(
        date=datetime.now(UTC).isoformat(timespec="seconds"),
        jurat=version("jurat"),
        inputs=intake.inputs,
        files=tuple(_files(intake)),
        rubric=RubricStamp(id=rubric.id, version=rubric.version, hash=rubric.hash, sources=intake.rubrics),
        prompts=prompts_hash(),
        models=tuple(_models(intake, calls)),
    )


def _files(intake: Intake) -> Iterator[FileStamp]:
    artifact, context = intake.case.artifact, intake.case.context
    yield from (
        FileStamp(name=s.name, role="artifact", blob=s.blob, inline=s.name in intake.inline) for s in artifact.sources
    )
    yield from (FileStamp(name=name, role="image", blob=blob) for name, blob in artifact.attachments.items())
    for source in context.sources if context else ():
        yield FileStamp(name=source.name, role="context", blob=source.blob, inline=source.name in intake.inline)


def _models(intake: Intake, calls: Sequence[Call]) -> Iterator[ModelStamp]:
    for role, target in intake.panel.roles:
        reported = {name for call in calls if (call.role, call.model) == (role, target.name) for name in call.reported}
        yield ModelStamp(
            role=role, requested=target.name, reported=MODELS if target == EMBEDDED else tuple(sorted(reported))
        )
