"""The command line. Each command is a thin layer over the Python API, imported only when it runs."""

import io
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from jurat.cli import commands
from jurat.errors import InputError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(import_module(f"{commands.__name__}.{name}"), name) if name in self.list_commands(ctx) else None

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
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="jurat")
def main() -> None:
    """Review documents and model output against rubrics with a panel of LLM judges.

    \b
    Exit codes: 0 pass · 1 fail · 2 bad usage or input · 3 unverified
                4 conditional, diverged, or a pass that waits for a person
    """
