"""`jurat report`."""

import click

FORMATS = click.Choice(["md", "html", "json", "yaml", "earos"], case_sensitive=False)


@click.command()
@click.argument("record")
@click.option("--format", "form", type=FORMATS, default="md", show_default=True)
def report(record: str, form: str) -> None:
    """Print a saved record as a report, or in another format."""
    from jurat.files import dump_yaml
    from jurat.record.formats import load_record, to_data, to_json
    from jurat.report.earos import evaluation
    from jurat.report.html import html
    from jurat.report.markdown import markdown

    loaded = load_record(record)
    if form in ("md", "html"):
        text = markdown(loaded) if form == "md" else html(loaded)
    elif form == "json":
        text = to_json(to_data(loaded))
    else:
        text = dump_yaml(evaluation(loaded) if form == "earos" else to_data(loaded))
    click.echo(text, nl=False)
