"""`jurat track`: scores over time, from the history of saved records. No model is called."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from jurat.common.base import plain, plain_or_none, several
from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.common.files import read_data
from jurat.record.formats import is_record
from jurat.record.naming import file_stem, history_of, subject_of
from jurat.record.revisions.changes import (
    EvidenceChange,
    FileChange,
    ScoreChange,
    Setting,
    file_changes,
    new_decisions,
    score_changes,
    setting_changes,
    text_changes,
)
from jurat.record.store.collect import RecordFile, collect, of_rubric


@dataclass(frozen=True)
class Step:
    """One review, and how it differs from the one before."""

    record: str
    date: str
    path: str
    rubric_version: str
    status: str
    outcome: str
    overall: float | None
    coverage: float
    dimensions: dict[str, float | None]
    criteria: dict[str, float | None]
    """Open criteria are at their worst, as in the roll-up."""
    files: tuple[FileChange, ...]
    settings: tuple[Setting, ...]
    changes: tuple[ScoreChange, ...]
    edits: tuple[EvidenceChange, ...] = ()
    """Every passage that differs, cited or not."""
    signed_off_by: str | None = None
    decided: str | None = None
    """When a person's decision made this version of the review."""
    reasons: tuple[str, ...] = ()
    """For its status."""


@dataclass(frozen=True)
class Timeline:
    subject: str
    rubric: str
    scale: tuple[float, float]
    higher_is_worse: bool
    steps: tuple[Step, ...]
    """Oldest first."""
    stale: tuple[str, ...]
    """What has changed since the last step."""
    notes: tuple[str, ...]

    @property
    def scores(self) -> dict[str, list[float]]:
        """Of each dimension that has had any, oldest first."""
        found = {id: [step.dimensions.get(id) for step in self.steps] for id in self.steps[-1].dimensions}
        return {id: known for id, each in found.items() if (known := [score for score in each if score is not None])}

    @property
    def steady(self) -> list[str]:
        """The dimensions whose score never moved."""
        return [id for id, scores in self.scores.items() if len(scores) > 1 and len(set(scores)) == 1]


def track(
    paths: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    *,
    rubric: str | Sequence[str] | None = None,
    out: str | Path | None = None,
) -> list[Timeline]:
    """A timeline for each artifact and rubric.

    A path is a record, a records folder, or an artifact whose records are in `out`. With none, it is all of `out`.
    """
    folder, given = Path(out or REVIEWS), [Path(path) for path in several(paths)]
    found = {kept.seal: kept for path in given for kept in _records(path, folder)}
    histories = defaultdict(list)
    for kept in of_rubric(list(found.values()) if given else _all_in(folder), rubric):
        histories[kept.folder and kept.folder.resolve(), file_stem(kept.record)].append(kept)
    timelines = [_timeline(sorted(history, key=lambda kept: kept.moment)) for history in histories.values()]
    return sorted(timelines, key=lambda timeline: (timeline.subject, timeline.rubric))


def _all_in(folder: Path) -> list[RecordFile]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no record is there. Review something first, or give the folder with --out.")
    return collect([*sorted((folder / "history").glob("*/")), folder])


def _records(path: Path, folder: Path) -> list[RecordFile]:
    if (path / "history").is_dir() and any((path / "history").glob("*/*.json")):
        return _all_in(path)
    if path.is_dir() and path.resolve().parent.name == "history":
        return collect([path])
    if path.suffix.lower() in (".json", ".yaml", ".yml") and path.is_file() and is_record(read_data(path)):
        return _with_history(collect([path]))
    latest = collect([folder]) if folder.is_dir() else []
    if about := [kept for kept in latest if path.resolve() in _reviewed(kept) or kept.record.artifact.id == str(path)]:
        return _with_history(about)
    raise InputError(f"{path}: it is not a record, and no record in {folder} is about it")


def _reviewed(kept: RecordFile) -> Iterator[Path]:
    stamp, base = kept.record.stamp, kept.base
    for name in (*stamp.inputs, *(file.name for file in stamp.artifact_files)):
        yield (base / name).resolve()


def _with_history(latest: list[RecordFile]) -> list[RecordFile]:
    folders = (history_of(kept.record, kept.folder) for kept in latest if kept.folder)
    return collect([*(folder for folder in folders if folder.is_dir()), *(kept.path for kept in latest)])


def _timeline(history: list[RecordFile]) -> Timeline:
    last = history[-1].record
    return Timeline(
        subject=subject_of(last),
        rubric=last.rubric.id,
        scale=(plain(last.rubric.scale.min), plain(last.rubric.scale.max)),
        higher_is_worse=last.rubric.scale.higher_is_worse,
        # The first review is set against itself, so nothing differs.
        steps=tuple(map(_step, [history[0], *history], history)),
        stale=history[-1].staleness(),
        notes=last.rubric.notes,
    )


def _step(previous: RecordFile, kept: RecordFile) -> Step:
    before, record = previous.record, kept.record
    decisions = new_decisions(before, record)
    return Step(
        record=record.id,
        date=record.stamp.date,
        path=kept.path.as_posix(),
        rubric_version=record.rubric.version,
        status=record.status,
        outcome=record.outcome,
        overall=plain_or_none(record.overall),
        coverage=plain(record.coverage),
        dimensions={d.id: plain_or_none(d.score) for d in record.dimensions},
        criteria={c.id: plain_or_none(c.score_at_worst) for c in record.criteria},
        files=tuple(file_changes(before, record)),
        settings=setting_changes(before, record),
        changes=tuple(score_changes(before, record)),
        edits=text_changes(before, record),
        decided=decisions[-1].date if decisions else None,
        reasons=tuple(record.reasons),
        signed_off_by=next((each.by for each in decisions if each.kind == "sign_off"), None),
    )
