"""`jurat rescore`: reviews again whatever has gone stale, as each record's stamp says that it was reviewed."""

import asyncio
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from jurat.artifact.declarations import read_manifest
from jurat.artifact.read import read_artifact
from jurat.common.base import plain_or_none, several
from jurat.common.config import REVIEWS
from jurat.common.errors import InputError, check_options
from jurat.common.loops import run_to_end
from jurat.engine.job import Options, context_options, take_in
from jurat.engine.plan import make_plan
from jurat.engine.review import areview
from jurat.record.collect import Kept, collect
from jurat.record.model import Record
from jurat.record.naming import file_stem, subject_of
from jurat.verdict.model import worst_exit_code

AT_ONCE = 8


class Overrides(TypedDict, total=False):
    """As for `review`. Judges replace the whole stamped panel, and authors are added to the record's."""

    judges: Sequence[str]
    extractor: str | None
    challenger: str | None
    base_url: str | None
    calibration: str | Path | None
    author: str | Sequence[str] | None
    cache: bool


@dataclass(frozen=True)
class Rescored:
    """One artifact on one rubric. From `record` to `exit_code`, the fields are those of its newest record."""

    subject: str
    rubric: str
    record: str
    path: str
    status: str
    outcome: str
    overall: float | None
    exit_code: int
    action: Literal["current", "due", "rescored", "error"] = "current"
    """Only a dry run leaves anything `due`."""
    reasons: tuple[str, ...] = ()
    previous_status: str | None = None
    models: tuple[str, ...] = ()
    usd: float | None = 0.0
    """What it cost, or for `due` the estimate. None where a price is unknown."""
    error: str | None = None


def rescore(
    records: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    *,
    rubric: str | None = None,
    everything: bool = False,
    dry_run: bool = False,
    progress: Callable[[Rescored], None] | None = None,
    **overrides: Unpack[Overrides],
) -> list[Rescored]:
    """Bring records, given as files or folders, up to date. One that can't be reviewed does not stop the others."""
    check_options(overrides, Overrides.__annotations__)
    if not several(records) and not REVIEWS.is_dir():
        raise InputError(f"{REVIEWS}: no record is there. Review something first, or name the records' folder.")
    found = _newest(collect(several(records) or [REVIEWS], rubric))
    models = [*_panel_names(overrides), *(model.requested for kept in found for model in kept.record.stamp.models)]
    # Each review would load a copy of its own of a model that runs on this machine.
    slots = asyncio.Semaphore(1 if any(name.startswith(("embedded", "local/")) for name in models) else AT_ONCE)

    async def one(kept: Kept) -> Rescored:
        async with slots:
            result = await _rescore(kept, overrides, everything=everything, dry_run=dry_run)
        if progress:
            progress(result)
        return result

    async def each() -> list[Rescored]:
        return await asyncio.gather(*map(one, found))

    return run_to_end(each)


def exit_code(results: Iterable[Rescored]) -> int:
    """The worst among all the records, so that a failure that is up to date still fails. A stale pass is no pass."""
    codes = (2 if result.error else 3 if result.action == "due" else result.exit_code for result in results)
    return worst_exit_code(codes)


def _newest(found: Iterable[Kept]) -> list[Kept]:
    """An older record or a loose copy stands for the newest review of its artifact."""
    newest: dict[Path, Kept] = {}
    for kept in found:
        saved = ((kept.folder or REVIEWS) / f"{file_stem(kept.record)}.json").resolve()
        rivals = collect([saved]) if saved.is_file() and saved != kept.path.resolve() else []
        newest[saved] = max([kept, newest.get(saved, kept), *rivals], key=lambda each: each.moment)
    return sorted(newest.values(), key=lambda kept: (subject_of(kept.record), kept.record.rubric.id))


def _result(record: Record, path: Path) -> Rescored:
    overall = plain_or_none(record.overall)
    figures = (record.status, record.outcome, overall, record.exit_code)
    return Rescored(subject_of(record), record.rubric.id, record.id, path.as_posix(), *figures)


async def _rescore(kept: Kept, overrides: Overrides, *, everything: bool, dry_run: bool) -> Rescored:
    result, inputs = _result(kept.record, kept.path), kept.record.stamp.inputs
    try:
        reasons = tuple(_reasons(kept)) or (("all were asked for",) if everything else ())
        if not reasons:
            return result
        result = replace(result, reasons=reasons)
        options = _options(kept, overrides)
        if dry_run:
            plan = make_plan(take_in(inputs, options))
            models = tuple(dict.fromkeys([plan.extractor, *plan.judges, plan.challenger]))
            return replace(result, action="due", models=models, usd=plan.usd)
        review = await areview(inputs, **options)
    except InputError as error:
        return replace(result, action="error", error=str(error))
    return replace(
        _result(review, review.saved.json),
        action="rescored",
        reasons=reasons,
        previous_status=kept.record.status,
        models=tuple(dict.fromkeys(model.requested for model in review.stamp.models)),
        usd=review.cost.usd,
    )


def _reasons(kept: Kept) -> Iterator[str]:
    yield from kept.staleness()
    if kept.record.stamp.reassess:
        yield "its rubric asks for a new review each time"
    # Otherwise an outage during one rescore would leave a record that looks up to date for ever.
    if kept.record.outcome == "unverified" and any(call.error for call in kept.record.calls):
        yield "a model failed during the review"


def _options(kept: Kept, overrides: Overrides) -> Options:
    record, stamp = kept.record, kept.record.stamp
    if kept.inline:
        raise InputError("its text was given in memory, so review it again the way that it was first reviewed")
    if kept.base.resolve() != Path.cwd().resolve():
        raise InputError(f"its paths start from {kept.base}, so run this there")
    sources, given = stamp.manifest, stamp.given
    return (
        stamped_panel(record, overrides)
        | context_options(record)
        | Options(
            rubric=stamp.rubric.sources[0] if stamp.rubric.sources else record.rubric,
            overlays=stamp.rubric.sources[1:],
            only=stamp.rubric.only if stamp.rubric.sources else (),
            skip=stamp.rubric.skip if stamp.rubric.sources else (),
            quick=record.findings.quick,
            sources=sources,
            author=[*_authors(record, sources), *several(overrides.get("author"))],
            id=given.id,
            title=given.title,
            owner=given.owner,
            type=given.type,
            calibration=overrides.get("calibration") or given.calibration,
            risk=None if record.artifact.risk == "normal" else record.artifact.risk,
            out=kept.folder,
            cache=overrides.get("cache", True),
        )
    )


def _panel_names(panel: Overrides | Options) -> list[str]:
    names = [*several(panel.get("judges")), panel.get("extractor"), panel.get("challenger")]
    return [name.strip().lower() for name in names if name]


def stamped_panel(record: Record, overrides: Overrides, *, strict: bool = True) -> Options:
    """With `strict`, named judges get the address even if none needs it, so that the slip is reported."""
    judges = several(overrides.get("judges"))
    stamped = () if judges else record.stamp.models
    others = {model.role: model.requested for model in stamped}
    panel = Options(
        judges=judges or [model.requested for model in stamped if model.role == "judge"],
        extractor=overrides.get("extractor") or others.get("extractor"),
        challenger=overrides.get("challenger") or others.get("challenger"),
    )
    if (judges and strict) or any(name.startswith("compat/") for name in _panel_names(panel)):
        panel["base_url"] = overrides.get("base_url")
    return panel


def _authors(record: Record, sources: str | None) -> list[str]:
    """No author is ever dropped. One whom a file names stays that file's alone, which bears on the others' tiers."""
    artifact = read_artifact(record.stamp.inputs)
    manifest = read_manifest(Path(sources), artifact) if sources else {}
    of_files = {author for source in artifact.sources for author in source.authors}
    of_files |= {name.strip() for declared in manifest.values() for name in declared.author.split(",")}
    return [*record.stamp.given.author, *(name for name in record.artifact.authors if name not in of_files)]
