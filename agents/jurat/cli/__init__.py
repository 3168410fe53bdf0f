"""The command line. Each command is a thin layer over the Python API, imported only when it runs."""

import io
import sys
from typing import Any

import click

from jurat.cli.init import init
from jurat.cli.records import report, validate
from jurat.cli.review import review
from jurat.cli.score import score
from jurat.errors import InputError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            from jurat.report.words import printable

            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(2)
        except (KeyboardInterrupt, click.Abort):  # click would exit with 1, which means that the artifact failed
            click.echo("\nInterrupted. Finished calls are kept, and the same command carries on from them.", err=True)
            ctx.exit(130)


@click.group(
    cls=_Commands,
    commands=[review, score, validate, report, init],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="jurat")
def main() -> None:
    """Review documents and model output against rubrics with a panel of LLM judges.

    \b
    Exit codes: 0 pass · 1 fail · 2 bad usage or input · 3 unverified
                4 conditional, diverged, or a pass that waits for a person
    """
