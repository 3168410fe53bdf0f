"""The commands by which people decide on a review."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from jurat.apps.cli import main, options
from jurat.apps.cli.printing import print_json, say
from jurat.common.errors import InputError

if TYPE_CHECKING:
    from jurat.engine.review import Review
    from jurat.record.model import Record

seal_seen = click.option("--seen", metavar="SEAL", help="The start of the seal of the record that you read.")
deciding = options.together(
    options.by,
    click.option("--reason", required=True, metavar="TEXT", help="Why. It is kept in the record."),
    seal_seen,
    options.records,
    options.as_json,
)
scoring = options.together(click.argument("record"), click.argument("criterion"), click.argument("score"), deciding)
NEGATIVE_SCORES = {"ignore_unknown_options": True}
"""Or click would take `-1` for an option."""


@main.command(context_settings=NEGATIVE_SCORES)
@scoring
def settle(as_json: bool, **given: Any) -> None:
    """Give an open criterion its score, and recompute the verdict.

    RECORD is a record's file, its id or its artifact's path. The exit code is that of the new verdict.
    """
    from jurat.people import decisions

    _finish(decisions.settle(**given), as_json)


@main.command(context_settings=NEGATIVE_SCORES)
@scoring
def override(as_json: bool, **given: Any) -> None:
    """Replace a criterion's score, and recompute the verdict.

    RECORD is a record's file, its id or its artifact's path. The exit code is that of the new verdict.
    """
    from jurat.people import decisions

    _finish(decisions.override(**given), as_json)


@main.command()
@click.argument("record")
@click.argument("defect")
@deciding
def confirm(as_json: bool, **given: Any) -> None:
    """Confirm that a defect is real, and recompute the verdict.

    RECORD is a record's file, its id or its artifact's path. DEFECT is the id that the review prints.
    """
    from jurat.people import decisions

    _finish(decisions.confirm(**given), as_json)


@main.command()
@click.argument("record")
@click.argument("defect", required=False)
@deciding
def dismiss(defect: str | None, seen: str | None, as_json: bool, **given: Any) -> None:
    """Dismiss a defect that is none, or a review whose file is gone.

    RECORD is a record's file, its id or its artifact's path. DEFECT is the id that the review prints. The defect stays
    dismissed while its text is unchanged, and the exit code is that of the new verdict.
    """
    from jurat.people import decisions
    from jurat.record.formats import to_data

    if defect is not None:
        _finish(decisions.dismiss(defect=defect, seen=seen, **given), as_json)
    closed = decisions.dismiss_review(**given)
    if as_json:
        print_json(to_data(closed))
    else:
        say(f"{closed.id} has left the queue. It is kept in {closed.saved.json}")


@main.command("sign-off")
@click.argument("record")
@options.by
@click.option("--reason", default="", metavar="TEXT", help="A note, kept in the record.")
@seal_seen
@options.records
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
        _say_verdict(kept.record, err=True)
        if not (sys.stdin and sys.stdin.isatty()):
            raise InputError(f"Nothing was saved. To sign off the verdict above, add --seen {kept.seal[:SEEN]}")
        if not click.confirm("Sign off this verdict", err=True):
            raise InputError("Nothing was saved.")
        seen = kept.seal
    _finish(decisions.sign_off(record, by=by, seen=seen, reason=reason, out=out), as_json)


def _say_verdict(record: "Record", *, err: bool = False) -> None:
    from jurat.report.defects import count_text
    from jurat.report.words import figures_text, person_text

    lines = [f"{record.id}  {record.artifact.title}"]
    lines.append(", ".join(filter(None, [record.status, figures_text(record), count_text(record)])))
    lines += (f"  - {reason}" for reason in record.reasons)
    if record.human_review.required:
        lines += [person_text(record), *(f"  - {reason}" for reason in record.human_review.reasons)]
    say(*lines, err=err)


def _finish(review: "Review", as_json: bool) -> NoReturn:
    """Show the new verdict, and exit with its code."""
    from jurat.people.queue import SEEN
    from jurat.record.formats import to_data

    data = to_data(review)
    if as_json:
        print_json(data)
    else:
        _say_verdict(review)
        say(f"Saved {review.saved.json}, seal {data['seal'][:SEEN]}")
    sys.exit(review.exit_code)
