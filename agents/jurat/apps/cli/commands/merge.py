"""`jurat merge`."""

import sys

import click

from jurat.apps.cli import options, outputs
from jurat.apps.cli.outputs import Outputs


@click.command()
@click.argument("shards", nargs=-1, required=True, metavar="FOLDER|SUMMARY...")
@click.option("--out", metavar="DIR", help="Where to save the summary. [default: .jurat/reviews]")
@outputs.options
@options.as_json
def merge(shards: tuple[str, ...], out: str | None, as_json: bool, outputs: Outputs) -> None:
    """Join the shards of a batch into one portfolio and one exit code.

    Give each shard's --out folder, or one folder that holds them all. A missing shard is an error.
    """
    import jurat
    from jurat.apps.cli.batches import BatchWatcher, show_batch

    with outputs:
        result = jurat.merge(shards, out=out, progress=BatchWatcher(outputs))
        show_batch(result, as_json=as_json, failures_only=outputs.failures_only)
    sys.exit(outputs.exit_code())
