"""`jurat init`."""

from pathlib import Path

import click

from jurat.common.errors import InputError


@click.command()
@click.argument("names", nargs=-1, metavar="[PROVIDER|MODEL]...")
@click.option("--force", is_flag=True, help="Replace an existing jurat.toml, keeping it as jurat.toml.bak.")
def init(names: tuple[str, ...], force: bool) -> None:
    """Write jurat.toml, with a panel proposed from the API keys in the environment.

    To choose for yourself, name providers or models, as in `jurat init bedrock ollama/qwen3:32b`.
    """
    import json
    from importlib.resources import files

    from jurat.common.config import FILE_NAME, Config
    from jurat.common.files import read_bytes, write_whole
    from jurat.providers.proposing import propose
    from jurat.providers.targets import resolve

    judges = [resolve(name, Config()) for name in propose(names)]
    path = Path(FILE_NAME)
    if path.exists():
        if not force:
            raise InputError(f"{path} already exists. Edit it, or replace it with --force.")
        write_whole(path.with_suffix(".toml.bak"), read_bytes(path))
    listed = [judge.name for judge in judges]
    template = files("jurat.apps.cli").joinpath("jurat.toml").read_text("utf-8")
    write_whole(path, template.replace("judges = []", f"judges = {json.dumps(listed, ensure_ascii=False)}").encode())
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
