"""`run_fixtures`: a whole suite, and its one exit code."""

import asyncio
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from jurat.artifact.inputs import name_of
from jurat.base import several
from jurat.errors import InputError
from jurat.loops import run_to_end
from jurat.providers.ledger import Cost, total
from jurat.providers.session import Session
from jurat.record.model import Record
from jurat.suite import baseline as baselines
from jurat.suite.discovery import find_fixtures, is_fixture
from jurat.suite.fixture import MAX_REPEATS, Fixture, load_fixture
from jurat.suite.gaps import Category, categories
from jurat.suite.preparing import Mode, Settings
from jurat.suite.results import Result
from jurat.suite.running import run_fixture

JOBS = 8

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Suite:
    results: tuple[Result, ...]
    categories: tuple[Category, ...] = ()
    comparison: baselines.Comparison | None = None
    notes: tuple[str, ...] = ()

    @property
    def records(self) -> list[Record]:
        return [record for result in self.results for record in result.records]

    @property
    def failures(self) -> list[Result]:
        """The results that fail the build."""
        excused = self.comparison.excused if self.comparison else ()
        return [result for result in self.results if result.state != "passed" and result.name not in excused]

    @property
    def exit_code(self) -> int:
        states = {result.state for result in self.failures}
        return 2 if "invalid" in states or not self.results else 3 if "error" in states else 1 if states else 0

    @property
    def flip_rate(self) -> float | None:
        """Over the fixtures that ran more than once."""
        repeated = [result for result in self.results if result.flip_rate is not None]
        return sum(r.flips for r in repeated) / sum(len(r.runs) for r in repeated) if repeated else None

    @property
    def cost(self) -> Cost:
        return total([call for result in self.results for call in result.calls])


def run_fixtures(
    fixtures: File | Sequence[File] = (),
    *,
    mode: Mode = "replay",
    repeats: int | None = None,
    judges: Sequence[str] = (),
    extractor: str | None = None,
    challenger: str | None = None,
    base_url: str | None = None,
    baseline: File | None = None,
    save_baseline: File | None = None,
    jobs: int = JOBS,
    progress: Callable[[Result], None] | None = None,
) -> Suite:
    """Run fixture files, or those in folders (by default `fixtures`). Finding none raises `InputError`."""
    settings = checked(Settings(mode, repeats, several(judges), extractor, challenger, base_url))
    loaded = _load(find_fixtures(several(fixtures)), named=set(map(Path, several(fixtures))))
    earlier = baselines.load_baseline(Path(baseline)) if baseline else None
    results = tuple(run_to_end(lambda: run_all(loaded, settings, jobs, progress)))

    notes, comparison, found = [], None, []
    if baseline and earlier and not (comparison := baselines.compare(results, earlier, Path(baseline))):
        notes.append(f"No fixture of the baseline {baseline} was judged, so nothing was compared.")
    if save_baseline:
        if all(result.judged for result in results) and not (comparison and comparison.regressions):
            baselines.save_baseline(results, Path(save_baseline))
        else:
            notes.append(f"{save_baseline} was not written: a fixture regressed, or was not judged.")
    try:
        found = categories(results)
    except InputError as error:
        notes.append(f"Failures are not grouped by category: {error}")
    return Suite(results, tuple(found), comparison, tuple(notes))


def checked(settings: Settings) -> Settings:
    if settings.mode not in get_args(Mode):
        raise InputError(f"mode must be one of {', '.join(get_args(Mode))}")
    if settings.repeats is not None and not 1 <= settings.repeats <= MAX_REPEATS:
        raise InputError(f"repeats must be from 1 to {MAX_REPEATS}")
    return settings


async def run_all(
    fixtures: Sequence[Fixture | Result],
    settings: Settings,
    jobs: int = JOBS,
    progress: Callable[[Result], None] | None = None,
) -> list[Result]:
    slots = asyncio.Semaphore(max(1, jobs))

    async def run(fixture: Fixture | Result) -> Result:
        async with slots:
            result = fixture if isinstance(fixture, Result) else await run_fixture(fixture, settings, session)
        if progress:
            progress(result)
        return result

    async with Session() as session:
        return await asyncio.gather(*map(run, fixtures))


def load(path: Path) -> Fixture | Result:
    """A fixture that can't be loaded is a result too, and doesn't stop the rest."""
    try:
        return load_fixture(path)
    except InputError as error:
        return Result(name_of(path), "invalid", str(error))


def _load(paths: Sequence[Path], named: set[Path]) -> list[Fixture | Result]:
    """A file that only resembles a fixture is none if a fixture names it as its artifact or context."""
    loaded = {path: load(path) for path in paths}
    documents = {
        fixture.path(given).resolve()
        for fixture in loaded.values()
        if isinstance(fixture, Fixture)
        for given in (*fixture.spec.artifact, *fixture.spec.context)
        if isinstance(given, str) and "\0" not in given
    }
    return [
        item
        for path, item in loaded.items()
        if path in named or path.resolve() not in documents or is_fixture(path, among_fixtures=False)
    ]
