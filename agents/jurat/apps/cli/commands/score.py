"""`jurat score`."""

import sys

import click

from jurat.apps.cli import options
from jurat.apps.cli.printing import print_json_line, say_list


@click.command()
@click.argument("sheet")
@options.rubrics(options.RUBRIC_HELP, required=True)
@options.overlays
@options.only
@options.skip
@options.as_json
def score(sheet: str, rubric: str, as_json: bool, **given: tuple[str, ...]) -> None:
    """Turn people's scores into verdicts, with no model.

    SHEET is CSV or xlsx with the columns item, criterion, rater and score, and tier for a rubric with tiers.
    A wide sheet has a column for each criterion, or for each rater.
    """
    from jurat.common.base import show, whole_percent
    from jurat.people import scoring
    from jurat.verdict.model import worst_exit_code

    verdicts = scoring.score(sheet, rubric=rubric, **given)
    for item, verdict in verdicts.items():
        if as_json:
            print_json_line({"item": item} | verdict.model_dump(mode="json"))
            continue
        overall = "none" if verdict.overall is None else show(verdict.overall)
        heading = f"{item}: {verdict.status}, overall {overall}, coverage {whole_percent(verdict.coverage)}"
        needed = (f"a person is required: {why}" for why in verdict.human_review.reasons)
        say_list(heading, [*verdict.reasons, *needed])
    sys.exit(worst_exit_code(verdict.exit_code for verdict in verdicts.values()))
