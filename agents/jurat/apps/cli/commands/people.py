"""The commands for what waits for people, and for people's own scores and labels."""

import sys
from contextlib import suppress
from typing import Any

import click

from jurat.apps.cli import main, options
from jurat.apps.cli.printing import print_json_line, say, say_list
from jurat.common.errors import InputError
from jurat.common.text import count


@main.command()
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--all", "everything", is_flag=True, help="Also list the reviews that need no one.")
@click.option("--limit", type=click.IntRange(0), default=25, show_default=True, help="0 lists them all.")
@options.records
@options.as_json
def queue(words: tuple[str, ...], everything: bool, limit: int, out: str | None, as_json: bool) -> None:
    """List the reviews that need a person, the most consequential first.

    Words choose by id, title or path. Exits with 4 while any review waits, and 3 if a record can't be read.
    """
    from jurat.people.queue import queue as read_queue

    found = read_queue(out, limit=limit or None, search=" ".join(words), everything=everything)
    if as_json:
        print_json_line(found)
    else:
        for each in found.reviews:
            heading = f"{each.record}  {each.status}  {each.subject}  ({each.rubric}, seal {each.seen})"
            say_list(heading, [*(f"stale: {cause}" for cause in each.stale), *each.reasons])
        for problem in found.problems:
            say(f"Left out: {problem}", err=True)
        more = f" {len(found.reviews):,} listed; --limit 0 lists all." if found.matching > limit > 0 else ""
        click.echo(f"Waiting for a person: {found.waiting:,} of {count(found.records, 'review')}.{more}")
    sys.exit(3 if found.problems else 4 if found.waiting else 0)


@main.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="By default, one that stays the same for the folder."
)
@click.option("--blind", is_flag=True, help="Only labelling: no queue and no reports.")
@click.option("--open", "browse", is_flag=True, help="Open it in your browser.")
@options.records
@options.labels
def serve(port: int, blind: bool, browse: bool, out: str | None, labels: str | None) -> None:
    """Read, settle, sign off and label reviews in a browser on this machine.

    The address holds a token, made anew at each launch. Whoever has it can decide in any name.
    """
    from jurat.apps.web.server import Server

    with Server(out, labels, port=port, blind=blind) as server, suppress(KeyboardInterrupt):
        if not blind:
            click.echo(f"Queue  {server.url}")
        click.echo(f"Label  {server.url}label")
        click.echo("Ctrl-C stops it.", err=True)
        if browse:
            click.launch(server.url)
        server.wait()


@main.command()
@click.argument("record")
@click.argument("pairs", nargs=-1, required=True, metavar="pass|fail|CRITERION=SCORE...")
@click.option("--comment", default="", metavar="TEXT", help="Why. As a precedent, this is what teaches the judges.")
@options.by
@click.option("--replace", is_flag=True, help="Correct your earlier label for this text.")
@options.records
@options.labels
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


@main.command()
@click.argument("records", nargs=-1, required=True, metavar="RECORD...")
@click.option("--to", default="fixtures", show_default=True, metavar="DIR", help="Where to write the fixtures.")
@options.records
@options.labels
def pin(records: tuple[str, ...], **given: Any) -> None:
    """Make a fixture that holds the panel to what people said of a review.

    RECORD is a record's file, its id or its artifact's path.
    """
    from jurat.runs.fixtures import pinning

    for record in records:
        say(f"Wrote {pinning.pin(record, **given)}")
    say("Record the panel's answers with: jurat test --record-stale")


@main.command()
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
