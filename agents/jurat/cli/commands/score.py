"""`jurat score`."""

import json
import sys

import click

from jurat.cli import options


@click.command()
@click.argument("sheet")
@click.option("--rubric", required=True, metavar="R", help=options.RUBRIC_HELP)
@options.overlays
@options.only
@options.skip
@options.as_json
def score(sheet: str, rubric: str, as_json: bool, **given: tuple[str, ...]) -> None:
    """Turn people's scores into verdicts, with no model.

    SHEET is CSV or xlsx with the columns item, criterion, rater and score, and tier for a rubric with tiers.
    A wide sheet has a column for each criterion, or for each rater.
    """
    from jurat import scoring
    from jurat.base import show
    from jurat.report.words import printable

    verdicts = scoring.score(sheet, rubric=rubric, **given)
    for item, verdict in verdicts.items():
        if as_json:
            click.echo(json.dumps({"item": item} | verdict.model_dump(mode="json"), ensure_ascii=False))
            continue
        overall = "none" if verdict.overall is None else show(verdict.overall)
        click.echo(printable(f"{item}: {verdict.status}, overall {overall}, coverage {int(verdict.coverage * 100)}%"))
        for reason in (*verdict.reasons, *(f"a person is required: {why}" for why in verdict.human_review.reasons)):
            click.echo(printable(f"  - {reason}"))
    sys.exit(scoring.worst_exit_code(verdicts.values()))
