"""`jurat report`."""

import click

FORMATS = click.Choice(["md", "html", "json", "yaml", "earos", "sarif", "junit"], case_sensitive=False)


@click.command()
@click.argument("record")
@click.option("--format", "form", type=FORMATS, default="md", show_default=True)
def report(record: str, form: str) -> None:
    """Print a saved record as a report, or in another format.

    RECORD is a record's file or, for those in .jurat/reviews, its id or the path of its artifact.
    """

    from jurat.common.config import REVIEWS
    from jurat.common.files import dump_yaml, read_data
    from jurat.people.latest_records import find
    from jurat.record.formats import load_record, to_json
    from jurat.record.store.collect import RecordFile, open_record
    from jurat.report.earos import evaluation
    from jurat.report.html import html
    from jurat.report.junit import junit
    from jurat.report.markdown import markdown
    from jurat.report.notices import as_case, entry_of
    from jurat.report.sarif import sarif

    path = find(record, REVIEWS)
    loaded = load_record(path)
    if form in ("md", "html", "earos"):
        try:
            if form == "html":  # a record that was sent without its files is not stale for that
                kept = RecordFile(path, loaded, "")
                text = html(loaded, stale=() if kept.gone else kept.staleness())
            else:
                text = markdown(loaded) if form == "md" else dump_yaml(evaluation(loaded))
        except Exception:
            open_record(path)  # says so if it was edited and sealed again, and no longer holds together
            raise
    elif form in ("sarif", "junit"):  # a build relies on these, so the verdict and the signature are checked
        entry = entry_of(open_record(path).record)
        text = (sarif([entry]) if form == "sarif" else junit("jurat", [as_case(entry)])).decode()
    else:  # as it was saved: sealing it afresh would drop its signature, or sign a forgery
        text = (to_json if form == "json" else dump_yaml)(read_data(path))
    click.echo(text, nl=False)
