"""`--debug`, which every command takes: each request, reply and traceback on standard error, with keys removed."""

import os
import re

import click

from jurat.common.text import printable

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH|HEADERS", re.IGNORECASE)


def _switch_on(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if not wanted:
        return
    import logging

    from jurat.providers.debug import log, without_keys

    class Echo(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            text = without_keys(self.format(record))
            for name, value in os.environ.items():
                if _SECRET_NAME.search(name) and len(value.strip()) >= 8:
                    text = text.replace(value.strip(), "[redacted]")
            click.echo("\n".join(map(printable, f"[debug] {text}".splitlines())), err=True)

    if not log.handlers:
        log.addHandler(handler := Echo())
        log.setLevel(logging.DEBUG)
        ctx.find_root().call_on_close(lambda: log.removeHandler(handler))
        ctx.find_root().call_on_close(lambda: log.setLevel(logging.NOTSET))


OPTION = click.Option(
    ["--debug"],
    is_flag=True,
    expose_value=False,
    callback=_switch_on,
    help="Log each request, reply and traceback, with keys removed.",
)


def offer(command: click.Command) -> None:
    """And so do the commands under it."""
    if OPTION not in command.params:
        command.params.append(OPTION)
    for inner in getattr(command, "commands", {}).values():
        offer(inner)


def log_traceback() -> None:
    """Of the exception that is being handled."""
    import logging

    logging.getLogger("jurat").debug("the command failed", exc_info=True)
