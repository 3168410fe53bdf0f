"""`jurat compare`: two batches, or the subjects of saved records on one rubric. No model is called."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from statistics import mean, pstdev
from typing import Literal, get_args

from jurat.common.base import plain, several
from jurat.common.errors import InputError
from jurat.record.model import Record
from jurat.record.store.collect import RecordFile, collect, names
from jurat.rubric.model import Rubric
from jurat.runs.batch.summary import Batch, is_summary, load_batch

Standing = Literal["sound", "diverged", "unverified", "stale", "vetoed"]
"""In the order in which they are listed. Only a sound record is ranked."""
Key = tuple[str, ...]
"""Of a score: `overall`, or `dimension` or `criterion` and its id."""
Normalizer = Callable[[Fraction], float | None]


@dataclass(frozen=True)
class Figure:
    score: float | None
    normalized: float | None
    """Among the sound records, and higher is always better. None for any other, or where they don't differ."""


@dataclass(frozen=True)
class Entry:
    rank: int | None
    """Equal results share a rank."""
    subject: str
    standing: Standing
    reasons: tuple[str, ...]
    """Why it is not sound."""
    status: str
    outcome: str
    person_required: bool
    coverage: float
    overall: Figure
    dimensions: dict[str, Figure]
    criteria: dict[str, Figure]
    record: str
    date: str
    path: str


@dataclass(frozen=True)
class Comparison:
    rubric: str
    version: str
    normalization: Literal["z_score", "min_max"]
    scale: tuple[float, float]
    higher_is_worse: bool
    entries: tuple[Entry, ...]
    """Best first."""
    notes: tuple[str, ...]


def two_batches(paths: Sequence[str]) -> tuple[Batch, Batch] | None:
    """None unless they are batches' summaries."""
    if not any(is_summary(Path(path)) for path in paths):
        return None
    if len(paths) != 2:
        raise InputError("Give two batches to compare: jurat compare A.json B.json")
    return load_batch(paths[0]), load_batch(paths[1])


def compare(
    records: str | os.PathLike[str] | Sequence[str | os.PathLike[str]], *, rubric: str | None = None
) -> Comparison:
    """Rank records, given as files or folders. `rubric` picks those of one rubric, by its id."""
    found = collect(several(records), rubric)
    shared = _one_rubric(found)
    standings = [_standing(kept) for kept in found]
    cohort = [_scores(kept.record) for kept, (standing, _) in zip(found, standings, strict=True) if standing == "sound"]
    normalizers = {key: _normalizer(shared, [row[key] for row in cohort]) for key in _scores(found[0].record)}
    unranked = [
        (_merit(kept.record, standing), _entry(kept, subject, standing, reasons, normalizers))
        for kept, subject, (standing, reasons) in zip(found, names([it.record for it in found]), standings, strict=True)
    ]
    entries, ranks = [], dict[object, int]()
    for place, (merit, entry) in enumerate(sorted(unranked, key=lambda pair: (pair[0], pair[1].subject)), 1):
        entries.append(replace(entry, rank=ranks.setdefault(merit, place)) if entry.standing == "sound" else entry)
    return Comparison(
        rubric=shared.id,
        version=shared.version,
        normalization=shared.normalization,
        scale=(plain(shared.scale.min), plain(shared.scale.max)),
        higher_is_worse=shared.scale.higher_is_worse,
        entries=tuple(entries),
        notes=(*_caveats(found, len(cohort)), *shared.notes),
    )


def _merit(record: Record, standing: Standing) -> tuple[int, int, bool, Fraction]:
    """Sorts best first. The status comes before the score, which a failed gate leaves high."""
    statuses = [status.name for status in record.rubric.statuses]
    return (
        get_args(Standing).index(standing),
        -statuses.index(record.status) if record.status in statuses else 1,
        record.overall is None,
        -record.rubric.scale.merit(record.overall or Fraction(0)),
    )


def _entry(
    kept: RecordFile, subject: str, standing: Standing, reasons: tuple[str, ...], normalizers: Mapping[Key, Normalizer]
) -> Entry:
    record, scores = kept.record, _scores(kept.record)

    def figure(*key: str) -> Figure:
        if (score := scores[key]) is None:
            return Figure(None, None)
        return Figure(plain(score), normalizers[key](score) if standing == "sound" else None)

    return Entry(
        rank=None,
        subject=subject,
        standing=standing,
        reasons=reasons,
        status=record.status,
        outcome=record.outcome,
        person_required=record.human_review.required,
        coverage=plain(record.coverage),
        overall=figure("overall"),
        dimensions={d.id: figure("dimension", d.id) for d in record.rubric.dimensions},
        criteria={name: figure("criterion", name) for name in record.rubric.criteria},
        record=record.id,
        date=record.stamp.date,
        path=kept.path.as_posix(),
    )


def _one_rubric(found: Sequence[RecordFile]) -> Rubric:
    if len(ids := sorted({kept.record.rubric.id for kept in found})) > 1:
        raise InputError(f"The records are of different rubrics ({', '.join(ids)}). Pick one with --rubric.")
    first = found[0]
    if other := next((k for k in found if k.record.stamp.rubric.hash != first.record.stamp.rubric.hash), None):
        raise InputError(
            f"{first.path} and {other.path} were scored on different forms of {ids[0]}: another version, overlay or "
            "choice of criteria. Name records of one form, or bring older ones up to date with `jurat rescore`."
        )
    return first.record.rubric


def _standing(kept: RecordFile) -> tuple[Standing, tuple[str, ...]]:
    record, changes = kept.record, kept.staleness()
    if any(gate.severity == "veto" and gate.result == "fail" for gate in record.gates):
        return "vetoed", (*record.reasons, *changes)
    if changes:
        return "stale", changes
    if record.outcome == "unverified" or record.outcome == "diverged":
        return record.outcome, record.reasons
    return "sound", ()


def _scores(record: Record) -> dict[Key, Fraction | None]:
    """Open criteria are at their worst, as in the roll-up."""
    return {
        ("overall",): record.overall,
        **{("dimension", d.id): d.score for d in record.dimensions},
        **{("criterion", c.id): c.score_at_worst for c in record.criteria},
    }


def _normalizer(rubric: Rubric, cohort: Sequence[Fraction | None]) -> Normalizer:
    merit = rubric.scale.merit
    values = [merit(score) for score in cohort if score is not None]
    if len(set(values)) < 2:
        return lambda score: None
    if rubric.normalization == "z_score":
        origin, unit = mean(values), Fraction(pstdev(values))
    else:
        origin, unit = min(values), max(values) - min(values)
    return lambda score: float((merit(score) - origin) / unit)


def _caveats(found: Sequence[RecordFile], sound: int) -> Iterator[str]:
    stamps = [kept.record.stamp for kept in found]
    if sound < 2:
        yield "Fewer than two records are sound, so no score is normalised."
    if len({frozenset(file.blob for file in stamp.context_files) for stamp in stamps}) > 1:
        yield "The subjects were judged against different context."
    if len({(stamp.prompts, frozenset((m.role, m.requested) for m in stamp.models)) for stamp in stamps}) > 1:
        yield "The models or prompts differ between records, which can move a score by itself."
    if len({frozenset(k for k, score in _scores(kept.record).items() if score is not None) for kept in found}) > 1:
        yield "The scores rest on different criteria, because some were left out for some subjects."
    if any(kept.inline for kept in found):
        yield "Text that was reviewed in memory can't be checked for later changes."
    if any(stamp.reassess for stamp in stamps):
        yield "Each verdict describes one moment. Run `jurat rescore` before relying on this ranking."
