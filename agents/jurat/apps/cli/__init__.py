"""The command line. Each command is a thin layer over the Python API."""

import atexit
import gc
import io
import os
import pkgutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from importlib import import_module
from pathlib import Path
from threading import Timer
from typing import Any, NoReturn

import click

from jurat.apps.cli import commands, debug
from jurat.apps.cli.printing import say
from jurat.common.errors import InputError

_INTERRUPTED = "\nInterrupted. Finished calls are kept, and the same command carries on from them."


class _Mishap(Exception):
    """Carries its cause past click, which would exit with 1."""


@contextmanager
def _past_click() -> Iterator[None]:
    try:
        yield
    except (BrokenPipeError, EOFError, KeyboardInterrupt) as error:
        raise _Mishap from error
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # rich has already made an exit of it
            raise _Mishap from stop.__context__
        raise


class StrictGroup(click.Group):
    """Of an option that is given twice, click keeps the last value and says nothing. Here that is a usage error."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not isinstance(command, click.Group) and not ctx.resilient_parsing:
            _refuse_repeats(command, click.Context(command, ctx, name, resilient_parsing=True), rest)
        return name, command, rest


def _refuse_repeats(command: click.Command, ctx: click.Context, args: list[str]) -> None:
    params, single = [copy(param) for param in command.params], []
    for param in params:
        if isinstance(param, click.Option) and not (param.multiple or param.is_flag):
            param.multiple = True
            single.append(param)
    given = click.Command(command.name, params=params).make_parser(ctx).parse_args(list(args))[0]
    for option in single:
        values = given.get(option.name or "")
        if isinstance(values, list) and len(set(values)) > 1:
            raise click.UsageError(f"{option.opts[-1]} takes one value, and was given {len(values)}.", ctx)


class _Commands(StrictGroup):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """The process's way in. Exit code 1 says that the artifact failed, so no mishap may end with it."""
        sys.unraisablehook = _keep_ctrl_c
        gc.set_threshold(50_000)  # at the default of 700, imports and batches spend much of their time collecting
        atexit.register(gc.freeze)  # or the process would search all that it holds for garbage as it ends
        try:
            return super().__call__(*args, **kwargs)
        except _Mishap as mishap:
            _end(mishap.__cause__ or mishap)
        except (Exception, KeyboardInterrupt) as error:
            _end(error)

    @_past_click()
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        add_commands()
        return super().parse_args(ctx, args)

    @_past_click()
    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            debug.log_traceback()
            say(f"Error: {error}", err=True)
            ctx.exit(2)
        except (KeyboardInterrupt, click.Abort):
            click.echo(_INTERRUPTED, err=True)
            ctx.exit(130)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception:
            debug.log_traceback()
            raise


def _keep_ctrl_c(ignored: "sys.UnraisableHookArgs") -> None:
    """Python prints and drops a Ctrl-C that lands in a finaliser, as one may during any import."""
    if ignored.exc_type is KeyboardInterrupt:
        Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(ignored)


def _end(error: BaseException) -> NoReturn:
    code, message = _mishap(error)
    with suppress(OSError):
        if message:
            click.echo(message, err=True)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and replace the code
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(code)


def _mishap(error: BaseException) -> tuple[int, str]:
    """An exit code and a message. It never has an unforeseen exception's own words, which might hold a key."""
    from traceback import extract_tb

    if isinstance(error, KeyboardInterrupt):
        return 130, _INTERRUPTED
    if isinstance(error, BrokenPipeError):
        return 141, ""
    if isinstance(error, MemoryError):
        return 2, "Error: out of memory. Try a smaller input."
    if isinstance(error, OSError) and error.errno:
        what = ascii(error.filename) if error.filename else "a file or the output could not be used"
        return 2, f"Error: {what}: {error.strerror}"
    package = Path(__file__).parents[2]
    ours = [frame for frame in extract_tb(error.__traceback__) if Path(frame.filename).is_relative_to(package)]
    places = "".join(f"\n  {Path(frame.filename).relative_to(package)}:{frame.lineno}" for frame in ours[-3:])
    fault = f"{type(error).__name__} in{places}"
    return 70, f"Error: a fault in Jurat itself, and no verdict. Please report it (--debug shows more): {fault}"


@click.group(
    cls=_Commands,
    params=[debug.OPTION],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="jurat")
def main() -> None:
    """Review documents and model output against rubrics with a panel of LLM judges.

    \b
    Exit codes: 0 pass · 1 fail · 2 bad usage or input · 3 unverified
                4 conditional, diverged, or a pass that waits for a person
                70 a fault in Jurat · 130 interrupted · 141 closed pipe
    """


def add_commands() -> None:
    """Each adds itself to `main` as its module is imported."""
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    debug.offer(main)
