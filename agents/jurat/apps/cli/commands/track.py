"""`jurat track`."""

import click

from jurat.apps.cli import options
from jurat.apps.cli.printing import print_json_line


@click.command()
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
