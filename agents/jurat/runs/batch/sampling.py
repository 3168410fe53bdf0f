"""Planning renders every prompt. In a large batch, one artifact's plan stands for those that are like it."""

from collections.abc import Hashable
from dataclasses import replace
from math import log

from jurat.engine.job import Job
from jurat.engine.plan import files_sent, make_plan
from jurat.engine.progress import Plan

EXACT = 200
"""So many artifacts are each planned by themselves."""
SIZE_STEP = 1.05
MOST_KEPT = 2_000


class SampledPlans:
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
