"""What the commands for people's decisions share."""

import sys
from typing import TYPE_CHECKING, NoReturn

import click

from jurat.apps.cli import options
from jurat.apps.cli.printing import print_json, say

if TYPE_CHECKING:
    from jurat.engine.review import Review
    from jurat.record.model import Record

out = click.option("--out", metavar="DIR", help="The folder of records. [default: .jurat/reviews]")
labels = click.option("--labels", metavar="CSV", help="The sheet of labels. [default: .jurat/labels.csv]")
by = click.option("--by", required=True, metavar="NAME", help="Who you are.")
seen = click.option("--seen", metavar="SEAL", help="The start of the seal of the record that you read.")
deciding = options.together(
    by,
    click.option("--reason", required=True, metavar="TEXT", help="Why. It is kept in the record."),
    seen,
    out,
    options.as_json,
)
scoring = options.together(click.argument("record"), click.argument("criterion"), click.argument("score"), deciding)
NEGATIVE_SCORES = {"ignore_unknown_options": True}
"""Or click would take `-1` for an option."""


def say_verdict(record: "Record", *, err: bool = False) -> None:
    from jurat.report.defects import count_text
    from jurat.report.words import figures_text, person_text

    lines = [f"{record.id}  {record.artifact.title}"]
    lines.append(", ".join(filter(None, [record.status, figures_text(record), count_text(record)])))
    lines += (f"  - {reason}" for reason in record.reasons)
    if record.human_review.required:
        lines += [person_text(record), *(f"  - {reason}" for reason in record.human_review.reasons)]
    say(*lines, err=err)


def finish(review: "Review", as_json: bool) -> NoReturn:
    """Show the new verdict, and exit with its code."""
    from jurat.people.queue import SEEN
    from jurat.record.formats import to_data

    data = to_data(review)
    if as_json:
        print_json(data)
    else:
        say_verdict(review)
        say(f"Saved {review.saved.json}, seal {data['seal'][:SEEN]}")
    sys.exit(review.exit_code)
