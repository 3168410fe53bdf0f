"""The commands over many records: `compare`, `track` and `rescore`."""

import sys
from typing import Any

import click

from jurat.apps.cli import main, options
from jurat.apps.cli.printing import print_json, print_json_line


@main.command()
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


@main.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--rubric", multiple=True, metavar="ID", help="Take only the records of this rubric. Repeatable.")
@click.option("--out", metavar="DIR", help="Where the records were saved. [default: .jurat/reviews]")
@options.page
@options.as_json
def track(paths: tuple[str, ...], rubric: tuple[str, ...], out: str | None, html: str | None, as_json: bool) -> None:
    """Show scores over time, and the evidence behind each change.

    PATH is an artifact, a record or a folder of records. With none, every history is shown.
    """

    from jurat import tracking
    from jurat.apps.cli.scorecard_pages import save_timelines
    from jurat.apps.cli.scorecards import show_timeline

    timelines = tracking.track(paths, rubric=rubric, out=out)
    if html:
        save_timelines(timelines, html)
    for timeline in timelines:
        if as_json:
            print_json_line(timeline)
        else:
            show_timeline(timeline)


@main.command()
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
