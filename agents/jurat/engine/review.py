"""`review` and `areview`: intake, plan, the three passes, then the saved record."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Unpack

from pydantic import Field

from jurat.artifact.model import Inputs
from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.common.loops import run_to_end
from jurat.engine.job import Options, take_in
from jurat.engine.plan import make_plan
from jurat.engine.progress import Plan, Progress
from jurat.engine.runner import conduct
from jurat.providers.session import Session
from jurat.record.build import id_prefix
from jurat.record.carrying import continued
from jurat.record.history import lock_of, locked
from jurat.record.model import Record
from jurat.record.save import Saved, prepare_folder, save
from jurat.report.markdown import markdown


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
    return run_to_end(partial(areview, artifact, progress=progress, **options))


async def areview(artifact: Inputs, *, progress: Progress | None = None, **options: Unpack[Options]) -> Review:
    """`review`, for async code. Reviews on one event loop share each provider's limit."""
    intake = await asyncio.to_thread(take_in, artifact, options)
    intake.panel.check_reachable()
    folder = Path(options.get("out") or REVIEWS)
    if options.get("out") and any(_would_read(Path(name), folder) for name in intake.inputs):
        raise InputError(f"{folder} is inside the folder under review, so judges would read earlier verdicts")
    async with Session() as session:
        store = await session.store(refresh=options.get("refresh", False))
        prepare_folder(folder)
        if progress:
            progress(make_plan(intake))
        number = store.next_number(id_prefix(intake.case.rubric))
        record = await conduct(intake, session, store if options.get("cache", True) else None, number, progress)
    return keep(record, folder)


def keep(record: Record, folder: Path) -> Review:
    """Save a new record as the next in its artifact's history, with what people decided that still holds."""
    with locked(lock_of(folder)):
        record = continued(record, folder)
        return Review(**dict(record), saved=save(record, markdown, folder))


def _would_read(given: Path, folder: Path) -> bool:
    inside = folder.resolve().is_relative_to(given.resolve())
    return inside and not any(part.startswith(".") for part in folder.resolve().relative_to(given.resolve()).parts)
