"""`jurat merge`."""

import sys
from pathlib import Path
from typing import Any

import click

from jurat.apps.cli import options, outputs
from jurat.apps.cli.outputs import Outputs


@click.command()
@click.argument("shards", nargs=-1, required=True, metavar="FOLDER|SUMMARY...")
@click.option("--out", metavar="DIR", help="Where to save the summary. [default: .jurat/reviews]")
@options.gates
@outputs.options
@options.as_json
def merge(shards: tuple[str, ...], csv: Path | None, as_json: bool, outputs: Outputs, **given: Any) -> None:
    """Join the shards of a batch into one portfolio and one exit code.

    Give each shard's --out folder, or one folder that holds them all. A missing shard is an error.
    """
    import jurat
    from jurat.apps.cli.batches import BatchWatcher, finish

    given |= options.floors(given["min_pass_rate"])
    if csv:
        options.check_csv(csv, shards)
    with outputs:
        result = jurat.merge(shards, progress=BatchWatcher(outputs), **given)
        finish(result, outputs, csv, as_json=as_json)
    sys.exit(outputs.exit_code(result.exit_code, gated=bool(result.gates)))
