"""`jurat lock`."""

import sys

import click

from jurat.apps.cli import options
from jurat.apps.cli.printing import print_json_line, say_list


@click.command()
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
