"""A batch at the terminal: the estimate and a progress bar on standard error, the portfolio on standard output."""

from typing import Self

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from jurat.apps.cli.outputs import Outputs
from jurat.apps.cli.terminal import COLOURS, console, grid, text
from jurat.common.base import show
from jurat.report.words import count, dollars, roughly
from jurat.runs.batch.running import Finished, Waiting
from jurat.runs.batch.summary import Batch
from jurat.runs.batch.survey import Estimate

LISTED = 40
"""Artifacts. The rest are on the page."""


def show_estimate(estimate: Estimate, out: Console | None = None) -> None:
    others = [(estimate.resumed, "finished earlier"), (len(estimate.bad), "bad input")]
    work = [f"{count(estimate.artifacts, 'artifact')} to review", *(f"{n:,} {what}" for n, what in others if n)]
    rows = [
        ("Batch", ", ".join(work)),
        *([("Judges", ", ".join(estimate.judges))] if estimate.judges else []),
        *([("Estimate", f"{count(estimate.calls, 'call')}, {roughly(estimate.usd)}")] if estimate.calls else []),
        *(("Note", note) for note in estimate.notes),
    ]
    grid(out or console(stderr=True), [(text(label, "dim"), value) for label, value in rows])


class BatchWatcher:
    """Shows a batch's events, and passes its results on to the outputs for CI."""

    def __init__(self, outputs: Outputs) -> None:
        self._outputs, self._console, self._total, self._done = outputs, console(stderr=True), 0, 0
        columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
        self._bar = Progress(*columns, console=self._console, transient=True, disable=not self._console.is_terminal)
        self._task = self._bar.add_task("Reading", total=None)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def __call__(self, event: Estimate | Finished | Waiting) -> None:
        if isinstance(event, Estimate):
            show_estimate(event, self._console)
            self._total = event.artifacts + event.resumed + len(event.bad)
            self._bar.reset(self._task, description="Reviewing", total=self._total)
        elif isinstance(event, Waiting):
            self._console.print(
                text(f"Waiting for {', '.join(event.jobs)}. It is safe to stop, and to run this again.")
            )
        else:
            if event.record:
                self._outputs.add(event.record, event.line.row)
            else:
                self._outputs.add_error(event.line.name, event.line.reason, event.line.exit_code, event.line.row)
            self._advance()

    def _advance(self) -> None:
        self._done += 1
        self._bar.advance(self._task)
        if self._bar.disable and self._total >= 100 and self._done % (self._total // 10) == 0:  # a log has no bar
            self._console.print(f"{self._done:,} of {self._total:,}")


def show_batch(batch: Batch, *, as_json: bool, failures_only: bool) -> None:
    if as_json:
        click.echo(batch.to_json(), nl=False)
        return
    out, lines = console(), [line for line in batch.worst_first if line.exit_code or not failures_only]
    rows = [
        (
            text(line.status, f"bold {COLOURS.get(line.outcome, 'magenta')}"),
            "" if line.overall is None else show(line.overall),
            line.name,
            " ".join(f"{'Needs a person. ' * line.person_required}{line.reason if line.exit_code else ''}".split()),
        )
        for line in lines[:LISTED]
    ]
    grid(out, [[text(title, "dim") for title in ("Status", "Overall", "Artifact", "Why")], *rows] if rows else [])
    if len(lines) > LISTED:
        out.print(f"and {len(lines) - LISTED:,} more")
    outcomes = ", ".join(f"{number:,} {outcome.replace('_', ' ')}" for outcome, number in batch.outcomes.items())
    gaps = ", ".join(f"{gap.criterion} ({gap.short:,} of {gap.scored:,})" for gap in batch.gaps[:3] if gap.short)
    spent = f"{dollars(batch.usd)}, {count(batch.requests, 'request')}"
    totals = [
        ("Outcomes", outcomes or "nothing to review"),
        ("Most often short", gaps),
        ("Pending", batch.pending_jobs and f"{', '.join(batch.pending_jobs)}: run the same command again later"),
        ("Cost", spent if batch.requests else ""),
        ("Portfolio", batch.saved and batch.items and batch.saved.with_suffix(".html").as_posix()),
    ]
    out.print(end="\n" * bool(rows))
    grid(out, [(text(label, "dim"), str(value)) for label, value in totals if value])
