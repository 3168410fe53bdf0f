"""A batch at the terminal: the estimate and a progress bar on standard error, the portfolio on standard output."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import click
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

from jurat.apps.cli.outputs import Outputs
from jurat.apps.cli.terminal import Terminal, colour, text
from jurat.common.base import show
from jurat.common.text import count, one_line
from jurat.report.words import dollars, roughly
from jurat.runs.batch.counts import Rate
from jurat.runs.batch.estimate import Estimate
from jurat.runs.batch.reviewing import Finished, WaitingForJobs
from jurat.runs.batch.summary import Batch

LISTED = 20
"""Artifacts. The rest are on the page."""


def show_estimate(estimate: Estimate, out: Terminal | None = None) -> None:
    others = [(estimate.resumed, "finished earlier"), (len(estimate.bad), "bad input")]
    work = [f"{count(estimate.artifacts, 'artifact')} to review", *(f"{n:,} {what}" for n, what in others if n)]
    (out or Terminal(stderr=True)).facts(
        ("Batch", ", ".join(work)),
        ("Judges", ", ".join(estimate.judges)),
        ("Estimate", f"{count(estimate.calls, 'call')}, {roughly(estimate.usd)}" if estimate.calls else ""),
        *(("Note", note) for note in estimate.notes),
    )


class BatchWatcher:
    """Shows a batch's events, and passes its results on to the outputs for CI."""

    def __init__(self, outputs: Outputs) -> None:
        self._outputs, self._out, self._total, self._done = outputs, Terminal(stderr=True), 0, 0
        columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
        self._bar = Progress(*columns, console=self._out, transient=True, disable=not self._out.is_terminal)
        self._task = self._bar.add_task("Reading", total=None)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def __call__(self, event: Estimate | Finished | WaitingForJobs) -> None:
        if isinstance(event, Estimate):
            show_estimate(event, self._out)
            self._total = event.artifacts + event.resumed + len(event.bad)
            self._bar.reset(self._task, description="Reviewing", total=self._total)
        elif isinstance(event, WaitingForJobs):
            self._out.say(f"Waiting for {', '.join(event.jobs)}. It is safe to stop, and to run this again.")
        else:
            result = event.result
            if event.record:
                self._outputs.add(event.record, result.row)
            else:
                self._outputs.add_error(result.name, result.reason, result.exit_code, result.row)
            self._advance()

    def _advance(self) -> None:
        self._done += 1
        self._bar.advance(self._task)
        if self._bar.disable and self._total >= 100 and self._done % (self._total // 10) == 0:  # a log has no bar
            self._out.print(f"{self._done:,} of {self._total:,}")


def finish(batch: Batch, outputs: Outputs, csv: Path | None, *, as_json: bool) -> None:
    """Show a batch, and write its results."""
    for gate in batch.gates:
        outputs.add_gate(gate.name, gate.detail, gate.exit_code)
    if as_json:
        for part in batch.json_parts():
            click.echo(part, nl=False)
    else:
        _show_batch(batch, failures_only=outputs.failures_only)
    if csv:
        batch.to_csv(csv)


def _show_batch(batch: Batch, *, failures_only: bool) -> None:
    out, is_long = Terminal(), len(batch.items) > LISTED
    lines = [line for line in batch.worst_first if line.exit_code or not (failures_only or is_long)]
    rows = [
        (
            text(line.status, f"bold {colour(line.outcome)}"),
            "" if line.overall is None else show(line.overall),
            line.name,
            one_line("Needs a person. " * line.person_required + (line.why if line.exit_code else "")),
        )
        for line in lines[:LISTED]
    ]
    if rows:
        out.table(("Status", "Overall", "Artifact", "Why"), rows)
    if len(lines) > LISTED:
        out.print(f"and {len(lines) - LISTED:,} more that did not pass")
    gaps = batch.gaps
    if len(gaps) > 1 and gaps[0].met.failed:
        _rates(out, "Criteria met, weakest first", [(gap.criterion, gap.met) for gap in gaps])
    for column, rates in batch.groups.items():
        _rates(out, f"Pass rate by {column}", list(rates.items()))
    if defects := batch.common_defects[:5]:
        out.heading("Commonest defects")
        out.grid([(f"  {count(d.rows, 'row')}", d.criterion, one_line(d.what)) for d in defects])
    out.print(end="\n" * bool(rows or batch.by))
    out.facts(*_totals(batch))


def _rates(out: Terminal, title: str, rates: list[tuple[str, Rate]]) -> None:
    out.heading(title)
    out.grid([(f"  {name[:60]}", _rate(rate)) for name, rate in rates[:LISTED]])
    if len(rates) > LISTED:
        out.print(f"  and {len(rates) - LISTED:,} more")


def _rate(rate: Rate) -> str:
    shown, (low, high) = math.floor(1000 * rate.passed / rate.total) / 10, rate.interval
    return f"{shown:g}%: {rate.passed:,} of {rate.total:,} (95% interval {low:.0%} to {high:.0%})"


def _totals(batch: Batch) -> Iterator[tuple[str, str | Text]]:
    outcomes = ", ".join(f"{number:,} {outcome.replace('_', ' ')}" for outcome, number in batch.outcomes.items())
    yield "Outcomes", outcomes or "nothing to review"
    if len(batch.items) > 1 and "scored" not in batch.outcomes:
        yield "Pass rate", _rate(batch.pass_rate)
    if len(batch.items) > 1 and (mean := batch.mean_score) is not None:
        yield "Mean score", f"{mean:.3g}"
    if batch.pending_jobs:
        yield "Pending", f"{', '.join(batch.pending_jobs)}: run the same command again later"
    yield "Cost", f"{dollars(batch.usd)}, {count(batch.requests, 'request')}" if batch.requests else ""
    if batch.saved and batch.items:
        yield "Portfolio", batch.saved.with_suffix(".html").as_posix()
        yield "Summary", batch.saved.as_posix()
    for gate in batch.gates:
        word, style = {0: ("PASS", "green"), 1: ("FAIL", "red")}.get(gate.exit_code, ("UNDECIDED", "yellow"))
        yield "Gate", text(f"{word} {gate.name}: {gate.detail}", f"bold {style}")
    for what, number in (
        ("tripped a veto", sum(line.tripped == "veto" for line in batch.items)),
        ("could not be read", batch.outcomes.get("bad_input", 0)),
    ):
        if batch.gates and number:
            yield "Gate", text(f"FAIL {count(number, 'artifact')} {what}, which no gate allows for", "bold red")
