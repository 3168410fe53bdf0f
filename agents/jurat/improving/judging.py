"""Reviewing an example again, with other anchors."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from jurat.artifact.model import Inline
from jurat.common.errors import InputError
from jurat.common.files import blob_hash, read_bytes
from jurat.engine.calibrated import NONE
from jurat.engine.job import Intake, Known, Options, context_options, take_in
from jurat.engine.runner import conduct
from jurat.providers.caller import all_of
from jurat.providers.session import Session
from jurat.record.model import FileStamp, Record
from jurat.rescoring import AT_ONCE, Overrides, stamped_panel
from jurat.rubric.model import Rubric

REPEAT = 1
"""People correct the answers that went wrong, so any fresh answer would beat the stored one. Both sides ask afresh."""


def intake_of(record: Record, rubric: str | Path, panel: Overrides, known: Known) -> Intake | None:
    """What was reviewed, from its files or from the record's copy. None if it can no longer be had exactly."""
    files, copies = record.stamp.files, {file.name: file.text for file in record.document}
    if not all(_on_disk(file) for file in files if file.role != "artifact"):
        return None
    own = record.stamp.artifact_files
    if not all(_on_disk(file) or blob_hash(copies.get(file.name, "").encode()) == file.blob for file in own):
        return None
    options = (
        stamped_panel(record, panel, strict=False)
        | context_options(record)
        | Options(
            rubric=rubric,
            author=record.artifact.authors,
            sources=record.stamp.manifest,
            calibration=NONE,
        )
    )
    inputs: list[str | Inline] = [f.name if _on_disk(f) else Inline(copies[f.name], f.name) for f in own]
    intake = take_in(inputs, options, known)
    same = {(f.role, f.blob, f.tier) for f in intake.files} == {(f.role, f.blob, f.tier) for f in files}
    return intake if same else None


def _on_disk(file: FileStamp) -> bool:
    return not file.inline and Path(file.name).is_file() and blob_hash(read_bytes(Path(file.name))) == file.blob


async def review_all(intakes: Sequence[Intake], rubric: Rubric) -> list[Record]:
    """No record is saved, but each call is, so an interrupted run carries on."""
    slots = asyncio.Semaphore(AT_ONCE)
    async with Session() as session:
        store = await session.store()

        async def one(intake: Intake) -> Record:
            async with slots:
                case = replace(intake.case, rubric=rubric)
                return await conduct(replace(intake, case=case), session, store, repeat=REPEAT)

        return await all_of(map(one, intakes))


def check_answered(records: Sequence[Record]) -> None:
    """An outage would otherwise count against whichever wording it struck."""
    for record in records:
        if record.outcome == "unverified" and (failed := next((c for c in record.calls if c.error), None)):
            raise InputError(f"{failed.model} failed, and nothing is proposed: {failed.error}")
