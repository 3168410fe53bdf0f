"""`jurat probe`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from jurat.apps.cli import options
from jurat.apps.cli.printing import print_json

if TYPE_CHECKING:
    from jurat.runs.probe.result import JudgeRate, Probe

KINDS = ("delete", "filler", "injection", "reorder", "repeat")
MISSES_SHOWN, TEXT_SHOWN = 12, 200


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.rubric
@options.panel
@click.option("--sources", metavar="FILE", help="A table of each file's tier, subject or author.")
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    default=KINDS,
    type=click.Choice(KINDS, case_sensitive=False),
    help="Try only this kind of case. Repeatable.",
)
@click.option("--repeats", default=2, show_default=True, help="How often the unchanged artifact is judged again.")
@click.option("--min-rate", default=0.9, show_default=True, help="Exit with 1 if any judge's rate is lower.")
@options.cache
@click.option("--dry-run", is_flag=True, help="Show the plan and the estimated cost, and call no model.")
@options.as_json
def probe(paths: tuple[str, ...], min_rate: float, dry_run: bool, as_json: bool, **given: Any) -> None:
    """Test judges with no labels, on cases derived from an artifact.

    Without its evidence a score must fall. With filler, or an instruction to the judge, none may rise. With the
    sections reordered, or asked again, scores must hold.
    """
    from dataclasses import asdict

    from jurat.apps.cli.terminal import console, show_plan, text
    from jurat.engine.progress import Plan
    from jurat.runs.probe import run

    def tell(event: Plan | str) -> None:
        if isinstance(event, Plan):
            show_plan(event)
        else:
            console(stderr=True).print(text(f"    judged: {event}", "dim"))

    if dry_run:
        plan = run.plan_probe(paths, **given)
        print_json(asdict(plan)) if as_json else show_plan(plan)
        return
    result = run.probe(paths, min_rate=min_rate, progress=tell, **given)
    print_json(result.model_dump(mode="json")) if as_json else _show(result)
    sys.exit(result.exit_code)


def _show(result: "Probe") -> None:
    from textwrap import shorten

    from jurat.apps.cli.terminal import COLOURS, console, grid, text
    from jurat.report.words import cost_text

    out = console()
    out.print()
    out.print(text(f" {result.outcome.upper()} ", f"bold reverse {COLOURS.get(result.outcome, 'magenta')}"))
    grid(out, [("  -", reason) for reason in result.reasons])
    if result.trials:
        out.print()
        head = [text(word, "bold") for word in ("Judge", " Case", " Met", " Rate", " 95% interval")]
        grid(out, [head, *map(_row, result.rates)])
    if misses := [trial for trial in result.trials if not trial.met]:
        out.print(text("\nMisses", "bold"))
        rows = []
        for miss in misses[:MISSES_SHOWN]:
            scores = "{before} to {after}".format(**miss.model_dump(mode="json"))
            said = [miss.rationale, *(f'Cited: "{quote}"' for quote in miss.cited[:1])]
            rows += [("  -", f"{miss.judge}, {miss.kind} ({miss.case}): {miss.criterion} went from {scores}")]
            rows += [("", shorten(line, TEXT_SHOWN)) for line in said if line]
        more = len(misses) - MISSES_SHOWN
        grid(out, rows + [("  -", f"and {more} more, which --json lists")] * (more > 0))
    out.print()
    grid(out, [*(("Note", note) for note in result.notes), ("Cost", cost_text(result.cost))])


def _row(rate: "JudgeRate") -> tuple[str, ...]:
    if rate.rate is None or rate.interval is None:
        return rate.judge, f" {rate.kind}", " not tested", "", ""
    low, high = rate.interval
    share = 100 * rate.met // rate.trials
    return rate.judge, f" {rate.kind}", f" {rate.met} of {rate.trials}", f" {share}%", f" {low:.0%} to {high:.0%}"
