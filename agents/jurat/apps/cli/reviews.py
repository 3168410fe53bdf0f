"""A review at the terminal: the plan and live progress on standard error, the result on standard output."""

import json
import shlex
from collections.abc import Iterable
from typing import Self

import click
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

from jurat.apps.cli.terminal import Row, Terminal, colour, text
from jurat.common.text import count, one_line, printable, shortened
from jurat.engine.progress import Event, PassStarted, Plan
from jurat.engine.review import Review
from jurat.record.model import Record
from jurat.record.summary import calibrated_text, overall_text, score_text
from jurat.report import defects
from jurat.report.words import DOING, cost_text, figures_text, person_text, roughly

SEVERITIES = {"major": "bold red", "minor": "bold yellow", "doubtful": "bold"}
LISTED = 50
FIX_FIRST = 3
QUESTION_WIDTH = 60


def _section(out: Terminal, title: str, lines: Iterable[str], *, numbered: bool = False) -> None:
    rows = [(f"  {number}." if numbered else "  -", line) for number, line in enumerate(lines, 1)]
    if rows:
        out.heading(title)
        out.grid(rows)


def show_plan(plan: Plan) -> None:
    size = f"{count(plan.files, 'file')}, {count(plan.passages, 'passage')}, about {plan.tokens:,} tokens"
    size += f", {count(plan.images, 'image')}" if plan.images else ""
    suggested = f", suggested for the type {plan.rubric_suggested_for}" if plan.rubric_suggested_for else ""
    cost = "; on this machine" if plan.passes else ""
    if plan.calls:
        cost = f"; {count(plan.calls, 'call')}, {roughly(plan.usd, plan.most_usd)}"
    others = f" (extractor {plan.extractor}, challenger {plan.challenger})" if "extractor" in plan.passes else ""
    Terminal(stderr=True).facts(
        ("Artifact", f"{plan.title} ({size})"),
        ("Sends", ", ".join(plan.sent)),
        *(("Not sent", what) for what in plan.not_sent),
        ("Rubric", f"{plan.rubric} ({count(plan.criteria, 'criterion', 'criteria')}{suggested})"),
        ("Author", ", ".join(plan.authors)),
        ("Judges", ", ".join(plan.judges) + others),
        ("Plan", plan.strategy + cost),
        *(("Note", warning) for warning in plan.warnings),
    )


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
        self._announce, self._out = announce, Terminal(stderr=True)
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
            self._out.say(self._steps.get(event.role, "") + DOING[event.role], style="bold")
            self._live.reset(self._task, description="working")
            self._live.start()
        elif event.error:
            self._out.say(f"    {event.model} failed: {event.error}", style="red")
        elif event.reused:
            self._out.say(f"    {event.model}: reused from an earlier run", style="dim")
        else:
            self._out.say(
                f"    {event.model}: {event.tokens.input:,} tokens in, {event.tokens.output:,} out", style="dim"
            )


def _show_defects(out: Terminal, record: Record) -> None:
    """As a compiler would: a line that starts with the place, then what explains it."""
    listed = defects.not_dismissed(record)
    for defect in listed[:LISTED]:
        first_line = Text.assemble(
            "\n",
            text(f"{defects.location(record, defect)}: ", "bold"),
            text(f"{defects.grade(defect)}: ", SEVERITIES[defect.severity]),
            text(defects.what(record, defect)),
            text(f" [{defects.tags(record, defect)}]", "dim"),
        )
        out.print(first_line, soft_wrap=True)
        for label, value in defects.details(defect):
            out.print(Text.assemble(text(f"    {label}: ", "dim"), text(one_line(value))), soft_wrap=True)
    if len(listed) > LISTED:
        out.print(f"\n{len(listed) - LISTED:,} more, none of them worse, are in the report.")
    if record.since and (summary := defects.since_text(record)):
        out.heading(summary)
        gone = [("fixed:", defect) for defect in record.since.fixed]
        gone += [("not raised:", defect) for defect in record.since.not_raised]
        out.grid([(f"  {label}", defect.what) for label, defect in gone[:LISTED]])


def show_review(review: Review) -> None:
    out, rubric = Terminal(), review.rubric
    _show_defects(out, review)
    figures = "  " + "; ".join(filter(None, [defects.count_text(review), figures_text(review)]))
    if review.raw:
        figures += f" (raw: {review.raw.status}, overall {overall_text(rubric, review.raw.overall)})"
    status = text(f" {review.status} ", f"bold reverse {colour(review.outcome)}")
    out.print(Text.assemble("\n", status, figures.rstrip()))
    _section(out, "Why", _reasons(review))
    if any(result.state != "error" for result in review.criteria):
        out.heading("Scores")
        out.grid(_scores(review))
    if len(review.dimensions) > 1 and rubric.statuses:
        failures = [f"{d.name}: {', '.join(d.failed)}" for d in review.dimensions if d.failed]
        _section(out, "Failures by category", failures)
    _section(out, "Votes on the rows", [f"{seat.id}: {seat.vote}, {seat.basis}" for seat in review.row_seats])
    _section(out, "Uncertain rows", [f"{r.row}: {r.question}, {r.probability}" for r in review.rows if r.uncertain])
    _show_actions(out, review)
    _section(out, person_text(review), review.human_review.reasons)
    _section(out, "Not read", [f"{unread.file}: {unread.what}" for unread in review.findings.unread])
    _section(out, "Caveats", [*review.summary.caveats, *rubric.notes])
    _section(out, "Next", _next_steps(review))
    out.print()
    footer = {"Cost": cost_text(review.cost), "Report": review.saved.report, "Record": review.saved.json}
    for label, value in footer.items():
        if value:
            out.print(Text.assemble((f"{label:7}", "dim"), text(str(value))), soft_wrap=True)


def _scores(review: Review) -> Iterable[Row]:
    gates = {gate.criterion: f", {gate.severity} gate: {gate.result}" for gate in review.gates if gate.result != "pass"}
    for result in review.criteria:
        fitted = calibrated_text(review.findings, result)
        scores = f" {score_text(review.rubric, result)}" + (f", calibrated {fitted}" if fitted else "")
        about = text(f" {shortened(result.question, QUESTION_WIDTH)}", "dim")
        yield f"  {result.id}", Text.assemble(text(scores), text(gates.get(result.id, ""), "red")), about


def _show_actions(out: Terminal, review: Review) -> None:
    """The first for each criterion."""
    first: dict[str, str] = {}
    for action in defects.other_actions(review):
        first.setdefault(action.criterion, f"{action.criterion}: {action.text}")
    passed = review.outcome in ("pass", "scored")
    title = "Could be better" if passed else "Also fix" if defects.not_dismissed(review) else "Fix first"
    _section(out, title, list(first.values())[:FIX_FIRST], numbered=True)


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
    if (review.summary.next_actions or defects.not_dismissed(review)) and review.outcome not in ("pass", "scored"):
        yield "Edit it and run the same command again, to see what is fixed and what remains."
    if any({"check", "row"}.isdisjoint(defect.raised_by) for defect in defects.not_dismissed(review)):
        yield f'If a defect is none: jurat dismiss {review.id} ID --by NAME --reason "..."'
    if any(status.when.gate_failed == "critical" for status in review.rubric.statuses) and not review.rubric.overlays:
        yield "To review it for security, data or regulation too, add --overlay security, data or regulatory."
    record = shlex.quote(review.saved.json.as_posix())
    yield f"Read it beside the document: jurat report {record} --format html > review.html"
