"""From an intake to its stamped record. A single review, a batch and a fixture all come through here."""

from functools import cache
from importlib.metadata import version
from typing import get_args

from jurat.engine.calibrated import model_stamps
from jurat.engine.job import Intake
from jurat.engine.orchestrator import examine
from jurat.engine.passes.prompts import prompts_hash
from jurat.engine.progress import Progress
from jurat.engine.staff import Staff
from jurat.providers.cache import Cache
from jurat.providers.ledger import Role
from jurat.providers.session import Session
from jurat.record.build import build_record, id_prefix
from jurat.record.fitted import with_calibration
from jurat.record.model import Record, Stamp, now

_version = cache(version)


async def conduct(
    intake: Intake,
    session: Session,
    cache: Cache | None,
    number: int = 0,
    progress: Progress | None = None,
    repeat: int = 0,
) -> Record:
    """Run the review, and save nothing but its calls. Each `repeat` makes calls of its own."""
    tell, rubric, fit = progress or (lambda event: None), intake.case.rubric, intake.fit
    if rubric.cache == "never" and cache and not cache.is_recording:
        cache = None
    staff = Staff(intake.panel, session, cache, tell, repeat)
    findings = await examine(intake.case, staff, intake.subject.risk, tell, fit)
    if fit:
        findings = with_calibration(fit.calibration, rubric, findings, fit.stale(intake.panel, staff.calls))
    return build_record(
        id=f"{id_prefix(rubric)}-{number:04}",
        subject=intake.subject,
        rubric=rubric,
        artifact=intake.case.artifact,
        context={"input": intake.case.input, "source": intake.case.context, "reference": intake.case.reference},
        findings=findings,
        calls=sorted(staff.calls, key=lambda call: (get_args(Role).index(call.role), call.model)),
        stamp=Stamp(
            date=now(),
            jurat=_version("jurat"),
            inputs=intake.inputs,
            files=intake.files,
            rubric=intake.rubric,
            prompts=prompts_hash(),
            models=tuple(model_stamps(rubric, intake.panel, staff.calls)),
            reassess=rubric.cache == "never",
            given=intake.given,
            calibration=fit.stamp if fit else None,
        ),
    )
