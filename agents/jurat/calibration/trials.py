"""Reviews labelled items again with precedents or with `--quick`, to measure what that changes. It calls models."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from json import dumps
from pathlib import Path
from typing import Any

import numpy as np

from jurat.calibration import records
from jurat.calibration.agreement import PairedGain, paired_gain
from jurat.calibration.data import Array, CalibrationData, at_random
from jurat.calibration.variants import Variant
from jurat.common.errors import InputError
from jurat.common.text import count
from jurat.engine.job import Job, JobBuilder
from jurat.engine.plan import make_plan
from jurat.engine.rerun import same_job
from jurat.engine.runner import Runner, run_to_end
from jurat.providers.base import total_usd
from jurat.record.labelled.loading import LoadedLabels, load_labelled
from jurat.record.labelled.records import work_of
from jurat.record.labelled.rows import DatasetsUnderReview
from jurat.record.model import Record
from jurat.report.words import roughly

TRIES = ("precedents", "quick")


@dataclass(frozen=True)
class TrialPrice:
    """Told before any call. It allows for no cache, retry or reasoning."""

    reviews: int
    calls: int
    usd: float | None

    def __str__(self) -> str:
        return f"{count(self.reviews, 'review')} in {count(self.calls, 'call')}, {roughly(self.usd)}"


@dataclass(frozen=True)
class TrialResult:
    variants: tuple[Variant, ...] = ()
    gain: PairedGain | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Arm:
    precedents: bool
    quick: bool


def run_trial(
    data: CalibrationData,
    tries: Collection[str],
    human: Path,
    folder: Path,
    most: int,
    base_url: str | None,
    approve: Callable[[TrialPrice], bool] | None,
    confidence: float,
) -> TrialResult:
    """No record is saved. The answers are kept, so the same trial again costs nothing."""
    if unknown := set(tries) - set(TRIES):
        raise InputError(f"--try takes {' or '.join(TRIES)}, not {min(unknown)!r}")
    found = {int(row): r for row in np.flatnonzero(~np.isnan(data.people_pass)) if (r := data.items[row].record)}
    if not found:
        raise InputError(
            "--try reviews items again, so --judges must be Jurat's records, and people's verdicts on them"
        )
    first = next(iter(found.values()))
    now = _Arm(precedents=first.stamp.precedents is not None, quick=first.findings.quick)
    arms = _arms(now, tries)
    # With plenty of labels, those that are tried are no precedents at all, and so can certify the result.
    sample = at_random(np.array(list(found)), most).tolist()
    apart = len(found) >= 2 * len(sample)
    tried = [found[row] for row in sample] if apart else []
    precedents = _precedents(human, folder, list(found.values()), tried) if "precedents" in tries else None
    jobs = _jobs(arms, {row: found[row] for row in sample}, precedents, base_url)
    lost = len(sample) - len(jobs)
    notes = [f"Left {count(lost, 'item')} out of the trial: the files have changed."] if lost else []
    everything = [job for each in jobs.values() for job in each]
    plans = [make_plan(job) for job in everything]
    price = TrialPrice(len(plans), sum(plan.calls for plan in plans), total_usd([plan.usd for plan in plans]))
    if not everything or (approve and not approve(price)):
        return TrialResult(notes=(*notes, f"The trial was not run. It takes {price}. To run it, add --yes."))
    done = run_to_end(partial(_review, everything))
    rows = np.array(list(jobs))
    by_arm = {arm: done[index :: len(arms)] for index, arm in enumerate(arms)}
    # By outcome, and not by exit code: that a person failed this very text must not count as the judges' doing.
    verdicts = {arm: records.verdicts_of(each, data.scores.take(rows)) for arm, each in by_arm.items()}
    variants = [_variant(arm, now, by_arm[arm], verdicts[arm], rows, human, apart) for arm in arms]
    if not precedents:
        return TrialResult(tuple(variants), None, tuple(notes))
    before = verdicts.get(replace(now, precedents=False), data.panel_pass[rows])
    after, people = verdicts[replace(now, precedents=True)], data.people_pass[rows]
    gain = paired_gain("With precedents", before, after, people, data.scores.groups[rows], confidence)
    return TrialResult(tuple(variants), gain, (*notes, *precedents.notes))


def _arms(now: _Arm, tries: Collection[str]) -> list[_Arm]:
    """The settings to review with. The records already tell how it goes with no precedents, unless they had some."""
    arms = [
        replace(now, precedents=shown) for shown in (True, False) if "precedents" in tries and (shown or now.precedents)
    ]
    if "quick" in tries and not now.quick:
        arms += [_Arm(shown, quick=True) for shown in {now.precedents, now.precedents or "precedents" in tries}]
    if not arms:
        raise InputError("These records were made with --quick already, so there is nothing to try.")
    return arms


def _precedents(human: Path, folder: Path, labelled: Sequence[Record], held_out: Sequence[Record]) -> LoadedLabels:
    """As `--precedents` would load them, less those that are held out or that now name another text."""
    row = labelled[0].stamp.row
    loaded = load_labelled([human], DatasetsUnderReview(columns=row.columns if row else ()), folder)
    texts = {record.artifact.id: work_of(record).text_key for record in labelled}
    held = {work_of(record).text_key for record in held_out}
    kept = (e for e in loaded.entries if (key := e.work.text_key) not in held and texts.get(e.id, key) == key)
    return replace(loaded, entries=tuple(kept))


def _jobs(
    arms: list[_Arm], found: dict[int, Record], precedents: LoadedLabels | None, base_url: str | None
) -> dict[int, list[Job]]:
    builder, jobs = JobBuilder(), {}
    for row, record in found.items():
        changes: list[Any] = [
            {"rubric": record.rubric, "calibration": "none", "base_url": base_url, "quick": arm.quick}
            | {"precedents": precedents and [precedents] if arm.precedents else ["none"]}
            for arm in arms
        ]
        if len(each := [job for change in changes if (job := same_job(record, change, builder))]) == len(arms):
            jobs[row] = each
    return jobs


async def _review(jobs: Sequence[Job]) -> list[Record]:
    jobs[0].panel.check_reachable()
    async with Runner() as runner:
        done = await runner.each(jobs, runner.run)
        if why := next(filter(None, map(runner.cut_short, done)), None):
            raise InputError(f"The trial was stopped by {why}")
    return done


def _variant(
    arm: _Arm, now: _Arm, done: Sequence[Record], verdicts: Array, rows: Array, human: Path, apart: bool
) -> Variant:
    judges = tuple(sorted({seat.name for record in done for seat in record.findings.seats}))
    adds_quick = arm.quick and not now.quick
    words = ["--quick"] if adds_quick else []
    words += ["precedents"] if arm.precedents else ["no precedents"] * now.precedents
    return Variant(
        " with ".join(words),
        "quick" if adds_quick else "precedents",
        judges,
        verdicts,
        rows,
        *records.price_of(done, judges),
        toml=f"precedents = [{dumps(human.as_posix(), ensure_ascii=False)}]" if arm.precedents else "",
        how="Add --quick to the command." if adds_quick else "",
        certain=not arm.precedents or (apart and not now.precedents),
    )
