"""Comparisons, timelines and rescores at the terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from textwrap import shorten

from jurat.apps.cli.terminal import COLOURS, console, grid, text
from jurat.common.base import exact, show
from jurat.comparing import Comparison, Entry, Figure
from jurat.record.revisions.changes import Cause, Score, ScoreChange
from jurat.report.words import dollars
from jurat.rescoring import Rescored
from jurat.tracking import Step, Timeline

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


def percent_text(share: float) -> str:
    return f"{int(exact(share) * 100)}%"


def _lines(lines: Iterable[str], style: str = "", *, stderr: bool = False) -> None:
    out = console(stderr=stderr)
    for line in lines:
        out.print(text(line, style))


def show_comparison(comparison: Comparison, *, by_criterion: bool) -> None:
    out, entries, z = console(), comparison.entries, comparison.normalization == "z_score"

    def figure(value: Figure) -> str:
        beside = "" if value.normalized is None else f" ({value.normalized:{'+' if z else ''}.2f})"
        return f" {number_text(value.score)}{beside}"

    def parts(entry: Entry) -> dict[str, Figure]:
        return entry.criteria if by_criterion or len(entry.dimensions) == 1 else entry.dimensions

    method = "z-scores" if z else "min-max from 0 to 1"
    direction = "; a lower raw score is better" if comparison.higher_is_worse else ""
    _lines([f"{comparison.rubric}@{comparison.version}: scores, with {method} in brackets{direction}\n"], "bold")
    names = list(parts(entries[0]))
    beside, below = (names, []) if len(names) <= _WIDE else ([], names)
    headings = ["Rank", " Subject", " Status", " Coverage", " Overall", *(f" {name}" for name in beside)]
    rows = [
        [
            text(str(entry.rank or "-")),
            text(f" {entry.subject}"),
            text(f" {entry.status}{flags_text(entry)}", COLOURS.get(entry.outcome, "magenta") if entry.rank else "dim"),
            text(f" {percent_text(entry.coverage)}"),
            *(text(figure(value)) for value in (entry.overall, *(parts(entry)[name] for name in beside))),
        ]
        for entry in entries
    ]
    grid(out, [[text(heading, "dim") for heading in headings], *rows])
    for start in range(0, len(below), _WIDE):
        chosen = below[start : start + _WIDE]
        out.print()
        head = [text(heading, "dim") for heading in ("Subject", *(f" {name}" for name in chosen))]
        grid(out, [head, *([e.subject, *(figure(parts(e)[name]) for name in chosen)] for e in entries)])
    out.print()
    _lines(f"{e.subject} is {e.standing}, so it has no rank: {'; '.join(e.reasons)}" for e in entries if not e.rank)
    _lines(comparison.notes, "dim")


def flags_text(entry: Entry) -> str:
    if entry.standing in ("stale", "vetoed"):
        return f", {entry.standing}"
    return ", needs a person" if entry.person_required else ""


def show_timeline(timeline: Timeline) -> None:
    _lines([f"{timeline.subject} on {timeline.rubric}"], "bold")
    for index, step in enumerate(timeline.steps):
        figures = f"overall {number_text(step.overall)}, coverage {percent_text(step.coverage)}"
        _lines([f"  {step.date}  {step.record}  {step.status}, {figures}"], COLOURS.get(step.outcome, "magenta"))
        _lines(f"      {line}" for line in (_differences(step) if index else ()))
    _lines(f"  Stale now: {reason}" for reason in timeline.stale)
    _lines([*(f"  {note}" for note in timeline.notes), ""], "dim")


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
            yield f"    {passage.change} in {passage.file}{tier}: {shorten(passage.text, SHOWN_CHARACTERS)}"
            if passage.was:
                yield f"      was: {shorten(passage.was, SHOWN_CHARACTERS)}"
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
    _lines([f"{result.subject} on {result.rubric}: {said}", *(f"  - {why}" for why in result.reasons)], stderr=stderr)


def show_total(results: Sequence[Rescored]) -> None:
    words = {"rescored": "rescored", "due": "due", "current": "up to date", "error": "not rescored"}
    counts = Counter[str](result.action for result in results)
    _lines([", ".join(f"{counts[action]} {word}" for action, word in words.items() if counts[action])], "bold")
