"""`jurat compare`."""

import click

from jurat.apps.cli import options
from jurat.apps.cli.printing import print_json


@click.command()
@click.argument("records", nargs=-1, required=True, metavar="RECORD|FOLDER...")
@click.option("--rubric", metavar="ID", help="Take only the records of this rubric.")
@click.option("--criteria", is_flag=True, help="Show every criterion in place of the dimensions.")
@options.page
@options.as_json
def compare(records: tuple[str, ...], rubric: str | None, criteria: bool, html: str | None, as_json: bool) -> None:
    """Rank the subjects of saved records on one rubric.

    A vetoed, stale, unverified or diverged record is listed last, with no rank.
    """
    from dataclasses import asdict

    from jurat import comparing
    from jurat.apps.cli.scorecard_pages import save_comparison
    from jurat.apps.cli.scorecards import show_comparison

    comparison = comparing.compare(records, rubric=rubric)
    if html:
        save_comparison(comparison, html)
    if as_json:
        print_json(asdict(comparison))
    else:
        show_comparison(comparison, by_criterion=criteria)
