"""`jurat queue`."""

import sys

import click

from jurat.apps.cli import options, people
from jurat.apps.cli.printing import print_json_line, say, say_list
from jurat.common.text import count


@click.command()
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--all", "everything", is_flag=True, help="Also list the reviews that need no one.")
@click.option("--limit", type=click.IntRange(0), default=25, show_default=True, help="0 lists them all.")
@people.out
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
