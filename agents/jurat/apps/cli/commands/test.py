"""`jurat test`."""

import sys
from typing import Any

import click

from jurat.apps.cli import main, options, outputs
from jurat.apps.cli.outputs import Outputs
from jurat.apps.cli.printing import print_json, say
from jurat.common.text import printable

_COLOURS = {"passed": "green", "stale": "yellow"}


@main.command()
@click.argument("fixtures", nargs=-1, metavar="[FIXTURES]...")
@click.option("--record", is_flag=True, help="Call the models, and write each recording beside its fixture.")
@click.option("--record-stale", is_flag=True, help="Record only what is stale or has no recording.")
@click.option("--live", is_flag=True, help="Call the models, and neither read nor write recordings.")
@click.option("--repeats", type=int, metavar="N", help="Review each fixture N times, and report the flip rate.")
@options.panel
@click.option("--baseline", metavar="FILE", help="Fail only on a regression from this baseline.")
@click.option("--save-baseline", metavar="FILE", help="Write these results as a baseline.")
@click.option("--jobs", type=click.IntRange(min=1), default=8, metavar="N", help="Fixtures at a time. [default: 8]")
@outputs.options
@options.as_json
def test(fixtures: tuple[str, ...], outputs: Outputs, as_json: bool, **given: Any) -> None:
    """Check that fixtures get the verdicts that they expect.

    FIXTURES are files or folders, by default `fixtures`. Their recordings are replayed, with no key or network.

    \b
    Exit codes: 0 all as expected · 1 not as expected, or stale
                2 a bad fixture, or none · 3 a model or a subject failed
    """
    from textwrap import indent

    from jurat.report.notices import fixture_entry
    from jurat.runs.fixtures import reporting
    from jurat.runs.fixtures.results import FixtureResult
    from jurat.runs.fixtures.suite import run_fixtures

    modes: list[Any] = [mode for mode in ("record", "record-stale", "live") if given.pop(mode.replace("-", "_"))]
    if len(modes) > 1:
        raise click.UsageError("Give only one of --record, --record-stale and --live.")

    def show(result: FixtureResult) -> None:
        if result.state == "passed" and outputs.failures_only:
            return
        state = click.style(f"{result.state.upper():8}", fg=_COLOURS.get(result.state, "red"), bold=True)
        line = f"{result.name}: {reporting.headline(result)}" if result.judged else result.name
        click.echo(state + printable(line), err=as_json)
        if detail := reporting.explain(result):
            click.echo(indent(detail, " " * 8), err=as_json)

    with outputs:
        suite = run_fixtures(fixtures, mode=modes[0] if modes else "replay", progress=show, **given)
        if as_json:
            print_json(reporting.as_data(suite, failures_only=outputs.failures_only))
        else:
            say("", *reporting.summary(suite))
        for case in reporting.junit_cases(suite):
            outputs.add_entry(fixture_entry(case))
    sys.exit(outputs.exit_code(suite.exit_code))
