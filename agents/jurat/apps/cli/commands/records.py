"""The commands that check or print saved records."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from jurat.apps.cli import main, options
from jurat.apps.cli.printing import print_json_line, say_list
from jurat.common.errors import InputError

FORMATS = click.Choice(["md", "html", "json", "yaml", "earos", "sarif", "junit"], case_sensitive=False)


@main.command()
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


@main.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.rubrics("An evaluation's rubric, or one to use in place of a record's own.")
@options.overlays
@click.option("--artifact", multiple=True, metavar="PATH", help="Compare with this artifact. Repeatable.")
@options.as_json
def validate(
    paths: tuple[str, ...], rubric: str | None, overlays: tuple[str, ...], artifact: tuple[str, ...], as_json: bool
) -> None:
    """Check rubrics, recompute records, and audit EAROS evaluations.

    A record is valid, stale or altered. An evaluation made elsewhere needs --rubric and --artifact.
    """
    from dataclasses import replace

    from jurat.record import validation

    files = [file for path in paths for file in validation.files_under(path)]
    results = list(validation.Validator(rubric, overlays, artifact).check_each(files))
    for result in results:
        if result.state == "invalid" and len(results) == 1 and (meant := _latest_review(result.path)):
            result = replace(result, details=(*result.details, f"To check its latest review, name {meant}"))
        if as_json:
            print_json_line(result)
        else:
            say_list(f"{result.path}: {result.state}", result.details)
    sys.exit(0 if all(result.valid for result in results) else 1)


def _latest_review(name: str) -> Path | None:
    from jurat.common.config import REVIEWS
    from jurat.people.latest_records import find

    with suppress(InputError):
        return found if (found := find(name, REVIEWS)).stem != Path(name).stem else None
    return None


@main.command()
@click.argument("path")
@options.rubrics(options.RUBRIC_HELP, required=True)
@options.overlays
@click.option("--check", is_flag=True, help="Write nothing, and say whether the lock still holds.")
@click.option("--reviews", metavar="DIR", help="Where the review was saved, if it was given --out.")
@options.as_json
def lock(path: str, rubric: str, overlays: tuple[str, ...], check: bool, reviews: str | None, as_json: bool) -> None:
    """Lock a file or folder whose latest review is a fresh pass, or check its lock."""

    from jurat.record import locks

    if check:
        result = locks.verify_lock(path, rubric=rubric, overlays=overlays)
    else:
        result = locks.lock(path, rubric=rubric, overlays=overlays, reviews=reviews)
    if as_json:
        print_json_line(result)
    else:
        state = f"LOCKED by {result.path}" if result.locked else "not locked"
        say_list(f"{path}: {state}", result.details)
    sys.exit(0 if result.locked else 1)
