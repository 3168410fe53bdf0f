"""`jurat trust`."""

import click

from jurat.apps.cli.printing import say


@click.command()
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
