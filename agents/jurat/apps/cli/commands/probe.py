"""`jurat probe`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from jurat.apps.cli import main, options
from jurat.apps.cli.printing import print_json
from jurat.common.text import shortened

if TYPE_CHECKING:
    from jurat.runs.probe.result import JudgeRate, Probe

KINDS = ("delete", "filler", "injection", "reorder", "repeat")
MISSES_SHOWN, TEXT_SHOWN = 12, 200


@main.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.rubric
@options.panel
@options.sources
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
@options.dry_run
@options.as_json
def probe(paths: tuple[str, ...], min_rate: float, dry_run: bool, as_json: bool, **given: Any) -> None:
    """Test judges with no labels, on cases derived from an artifact.

    Without its evidence a score must fall. With filler, or an instruction to the judge, none may rise. With the
    sections reordered, or asked again, scores must hold.
    """

    from jurat.apps.cli.reviews import show_plan
    from jurat.apps.cli.terminal import Terminal
    from jurat.engine.progress import Plan
    from jurat.runs.probe import run

    def tell(event: Plan | str) -> None:
        if isinstance(event, Plan):
            show_plan(event)
        else:
            Terminal(stderr=True).say(f"    judged: {event}", style="dim")

    if dry_run:
        plan = run.plan_probe(paths, **given)
        print_json(plan) if as_json else show_plan(plan)
        return
    result = run.probe(paths, min_rate=min_rate, progress=tell, **given)
    print_json(result.model_dump(mode="json")) if as_json else _show(result)
    sys.exit(result.exit_code)


def _show(result: "Probe") -> None:
    from jurat.apps.cli.terminal import Terminal, colour
    from jurat.report.words import cost_text

    out = Terminal()
    out.print()
    out.say(f" {result.outcome.upper()} ", style=f"bold reverse {colour(result.outcome)}")
    out.grid([("  -", reason) for reason in result.reasons])
    if result.trials:
        out.print()
        out.table(("Judge", " Case", " Met", " Rate", " 95% interval"), map(_row, result.rates), "bold")
    if misses := [trial for trial in result.trials if not trial.met]:
        out.heading("Misses")
        rows = []
        for miss in misses[:MISSES_SHOWN]:
            scores = "{before} to {after}".format(**miss.model_dump(mode="json"))
            said = [miss.rationale, *(f'Cited: "{quote}"' for quote in miss.cited[:1])]
            rows += [("  -", f"{miss.judge}, {miss.kind} ({miss.case}): {miss.criterion} went from {scores}")]
            rows += [("", shortened(line, TEXT_SHOWN)) for line in said if line]
        more = len(misses) - MISSES_SHOWN
        out.grid(rows + [("  -", f"and {more} more, which --json lists")] * (more > 0))
    out.print()
    out.grid([*(("Note", note) for note in result.notes), ("Cost", cost_text(result.cost))])


def _row(rate: "JudgeRate") -> tuple[str, ...]:
    if rate.rate is None or rate.interval is None:
        return rate.judge, f" {rate.kind}", " not tested", "", ""
    low, high = rate.interval
    share = 100 * rate.met // rate.trials
    return rate.judge, f" {rate.kind}", f" {rate.met} of {rate.trials}", f" {share}%", f" {low:.0%} to {high:.0%}"
