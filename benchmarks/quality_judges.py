"""One version before Jurat's panel and before a plain one-call judge, with real calls or from their recordings."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template
from quality_cases import DATA, Version

from jurat import Inline, InputError, Rubric, Verdict
from jurat.common.base import Model, Number, plain
from jurat.common.config import load_config
from jurat.common.errors import CallError
from jurat.common.files import read_text
from jurat.engine.job import Job, make_job
from jurat.engine.panel import Panel
from jurat.engine.passes.forms import on_scale, read_entries
from jurat.engine.passes.prompts import render
from jurat.engine.runner import Runner
from jurat.providers.base import Reply, Request, closed
from jurat.providers.caller import Caller, Question, all_of
from jurat.providers.session import Session
from jurat.providers.targets import Target, resolve
from jurat.rubric.model import Criterion
from jurat.runs.fixtures.blind import run_blind
from jurat.runs.fixtures.preparing import seating
from jurat.runs.fixtures.recording import Recording, Take, Tape, file_hashes, load_recording, save_recording
from jurat.verdict.decide import decide
from jurat.verdict.findings import Failure, Findings, Judgement, Seat

JUDGES = ("compat/relay-a", "compat/relay-b")
PLAIN = "compat/relay-plain"


@dataclass(frozen=True)
class Judged:
    version: Version
    rubric: Rubric
    jurat: Verdict
    unchallenged: Verdict
    """From the same answers, without the challenger's."""
    plain: Verdict
    careless: Verdict
    """With judges that were scripted to give full marks, so that only the challenger can catch anything."""
    disagreements: tuple[bool, ...]
    """For each criterion, whether the two real judges' scores differ."""


class _Careless(Tape):
    """Replays the panel's extractor, answers for both judges, and leaves the challenger to the take."""

    def __init__(self, rubric: Rubric, findings: Findings, panel: Take, take: Take | None) -> None:
        super().__init__(take)
        said = {"rationale": "It meets the description.", "confidence": "high", "missing": [], "actions": []}
        scores = {
            name: said | {"cite": findings.evidence[name].supports or [[1, 1]], "score": plain(rubric.scale_of(c).best)}
            for name, c in rubric.criteria.items()
        }
        self._panel, self._scores = Tape(panel), json.dumps({"scores": scores})

    def recall(self, target: Target, request: Request) -> Reply | None:
        if request.role == "judge":
            return Reply(self._scores, "complete", target.model, None)
        return self._panel.recall(target, request) if request.role == "extractor" else super().recall(target, request)


class _Answer(Model):
    rationale: str
    score: Number


async def judge(version: Version, replies: Path, base_url: str | None) -> Judged:
    """Given an address, call the models and save their replies. Given none, replay them."""
    options: Any = {"rubric": version.rubric, "judges": JUDGES, "author": "human", "base_url": base_url}
    job = make_job(Inline(version.text, "document.md"), options)
    alone, rubric = resolve(PLAIN, load_config(), base_url), job.case.rubric

    async def by_panel(runner: Runner, tape: Tape) -> Findings:
        return (await run_blind(job, runner, tape, lambda event: None)).findings

    async def by_one_call(runner: Runner, tape: Tape) -> Findings:
        return await _ask_plainly(version.text, rubric, alone, runner.session, tape)

    live, one_seat = base_url is not None, Panel((alone,), alone, alone, ())
    (panel, take), (single, _) = await all_of(
        [
            _taped(by_panel, job, job.panel, replies / f"{version.name}.jurat.json", live=live),
            _taped(by_one_call, job, one_seat, replies / f"{version.name}.plain.json", live=live),
        ]
    )
    path, tape = replies / f"{version.name}.careless.json", partial(_Careless, rubric, panel, take)
    careless, _ = await _taped(by_panel, job, job.panel, path, live=live, new_tape=tape)
    scores = [
        [answer.score for answer in seat.answers.values() if isinstance(answer, Judgement)] for seat in panel.seats
    ]
    return Judged(
        version,
        rubric,
        jurat=decide(rubric, panel),
        unchallenged=decide(rubric, panel.model_copy(update={"challenges": ()})),
        plain=decide(rubric, single),
        careless=decide(rubric, careless),
        disagreements=tuple(one != other for one, other in zip(*scores, strict=True)),
    )


async def _taped(
    work: Callable[[Runner, Tape], Awaitable[Findings]],
    job: Job,
    panel: Panel,
    path: Path,
    *,
    live: bool,
    new_tape: Callable[[Take | None], Tape] = Tape,
) -> tuple[Findings, Take]:
    """Each has a tape of its own and no store, so none can reuse another's answers. A failure is never saved."""
    recording = None if live else load_recording(path)
    if not live and not recording:
        raise InputError(f"{path.name} is not recorded")
    tape = new_tape(recording.runs[0] if recording else None)
    async with Runner(cache=False) as runner:
        findings = await work(runner, tape)
    answers = [answer for seat in findings.seats for answer in seat.answers.values()]
    for answer in (findings.extractor_failure, *answers, findings.challenger_failure):
        if isinstance(answer, Failure):
            raise CallError(answer.error)
    case, (seats, models) = job.case, seating(panel)
    take = Take(rubric=case.rubric.hash[:24], artifact=file_hashes(case.artifact), calls=tuple(tape.calls()))
    if live:
        save_recording(Recording(format_version=1, panel=seats, models=models, runs=(take,)), path)
    return findings, take


async def _ask_plainly(text: str, rubric: Rubric, target: Target, session: Session, tape: Tape) -> Findings:
    template = Template(read_text(DATA / "plain.j2"), undefined=StrictUndefined, trim_blocks=True)
    criteria = list(rubric.criteria.values())

    def say(part: str, problem: str = "") -> str:
        return str(template.render(part=part, text=text.strip(), names=rubric.criteria, problem=problem)).strip()

    def request(problem: str = "") -> Request:
        levels = {"type": "integer", "enum": [plain(level) for level in rubric.scale.levels]}
        entry = closed({"rationale": {"type": "string"}, "score": levels})
        schema = closed({"scores": closed(dict.fromkeys(rubric.criteria, entry))})
        return Request(say("system"), (_rubric_text(rubric), say("document")), say("task", problem), schema)

    def read(criterion: Criterion, entry: object) -> Judgement | Failure:
        answer = _Answer.model_validate(entry)
        return Judgement(score=on_scale(answer.score, rubric.scale_of(criterion)), rationale=answer.rationale)

    question = Question("judge", request(), lambda reply: read_entries(reply, "scores", criteria, read), request)
    answers = await Caller(target, session, tape, (), lambda call: None).ask(question)
    # Seated as `jurat.score` seats a rater, whose scores need no citations.
    return Findings(seats=(Seat(name=target.name, kind="person", identity=target.name, answers=answers),))


def _rubric_text(rubric: Rubric) -> str:
    """As Jurat's judges see it, less the lines that ask for citations."""
    data = rubric.model_dump(exclude_defaults=True)
    for criterion in (criterion for dimension in data["dimensions"] for criterion in dimension["criteria"]):
        criterion.pop("mode", None)
    return render("rubric", rubric=Rubric.model_validate(data), asked=rubric.criteria)
