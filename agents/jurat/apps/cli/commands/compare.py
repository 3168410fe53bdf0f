"""`jurat compare`."""

import click

from jurat.apps.cli import options
from jurat.apps.cli.printing import print_json


@click.command()
@click.argument("records", nargs=-1, required=True, metavar="BATCH_A BATCH_B | RECORD|FOLDER...")
@click.option("--rubric", metavar="ID", help="Take only the records of this rubric.")
@click.option("--criteria", is_flag=True, help="Show every criterion in place of the dimensions.")
@options.page
@options.as_json
def compare(records: tuple[str, ...], rubric: str | None, criteria: bool, html: str | None, as_json: bool) -> None:
    """Say whether batch B beats batch A, or rank the subjects of saved records.

    Given two batches' summaries, it pairs their rows by id, and shows the difference and the rows that flipped.
    Among records, one that is vetoed, stale, unverified or diverged is listed last, with no rank.
    """

    from jurat import comparing
    from jurat.apps.cli.scorecard_pages import save_comparison, save_pair
    from jurat.apps.cli.scorecards import show_batch_comparison, show_comparison

    if batches := comparing.two_batches(records):
        a, b = batches
        paired = a.compare(b)
        if html:
            save_pair(a, b, paired, html)
        if as_json:
            print_json(paired)
        else:
            show_batch_comparison(paired)
        return
    comparison = comparing.compare(records, rubric=rubric)
    if html:
        save_comparison(comparison, html, by_criterion=criteria)
    if as_json:
        print_json(comparison)
    else:
        show_comparison(comparison, by_criterion=criteria)
