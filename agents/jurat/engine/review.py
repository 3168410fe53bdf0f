"""`review` and `areview`: the job, its plan, the three passes, then the saved record."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Literal, Unpack, overload
from weakref import WeakKeyDictionary

from pydantic import Field

from jurat.artifact.model import Inputs
from jurat.common.arguments import takes
from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.engine.job import Job, make_job
from jurat.engine.options import Options
from jurat.engine.plan import make_plan
from jurat.engine.progress import Plan, Progress
from jurat.engine.runner import Runner, run_to_end
from jurat.record.model import Record
from jurat.record.revisions.carry_over import continued
from jurat.record.store.history import lock_of, locked
from jurat.record.store.save import Saved, prepare_folder, save
from jurat.report.markdown import markdown

_under_way: WeakKeyDictionary[asyncio.AbstractEventLoop, set[object]] = WeakKeyDictionary()
"""Reviews that overlap keep the smaller bill, as those of a batch do."""


class Review(Record):
    """A record, and where it was saved. A notebook shows it as its report."""

    saved: Saved = Field(exclude=True)

    def _repr_markdown_(self) -> str:
        return markdown(self)


@takes(Options)
def plan(artifact: Inputs = (), *, show_prompts: bool = False, **options: Unpack[Options]) -> Plan:
    """What `review` would do with the same arguments, and roughly what it would cost. Calls no model."""
    return make_plan(make_job(artifact, options).with_case(alone=True), show_prompts=show_prompts)


@overload
def review(
    artifact: Inputs = (), *, save: Literal[True] = True, progress: Progress | None = None, **options: Unpack[Options]
) -> Review: ...
@overload
def review(
    artifact: Inputs = (), *, save: bool, progress: Progress | None = None, **options: Unpack[Options]
) -> Record: ...
@takes(Options)
def review(
    artifact: Inputs = (), *, save: bool = True, progress: Progress | None = None, **options: Unpack[Options]
) -> Record:
    """Review files, a folder or `Inline` text against a rubric, and save the record.

    With `save=False` no file is written, unless `cache=True` asks for the answers to be kept.
    Bad input raises `InputError` before any call. A model's failure raises nothing: the outcome is `unverified`.
    """
    return run_to_end(partial(areview, artifact, save=save, progress=progress, **options))


@overload
async def areview(
    artifact: Inputs = (), *, save: Literal[True] = True, progress: Progress | None = None, **options: Unpack[Options]
) -> Review: ...
@overload
async def areview(
    artifact: Inputs = (), *, save: bool, progress: Progress | None = None, **options: Unpack[Options]
) -> Record: ...
@takes(Options)
async def areview(
    artifact: Inputs = (), *, save: bool = True, progress: Progress | None = None, **options: Unpack[Options]
) -> Record:
    """`review`, for async code. Reviews on one event loop share each provider's limit."""
    under_way = _under_way.setdefault(asyncio.get_running_loop(), set())
    under_way.add(token := object())
    try:
        job = await asyncio.to_thread(make_job, artifact, options)
        job = job.with_case(alone=True) if len(under_way) == 1 else job
        async with Runner(cache=options.get("cache", save), refresh=options.get("refresh", False)) as runner:
            folder = _folder(job, options) if save else None
            await check_ready(runner, job, folder)
            if progress:
                progress(make_plan(job))
            record = await runner.run(job, progress)
            return keep(await runner.numbered(record), folder) if folder else record
    finally:
        under_way.remove(token)


async def check_ready(runner: Runner, job: Job, folder: Path | None) -> None:
    """Whatever would stop the review, or keep its record from being saved, is found before anything is spent."""
    job.panel.check_reachable()
    if folder:
        await runner.store()
        prepare_folder(folder)


def _folder(job: Job, options: Options) -> Path:
    folder = Path(options.get("out") or REVIEWS)
    if options.get("out") and any(_would_read(Path(name), folder) for name in job.inputs):
        raise InputError(f"{folder} is inside the folder under review, so judges would read earlier verdicts")
    return folder


def keep(record: Record, folder: Path, *, json_only: bool = False) -> Review:
    """Save a new record as the next in its artifact's history, with what people decided that still holds."""
    with locked(lock_of(folder)):
        record = continued(record, folder)
        return Review(**dict(record), saved=save(record, None if json_only else markdown, folder))


def _would_read(given: Path, folder: Path) -> bool:
    inside = folder.resolve().is_relative_to(given.resolve())
    return inside and not any(part.startswith(".") for part in folder.resolve().relative_to(given.resolve()).parts)
