"""`jurat sign-off`."""

import sys
from pathlib import Path

import click

from jurat.apps.cli import options, people
from jurat.common.errors import InputError


@click.command("sign-off")
@click.argument("record")
@people.by
@click.option("--reason", default="", metavar="TEXT", help="A note, kept in the record.")
@people.seen
@people.out
@options.as_json
def sign_off(record: str, by: str, reason: str, seen: str | None, out: str | None, as_json: bool) -> None:
    """Accept a verdict as it stands, so that it no longer waits for a person.

    At a terminal it shows the verdict and asks. Elsewhere it needs --seen, which `jurat queue` prints.
    """
    from jurat.common.config import REVIEWS
    from jurat.people import decisions
    from jurat.people.latest_records import find
    from jurat.people.queue import SEEN
    from jurat.record.store.collect import open_record
    from jurat.verdict.decisions import NO_SIGN_OFF

    if seen is None:
        kept = open_record(find(record, Path(out or REVIEWS)))
        if hindrance := decisions.obstacle(kept):
            raise InputError(hindrance)
        if refusal := NO_SIGN_OFF.get(kept.record.outcome):
            raise InputError(f"Nothing was saved: {refusal}.")
        people.say_verdict(kept.record, err=True)
        if not (sys.stdin and sys.stdin.isatty()):
            raise InputError(f"Nothing was saved. To sign off the verdict above, add --seen {kept.seal[:SEEN]}")
        if not click.confirm("Sign off this verdict", err=True):
            raise InputError("Nothing was saved.")
        seen = kept.seal
    people.finish(decisions.sign_off(record, by=by, seen=seen, reason=reason, out=out), as_json)
