"""`jurat settle`."""

from typing import Any

import click

from jurat.apps.cli import people


@click.command(context_settings=people.NEGATIVE_SCORES)
@people.scoring
def settle(as_json: bool, **given: Any) -> None:
    """Give an open criterion its score, and recompute the verdict.

    RECORD is a record's file, its id or its artifact's path. The exit code is that of the new verdict.
    """
    from jurat.people import decisions

    people.finish(decisions.settle(**given), as_json)
