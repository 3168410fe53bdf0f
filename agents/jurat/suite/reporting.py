"""A suite's results as text, JSON and JUnit cases. A failure shows its evidence."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from textwrap import shorten
from typing import Any

from jurat.record.formats import to_data
from jurat.record.model import Record
from jurat.record.summary import overall_text, score_text
from jurat.report.junit import Case
from jurat.report.words import cost_text, count, place, printable
from jurat.suite.baseline import CONFIDENCE, Change, Comparison
from jurat.suite.expectation import standing_of_items
from jurat.suite.results import Result, Run
from jurat.suite.run import Suite

SHOWN_CRITERIA, SHOWN_QUOTES, QUOTE_WIDTH = 3, 2, 240


def headline(result: Result) -> str:
    if not result.judged:
        return result.problem.partition("\n")[0]
    if len(result.runs) == 1:
        record = result.records[0]
        return f"{record.status}, overall {overall_text(record.rubric, record.overall)}"
    statuses = ", ".join(f"{n} {status}" for status, n in Counter(r.status for r in result.records).most_common())
    return f"{result.met} of {len(result.runs)} runs as expected ({statuses}), flip rate {result.flip_rate:.0%}"


def explain(result: Result, how_to_record: str = "jurat test --record-stale") -> str:
    """Why it didn't pass. Of several runs that missed, the first is shown."""
    lines = [result.problem] if result.problem else []
    if result.state == "stale":
        lines.append(f"Record it with `{how_to_record}`.")
    if result.state == "failed":
        number, run = next((number, run) for number, run in enumerate(result.runs, 1) if run.misses)
        lines += [f"Run {number} of {len(result.runs)}:"] if len(result.runs) > 1 else []
        lines += _missed(run)
    return printable("\n".join([*lines, *filter(None, [result.note])]))


def _missed(run: Run) -> Iterator[str]:
    record = run.record
    yield from (miss.text for miss in run.misses)
    named = [miss.item for miss in run.misses if miss.item]
    if len(named) < len(run.misses):
        yield from (f"Why: {reason}" for reason in record.reasons)
        failed = [name for name, (fails, _) in standing_of_items(record).items() if fails]
        unsettled = [result.id for result in record.criteria if result.state not in ("scored", "na", "error")]
        points = (*record.summary.next_actions, *record.summary.weaknesses, *record.summary.strengths)
        ranked = [point.criterion for point in points]
        telling = [name for name in ranked if name in failed] + unsettled or ranked
        named += list(dict.fromkeys(telling))[:SHOWN_CRITERIA]
    for item in dict.fromkeys(named):
        yield from _evidence(record, item)


def _evidence(record: Record, item: str) -> Iterator[str]:
    rubric = record.rubric
    members = [c.id for d in rubric.dimensions if d.id == item and item not in rubric.criteria for c in d.criteria]
    for result in record.criteria:
        if result.id in (item, *members):
            yield f"{result.id} ({score_text(rubric, result)}): {_short(result.question)}"
            yield from (f"  {_short(text)}" for text in (result.rationale, result.note) if text)
            yield from (f'  > "{_short(quote.text)}" ({place(quote)})' for quote in result.evidence[:SHOWN_QUOTES])
            yield from ["  No passage bears on it."] if not result.evidence and result.state == "scored" else []
            yield from (f"  Missing: {_short(text)}" for text in result.missing[:SHOWN_QUOTES])
            yield from (f"  Fix: {_short(text)}" for text in result.actions[:1])
    for row in record.findings.rows:
        if row.id == item:
            yield f"{row.id} ({row.table}): {_short(' | '.join(row.cells.values()))}"


def _short(text: str) -> str:
    flat = " ".join(text[: 10 * QUOTE_WIDTH].split())
    cut = shorten(flat, QUOTE_WIDTH, placeholder="…")
    return cut if len(cut) > QUOTE_WIDTH // 2 else flat[:QUOTE_WIDTH]  # some scripts have no spaces to cut at


def summary(suite: Suite) -> Iterator[str]:
    if suite.categories:
        yield "Failures by category, with earlier runs"
    for category in suite.categories:
        yield f"  {category.name}: {count(category.reviews, 'review')} of {count(category.fixtures, 'fixture')}"
        for gap in category.gaps:
            again = f", recurring ({gap.reviews} times)" if gap.reviews > 1 else ""
            yield f"    [ ] {gap.item}{again}: {_short(gap.remediation)}"
    if suite.comparison:
        yield from _compared(suite.comparison)
    yield from suite.notes
    if suite.flip_rate is not None:
        yield f"Flip rate: {suite.flip_rate:.1%} of repeated runs differ from their fixture's commonest status"
    if suite.cost.requests:
        yield f"Cost: {cost_text(suite.cost)}"
    states = Counter(result.state for result in suite.results)
    counts = ", ".join(f"{number} {'in error' if state == 'error' else state}" for state, number in states.items())
    yield f"{count(len(suite.results), 'fixture')}: {counts}"


def _compared(comparison: Comparison) -> Iterator[str]:
    def change(it: Change) -> str:
        points = f"{100 * (it.after - it.before):+.0f} points, interval {100 * it.low:+.0f} to {100 * it.high:+.0f}"
        return f"{it.before:.0%} to {it.after:.0%} ({points})"

    verdict = count(len(comparison.regressions), "regression") if comparison.regressions else "no regression"
    yield f"Baseline: {verdict}. Runs as expected, at {CONFIDENCE:.0%} confidence: {change(comparison.overall)}"
    yield from (f"  regression: {name}, {change(comparison.fixtures[name])}" for name in comparison.regressions)
    for name in comparison.excused:
        it = comparison.fixtures[name]
        yield f"  {'within noise' if it.after < it.before else 'no worse than before'}: {name}, {change(it)}"
    yield from (f"  not in the baseline: {name}" for name in comparison.new)
    yield from (f"  in the baseline, and not run: {name}" for name in comparison.absent)
    if comparison.too_few_runs:
        yield "  These are too few runs to tell noise from a regression, so any fall counts. Raise --repeats."


def as_data(suite: Suite, *, failures_only: bool = False) -> dict[str, Any]:
    fixtures = [
        {
            "name": result.name,
            "state": result.state,
            "message": explain(result),
            "flip_rate": result.flip_rate,
            "runs": [{"misses": [m.text for m in run.misses], "record": to_data(run.record)} for run in result.runs],
        }
        for result in suite.results
        if result.state != "passed" or not failures_only
    ]
    return {
        "format_version": 1,
        "exit_code": suite.exit_code,
        "counts": Counter(result.state for result in suite.results),
        "flip_rate": suite.flip_rate,
        "baseline": asdict(suite.comparison) if suite.comparison else None,
        "categories": [asdict(category) for category in suite.categories],
        "notes": suite.notes,
        "cost": suite.cost.model_dump(mode="json"),
        "fixtures": fixtures,
    }


def junit_cases(suite: Suite) -> Iterator[Case]:
    """A failure that the baseline excuses is skipped: it is no pass, and must not turn the build red."""
    failing = {result.name for result in suite.failures}
    for result in suite.results:
        group = result.name.rpartition("/")[0].replace("/", ".").strip(".") or "fixtures"
        if result.state == "passed":
            yield Case(result.name, group, seconds=result.seconds)
            continue
        detail = explain(result)
        message = next((miss.text for run in result.runs if result.judged for miss in run.misses), headline(result))
        yield Case(
            result.name,
            group,
            "skipped" if result.name not in failing else "failure" if result.state in ("failed", "stale") else "error",
            message,
            detail,
            result.state,
            result.seconds,
        )
