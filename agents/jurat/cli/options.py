"""Options that several commands share."""

import click

overlays = click.option(
    "--overlay", "overlays", multiple=True, metavar="R", help="Add an overlay's criteria. Repeatable."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
RUBRIC_HELP = "A built-in rubric's name, or a file."
