"""From an intake to its stamped record. A single review, a batch and a fixture all come through here."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import get_args

from jurat.intake import Intake
from jurat.orchestrator import examine
from jurat.panel import EMBEDDED
from jurat.passes.prompts import prompts_hash
from jurat.passes.screening import MODELS
from jurat.progress import Progress
from jurat.providers.ledger import Call, Role
from jurat.providers.memory import Memory
from jurat.providers.session import Session
from jurat.providers.store import Store
from jurat.record.build import build_record, id_prefix
from jurat.record.model import ModelStamp, Record, Stamp
from jurat.staff import Staff

_version = cache(version)


async def conduct(
    intake: Intake,
    session: Session,
    memory: Memory | None,
    number: int = 0,
    progress: Progress | None = None,
    repeat: int = 0,
) -> Record:
    """Run the review, and save nothing but its calls. Each `repeat` makes calls of its own."""
    tell, rubric = progress or (lambda event: None), intake.case.rubric
    if rubric.cache == "never" and isinstance(memory, Store):
        memory = None
    staff = Staff(intake.panel, session, memory, tell, repeat)
    findings = await examine(intake.case, staff, intake.subject.risk, tell)
    return build_record(
        id=f"{id_prefix(rubric)}-{number:04}",
        subject=intake.subject,
        rubric=rubric,
        artifact=intake.case.artifact,
        findings=findings,
        calls=sorted(staff.calls, key=lambda call: (get_args(Role).index(call.role), call.model)),
        stamp=Stamp(
            date=datetime.now(UTC).isoformat(timespec="seconds"),
            jurat=_version("jurat"),
            inputs=intake.inputs,
            files=intake.files,
            rubric=intake.rubric,
            prompts=prompts_hash(),
            models=tuple(_models(intake, staff.calls)),
            reassess=rubric.cache == "never",
        ),
    )


def _models(intake: Intake, calls: Sequence[Call]) -> Iterator[ModelStamp]:
    for role, target in intake.panel.roles:
        if role == "judge" or intake.case.rubric.judged.criteria:
            named = {name for call in calls if (call.role, call.model) == (role, target.name) for name in call.reported}
            reported = MODELS if target == EMBEDDED else tuple(sorted(named))
            yield ModelStamp(role=role, requested=target.name, reported=reported)
