"""A review at the terminal: the plan and live progress on standard error, the result on standard output."""

import json
import shlex
from collections.abc import Iterable
from textwrap import shorten
from typing import Self

import click
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from jurat.common.text import count
from jurat.engine.progress import Event, PassStarted, Plan
from jurat.engine.review import Review
from jurat.record.model import Record
from jurat.record.summary import calibrated_text, overall_text, score_text
from jurat.report import defects
from jurat.report.words import DOING, cost_text, figures_text, person_text, printable, roughly

COLOURS = {"pass": "green", "scored": "green", "conditional": "yellow", "diverged": "yellow", "fail": "red"}
SEVERITIES = {"major": "bold red", "minor": "bold yellow", "doubtful": "bold"}
LISTED = 50
FIX_FIRST = 3
QUESTION_WIDTH = 60


def text(value: str, style: str = "") -> Text:
    """Never read as markup, and safe to print."""
    return Text(printable(value), style)


def console(*, stderr: bool = False) -> Console:
    made = Console(stderr=stderr, highlight=False)
    if not made.is_terminal:
        made.width = 10_000  # a log or a pipe wants whole lines
    return made


def _section(out: Console, title: str, lines: Iterable[str], *, numbered: bool = False) -> None:
    rows = [(f"  {number}." if numbered else "  -", line) for number, line in enumerate(lines, 1)]
    if rows:
        out.print(text(f"\n{title}", "bold"))
        grid(out, rows)


def grid(out: Console, rows: Iterable[Iterable[str | Text]]) -> None:
    """Aligned columns, each wrapping within itself."""
    cells = [[cell if isinstance(cell, Text) else text(cell) for cell in row] for row in rows]
    table = Table.grid(padding=(0, 1))
    for _ in cells[0] if cells else ():
        table.add_column(overflow="fold")
    for row in cells:
        table.add_row(*row)
    for line in out.render_lines(table, pad=False):
        row_text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        row_text.rstrip()
        out.print(row_text)


def show_plan(plan: Plan) -> None:
    size = f"{count(plan.files, 'file')}, {count(plan.passages, 'passage')}, about {plan.tokens:,} tokens"
    size += f", {count(plan.images, 'image')}" if plan.images else ""
    suggested = f", suggested for the type {plan.rubric_suggested_for}" if plan.rubric_suggested_for else ""
    cost = (
        f"; {count(plan.calls, 'call')}, {roughly(plan.usd, plan.most_usd)}"
        if plan.calls
        else "; on this machine"
        if plan.passes
        else ""
    )
    others = f" (extractor {plan.extractor}, challenger {plan.challenger})" if "extractor" in plan.passes else ""
    rows = [
        ("Artifact", f"{plan.title} ({size})"),
        ("Sends", ", ".join(plan.sent)),
        *(("Not sent", what) for what in plan.not_sent),
        ("Rubric", f"{plan.rubric} ({count(plan.criteria, 'criterion', 'criteria')}{suggested})"),
        ("Author", ", ".join(plan.authors)),
        ("Judges", ", ".join(plan.judges) + others),
        ("Plan", plan.strategy + cost),
        *(("Note", warning) for warning in plan.warnings),
    ]
    grid(console(stderr=True), [(text(label, "dim"), value) for label, value in rows])


def show_prompts(plan: Plan) -> None:
    for prompt in plan.prompts:
        lacking = "" if prompt.complete else " (without what the earlier passes will find)"
        whole = f"--- system\n{prompt.system}\n--- user\n{prompt.text}\n--- reply schema\n{json.dumps(prompt.schema)}"
        click.echo(f"===== {prompt.role}: {prompt.model}{lacking}\n{printable(whole)}\n")
    if len(plan.prompts) < plan.calls:
        click.echo("A deciding model's requests are made from the evidence, so they are not shown.", err=True)


class Watcher:
    """Shows a review's progress events."""

    def __init__(self, *, announce: bool) -> None:
        self._announce, self._out = announce, console(stderr=True)
        columns = (SpinnerColumn(), TextColumn("{task.description}"), TimeElapsedColumn())
        self._live = Progress(*columns, console=self._out, transient=True, disable=not self._out.is_terminal)
        self._task = self._live.add_task("")
        self._steps: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._live.live.stop()

    def __call__(self, event: Event) -> None:
        if isinstance(event, Plan):
            total = len(event.passes)
            self._steps = {role: f"{step}/{total} " for step, role in enumerate(event.passes, 1) if total > 1}
            if self._announce:
                show_plan(event)
        elif isinstance(event, PassStarted):
            self._out.print(text(self._steps.get(event.role, "") + DOING[event.role], "bold"))
            self._live.reset(self._task, description="working")
            self._live.start()
        elif event.error:
            self._out.print(text(f"    {event.model} failed: {event.error}", "red"))
        else:
            took = (
                "reused from an earlier run"
                if event.reused
                else f"{event.tokens.input:,} tokens in, {event.tokens.output:,} out"
            )
            self._out.print(text(f"    {event.model}: {took}", "dim"))


def show_defects(out: Console, record: Record) -> None:
    """As a compiler would: a line that starts with the place, then what explains it."""
    listed = defects.standing(record)
    for defect in listed[:LISTED]:
        first_line = Text.assemble(
            "\n",
            text(f"{defects.home(record, defect)}: ", "bold"),
            text(f"{defects.grade(defect)}: ", SEVERITIES[defect.severity]),
            text(defects.what(record, defect)),
            text(f" [{defects.tags(record, defect)}]", "dim"),
        )
        out.print(first_line, soft_wrap=True)
        for label, value in defects.details(defect):
            out.print(Text.assemble(text(f"    {label}: ", "dim"), text(" ".join(value.split()))), soft_wrap=True)
    if len(listed) > LISTED:
        out.print(f"\n{len(listed) - LISTED:,} more, none of them worse, are in the report.")
    if record.since and (summary := defects.since_text(record)):
        out.print(text(f"\n{summary}", "bold"))
        gone = [("fixed:", defect) for defect in record.since.fixed]
        gone += [("not raised:", defect) for defect in record.since.not_raised]
        grid(out, [(f"  {label}", defect.what) for label, defect in gone[:LISTED]])


def show_review(review: Review) -> None:
    out, rubric = console(), review.rubric
    show_defects(out, review)
    figures = "  " + "; ".join(filter(None, [defects.tally(review), figures_text(review)]))
    if review.raw:
        figures += f" (raw: {review.raw.status}, overall {overall_text(rubric, review.raw.overall)})"
    out.print(
        Text.assemble(
            "\n", text(f" {review.status} ", f"bold reverse {COLOURS.get(review.outcome, 'magenta')}"), figures.rstrip()
        )
    )
    _section(out, "Why", _reasons(review))
    if any(result.state != "error" for result in review.criteria):
        out.print(text("\nScores", "bold"))
        gates = {
            gate.criterion: f", {gate.severity} gate: {gate.result}" for gate in review.gates if gate.result != "pass"
        }
        rows = []
        for c in review.criteria:
            fitted = calibrated_text(review.findings, c)
            scores = f" {score_text(rubric, c)}" + (f", calibrated {fitted}" if fitted else "")
            about = text(f" {shorten(c.question, QUESTION_WIDTH, placeholder='…')}", "dim")
            rows.append((f"  {c.id}", Text.assemble(text(scores), text(gates.get(c.id, ""), "red")), about))
        grid(out, rows)
    if len(review.dimensions) > 1 and rubric.statuses:
        _section(
            out, "Failures by category", [f"{d.name}: {', '.join(d.failed)}" for d in review.dimensions if d.failed]
        )
    _section(out, "Votes on the rows", [f"{seat.id}: {seat.vote}, {seat.basis}" for seat in review.row_seats])
    _section(out, "Uncertain rows", [f"{r.row}: {r.question}, {r.probability}" for r in review.rows if r.uncertain])
    actions = defects.other_actions(review)
    first = {action.criterion: action.text for action in reversed(actions)}
    order = dict.fromkeys(action.criterion for action in actions)
    passed = review.outcome in ("pass", "scored")
    title = "Could be better" if passed else "Also fix" if defects.standing(review) else "Fix first"
    _section(out, title, [f"{name}: {first[name]}" for name in order][:FIX_FIRST], numbered=True)
    _section(out, person_text(review), review.human_review.reasons)
    _section(out, "Not read", [f"{unread.file}: {unread.what}" for unread in review.findings.unread])
    _section(out, "Caveats", [*review.summary.caveats, *rubric.notes])
    _section(out, "Next", _next_steps(review))
    out.print()
    for label, value in (
        ("Cost", cost_text(review.cost)),
        ("Report", review.saved.report),
        ("Record", review.saved.json),
    ):
        if value:
            out.print(Text.assemble((f"{label:7}", "dim"), text(str(value))), soft_wrap=True)


def _reasons(review: Review) -> Iterable[str]:
    """Failed checks are only named, where the defects above have said it all."""
    listed = sorted({defect.criterion for defect in review.defects if "check" in defect.raised_by})
    said = {name: f"check {name} failed: " for name in listed}
    if failed := [name for name in listed if any(reason.startswith(said[name]) for reason in review.reasons)]:
        yield f"{count(len(failed), 'check')} failed before any model was asked: {', '.join(failed)}"
    yield from (reason for reason in review.reasons if not reason.startswith(tuple(said.values())))


def _next_steps(review: Review) -> Iterable[str]:
    if review.outcome == "unverified":
        yield "Fix the cause and run the same command: finished calls are not paid for again."
        if not any(call.error for call in review.calls) and review.calls:
            yield "To have the same models answer afresh, add --refresh."
        return
    if review.human_review.required:
        yield "To decide on it, run `jurat serve --open`."
    if (review.summary.next_actions or defects.standing(review)) and review.outcome not in ("pass", "scored"):
        yield "Edit it and run the same command again, to see what is fixed and what remains."
    if any({"check", "row"}.isdisjoint(defect.raised_by) for defect in defects.standing(review)):
        yield f'If a defect is none: jurat dismiss {review.id} ID --by NAME --reason "..."'
    if any(status.when.gate_failed == "critical" for status in review.rubric.statuses) and not review.rubric.overlays:
        yield "To review it for security, data or regulation too, add --overlay security, data or regulatory."
    record = shlex.quote(review.saved.json.as_posix())
    yield f"Read it beside the document: jurat report {record} --format html > review.html"
