"""`jurat mcp`."""

from importlib.util import find_spec
from typing import Any

import click

from jurat.apps.cli import options
from jurat.common.errors import InputError


@click.command()
@options.panel
def mcp(**panel: Any) -> None:
    """Offer review, validate and the rubric list to a coding agent, over standard input and output.

    It reads only under this folder. The models are those named here or in jurat.toml, and the agent can't change them.
    """
    if find_spec("mcp") is None:
        raise InputError('`jurat mcp` needs its extra. In Jurat\'s checkout, run: pip install ".[mcp]"')
    from jurat.apps.mcp.server import create_server

    create_server(**panel).run()
