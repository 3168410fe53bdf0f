"""`jurat report`."""

import click


@click.command()
@click.argument("record")
@click.option(
    "--format", "form", type=click.Choice(["md", "json", "yaml"], case_sensitive=False), default="md", show_default=True
)
def report(record: str, form: str) -> None:
    """Print a saved record as a report, or in another format."""
    from jurat.files import dump_yaml
    from jurat.record.formats import load_record, to_data, to_json
    from jurat.report.markdown import markdown

    loaded = load_record(record)
    click.echo(
        markdown(loaded) if form == "md" else {"json": to_json, "yaml": dump_yaml}[form](to_data(loaded)), nl=False
    )
