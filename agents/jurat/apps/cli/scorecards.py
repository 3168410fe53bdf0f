"""Comparisons, timelines and rescores at the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from jurat.apps.cli.terminal import Row, Terminal, colour, text
from jurat.common.base import exact, show, whole_percent
from jurat.common.rates import Interval
from jurat.common.text import count, one_line, shortened
from jurat.comparing import Comparison, Entry, Figure
from jurat.record.revisions.changes import Cause, Score, ScoreChange
from jurat.report.words import dollars
from jurat.rescoring import Rescored
from jurat.runs.batch.pairing import BatchComparison
from jurat.tracking import Step, Timeline

LISTED = 20
"""Criteria, and flipped rows. `--json` has them all."""
_CHANGE_COLOURS = {"better": "green", "improved": "green", "worse": "red", "regressed": "red", "unsettled": "yellow"}
SHOWN_PASSAGES = 5
SHOWN_CHARACTERS = 200
_WIDE = 4
"""The most columns of scores that fit beside the others."""
CAUSES: dict[Cause, str] = {
    "evidence": "its evidence changed",
    "citations": "the judges cited other passages, whose words have not changed",
    "other_text": "the passages that it cites are the same; other parts of the artifact changed",
    "judgement": "the evidence, rubric, models and prompts are the same; the models answered differently",
    "context": "the context differs",
    "rubric": "the rubric differs",
    "models": "the models differ",
    "prompts": "the prompts differ",
    "release": "the release of Jurat differs",
}


def number_text(value: float | None) -> str:
    return "-" if value is None else show(exact(value))


def show_comparison(comparison: Comparison, *, by_criterion: bool) -> None:
    out, entries, z = Terminal(), comparison.entries, comparison.normalization == "z_score"

    def figure(value: Figure) -> str:
        beside = "" if value.normalized is None else f" ({value.normalized:{'+' if z else ''}.2f})"
        return f" {number_text(value.score)}{beside}"

    def parts(entry: Entry) -> dict[str, Figure]:
        return entry.criteria if by_criterion or len(entry.dimensions) == 1 else entry.dimensions

    method = "z-scores" if z else "min-max from 0 to 1"
    direction = "; a lower raw score is better" if comparison.higher_is_worse else ""
    out.say(f"{comparison.rubric}@{comparison.version}: scores, with {method} in brackets{direction}\n", style="bold")
    names = list(parts(entries[0]))
    beside, below = (names, []) if len(names) <= _WIDE else ([], names)
    headings = ["Rank", " Subject", " Status", " Coverage", " Overall", *(f" {name}" for name in beside)]
    rows: list[Row] = [
        [
            str(entry.rank or "-"),
            f" {entry.subject}",
            text(f" {entry.status}{flags_text(entry)}", colour(entry.outcome) if entry.rank else "dim"),
            f" {whole_percent(entry.coverage)}",
            *map(figure, (entry.overall, *(parts(entry)[name] for name in beside))),
        ]
        for entry in entries
    ]
    out.table(headings, rows)
    for start in range(0, len(below), _WIDE):
        chosen = below[start : start + _WIDE]
        out.print()
        more = ([entry.subject, *(figure(parts(entry)[name]) for name in chosen)] for entry in entries)
        out.table(["Subject", *(f" {name}" for name in chosen)], more)
    out.print()
    out.say(*(f"{e.subject} is {e.standing}, so it has no rank: {'; '.join(e.reasons)}" for e in entries if not e.rank))
    out.say(*comparison.notes, style="dim")


def flags_text(entry: Entry) -> str:
    if entry.standing in ("stale", "vetoed"):
        return f", {entry.standing}"
    return ", needs a person" if entry.person_required else ""


def show_batch_comparison(it: BatchComparison) -> None:
    out = Terminal()
    out.say(headline(it), style=f"bold {_CHANGE_COLOURS[it.finding]}")
    changes = f"{it.improved:,} improved, {it.regressed:,} regressed, {it.identical:,} identical"
    left_out = {"only in A": it.only_a, "only in B": it.only_b, "with no verdict in one": it.no_verdict}
    out.facts(
        ("A", f"{it.rate_a:.1%} pass: {it.a}"),
        ("B", f"{it.rate_b:.1%} pass: {it.b}"),
        ("Difference", f"{_points(it.difference, it.interval)}, p = {it.p_value:.2g}"),
        ("Rows", f"{it.pairs:,} paired: {changes}"),
        ("To settle it", f"about {count(it.more_rows, 'more row')} like these" if it.more_rows else ""),
        ("Left out", ", ".join(f"{len(names):,} {where}" for where, names in left_out.items() if names)),
        *(("Note", note) for note in it.notes),
    )
    if len(it.criteria) > 1 and (moved := [c for c in it.criteria if c.improved or c.regressed][:LISTED]):
        out.heading(f"By criterion, with p corrected for all {len(it.criteria):,}")
        out.grid([(c.criterion, _points(c.difference, c.interval), f"p = {c.p_value:.2g}", c.finding) for c in moved])
    if it.flipped:
        out.heading("Rows that flipped, and what is wrong where they don't pass")
        out.grid([(text(f.change, _CHANGE_COLOURS[f.change]), f.name, one_line(f.why)) for f in it.flipped[:LISTED]])
    if len(it.flipped) > LISTED:
        out.print(f"and {len(it.flipped) - LISTED:,} more")


def headline(it: BatchComparison) -> str:
    if it.finding != "unsettled":
        return f"B is {it.finding} than A."
    return "Chance could explain the difference." if it.difference else "A and B pass equally often."


def _points(difference: float, interval: Interval) -> str:
    return f"{100 * difference:+.1f} points (95% interval {100 * interval[0]:+.1f} to {100 * interval[1]:+.1f})"


def show_timeline(timeline: Timeline) -> None:
    out = Terminal()
    out.say(f"{timeline.subject} on {timeline.rubric}", style="bold")
    for index, step in enumerate(timeline.steps):
        figures = f"overall {number_text(step.overall)}, coverage {whole_percent(step.coverage)}"
        out.say(f"  {step.date}  {step.record}  {step.status}, {figures}", style=colour(step.outcome))
        if index:
            out.say(*(f"      {line}" for line in _differences(step)))
    out.say(*(f"  Stale now: {reason}" for reason in timeline.stale))
    out.say(*(f"  {note}" for note in timeline.notes), "", style="dim")


def _differences(step: Step) -> Iterator[str]:
    for file in step.files:
        role = "" if file.role == "artifact" else f"{file.role} "
        yield f"{role}{file.file}: {file.change}{f' ({file.detail})' if file.detail else ''}"
    if step.signed_off_by:
        yield f"signed off by {step.signed_off_by}"
    elif not step.changes:
        yield "; ".join(["no criterion's score changed", *(CAUSES[name] for name in step.settings)])
    for change in step.changes:
        yield f"{change.criterion}: {point_text(change.before)} -> {point_text(change.after)}: {why_text(change)}"
        for passage in change.evidence[:SHOWN_PASSAGES]:
            tier = f" ({passage.tier})" if passage.tier else ""
            yield f"    {passage.change} in {passage.file}{tier}: {shortened(passage.text, SHOWN_CHARACTERS)}"
            if passage.was:
                yield f"      was: {shortened(passage.was, SHOWN_CHARACTERS)}"
        if len(change.evidence) > SHOWN_PASSAGES:
            yield f"    and {len(change.evidence) - SHOWN_PASSAGES} more, which --json lists"


def point_text(score: Score) -> str:
    if score.range:
        return f"open ({' to '.join(map(number_text, sorted(score.range)))})"
    return score.state.replace("_", " ") if score.score is None else number_text(score.score)


def why_text(change: ScoreChange) -> str:
    if change.decided_by:
        return f"decided by {change.decided_by}: {change.reason}"
    if change.lacks_answer:
        return f"a judge gave no valid answer in {'this review' if change.after.state == 'error' else 'the one before'}"
    causes = "; ".join(CAUSES[cause] for cause in change.causes)
    said = {"evidence", "citations", "other_text", "judgement"}.intersection(change.causes)
    return causes if said else f"the evidence is the same, but {causes}"


def show_rescored(result: Rescored, *, stderr: bool) -> None:
    price = dollars(result.usd)
    said = {
        "current": f"{result.status}, up to date",
        "due": f"due, with {', '.join(result.models)} ({price})",
        "rescored": f"{result.previous_status} -> {result.status}, overall {number_text(result.overall)} ({price})",
        "error": f"not rescored: {result.error}",
    }[result.action]
    if result.action in ("current", "rescored") and result.exit_code == 4:
        said += ", needs a person"
    reasons = (f"  - {why}" for why in result.reasons)
    Terminal(stderr=stderr).say(f"{result.subject} on {result.rubric}: {said}", *reasons)


def show_total(results: Sequence[Rescored]) -> None:
    words = {"rescored": "rescored", "due": "due", "current": "up to date", "error": "not rescored"}
    counts = Counter[str](result.action for result in results)
    Terminal().say(
        ", ".join(f"{counts[action]} {word}" for action, word in words.items() if counts[action]), style="bold"
    )
