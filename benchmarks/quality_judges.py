"""Puts one case before one judge: a plain single call, or Jurat in one of its settings."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from one_call import one_call
from prompt_cache import PRICES, PromptCache
from quality_cases import Sample

from jurat import Rubric
from jurat.common.base import Json, exact
from jurat.engine.job import Job, JobBuilder
from jurat.engine.runner import Runner
from jurat.providers.base import Reply, Request
from jurat.providers.cache import Cache
from jurat.providers.caller import Caller
from jurat.providers.targets import Target
from jurat.verdict.decide import decide
from jurat.verdict.findings import Findings, Judgement, Seat
from jurat.verdict.model import Defect


@dataclass(frozen=True)
class Setting:
    seats: str = "ab"
    quick: bool = False
    precedents: str | None = None
    """`same` input, or thirty verdicts on `other` inputs."""
    plain: bool = False
    brief: bool = False
    """It gets each criterion's question and levels, and none of the guidance."""


JUDGES = {
    "plain": Setting("a", plain=True),
    "plain-again": Setting("a", plain=True),
    "plain-brief": Setting("a", plain=True, brief=True),
    "panel": Setting(),
    "panel-same": Setting(precedents="same"),
    "panel-other": Setting(precedents="other"),
    "quick": Setting("a", quick=True),
    "quick-same": Setting("a", quick=True, precedents="same"),
    "quick-other": Setting("a", quick=True, precedents="other"),
}


@dataclass
class Bill(Cache):
    """Keeps no answer. It counts what one case sends and receives, under a prompt cache that all cases share."""

    prompts: PromptCache
    tokens: dict[str, int] = field(default_factory=lambda: {"uncached": 0, "cached": 0, "output": 0})

    def get(self, request: object) -> None:
        return None

    def put(self, request: object, result: object) -> None:
        pass

    def keep(self, target: Target, request: Request, reply: Reply) -> None:
        prompt = f"{json.dumps(request.schema)}\n{request.text}"
        prefixes = self.prompts.prefixes(target.name, prompt)
        cached = self.prompts.read(prefixes)
        self.prompts.write(prefixes)
        for kind, tokens in (
            ("uncached", len(prompt) // 4 - cached),
            ("cached", cached),
            ("output", len(reply.text) // 4),
        ):
            self.tokens[kind] += tokens

    @property
    def units(self) -> int:
        return round(sum(PRICES[kind] * tokens for kind, tokens in self.tokens.items()))


async def judge(
    sample: Sample, name: str, options: dict[str, Any], builder: JobBuilder, runner: Runner, prompts: PromptCache
) -> Json:
    """What is kept of a result. It has no word of the case's text, nor of a model's."""
    setting, bill = JUDGES[name], Bill(prompts)
    seats = {"judges": [f"compat/relay-{name}-{seat}" for seat in setting.seats], "quick": setting.quick}
    given: Any = {"rubric": sample.rubric, "author": "human"} | sample.options | seats | options
    job = builder.build(sample.artifact, given)
    if setting.plain:
        outcome, defects = await _ask_plainly(job, runner, bill, brief=setting.brief)
    else:
        record = await runner.run(replace(job, case=replace(job.case, afresh=True)), cache=bill)
        outcome, defects = record.outcome, [_brief(defect) for defect in record.defects]
    about = {"set": sample.set, "id": sample.id, "outcome": outcome, "defects": defects}
    return about | bill.tokens | {"units": bill.units}


def _brief(defect: Defect) -> Json:
    against = [place.lines for place in defect.conflicts_with if place.part == "artifact" and place.lines]
    places = {
        "characters": [(place.start, place.end) for place in defect.places],
        "lines": [place.lines for place in defect.places if place.lines],
        "against": against,
    }
    return {"id": defect.id, "criterion": defect.criterion, "state": defect.state, "severity": defect.severity} | places


def _without_guidance(rubric: Rubric) -> Rubric:
    data = rubric.model_dump(mode="json", exclude_defaults=True)
    for criterion in (criterion for dimension in data["dimensions"] for criterion in dimension["criteria"]):
        criterion.pop("guidance", None)
    return Rubric.model_validate(data)


async def _ask_plainly(job: Job, runner: Runner, bill: Bill, *, brief: bool) -> tuple[str, list[Json]]:
    """Its scores go through Jurat's own verdict rules."""
    case, rubric = job.case, _without_guidance(job.case.rubric) if brief else job.case.rubric
    sources = [source.text for source in case.context.sources] if case.context else []
    request = one_call(
        rubric, case.artifact.sources[0].text, case.input.sources[0].text if case.input else None, sources
    )
    caller = Caller(job.panel.judges[0], runner.session, bill)
    reply: Json = await caller.ask(request, dict)
    answers: Any = {entry["id"]: Judgement(score=exact(entry["score"])) for entry in reply["scores"]}
    seat = Seat(name="plain", kind="person", identity="plain", answers=answers)
    faults = [
        {
            "state": "confirmed",
            "lines": [(fault["line"],) * 2],
            "against": [(fault["against"],) * 2] * bool(fault["against"]),
        }
        for fault in reply["faults"]
    ]
    return decide(rubric, Findings(seats=(seat,))).outcome, faults
