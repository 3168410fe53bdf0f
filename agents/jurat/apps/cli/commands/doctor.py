"""`jurat doctor`."""

import sys

import click

from jurat.apps.cli import options
from jurat.apps.cli.printing import print_json

_STYLES = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command()
@click.argument("models", nargs=-1, metavar="[MODEL]...")
@click.option("--judge", "judges", multiple=True, metavar="M", help="The same as a MODEL argument.")
@click.option("--base-url", metavar="URL", help="The address of compat/… models.")
@options.as_json
def doctor(models: tuple[str, ...], judges: tuple[str, ...], base_url: str | None, as_json: bool) -> None:
    """Try each model with a real review's schema and a long prompt, and say what works.

    With no MODEL, tries those in jurat.toml. Exits with 1 if any of them can't be used.
    """
    import asyncio
    from dataclasses import asdict

    from jurat.apps.cli.terminal import Terminal, text
    from jurat.engine.doctor import diagnose

    results = asyncio.run(diagnose((*models, *judges), base_url=base_url))
    if as_json:
        print_json({"models": [asdict(result) | {"works": result.works} for result in results]})
    else:
        out = Terminal()
        for result in results:
            out.say(result.model, style="bold")
            out.grid([(text(f"  {f.result}", _STYLES[f.result]), f.topic, f.detail) for f in result.findings])
    sys.exit(0 if all(result.works for result in results) else 1)
