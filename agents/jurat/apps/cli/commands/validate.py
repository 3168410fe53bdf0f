"""`jurat validate`."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from jurat.apps.cli import options
from jurat.apps.cli.printing import print_json_line, say_list
from jurat.common.errors import InputError


@click.command()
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
