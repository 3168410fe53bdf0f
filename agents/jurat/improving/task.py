"""What a back end is given: the examples to learn from, a way to try changes on them, and a model to ask."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TypeVar, cast

from jurat.common.base import Json
from jurat.common.config import load_config
from jurat.common.errors import CallError, InputError
from jurat.common.text import one_line
from jurat.engine.calibrated import NONE
from jurat.engine.job import Job, JobBuilder
from jurat.engine.options import Options, PanelOptions
from jurat.engine.panel import EMBEDDED, target_of
from jurat.engine.rerun import same_job
from jurat.engine.runner import Runner, ask_once, run_to_end
from jurat.improving.changes import Changes, Kind, changed, rewordable
from jurat.improving.examples import Example
from jurat.providers.answers import InvalidReply
from jurat.providers.base import Call, Request
from jurat.providers.identity import is_author
from jurat.providers.prompts import render
from jurat.providers.targets import Target
from jurat.record.model import CriterionResult, Record
from jurat.rubric.model import Rubric
from jurat.verdict.decide import decide
from jurat.verdict.model import Verdict

T = TypeVar("T")
REPEAT = 1
"""People correct the answers that went wrong, so any fresh answer would beat the stored one. Both sides ask afresh."""


@dataclass(frozen=True)
class ProposalTrial:
    example: Example
    verdict: Verdict
    """The panel's under the changes. Except for weights it is a whole `Record`, with rationales and evidence."""
    agreement: float
    """From 0 to 1. For anchors, how near its scores are. Otherwise, whether it and people both pass or both don't."""


@dataclass(frozen=True)
class Task:
    """It holds no held-out example and no key, and can be pickled for a back end's worker processes."""

    rubric: Rubric
    kind: Kind
    examples: tuple[Example, ...]
    budget: int
    """How many trials a search should make: for anchors, each is a review."""
    source: str | Path
    model: str | None
    panel: PanelOptions
    ledger: Path
    """A line for each call, from whichever process."""

    def trial(self, changes: Changes, examples: Sequence[Example] | None = None) -> list[ProposalTrial]:
        """How well the panel agrees with people under these changes. Weights need no model call."""
        if any(value for kind, value in changes if kind != self.kind):
            raise InputError(f"the back end may change only {self.kind} in this run: see --change")
        rubric, examples = changed(self.rubric, changes), self.examples if examples is None else examples
        if self.kind == "weights":
            raw = (e.record.findings.model_copy(update={"decisions": (), "calibration": None}) for e in examples)
            return [_by_outcome(e, decide(rubric, findings)) for e, findings in zip(examples, raw, strict=True)]
        jobs = self.jobs(examples)
        records = run_to_end(lambda: _review_all(jobs, rubric))
        self._note(*(call for record in records for call in record.calls))
        _check_answered(records)
        measure = _by_outcome if self.kind == "guidance" else partial(self._by_scores, rubric)
        return list(map(measure, examples, records))

    def _by_scores(self, rubric: Rubric, example: Example, record: Record) -> ProposalTrial:
        open_to_change = rewordable(self.rubric)
        results = (result for result in record.criteria if result.id in example.scores and result.id in open_to_change)
        return ProposalTrial(example, record, fmean(_nearness(rubric, result, example) for result in results))

    def jobs(self, examples: Sequence[Example]) -> list[Job]:
        builder = JobBuilder()
        jobs = [job_of(example.record, self.source, self.panel, builder) for example in examples]
        if None in jobs:
            raise InputError("a file changed while its examples were being reviewed, and nothing is proposed")
        return list(filter(None, jobs))

    def writer(self) -> Target:
        if not self.model:
            raise InputError("This back end needs a model that writes its proposals. Name one with --model.")
        base_url = self.panel.get("base_url") if self.model.strip().lower().startswith("compat/") else None
        target = target_of(self.model, load_config(), base_url)
        if target == EMBEDDED or target.decides:
            raise InputError(f"{target.name} writes no text, so it can't propose anything")
        if is_author(target.name, self._authors):
            raise InputError(f"{target.name} wrote some of the artifacts, so it can't shape their rubric")
        target.check_reachable()
        return target

    @property
    def _authors(self) -> tuple[str, ...]:
        return tuple(sorted({author for example in self.examples for author in example.record.artifact.authors}))

    def ask(self, prompt: str, schema: Json, read: Callable[[Json], T]) -> T:
        """The reply of `--model` in this JSON Schema. Where `read` raises a `ValueError`, it is asked again."""
        request = Request(render("improve_system"), (), prompt.strip(), schema, role="extractor")

        def parse(reply: Json) -> T:
            try:
                return read(reply)
            except InputError as error:  # such as changes that would spoil the rubric
                raise InvalidReply(str(error)) from None

        try:
            return ask_once(self.writer(), request, parse, authors=self._authors, on_call=self._note)
        except CallError as error:
            with self._failures.open("a", encoding="utf-8") as file:
                file.write(f"{self.model} failed, and nothing is proposed: {one_line(str(error))}\n")
            raise InputError(self.failure) from None

    @property
    def _failures(self) -> Path:
        return self.ledger.with_suffix(".failed")

    @property
    def failure(self) -> str | None:
        """Why `ask` failed, if it has. Search libraries swallow such errors, and an outage is not a lack of gain."""
        return self._failures.read_text("utf-8").partition("\n")[0] if self._failures.exists() else None

    @property
    def calls(self) -> list[Call]:
        return [*map(Call.model_validate_json, self.ledger.read_bytes().splitlines())] if self.ledger.exists() else []

    def _note(self, *calls: Call) -> None:
        with self.ledger.open("ab") as file:
            file.write("".join(f"{call.model_dump_json()}\n" for call in calls).encode())


Backend = Callable[[Task], Changes]


def _by_outcome(example: Example, verdict: Verdict) -> ProposalTrial:
    return ProposalTrial(example, verdict, float((verdict.outcome == "pass") == example.passed))


def _nearness(rubric: Rubric, result: CriterionResult, example: Example) -> float:
    """1 for people's score and 0 for one a whole scale away. An open score counts at its far end, and none as 0."""
    scale = rubric.scale_of(result.id)
    ends = result.possible_scores
    return min(
        (1 - abs(float(end) - example.scores[result.id]) / float(scale.max - scale.min) for end in ends), default=0
    )


def job_of(record: Record, rubric: str | Path, panel: PanelOptions, builder: JobBuilder) -> Job | None:
    """None if what was reviewed can no longer be had exactly."""
    return same_job(record, cast(Options, panel) | Options(rubric=rubric, calibration=NONE), builder)


async def _review_all(jobs: Sequence[Job], rubric: Rubric) -> list[Record]:
    """No record is saved, but each call is, so an interrupted run carries on."""
    reworded = (job.with_case(rubric=rubric) for job in jobs)
    async with Runner() as runner:
        return await runner.each(reworded, partial(runner.run, repeat=REPEAT))


def _check_answered(records: Sequence[Record]) -> None:
    """An outage would otherwise count against whichever wording it struck."""
    for record in records:
        if record.outcome == "unverified" and (failed := next((c for c in record.calls if c.error), None)):
            raise InputError(f"{failed.model} failed, and nothing is proposed: {failed.error}")
