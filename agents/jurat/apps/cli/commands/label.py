"""`jurat label`."""

from typing import Any

import click

from jurat.apps.cli import options, people
from jurat.apps.cli.printing import print_json_line
from jurat.common.errors import InputError


@click.command()
@click.argument("record")
@click.argument("pairs", nargs=-1, required=True, metavar="pass|fail|CRITERION=SCORE...")
@click.option("--comment", default="", metavar="TEXT", help="Why. As a precedent, this is what teaches the judges.")
@people.by
@click.option("--replace", is_flag=True, help="Correct your earlier label for this text.")
@people.out
@people.labels
@options.as_json
def label(record: str, pairs: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Save your own verdict or scores, and then see the judges'.

    RECORD is a record's file, its id or its artifact's path. A label changes no record. `jurat calibrate`
    measures the judges against it, and `--precedents` shows it to them.
    """
    from jurat.apps.cli.terminal import Terminal
    from jurat.people import labels

    scores: dict[str, str] = {}
    verdicts = [word for word in pairs if "=" not in word]
    if len(verdicts) > 1:
        raise InputError(f"{' '.join(verdicts)[:60]!r}: give one verdict, and each score as CRITERION=SCORE")
    for name, _, score in (pair.partition("=") for pair in pairs if "=" in pair):
        if name in scores:
            raise InputError(f"{name!r}: give each criterion once, as CRITERION=SCORE")
        scores[name] = score
    compared = labels.label(record, scores, verdict=next(iter(verdicts), None), **given)
    if as_json:
        print_json_line(compared)
        return
    rows = [
        (c.criterion, c.yours, c.panel or "none", ", ".join(f"{name} {score}" for name, score in c.judges.items()))
        for c in compared
    ]
    Terminal().grid([("CRITERION", "YOU", "REVIEW", "JUDGES"), *rows])
