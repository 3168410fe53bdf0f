"""A first look at a batch: what is in it, what is bad or finished, and what the rest may cost."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from jurat.artifact.dataset.read import SUFFIXES
from jurat.common.base import brief, digest, several
from jurat.common.config import REVIEWS, SUMMARIES
from jurat.common.errors import InputError
from jurat.engine.job import Job, JobBuilder
from jurat.engine.options import Options
from jurat.engine.panel import EMBEDDED, Panel
from jurat.providers.batch_api import DISCOUNT
from jurat.providers.store import Store
from jurat.providers.targets import Target
from jurat.record.labelled.rows import RowsOf
from jurat.record.model import Record
from jurat.runs.batch.discovery import Inputs, Shard, Since, content_of, find_items, serving_paths
from jurat.runs.batch.gate_options import GateOptions, check_by, gates_of
from jurat.runs.batch.item import Item
from jurat.runs.batch.line import Line
from jurat.runs.batch.pairing import as_paired
from jurat.runs.batch.resuming import FinishedReviews
from jurat.runs.batch.sampling import SampledPlans
from jurat.runs.batch.summary import Batch
from jurat.runs.row_jobs import row_job

KEPT_BYTES = 20_000_000
_HOW = ("out", "cache", "refresh", "base_url")
"""Options that may differ between the shards of one batch."""


class BatchOptions(Options, GateOptions, total=False):
    """Those of `review`, which apply to every artifact, and these."""

    changed_since: str | None
    columns: Mapping[str, str]
    shard: str | None
    max_usd: float | None
    concurrency: int | None
    batch_api: bool
    wait: bool
    ray: str | None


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

    __repr__ = brief


class Survey:
    """Reads every artifact once before anything is spent, and keeps as many as `KEPT_BYTES` allows."""

    def __init__(self, inputs: Inputs, options: BatchOptions, store: Store) -> None:
        _check(options)
        self._options, self._builder, self.estimate = options, JobBuilder(), Estimate()
        self._shared: Any = {name: value for name, value in options.items() if name in Options.__annotations__}
        self.shard, self.gates = Shard.parse(options.get("shard") or "1/1"), gates_of(options)
        if self.gates and self.shard.count > 1:
            raise InputError(
                "A floor or a baseline is for the whole run. Give it to `jurat merge`, and not to a shard."
            )
        self.folder = Path(options.get("out") or REVIEWS)
        self.earlier = FinishedReviews(store if options.get("cache", True) else None, self.folder)
        ref, columns = options.get("changed_since"), options.get("columns") or {}
        since = None if ref is None else Since(ref, serving_paths(options, self._builder.config))
        self.inputs, everything = find_items(inputs, since, columns, self._apart(), self.estimate.notes)
        self.basis = self._basis(everything) if self.shard.count > 1 else None
        self._shared["precedents"] = [*several(options.get("precedents")), _data_sets(self.inputs, columns)]
        self.selection = digest(sorted(item.name for item in everything))
        self.items = list(filter(self.shard.holds, everything))
        datasets = {item.dataset for item in everything if item.dataset}
        check_by(several(options.get("by")), {name for dataset in datasets for name in dataset.columns})
        self._criteria: dict[str, None] = {}
        self._scores_only = False
        self.finished: list[tuple[Item, str]] = []
        self.to_do: list[Item] = []
        self.concurrency = 1
        self.kept: dict[str, Job] = {}
        self._room = KEPT_BYTES
        self._plans = SampledPlans()

    def look_at(self, item: Item) -> Panel | None:
        """Call it for each of `items`, then `conclude`. None if the item is bad input."""
        try:
            self._add(item, job := self.make_job(item))
        except InputError as error:
            self.estimate.bad[item.name] = str(error)
            return None
        return job.panel

    def conclude(self) -> Estimate:
        if len(self.estimate.bad) == len(self.items) > 1 and len(causes := set(self.estimate.bad.values())) == 1:
            raise InputError(causes.pop())
        for item in self.items:
            if item.dataset and not item.problem and item.name in self.estimate.bad:
                self.estimate.bad[item.name] = f"{item.where}: {self.estimate.bad[item.name]}"
        self.gates.check(
            self._criteria, {as_paired(item.key or item.name) for item in self.items}, scores_only=self._scores_only
        )
        if self._options.get("max_usd") is not None and self.estimate.usd is None:
            raise InputError("A spend cap needs every model's price. Give `price` under [models] in jurat.toml.")
        for names in (self.estimate.sent, self.estimate.not_sent):
            names[:] = dict.fromkeys(names)
        return self.estimate

    @property
    def summary_path(self) -> Path:
        label = re.sub(r"\W+", "-", Path(self.inputs[0]).stem).strip("-")[:30] or "batch"
        asked = [self.inputs, *(str(self._options.get(name)) for name in ("rubric", "overlays"))]
        if columns := self._options.get("columns"):
            asked.append(str(sorted(columns.items())))
        if baseline := self._options.get("baseline"):  # or a run that regressed would replace its own baseline
            asked.append(str(baseline.saved if isinstance(baseline, Batch) else baseline))
        which = digest(asked)[:8]
        shard = f".shard-{self.shard.index}-of-{self.shard.count}" if self.shard.count > 1 else ""
        return self.folder / SUMMARIES / f"{label}.{which}{shard}.json"

    def line(self, item: Item, record: Record, path: Path) -> Line:
        return Line.of(item.name, record, path, self.folder / SUMMARIES)

    def make_job(self, item: Item) -> Job:
        def limited(target: Target) -> Target:
            return replace(target, endpoint=target.endpoint.model_copy(update={"concurrency": concurrency}))

        if item.problem:
            raise InputError(item.problem)
        if item.dataset and (row := item.row):
            options = self._shared | ({} if row.paths and not row.id else {"id": item.name})
            job = row_job(row, item.dataset.folder, item.dataset.stamp, options, self._builder.build)
        else:
            job = self._builder.build(item.name, self._shared)
        if self._options.get("batch_api"):
            if other := next((member for member in job.panel.members if not member.api.batches), None):
                raise InputError(f"{other.name} has no batch API: only anthropic/… and openai/… models do")
            if job.case.rubric.cache == "never":
                raise InputError(
                    "The rubric says `cache: never`, and a batch API needs its answers kept between rounds"
                )
        concurrency = self._options.get("concurrency")
        return replace(job, panel=job.panel.changed(limited)) if concurrency else job

    def _add(self, item: Item, job: Job) -> None:
        estimate, plan = self.estimate, self._plans.plan(job)
        discount = DISCOUNT if self._options.get("batch_api") else 1
        usd = (plan.usd or 0) * discount
        self._criteria |= dict.fromkeys(job.case.rubric.criteria if self.gates.floors else ())
        self._scores_only |= not job.case.rubric.statuses
        limits = (1 if member == EMBEDDED else member.endpoint.concurrency for member in job.panel.members)
        self.concurrency = max(self.concurrency, *limits)
        estimate.judges += [judge for judge in dict.fromkeys(plan.judges) if judge not in estimate.judges]
        estimate.notes += [note for note in plan.warnings if note not in estimate.notes and len(estimate.notes) < 10]
        if self.earlier.has(key := self.earlier.key(job)):
            self.finished.append((item, key))
            estimate.resumed += 1
            return
        self.to_do.append(item)
        if (size := _size(job)) <= self._room:
            self.kept[item.name], self._room = job, self._room - size
        estimate.sent += (file.name for file in job.files if not file.inline and file.name in plan.sent)
        estimate.not_sent += plan.not_sent
        estimate.artifacts += 1
        estimate.calls += plan.calls
        estimate.most_usd += (plan.most_usd or 0) * discount
        estimate.usd = None if plan.usd is None or estimate.usd is None else estimate.usd + usd

    def _basis(self, everything: list[Item]) -> str:
        config = self._builder.config
        asked = {name: several(value) for name, value in sorted(self._shared.items()) if name not in _HOW and value}
        files = [item for name in ("context", "sources", "calibration") for item in asked.get(name, ())]
        files += [item for name in ("input", "reference") for item in asked.get(name, ()) if isinstance(item, Path)]
        texts = sorted(digest([item.name, *_contents(item)]) for item in everything)
        return digest([repr((asked, config.panel, config.author)), [*map(content_of, files)], texts])

    def _apart(self) -> list[Path]:
        config = self._builder.config
        named = [self._shared.get(name) for name in ("rubric", "overlays", "context", "sources", "calibration")]
        named += [self._shared.get("precedents"), config.precedents]
        named += [file for name in ("input", "reference") if isinstance(file := self._shared.get(name), Path)]
        given = [each for value in (*named, config.rubric, config.overlays) for each in several(value)]
        return [Path(each) for each in given if isinstance(each, str | PathLike) and Path(each).is_file()]


def _data_sets(inputs: Sequence[str], columns: Mapping[str, str]) -> RowsOf:
    """A sheet of people's verdicts may name their rows."""
    files = (name for name in inputs if name.lower().endswith((*SUFFIXES, ".json")) and Path(name).is_file())
    return RowsOf(tuple(map(Path, files)), tuple(columns.items()))


def _contents(item: Item) -> list[object]:
    if not (item.dataset and (row := item.row)):
        return [content_of(item.name)]
    return [repr(row), *(content_of(item.dataset.folder / name) for name in (*row.paths, *row.context_files))]


def _size(job: Job) -> int:
    """Roughly the memory that it holds."""
    passages = (passage for part in job.case.parts for passage in part.passages)
    return 10_000 + sum(500 + 2 * (p.end - p.start) + sum(len(image.data) for image in p.images) for p in passages)


def _check(options: BatchOptions) -> None:
    if (cap := options.get("max_usd")) is not None and not 0 <= cap < math.inf:
        raise InputError("The spend cap must be a number of US dollars, 0 or more")
    if (concurrency := options.get("concurrency")) is not None and concurrency < 1:
        raise InputError("The concurrency must be 1 or more")
    if options.get("batch_api") and (options.get("ray") or not options.get("cache", True)):
        raise InputError("--batch-api can't be used with --ray or --no-cache")
    if not options.get("wait", True) and not options.get("batch_api"):
        raise InputError("--no-wait is only for --batch-api")
