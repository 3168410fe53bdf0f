"""The options about a run as a whole, which `batch` and `merge` share."""

from pathlib import Path
from typing import Any

import click

from jurat.apps.cli.options import together

options = together(
    click.option(
        "--min-pass-rate",
        multiple=True,
        metavar="[CRITERION=]RATE",
        help="Pass if this share of rows passes, such as 0.9, or meets one criterion. Repeatable.",
    ),
    click.option("--baseline", metavar="BATCH.json", help="Fail on a regression from this earlier batch's summary."),
    click.option("--by", multiple=True, metavar="COLUMN", help="Give the pass rate for each value. Repeatable."),
    click.option(
        "--csv", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Write the results as a table."
    ),
)


def floors(given: tuple[str, ...]) -> dict[str, Any]:
    """`--min-pass-rate` as the API's two options."""
    rates: dict[str, str] = {}
    for criterion, _, rate in (each.rpartition("=") for each in given):
        if rates.setdefault(criterion.strip(), rate) != rate:
            raise click.UsageError(f"--min-pass-rate is given twice for {criterion or 'the whole run'}.")
    return {"min_pass_rate": rates.pop("", None), "floors": rates}


def check_csv(path: Path | None, inputs: tuple[str, ...]) -> None:
    if path and any(path.resolve() == Path(name).resolve() for name in inputs):
        raise click.UsageError(f"--csv would overwrite {path}, which is under review.")
    if path and path.suffix.lower() in (".xlsx", ".json", ".jsonl"):
        raise click.UsageError(f"--csv writes CSV, so name it {path.with_suffix('.csv')}.")
