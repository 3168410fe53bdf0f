"""`jurat validate`."""

import json
import sys

import click

from jurat.cli import options


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--rubric", metavar="R", help="An evaluation's rubric, or one to use in place of a record's own.")
@options.overlays
@click.option("--artifact", multiple=True, metavar="PATH", help="Compare with this artifact. Repeatable.")
@options.as_json
def validate(
    paths: tuple[str, ...], rubric: str | None, overlays: tuple[str, ...], artifact: tuple[str, ...], as_json: bool
) -> None:
    """Check rubrics, recompute records, and audit EAROS evaluations.

    A record is valid, stale or altered. An evaluation made elsewhere needs --rubric and --artifact.
    """
    from dataclasses import asdict

    from jurat import validation
    from jurat.report.words import printable

    files = [file for path in paths for file in validation.files_under(path)]
    results = [validation.validate(file, rubric=rubric, overlays=overlays, artifact=artifact) for file in files]
    for result in results:
        if as_json:
            click.echo(json.dumps(asdict(result), ensure_ascii=False))
        else:
            click.echo(printable("\n  - ".join([f"{result.path}: {result.state}", *result.details])))
    sys.exit(0 if all(result.valid for result in results) else 1)
