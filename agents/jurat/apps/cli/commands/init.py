"""`jurat init`."""

import os
from pathlib import Path

import click

from jurat.common.errors import InputError

# Two judges wherever possible, from two vendors if there are keys for both.
_MODELS = {
    "anthropic": ("claude-sonnet-5-6", "claude-opus-5-6"),
    "openai": ("gpt-6.2-sol", "gpt-6.1-terra"),
}


@click.command()
@click.option("--force", is_flag=True, help="Replace an existing jurat.toml, keeping it as jurat.toml.bak.")
def init(force: bool) -> None:
    """Write jurat.toml, with a panel proposed from the API keys in the environment."""
    import json
    from importlib.resources import files

    from jurat.common.config import FILE_NAME
    from jurat.common.files import read_bytes, write_whole
    from jurat.providers.table import PROVIDERS

    path = Path(FILE_NAME)
    if path.exists():
        if not force:
            raise InputError(f"{path} already exists. Edit it, or replace it with --force.")
        write_whole(path.with_suffix(".toml.bak"), read_bytes(path))
    vendors = [name for name in _MODELS if os.environ.get(PROVIDERS[name].key_variable, "").strip()]
    judges = [f"{name}/{model}" for name in vendors for model in _MODELS[name][: 1 if len(vendors) > 1 else 2]]
    template = files("jurat.apps.cli").joinpath("jurat.toml").read_text("utf-8")
    write_whole(path, template.replace("judges = []", f"judges = {json.dumps(judges)}").encode())
    if judges:
        click.echo(f"Wrote {path}. Reviews in this folder will now send artifacts to {' and '.join(judges)}.")
        click.echo("Run `jurat doctor` to try each with one tiny call.")
    else:
        keys = " or ".join(PROVIDERS[name].key_variable for name in _MODELS)
        click.echo(f"Wrote {path}. With no {keys}, the embedded screening models judge until you list others.")
