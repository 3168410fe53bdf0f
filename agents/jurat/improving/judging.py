"""Reviewing an example again, with other anchors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from jurat.common.errors import InputError
from jurat.engine.calibrated import NONE
from jurat.engine.job import Job, JobBuilder
from jurat.engine.options import Options, PanelOptions
from jurat.engine.rerun import same_job
from jurat.engine.runner import Runner
from jurat.record.model import Record
from jurat.rubric.model import Rubric

REPEAT = 1
"""People correct the answers that went wrong, so any fresh answer would beat the stored one. Both sides ask afresh."""


def job_of(record: Record, rubric: str | Path, panel: PanelOptions, builder: JobBuilder) -> Job | None:
    """None if what was reviewed can no longer be had exactly."""
    return same_job(record, cast(Options, panel) | Options(rubric=rubric, calibration=NONE), builder)


async def review_all(jobs: Sequence[Job], rubric: Rubric) -> list[Record]:
    """No record is saved, but each call is, so an interrupted run carries on."""
    reworded = (replace(job, case=replace(job.case, rubric=rubric)) for job in jobs)
    async with Runner() as runner:
        return await runner.each(reworded, partial(runner.run, repeat=REPEAT))


def check_answered(records: Sequence[Record]) -> None:
    """An outage would otherwise count against whichever wording it struck."""
    for record in records:
        if record.outcome == "unverified" and (failed := next((c for c in record.calls if c.error), None)):
            raise InputError(f"{failed.model} failed, and nothing is proposed: {failed.error}")
