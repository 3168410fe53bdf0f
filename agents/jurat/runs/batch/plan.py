"""A first look at a batch: what is in it, what is bad or finished, and what the rest may cost."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from jurat.artifact.dataset.read import SUFFIXES
from jurat.common.base import digest, several
from jurat.common.config import REVIEWS, SUMMARIES
from jurat.common.errors import InputError
from jurat.engine.job import Job, JobBuilder
from jurat.engine.options import Options
from jurat.engine.panel import EMBEDDED, Panel
from jurat.providers.batch_api import DISCOUNT
from jurat.providers.prompts import prompts_hash
from jurat.providers.store import Store
from jurat.providers.targets import Target
from jurat.record.formats import load_record, sign
from jurat.record.labelled.rows import DatasetsUnderReview
from jurat.record.model import Record, this_release
from jurat.runs.batch.discovery import Inputs, Shard, content_of, find_items
from jurat.runs.batch.estimate import Estimate, SampledPlans
from jurat.runs.batch.item import Item
from jurat.runs.batch.options import BatchOptions, check_by, check_options, gates_of
from jurat.runs.batch.pairing import as_paired
from jurat.runs.batch.summary import Batch
from jurat.runs.row_jobs import row_job

KEPT_BYTES = 20_000_000
_HOW = ("out", "cache", "refresh", "base_url")
"""Options that may differ between the shards of one batch."""


class FinishedReviews:
    """Which reviews are finished, under a hash of all that went into them. Without a store, none is."""

    def __init__(self, store: Store | None, folder: Path) -> None:
        self._store, self._common = store, ["finished", this_release(), prompts_hash(), sign(""), str(folder)]

    def key(self, job: Job) -> str:
        """A check may look outside the artifact, as one on links does, so its result is part of the key."""
        described = {name: value for name, value in vars(job).items() if name != "case"}  # the stamps cover it
        addresses = [member.base_url for member in job.panel.members]
        return digest([*self._common, repr(described), repr(job.case.checks), job.case.quick, addresses])

    def has(self, key: str) -> bool:
        return bool(self._store and self._store.get(key))

    def find(self, key: str) -> tuple[Record, Path] | None:
        """With whatever people have since decided on it."""
        if self._store and (mark := self._store.get(key)):
            with suppress(InputError):
                record = load_record(mark["path"])
                if _identity(record) == mark["identity"]:
                    return record, Path(mark["path"])
        return None

    def add(self, key: str, record: Record, path: Path) -> None:
        if self._store and record.outcome != "unverified" and not record.stamp.reassess:
            self._store.put(key, {"path": str(path), "identity": _identity(record)})


def _identity(record: Record) -> str:
    return digest([record.id, record.stamp.model_dump(mode="json")])


class BatchPlan:
    """Reads every artifact once before anything is spent. Call `add` for each of `items`, then `conclude`."""

    def __init__(self, inputs: Inputs, options: BatchOptions, store: Store) -> None:
        check_options(options)
        self.options, self._builder, self.estimate = options, JobBuilder(), Estimate()
        self._shared: Any = {name: value for name, value in options.items() if name in Options.__annotations__}
        self.shard, self.gates = Shard.parse(options.get("shard") or "1/1"), gates_of(options)
        if self.gates and self.shard.count > 1:
            raise InputError(
                "A floor or a baseline is for the whole run. Give it to `jurat merge`, and not to a shard."
            )
        self.folder = Path(options.get("out") or REVIEWS)
        self.earlier = FinishedReviews(store if options.get("cache", True) else None, self.folder)

        self.inputs, everything = find_items(inputs, options, self._builder.config, self.estimate.notes)
        self.basis = self._basis(everything) if self.shard.count > 1 else None
        self._shared["precedents"] = [*several(options.get("precedents")), _data_sets(self.inputs, options)]
        self.selection = digest(sorted(item.name for item in everything))
        self.items = list(filter(self.shard.holds, everything))
        datasets = {item.dataset for item in everything if item.dataset}
        check_by(several(options.get("by")), {name for dataset in datasets for name in dataset.columns})

        self.finished: list[tuple[Item, str]] = []
        """Each with its key in `earlier`."""
        self.to_do: list[Item] = []
        self.kept: dict[str, Job] = {}
        """As many of their jobs as `KEPT_BYTES` allows."""
        self.concurrency = 1
        self._room, self._plans = KEPT_BYTES, SampledPlans()
        self._criteria: dict[str, None] = {}
        self._scores_only = False

    def add(self, item: Item) -> Panel | None:
        """None if the item is bad input."""
        try:
            job = self.make_job(item)
            plan = self._plans.plan(job)
            key = self.earlier.key(job)
        except InputError as error:
            self.estimate.bad[item.name] = str(error)
            return None
        self._criteria |= dict.fromkeys(job.case.rubric.criteria if self.gates.floors else ())
        self._scores_only |= not job.case.rubric.statuses
        limits = (1 if member == EMBEDDED else member.endpoint.concurrency for member in job.panel.members)
        self.concurrency = max(self.concurrency, *limits)
        self.estimate.note(plan)
        if self.earlier.has(key):
            self.finished.append((item, key))
            self.estimate.resumed += 1
        else:
            self.to_do.append(item)
            self.estimate.add(job, plan, DISCOUNT if self.options.get("batch_api") else 1)
            if (size := _size(job)) <= self._room:
                self.kept[item.name], self._room = job, self._room - size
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
        if self.options.get("max_usd") is not None and self.estimate.usd is None:
            raise InputError("A spend cap needs every model's price. Give `price` under [models] in jurat.toml.")
        for names in (self.estimate.sent, self.estimate.not_sent):
            names[:] = dict.fromkeys(names)
        return self.estimate

    @property
    def summary_path(self) -> Path:
        label = re.sub(r"\W+", "-", Path(self.inputs[0]).stem).strip("-")[:30] or "batch"
        asked = [self.inputs, *(str(self.options.get(name)) for name in ("rubric", "overlays"))]
        if columns := self.options.get("columns"):
            asked.append(str(sorted(columns.items())))
        if baseline := self.options.get("baseline"):  # or a run that regressed would replace its own baseline
            asked.append(str(baseline.saved if isinstance(baseline, Batch) else baseline))
        which = digest(asked)[:8]
        shard = f".shard-{self.shard.index}-of-{self.shard.count}" if self.shard.count > 1 else ""
        return self.folder / SUMMARIES / f"{label}.{which}{shard}.json"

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
        if self.options.get("batch_api"):
            if other := next((member for member in job.panel.members if not member.api.batches), None):
                raise InputError(f"{other.name} has no batch API: only anthropic/… and openai/… models do")
            if job.case.rubric.cache == "never":
                raise InputError(
                    "The rubric says `cache: never`, and a batch API needs its answers kept between rounds"
                )
        concurrency = self.options.get("concurrency")
        return replace(job, panel=job.panel.changed(limited)) if concurrency else job

    def _basis(self, everything: list[Item]) -> str:
        config = self._builder.config
        asked = {name: several(value) for name, value in sorted(self._shared.items()) if name not in _HOW and value}
        files = [item for name in ("context", "sources", "calibration") for item in asked.get(name, ())]
        files += [item for name in ("input", "reference") for item in asked.get(name, ()) if isinstance(item, Path)]
        texts = sorted(digest([item.name, *_contents(item)]) for item in everything)
        return digest([repr((asked, config.panel, config.author)), [*map(content_of, files)], texts])


def _data_sets(inputs: Sequence[str], options: BatchOptions) -> DatasetsUnderReview:
    """A sheet of people's verdicts may name their rows."""
    files = (name for name in inputs if name.lower().endswith((*SUFFIXES, ".json")) and Path(name).is_file())
    return DatasetsUnderReview(tuple(map(Path, files)), tuple((options.get("columns") or {}).items()))


def _contents(item: Item) -> list[object]:
    if not (item.dataset and (row := item.row)):
        return [content_of(item.name)]
    return [repr(row), *(content_of(item.dataset.folder / name) for name in (*row.paths, *row.context_files))]


def _size(job: Job) -> int:
    """Roughly the memory that it holds."""
    passages = (passage for part in job.case.parts for passage in part.passages)
    return 10_000 + sum(500 + 2 * (p.end - p.start) + sum(len(image.data) for image in p.images) for p in passages)
