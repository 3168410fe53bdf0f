"""`jurat dismiss`."""

from typing import Any

import click

from jurat.apps.cli import people
from jurat.apps.cli.printing import print_json, say


@click.command()
@click.argument("record")
@click.argument("defect", required=False)
@people.deciding
def dismiss(defect: str | None, seen: str | None, as_json: bool, **given: Any) -> None:
    """Dismiss a defect that is none, or a review whose file is gone.

    RECORD is a record's file, its id or its artifact's path. DEFECT is the id that the review prints. The defect stays
    dismissed while its text is unchanged, and the exit code is that of the new verdict.
    """
    from jurat.people import decisions
    from jurat.record.formats import to_data

    if defect is not None:
        people.finish(decisions.dismiss(defect=defect, seen=seen, **given), as_json)
    closed = decisions.dismiss_review(**given)
    if as_json:
        print_json(to_data(closed))
    else:
        say(f"{closed.id} has left the queue. It is kept in {closed.saved.json}")
