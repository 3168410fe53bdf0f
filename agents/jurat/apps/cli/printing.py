"""Plain output. Every command loads this for `--help`, so the rest of Jurat is imported on use."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import click

from jurat.common.text import printable


def say(*lines: str, err: bool = False) -> None:
    """Text that may hold a document's or a model's words, made safe for a terminal."""
    click.echo(printable("\n".join(lines)), err=err)


def say_list(heading: str, items: Iterable[str]) -> None:
    say(heading, *(f"  - {item}" for item in items))


def print_json(data: Any) -> None:
    """Plain data or a dataclass, indented as a record is saved."""
    from jurat.record.formats import to_json

    click.echo(to_json(data), nl=False)


def print_json_line(data: object) -> None:
    """Plain data, which may hold dataclasses."""
    click.echo(json.dumps(data, ensure_ascii=False, default=asdict))
