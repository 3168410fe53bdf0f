"""The commands that set up models, and the server for coding agents."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from jurat.apps.cli import main, options
from jurat.apps.cli.printing import print_json, say
from jurat.common.errors import InputError

_STYLES = {"ok": "green", "warning": "yellow", "failed": "red"}


@main.command()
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


@main.command()
@click.argument("names", nargs=-1, metavar="[PROVIDER|MODEL]...")
@click.option("--force", is_flag=True, help="Replace an existing jurat.toml, keeping it as jurat.toml.bak.")
def init(names: tuple[str, ...], force: bool) -> None:
    """Write jurat.toml, with a panel proposed from the API keys in the environment.

    To choose for yourself, name providers or models, as in `jurat init bedrock ollama/qwen3:32b`.
    """
    import json
    from importlib.resources import files

    from jurat.common.config import FILE_NAME, Config
    from jurat.common.files import write_new
    from jurat.providers.proposing import propose
    from jurat.providers.targets import resolve

    judges = [resolve(name, Config()) for name in propose(names)]
    path = Path(FILE_NAME)
    listed = [judge.name for judge in judges]
    template = files("jurat.apps.cli").joinpath("jurat.toml").read_text("utf-8")
    write_new(path, template.replace("judges = []", f"judges = {json.dumps(listed, ensure_ascii=False)}"), force=force)
    if not judges:
        click.echo(
            f"Wrote {path}. No provider's key is set, such as ANTHROPIC_API_KEY or OPENAI_API_KEY, so the embedded "
            "screening models judge. For a model on this machine, run `jurat init --force ollama/MODEL`."
        )
        return
    click.echo(f"Wrote {path}. Reviews in this folder will now send artifacts to {' and '.join(listed)}.")
    if any(judge.api.deployments for judge in judges):
        click.echo("If your deployments have other names, change these in the file.")
    for lack in filter(None, (judge.lacks for judge in judges)):
        click.echo(f"{lack}.")
    click.echo("Run `jurat doctor` to try each.")


@main.command()
def trust() -> None:
    """Let jurat.toml send the keys that it names to the addresses that it names.

    Read the file first. It has to be trusted again whenever it changes what is sent, or where.
    """
    from jurat.common.config import load_config
    from jurat.providers.targets import grant_for
    from jurat.providers.trust import agree

    endpoints = load_config().endpoints.items()
    grants = [grant for name, endpoint in endpoints if (grant := grant_for(name.lower(), endpoint))]
    for grant in grants:
        agree(grant)
        say(f"{grant.endpoint.file} may now send {grant}.")
    if not grants:
        click.echo("No jurat.toml here sends a secret anywhere that needs your trust.")


@main.command()
@options.panel
def mcp(**panel: Any) -> None:
    """Offer review, validate and the rubric list to a coding agent, over standard input and output.

    It reads only under this folder. The models are those named here or in jurat.toml, and the agent can't change them.
    """
    if find_spec("mcp") is None:
        raise InputError('`jurat mcp` needs its extra. In Jurat\'s checkout, run: pip install ".[mcp]"')
    from jurat.apps.mcp.server import create_server

    create_server(**panel).run()
