"""`jurat label`."""

from dataclasses import asdict
from typing import Any

import click

from jurat.apps.cli import options, people
from jurat.apps.cli.printing import print_json_line
from jurat.common.errors import InputError


@click.command()
@click.argument("record")
@click.argument("pairs", nargs=-1, required=True, metavar="CRITERION=SCORE...")
@people.by
@click.option("--replace", is_flag=True, help="Correct your earlier scores for this text.")
@people.out
@people.labels
@options.as_json
def label(record: str, pairs: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Save your own scores for `jurat calibrate`, and then see the judges'.

    RECORD is a record's file, its id or its artifact's path. Labels change no verdict.
    """
    from jurat.apps.cli.terminal import console, grid
    from jurat.people import labels

    scores: dict[str, str] = {}
    for pair in pairs:
        name, equals, score = pair.partition("=")
        if not equals or name in scores:
            raise InputError(f"{pair!r}: give each criterion once, as CRITERION=SCORE")
        scores[name] = score
    compared = labels.label(record, scores, **given)
    if as_json:
        print_json_line([asdict(each) for each in compared])
        return
    rows = [
        (c.criterion, c.yours, c.panel or "none", ", ".join(f"{name} {score}" for name, score in c.judges.items()))
        for c in compared
    ]
    grid(console(), [("CRITERION", "YOU", "REVIEW", "JUDGES"), *rows])
