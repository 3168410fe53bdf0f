"""`jurat template`."""

import click


@click.command()
@click.argument("rubric", metavar="R")
def template(rubric: str) -> None:
    """Print a blank artifact in the format that a rubric expects, such as spec-gate's."""
    from jurat.rubric.authoring import template_of

    click.echo(template_of(rubric), nl=False)
