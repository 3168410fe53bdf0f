"""`jurat serve`."""

from contextlib import suppress

import click

from jurat.apps.cli import people


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="By default, one that stays the same for the folder."
)
@click.option("--blind", is_flag=True, help="Only labelling: no queue and no reports.")
@click.option("--open", "browse", is_flag=True, help="Open it in your browser.")
@people.out
@people.labels
def serve(port: int, blind: bool, browse: bool, out: str | None, labels: str | None) -> None:
    """Read, settle, sign off and label reviews in a browser on this machine.

    The address holds a token, made anew at each launch. Whoever has it can decide in any name.
    """
    from jurat.apps.web.server import Server

    with Server(out, labels, port=port, blind=blind) as server, suppress(KeyboardInterrupt):
        if not blind:
            click.echo(f"Queue  {server.url}")
        click.echo(f"Label  {server.url}label")
        click.echo("Ctrl-C stops it.", err=True)
        if browse:
            click.launch(server.url)
        server.wait()
