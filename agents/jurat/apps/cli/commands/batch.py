"""`jurat batch`."""

import sys
from typing import Any

import click

from jurat.apps.cli import options, outputs
from jurat.apps.cli.outputs import Outputs
from jurat.apps.cli.printing import print_json, say


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="FOLDER|GLOB|MANIFEST...")
@options.rubric
@options.panel
@click.option("--column", "columns", multiple=True, metavar="NAME=YOURS", help="Read a manifest's column as this one.")
@click.option("--changed-since", metavar="REF", help="Review only the files that differ from this git ref.")
@click.option("--max-usd", type=float, metavar="USD", help="Stop spending here. What is left is unverified.")
@click.option("--concurrency", type=int, metavar="N", help="The most calls at a time to each provider. [default: 16]")
@click.option("--shard", metavar="I/N", help="Review only this share. `jurat merge` joins the shares.")
@click.option("--batch-api", is_flag=True, help="Use the vendors' batch APIs: half price, up to a day for each pass.")
@click.option("--wait/--no-wait", default=True, help="With --no-wait, exit with 3 while a job is pending.")
@click.option("--ray", metavar="ADDRESS", help="Run on a Ray cluster: its address, `auto` or `local`.")
@options.calibration
@options.saving
@outputs.options
@options.as_json
def batch(inputs: tuple[str, ...], dry_run: bool, as_json: bool, outputs: Outputs, **given: Any) -> None:
    """Review each file, or each row of a manifest, as its own artifact.

    A manifest is a JSON, JSONL, CSV or xlsx file with `path` or `text` in each row, and optionally `id`, `context` and
    `author`. If a batch is stopped, the same command pays only for what is left. It exits with its worst code.
    """
    from dataclasses import asdict

    import jurat
    from jurat.apps.cli.batches import BatchWatcher, show_batch, show_estimate

    if not all("=" in pair for pair in given["columns"]):
        raise click.UsageError("Write --column as NAME=YOURS, such as text=response.")
    given["columns"] = dict(pair.split("=", 1) for pair in given["columns"])
    if dry_run:
        estimate = jurat.estimate_batch(inputs, **given)
        show_estimate(estimate)
        if as_json:
            print_json(asdict(estimate))
        else:
            for name, problem in estimate.bad.items():
                say(f"{name}: {problem}")
        sys.exit(2 if estimate.bad else 0)
    with outputs:
        with BatchWatcher(outputs) as watcher:
            result = jurat.batch(inputs, progress=watcher, **given)
        show_batch(result, as_json=as_json, failures_only=outputs.failures_only)
    sys.exit(outputs.exit_code())
