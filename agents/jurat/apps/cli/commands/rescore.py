"""`jurat rescore`."""

import sys
from typing import Any

import click

from jurat.apps.cli import options
from jurat.apps.cli.printing import print_json_line


@click.command()
@click.argument("records", nargs=-1, metavar="[RECORD|FOLDER]...")
@click.option("--rubric", multiple=True, metavar="ID", help="Take only the records of this rubric. Repeatable.")
@click.option("--all", "everything", is_flag=True, help="Also review those that are up to date.")
@click.option(
    "--allow", multiple=True, metavar="PATH", help="Let records send this, though it is outside, hidden or ignored."
)
@options.panel
@click.option("--author", multiple=True, metavar="A", help="A further author, such as the model that revised it.")
@options.calibration
@options.cache
@click.option("--dry-run", is_flag=True, help="Show what is due, its models and its cost, and call no model.")
@options.as_json
def rescore(records: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Review again whatever has gone stale, with each record's own options and panel.

    With no path, the records are those in .jurat/reviews. The exit code is the worst among all of them,
    and in a dry run one that is due counts as unverified.
    """

    from jurat import rescoring
    from jurat.apps.cli.scorecards import show_rescored, show_total

    results = rescoring.rescore(records, progress=lambda result: show_rescored(result, stderr=as_json), **given)
    if as_json:
        for result in results:
            print_json_line(result)
    else:
        show_total(results)
    sys.exit(rescoring.exit_code(results))
