"""`jurat confirm`."""

from typing import Any

import click

from jurat.apps.cli import people


@click.command()
@click.argument("record")
@click.argument("defect")
@people.deciding
def confirm(as_json: bool, **given: Any) -> None:
    """Confirm that a defect is real, and recompute the verdict.

    RECORD is a record's file, its id or its artifact's path. DEFECT is the id that the review prints.
    """
    from jurat.people import decisions

    people.finish(decisions.confirm(**given), as_json)
