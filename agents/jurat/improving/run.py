"""`jurat improve`: let a back end propose changes, try them on examples that it never saw, and write a draft."""

import runpy
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from math import comb
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Literal, get_args

from jurat.common.base import Model, brief, several
from jurat.common.config import REVIEWS, load_config
from jurat.common.errors import InputError
from jurat.common.files import STATE_FOLDER
from jurat.common.text import count
from jurat.engine.job import JobBuilder
from jurat.engine.options import PanelOptions
from jurat.engine.plan import make_plan
from jurat.improving import guidance
from jurat.improving.changes import Changes, Kind, changed, differences, rewordable
from jurat.improving.examples import Example, read_examples, split
from jurat.improving.task import Backend, ProposalTrial, Task, job_of
from jurat.providers.base import Cost, total
from jurat.report.words import roughly
from jurat.rubric.drafts import write_draft
from jurat.rubric.load import load_rubric
from jurat.rubric.model import Rubric

MIN_ITEMS = 24
CHANCE = 0.1
"""A gain counts if a coin would do as well on the held-out items less often than this."""
BUILT_IN: dict[str, tuple[str, Kind]] = {
    "weights": ("weights", "weights"),
    "guidance": ("guidance", "guidance"),
    "gepa": ("with_gepa", "anchors"),
    "openevolve": ("with_openevolve", "weights"),
}


class Gain(Model):
    """On the held-out items."""

    items: int
    before: float
    after: float
    better: int
    worse: int
    chance: float
    """Of at least so many being better, if each were a coin's toss: a one-sided sign test."""
    false_passes_before: int
    false_passes_after: int


class Improvement(Model):
    format_version: Literal[1] = 1
    outcome: Literal["proposed", "no_gain", "too_few", "planned"]
    statement: str
    kind: Kind
    items: int
    gain: Gain | None = None
    changes: tuple[str, ...] = ()
    draft: Path | None = None
    notes: tuple[str, ...] = ()
    cost: Cost = total(())

    @property
    def exit_code(self) -> int:
        return {"no_gain": 1, "too_few": 3}.get(self.outcome, 0)

    __repr__ = __str__ = brief


def improve(
    rubric: str | Path | None = None,
    *,
    backend: str | Backend = "weights",
    change: Kind | None = None,
    records: str | Path | None = None,
    verdicts: str | Path | None = None,
    model: str | None = None,
    judges: Sequence[str] = (),
    extractor: str | None = None,
    challenger: str | None = None,
    base_url: str | None = None,
    budget: int = 150,
    out: str | Path | None = None,
    dry_run: bool = False,
    progress: Callable[[str], None] | None = None,
) -> Improvement:
    """Propose new weights, anchors or guidance from what people said. It writes only a draft, which can't score."""
    if not (source := rubric or load_config().rubric):
        raise InputError("Name the rubric to improve with --rubric.")
    if budget < 1:
        raise InputError("--budget must be 1 or more")
    current, notes = load_rubric(source), list[str]()
    propose, kind = _backend(backend, change)
    _check_changeable(current, kind)
    if out and (Path(out).exists() or Path(out).suffix.lower() not in (".yaml", ".yml")):
        raise InputError(f"{out}: a draft needs a new file whose name ends in .yaml")
    panel = PanelOptions(judges=several(judges), extractor=extractor, challenger=challenger, base_url=base_url)
    examples = read_examples(current, Path(records or REVIEWS), Path(verdicts) if verdicts else None, notes)
    examples = _usable(examples, current, kind, source, panel, notes)
    items = len({example.item for example in examples})
    result = partial(Improvement, kind=kind, items=items, notes=tuple(notes))
    if items < MIN_ITEMS:
        what = "scores" if kind == "anchors" else "verdicts"
        statement = f"It takes people's {what} on {MIN_ITEMS} artifacts reviewed with {current.id}, and there are"
        return result(outcome="too_few", statement=f"{statement} {items}.")
    learning, held = split(examples)
    with TemporaryDirectory() as scratch:
        task = Task(current, kind, tuple(learning), budget, source, model, panel, Path(scratch, "calls.jsonl"))
        plan = _plan(task, held, searches=propose is not guidance.propose)
        if dry_run:
            return result(outcome="planned", statement=plan)
        if progress:
            progress(plan)
        changes = propose(task)
        if task.failure:
            raise InputError(task.failure)
        if not isinstance(changes, Changes):
            raise InputError(f"the back end must return Changes, and gave {type(changes).__name__}")
        proposed = changed(current, changes)
        if not (listed := tuple(differences(current, proposed))):
            statement = f"No better {kind} {'was' if kind == 'guidance' else 'were'} found."
            return result(outcome="no_gain", statement=statement, cost=total(task.calls))
        after = task.trial(changes, held)
        gain = _gain(task.trial(Changes(), held), after)
        result = partial(result, gain=gain, cost=total(task.calls))
    statement = _statement(gain, kind)
    if gain.after <= gain.before or gain.chance >= CHANCE:
        why = "That is no gain" if gain.after <= gain.before else "That could be chance"
        return result(outcome="no_gain", statement=f"{statement} {why}, so nothing is proposed.")
    path = _write(proposed, f"New {kind} for {current.id}@{current.version}, by `jurat improve`. {statement}", out)
    return result(outcome="proposed", statement=statement, changes=listed, draft=path)


def _backend(backend: str | Backend, change: Kind | None) -> tuple[Backend, Kind]:
    if change not in (None, *get_args(Kind)):
        raise InputError("--change is weights, anchors or guidance")
    if callable(backend):
        return backend, change or "weights"
    if (name := backend.strip().lower()) in BUILT_IN:
        module, kind = BUILT_IN[name]
        if change not in (None, kind):
            raise InputError(f"the back end {name} changes only {kind}")
        try:
            return import_module(f"jurat.improving.{module}").propose, kind
        except ModuleNotFoundError:
            raise InputError(f'{name} needs its extra. In Jurat\'s checkout, run: pip install ".[{name}]"') from None
    home, _, name = backend.rpartition(":")
    is_file = home.endswith(".py")
    if not home or (home.startswith(".") and not is_file):
        raise InputError(f"--backend is one of {', '.join(BUILT_IN)}, or FILE.py:FUNCTION, or MODULE:FUNCTION")
    try:
        found = (runpy.run_path(home) if is_file else vars(import_module(home))).get(name)
    except (ImportError, OSError, SyntaxError) as error:
        raise InputError(f"{home} could not be loaded: {error}") from None
    if not callable(found):
        raise InputError(f"{home} has no function {name!r}")
    return found, change or "weights"


def _check_changeable(rubric: Rubric, kind: Kind) -> None:
    if kind != "weights" and not rewordable(rubric):
        raise InputError(f"Every criterion of {rubric.id} carries a veto or is counted, so none may be reworded.")
    has_bar = any(status.when.bounds for status in rubric.statuses if status.outcome != "pass")
    if kind == "weights" and (rubric.aggregation == "all_pass" or not has_bar):
        raise InputError(f"No pass of {rubric.id} depends on its weights. Try --backend guidance, or --backend gepa.")


def _usable(
    examples: list[Example], rubric: Rubric, kind: Kind, source: str | Path, panel: PanelOptions, notes: list[str]
) -> list[Example]:
    if kind == "weights":
        return [e for e in examples if e.passed is not None and e.record.outcome != "unverified"]
    names, builder = set(rewordable(rubric)), JobBuilder()
    scored = [e for e in examples if (e.passed is not None if kind == "guidance" else e.scores.keys() & names)]
    usable = [e for e in scored if job_of(e.record, source, panel, builder)]
    if gone := len(scored) - len(usable):
        notes.append(f"Left out {count(gone, 'review')} whose files can no longer be had as they were.")
    return usable


def _plan(task: Task, held: Sequence[Example], *, searches: bool) -> str:
    plan = f"Learning from {count(len(task.examples), 'review')}, and holding out {len(held)}."
    if task.kind == "weights":
        return plan
    jobs = task.jobs([*task.examples, *held])
    for job in jobs:
        job.panel.check_reachable()
    prices, reviews = [make_plan(job).usd for job in jobs], task.budget * searches + 2 * len(held)
    price = roughly(None if None in prices else reviews * fmean(p or 0 for p in prices))
    models = ", ".join(sorted({member.name for job in jobs for member in job.panel.members}))
    return f"{plan} About {reviews} reviews by {models}, {price}, besides the calls that write proposals."


def _gain(before: Sequence[ProposalTrial], after: Sequence[ProposalTrial]) -> Gain:
    steps: dict[str, float] = defaultdict(float)
    for old, new in zip(before, after, strict=True):
        steps[old.example.item] += new.agreement - old.agreement
    better, worse = (sum(sign * step > 1e-9 for step in steps.values()) for sign in (1, -1))
    false_passes = [sum(t.verdict.outcome == "pass" and t.example.passed is False for t in s) for s in (before, after)]
    return Gain(
        items=len(steps),
        before=fmean(trial.agreement for trial in before),
        after=fmean(trial.agreement for trial in after),
        better=better,
        worse=worse,
        chance=sum(comb(better + worse, n) for n in range(worse + 1)) / 2 ** (better + worse),
        false_passes_before=false_passes[0],
        false_passes_after=false_passes[1],
    )


def _statement(gain: Gain, kind: Kind) -> str:
    what = "nearness to people's scores" if kind == "anchors" else "agreement with people's verdicts"
    return (
        f"On {gain.items} held-out artifacts, {what} goes from {gain.before:.1%} to {gain.after:.1%} "
        f"({gain.better} better, {gain.worse} worse, p = {gain.chance:.2g}), "
        f"and false passes from {gain.false_passes_before} to {gain.false_passes_after}."
    )


def _write(rubric: Rubric, origin: str, out: str | Path | None) -> Path:
    """The whole rubric with its next version, so that once approved it can take the place of the old."""
    major, minor, _ = rubric.version.split(".")
    version = f"{major}.{int(minor) + 1}.0"
    data = rubric.model_dump(mode="json", exclude_defaults=True, exclude={"inherits", "overlays"})
    name = "".join(letter if letter.isalnum() else "-" for letter in rubric.id)
    path = Path(out or Path(STATE_FOLDER, "proposals", f"{name}-{version}-{rubric.hash[:8]}.yaml"))
    write_draft(data | {"version": version}, path, origin=origin, force=not out)
    return path
