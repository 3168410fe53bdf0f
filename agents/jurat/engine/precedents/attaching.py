"""Gives a review its precedents. They are loaded and indexed once for a whole batch."""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from jurat.artifact.inputs import name_of
from jurat.common.base import several
from jurat.common.config import REVIEWS, Config
from jurat.engine.passes.case import Case
from jurat.engine.precedents.ranking import PrecedentIndex
from jurat.record.labelled.loading import LoadedLabels, load_labelled
from jurat.record.labelled.model import Labelled, Work, is_under
from jurat.record.labelled.rows import DatasetsUnderReview, text_of
from jurat.record.model import PrecedentsStamp, ShownPrecedent
from jurat.rubric.load import load_rubric
from jurat.rubric.model import Rubric
from jurat.verdict.findings import Hold

Named = str | os.PathLike[str] | DatasetsUnderReview | LoadedLabels
NONE = "none"
"""In place of a path, it switches off those in `jurat.toml`."""


@dataclass(frozen=True)
class PrecedentsUsed:
    """What a review's record and its plan are to say of its precedents."""

    stamp: PrecedentsStamp
    holds: tuple[Hold, ...]
    notes: tuple[str, ...] = field(repr=False)
    """Left out of the `repr`, by which a batch knows its finished reviews."""


class PrecedentChooser:
    """Chooses each review's precedents. Keep one for a single run: it never looks at a file again."""

    def __init__(self, config: Config) -> None:
        self._config, self._lock = config, threading.Lock()
        self._loaded: dict[object, _PrecedentSet] = {}

    def attach(
        self, case: Case, named: Named | Sequence[Named] | None, out: str | Path | None
    ) -> tuple[Case, PrecedentsUsed | None]:
        """The case with its precedents, and what the record is to say of them."""
        given = several(named)
        rows = next((each for each in given if isinstance(each, DatasetsUnderReview)), DatasetsUnderReview())
        ready = next((each for each in given if isinstance(each, LoadedLabels)), None)
        paths = tuple(os.fspath(each) for each in given if isinstance(each, str | os.PathLike))
        paths = paths or (() if ready else self._configured(case.rubric))
        if not ready and paths in ((), (NONE,)):
            return case, None
        with self._lock:
            if (key := (paths, rows, id(ready))) not in self._loaded:
                files = [Path(path) for path in paths]
                self._loaded[key] = _PrecedentSet(ready or load_labelled(files, rows, Path(out or REVIEWS)), files)
            known = self._loaded[key]
            choice = known.index(case.rubric, self._config.precedent_tokens).choose(_work_in(case))
        shown = tuple(
            ShownPrecedent(id=p.id, criterion=p.criterion, verdict=p.verdict, same_input=p.same_input, hash=entry.hash)
            for entry, p in choice.shown
        )
        stamp = PrecedentsStamp(sources=known.sources, rows=known.loaded.rows, columns=dict(rows.columns), shown=shown)
        precedents = tuple(precedent for _, precedent in choice.shown)
        with_precedents = replace(case, precedents=precedents, common_precedents=choice.as_for_others)
        return with_precedents, PrecedentsUsed(stamp, choice.holds, tuple(known.notes))

    def _configured(self, rubric: Rubric) -> tuple[str, ...]:
        """A pass under the project's rubric says nothing under another."""
        return self._config.precedents if self._config.precedents and self._rubric_id in (None, rubric.id) else ()

    @cached_property
    def _rubric_id(self) -> str | None:
        return load_rubric(self._config.rubric).id if self._config.rubric else None


class _PrecedentSet:
    """One set of verdicts, and its index under each rubric."""

    def __init__(self, loaded: LoadedLabels, paths: Sequence[Path]) -> None:
        self.loaded, self.sources, self.notes = loaded, tuple(map(name_of, paths)), list(loaded.notes)
        self._criteria = {entry.criterion for entry in loaded.entries}
        self._indexes: dict[object, PrecedentIndex] = {}

    def index(self, rubric: Rubric, budget: int) -> PrecedentIndex:
        """Rows with criteria of their own each have a rubric, and share an index as far as they can."""
        scales = tuple((name, rubric.scale_of(c)) for name, c in rubric.criteria.items() if name in self._criteria)
        key = rubric.id, tuple((status.name, status.outcome) for status in rubric.statuses), scales
        if key not in self._indexes:
            entries = [entry for entry in self.loaded.entries if _applies(entry, rubric)]
            if self.loaded.entries and not entries:
                self.notes.append(f"None of the precedents is about {rubric.id} or its criteria, so none is shown.")
            self._indexes[key] = PrecedentIndex(entries, rubric, budget)
        return self._indexes[key]


def _applies(entry: Labelled, rubric: Rubric) -> bool:
    """A label belongs to its rubric, whatever another calls its criteria."""
    return is_under(entry.rubric, rubric.id) and (entry.criterion is None or entry.criterion in rubric.criteria)


def _work_in(case: Case) -> Work:
    sources = tuple(source.text for source in case.context.sources) if case.context else ()
    return Work(text_of(case.artifact), text_of(case.input), sources)
