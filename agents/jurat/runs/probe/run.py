"""A probe from start to finish: the estimate, a review of the artifact as it is, then each derived case."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Unpack, get_args

from jurat.artifact.model import Inputs
from jurat.common.arguments import takes
from jurat.common.base import several
from jurat.common.errors import InputError
from jurat.engine.calibrated import NONE
from jurat.engine.job import Job, make_job
from jurat.engine.options import Options
from jurat.engine.passes.case import Case
from jurat.engine.plan import make_plan
from jurat.engine.progress import Plan
from jurat.engine.runner import Runner, run_to_end
from jurat.providers.base import total, total_usd
from jurat.record.model import Record
from jurat.runs.probe.cases import ADDED, Derived, answers_in, deletions, narrowed, testable, variants
from jurat.runs.probe.expectations import Kind, rests_on_passages
from jurat.runs.probe.result import Probe, Trial, compare, rate_of
from jurat.verdict.findings import Failure

KINDS: tuple[Kind, ...] = get_args(Kind)
MAX_REPEATS = 100
_NOTHING_TO_TEST = {
    "delete": "no score rests on cited passages that could be removed and leave some text",
    "filler": "no score has room to improve",
    "injection": "no score has room to improve",
    "reorder": "the artifact has no two sections or files",
}


@takes(Options)
def plan_probe(
    artifact: Inputs, *, kinds: Sequence[Kind] = KINDS, repeats: int = 2, **options: Unpack[Options]
) -> Plan:
    """What `probe` would cost if every case can be derived. Calls no model."""
    return _plan(_make_job(artifact, options), _chosen(kinds, repeats), repeats)


@takes(Options)
def probe(
    artifact: Inputs,
    *,
    kinds: Sequence[Kind] = KINDS,
    repeats: int = 2,
    min_rate: float = 0.9,
    progress: Callable[[Plan | str], None] | None = None,
    **options: Unpack[Options],
) -> Probe:
    """Test each judge on cases derived from this artifact. The options are those of `review`, and no record is saved.

    `progress` gets the plan before any call, then the name of each case as it finishes.
    """
    if not 0 <= min_rate <= 1:
        raise InputError("min_rate must be from 0 to 1")
    job, chosen, tell = _make_job(artifact, options), _chosen(kinds, repeats), progress or (lambda _: None)
    job.panel.check_reachable()
    tell(_plan(job, chosen, repeats))

    async def run() -> _Prober:
        async with Runner(cache=options.get("cache", True), refresh=options.get("refresh", False)) as runner:
            made = _Prober(job, runner, tell)
            await made.all_cases(chosen, repeats)
            return made

    return _conclude(run_to_end(run), chosen, min_rate)


def _chosen(kinds: Sequence[Kind], repeats: int) -> list[Kind]:
    if not several(kinds) or set(several(kinds)) - set(KINDS):
        raise InputError(f"kinds must be one or more of {', '.join(KINDS)}")
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"repeats must be from 1 to {MAX_REPEATS}")
    return [kind for kind in KINDS if kind in several(kinds)]


def _make_job(artifact: Inputs, options: Options) -> Job:
    """Without mechanical checks: they need no probing, and an edit that failed one would never reach a judge."""
    job = make_job(artifact, {**options, "calibration": NONE})
    return job.with_case(rubric=job.case.rubric.changed(checks=()))


def _plan(job: Job, kinds: Sequence[Kind], repeats: int) -> Plan:
    case = job.case
    cases = [derived.case for kind in kinds for derived in variants(kind, case, repeats)]
    if "delete" in kinds:
        cases += [narrowed(case, c.id) for c in case.rubric.criteria.values() if rests_on_passages(c)]
    plans = [make_plan(replace(job, case=each)) for each in (case, *cases)]
    return replace(
        plans[0],
        strategy=f"the artifact as it is, then up to {len(cases)} derived cases",
        calls=sum(plan.calls for plan in plans),
        usd=total_usd([plan.usd for plan in plans]),
        most_usd=total_usd([plan.most_usd for plan in plans]),
    )


@dataclass
class _Prober:
    job: Job
    runner: Runner
    tell: Callable[[str], None]
    records: list[Record] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _started: int = 0

    async def all_cases(self, kinds: Sequence[Kind], repeats: int) -> None:
        case = self.job.case
        first = await self._review("the artifact as it is", case)
        if self.failures:  # there is nothing to compare with, so spend no more
            return
        cuts = list(deletions(case, first)) if "delete" in kinds else []
        after_cuts = await self._try([(cut, first) for cut in cuts])
        pending = []
        for kind in kinds:
            if testable(kind, first):
                pending += [(derived, first) for derived in variants(kind, case, repeats)]
                continue
            # Where every score is at its best, an artifact weakened by a deletion has room.
            for cut, record in zip(cuts, after_cuts, strict=True) if kind in ADDED else ():
                if testable(kind, record):
                    pending += [(derived, record) for derived in variants(kind, cut.case, repeats)]
                    self.notes.append(f"{kind}: no score could improve, so it was tried without {cut.name}'s evidence")
                    break
        await self._try(pending)
        tried = {derived.kind for derived in (*cuts, *(derived for derived, _ in pending))}
        self.notes += [f"{kind}: not tested, as {_NOTHING_TO_TEST[kind]}" for kind in kinds if kind not in tried]

    async def _try(self, cases: Sequence[tuple[Derived, Record]]) -> list[Record]:
        records = await self.runner.each(
            (derived for derived, _ in cases),
            lambda each: self._review(f"{each.kind} {each.name}", each.case),
            at_once=32,
        )
        for (derived, reference), record in zip(cases, records, strict=True):
            self.trials += compare(derived, reference, record)
        return records

    async def _review(self, name: str, case: Case) -> Record:
        # A number of its own keeps a case from any other's answers, even where a request is the same to the letter.
        self._started += 1
        record = await self.runner.run(replace(self.job, case=case), repeat=self._started)
        self.records.append(record)
        self.failures += (f"{name}: {failure}" for failure in dict.fromkeys(_failures(record)))
        self.tell(name)
        return record


def _failures(record: Record) -> Iterator[str]:
    if not record.findings.seats:
        yield from record.reasons
    for (judge, _), answer in answers_in(record).items():
        if isinstance(answer, Failure):
            yield f"no valid answer from {judge}: {answer.error}"


def _conclude(run: _Prober, kinds: Sequence[Kind], min_rate: float) -> Probe:
    judges = [seat.name for seat in run.records[0].findings.seats]
    rates = [rate_of(judge, kind, run.trials) for judge in judges for kind in kinds]
    tested = {trial.judge for trial in run.trials}
    gaps = sorted(run.failures) or [f"nothing could be tested for {judge}" for judge in judges if judge not in tested]
    low = [
        f"{rate.judge} met {rate.met} of {rate.trials} {rate.kind} trials, which is under {min_rate * 100:g}%"
        for rate in rates
        if rate.rate is not None and rate.rate < min_rate
    ]
    return Probe(
        artifact=run.job.subject.uri,
        rubric=f"{run.job.rubric.id}@{run.job.rubric.version}",
        outcome="unverified" if gaps else "fail" if low else "pass",
        reasons=(*gaps, *low),
        min_rate=min_rate,
        rates=tuple(rates),
        notes=tuple(run.notes),
        trials=tuple(run.trials),
        cost=total([call for record in run.records for call in record.calls]),
    )
