"""`jurat pin`."""

from typing import Any

import click

from jurat.apps.cli import people
from jurat.apps.cli.printing import say


@click.command()
@click.argument("records", nargs=-1, required=True, metavar="RECORD...")
@click.option("--to", default="fixtures", show_default=True, metavar="DIR", help="Where to write the fixtures.")
@people.out
@people.labels
def pin(records: tuple[str, ...], **given: Any) -> None:
    """Make a fixture that holds the panel to what people said of a review.

    RECORD is a record's file, its id or its artifact's path.
    """
    from jurat.runs.fixtures import pinning

    for record in records:
        say(f"Wrote {pinning.pin(record, **given)}")
    say("Record the panel's answers with: jurat test --record-stale")
