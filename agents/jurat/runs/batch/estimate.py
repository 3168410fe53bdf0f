"""What a batch may cost, from the plans of its reviews."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from math import log

from jurat.common.base import brief
from jurat.engine.job import Job
from jurat.engine.plan import files_sent, make_plan
from jurat.engine.progress import Plan
from jurat.providers.base import total_usd

EXACT = 200
"""So many artifacts are each planned by themselves."""
SIZE_STEP = 1.05
MOST_KEPT = 2_000
MOST_NOTES = 10


@dataclass
class Estimate:
    """What is left to do, told before any call. It allows for no cache or retry."""

    artifacts: int = 0
    resumed: int = 0
    bad: dict[str, str] = field(default_factory=dict)
    calls: int = 0
    usd: float | None = 0
    """With no thinking. None where a price is unknown."""
    most_usd: float = 0
    """With long replies and much thinking."""
    judges: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sent: list[str] = field(default_factory=list)
    """The files that go to the models, besides the data sets' own rows."""
    not_sent: list[str] = field(default_factory=list)

    def note(self, plan: Plan) -> None:
        """Its judges and its warnings, whether or not the review is finished."""
        self.judges += [judge for judge in dict.fromkeys(plan.judges) if judge not in self.judges]
        self.notes += [note for note in plan.warnings if note not in self.notes and len(self.notes) < MOST_NOTES]

    def add(self, job: Job, plan: Plan, discount: float) -> None:
        """A review that is still to do."""
        self.artifacts += 1
        self.calls += plan.calls
        self.usd = total_usd([self.usd, plan.usd and plan.usd * discount])
        self.most_usd += (plan.most_usd or 0) * discount
        self.sent += (file.name for file in job.files if not file.inline and file.name in plan.sent)
        self.not_sent += plan.not_sent

    __repr__ = brief


class SampledPlans:
    """Planning renders every prompt. In a large batch, one artifact's plan stands for those that are like it."""

    def __init__(self) -> None:
        self._plans: dict[Hashable, Plan] = {}
        self._asked = 0

    def plan(self, job: Job) -> Plan:
        """Good for the count of calls, the price and the warnings."""
        self._asked += 1
        if self._asked <= EXACT or not (kind := _kind(job)):
            return make_plan(job)
        plan = self._plans.get(kind) or make_plan(job)
        if len(self._plans) < MOST_KEPT:
            self._plans[kind] = plan
        return replace(plan, sent=files_sent(job.case))


def _kind(job: Job) -> Hashable | None:
    """None if the plan depends on more than the rubric, the panel and the size."""
    case, parts = job.case, job.case.parts
    if case.rubric.checks or case.rubric.row_questions or any(part.unread or part.attachments for part in parts):
        return None
    size = sum(len(source.text) for part in parts for source in part.sources)
    images = sum(len(passage.images) for passage in case.artifact.passages)
    models = tuple(member.name for member in job.panel.members)
    return case.rubric.hash, models, images, len(case.precedents), round(log(size + 500, SIZE_STEP))
