"""Failures by category, over this run and earlier ones, each with what to do about it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from jurat.config import STATE_FOLDER
from jurat.providers.store import Store
from jurat.record.model import Record
from jurat.suite.expectation import Expectation, standing_of_items
from jurat.suite.results import Result, Run

REMEMBERED = 50
"""Reviews of each fixture."""

_CHECKS = "Mechanical checks"
_WHOLE = "Verdict"
_TOO_LENIENT = "The judges passed what should not pass: sharpen the anchors, or correct the expectation."


@dataclass(frozen=True)
class Gap:
    item: str
    remediation: str
    fixtures: tuple[str, ...]
    reviews: int
    """In how many it failed, the earlier ones included."""


@dataclass(frozen=True)
class Category:
    name: str
    gaps: tuple[Gap, ...]
    reviews: int
    fixtures: int


def categories(results: Sequence[Result]) -> list[Category]:
    """Those with a failure now, the most frequent first. The history is kept in the working folder's store."""
    judged = [(result, result.expected) for result in results if result.judged and result.expected]
    now = {r.name: {run.key: list(_gaps(run, expected)) for run in r.runs} for r, expected in judged}
    remedies = {(c, item): text for runs in now.values() for gaps in runs.values() for c, item, text in gaps}
    if not remedies:
        return []
    seen: dict[str, dict[str, set[tuple[str, str]]]] = defaultdict(lambda: defaultdict(set))
    with closing(Store(Path(STATE_FOLDER))) as store:
        for fixture, runs in now.items():
            key = ["gaps", 1, fixture]
            fresh = {run: [[category, item] for category, item, _ in gaps] for run, gaps in runs.items() if gaps}
            history = dict(list(((store.get(key) or {}) | fresh).items())[-max(REMEMBERED, len(fresh)) :])
            if fresh:
                store.put(key, history)
            for run, gaps in history.items():
                for category, item in gaps:
                    seen[category][item].add((fixture, run))
    found = []
    for name in dict.fromkeys(category for category, _ in remedies):
        listed = [
            Gap(item, remedies[name, item], tuple(sorted({fixture for fixture, _ in reviews})), len(reviews))
            for item, reviews in sorted(seen[name].items(), key=lambda entry: -len(entry[1]))
            if (name, item) in remedies
        ]
        everywhere = set[tuple[str, str]]().union(*seen[name].values())
        found.append(Category(name, tuple(listed), len(everywhere), len({fixture for fixture, _ in everywhere})))
    return sorted(found, key=lambda category: -category.reviews)


def _gaps(run: Run, expected: Expectation) -> Iterator[tuple[str, str, str]]:
    """Category, item and remediation. What a fixture is meant to fail is no gap."""
    record = run.record
    meant = {name.casefold() for name in (*expected.must_fail, *expected.scores)}
    meant_to_fail = record.outcome in ("fail", "conditional") and (
        record.outcome in expected.outcome or record.status.casefold() in map(str.casefold, expected.status)
    )
    rows = {row.id for row in record.findings.rows}  # their criteria stand for them
    failed = [] if meant_to_fail else [name for name, (fails, _) in standing_of_items(record).items() if fails]
    items = [name for name in failed if name.casefold() not in meant and name not in rows]
    items += [miss.item for miss in run.misses if miss.item]
    too_good = {name.casefold() for name in expected.must_fail}
    if run.misses and not items:
        if record.outcome == "pass" and expected.outcome and "pass" not in expected.outcome:
            yield _WHOLE, "outcome", _TOO_LENIENT
        elif record.summary.next_actions and record.outcome not in ("unverified", "diverged"):
            items = [record.summary.next_actions[0].criterion]
        else:
            yield _WHOLE, "outcome", f"Settle why the status is {record.status}: {record.reasons[0]}"
    for item in dict.fromkeys(items):
        category, remedy = _about(record, item)
        yield category, item, _TOO_LENIENT if item.casefold() in too_good else remedy


def _about(record: Record, item: str) -> tuple[str, str]:
    results = {result.id: result for result in record.criteria}
    for dimension in record.rubric.dimensions:
        if about := [c for c in dimension.criteria if c.id == item or (item == dimension.id and item not in results)]:
            advice = (text for c in about for text in (*results[c.id].actions, *c.remedies))
            return dimension.name or dimension.id, next(advice, f"Make the artifact meet this: {about[0].question}")
    for check in record.findings.checks:
        if check.id == item:
            return _CHECKS, f"Mend this: {check.detail}"
    table = next((row.table for row in record.findings.rows if row.id == item), _WHOLE)
    advice = (action.text for action in record.summary.next_actions if action.text.startswith(f"{item} "))
    return table, next(advice, "Check that the artifact has this row, and that the rubric asks about it.")
