"""`jurat batch` and `merge`."""

import sys
from pathlib import Path
from typing import Any

import click

from jurat.apps.cli import main, options, outputs
from jurat.apps.cli.outputs import Outputs
from jurat.apps.cli.printing import print_json, say


@main.command()
@click.argument("inputs", nargs=-1, required=True, metavar="DATA|FOLDER|GLOB...")
@options.rubric
@options.panel
@click.option("--column", "columns", multiple=True, metavar="NAME=YOURS", help="Say what a column is: output=summary.")
@options.gates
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
def batch(
    inputs: tuple[str, ...], csv: Path | None, dry_run: bool, as_json: bool, outputs: Outputs, **given: Any
) -> None:
    """Review each row of a data set, or each file, as its own artifact.

    A data set is a JSONL, JSON, CSV or xlsx file with columns such as `question`, `contexts` and `answer`. With no
    floor or baseline, it exits with its worst row's code. Run again, it pays only for what is left.
    """

    import jurat
    from jurat.apps.cli.batches import BatchWatcher, finish, show_estimate

    if not all("=" in pair for pair in given["columns"]):
        raise click.UsageError("Write --column as NAME=YOURS, such as output=summary.")
    given["columns"] = dict(pair.split("=", 1) for pair in given["columns"])
    given |= options.floors(given["min_pass_rate"])
    if csv:
        options.check_csv(csv, (*inputs, *given["precedents"]))
    if dry_run:
        estimate = jurat.estimate_batch(inputs, **given)
        show_estimate(estimate)
        if as_json:
            print_json(estimate)
        else:
            for name in estimate.sent:
                say(f"Sends {name}")
            for what in estimate.not_sent:
                say(f"Not sent: {what}")
            for name, problem in estimate.bad.items():
                say(f"{name}: {problem}")
        sys.exit(2 if estimate.bad else 0)
    with outputs:
        with BatchWatcher(outputs) as watcher:
            result = jurat.batch(inputs, progress=watcher, **given)
        finish(result, outputs, csv, as_json=as_json)
    sys.exit(outputs.exit_code(result.exit_code, gated=bool(result.gates)))


@main.command()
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
