"""Functions that installed packages offer, so that the command line finds them too."""

from collections.abc import Callable
from functools import cache
from typing import Any

from jurat.common.errors import InputError


@cache
def installed(group: str, name: str) -> Callable[..., Any] | None:
    from importlib.metadata import entry_points

    for offered in entry_points(group=group, name=name):
        try:
            function: Callable[..., Any] = offered.load()
        except Exception as error:  # importing another's code may raise anything
            raise InputError(
                f"{offered.value}, installed as {name!r} in {group}, can't be loaded: {error!r}"
            ) from error
        return function
    return None
