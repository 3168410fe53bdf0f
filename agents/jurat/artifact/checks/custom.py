"""Checks that users write. A rubric names one, and never holds or imports code."""

from collections.abc import Callable, Iterable, Iterator

from jurat.artifact.checks.base import Fault
from jurat.artifact.rows import TabledFile
from jurat.common.base import several
from jurat.common.errors import InputError
from jurat.common.plugins import installed

_ADDED: dict[str, Callable[[str], Iterable[str]]] = {}


def add_check(name: str, function: Callable[[str], Iterable[str]]) -> None:
    """Let rubrics list `name` under `custom`. The function takes a file's text and gives a sentence for each fault."""
    if not isinstance(name, str) or not callable(function):
        raise InputError("add_check takes a name and a function")
    _ADDED[name] = function


def check_custom(name: str, file: TabledFile) -> Iterator[Fault]:
    function = _ADDED.get(name) or installed("jurat.checks", name)
    if not function:
        raise InputError(f"no check is called {name!r}. Install its package, or call jurat.add_check")
    # With and without hidden and struck text, so that it can only count against the file.
    for text in dict.fromkeys([file.source.text, file.standing]):
        try:
            faults = several(function(text))
        except Exception as error:  # the user's code may raise anything
            raise InputError(f"the check {name!r} failed on {file.source.name}: {error!r}") from error
        if not all(isinstance(fault, str) for fault in faults):
            raise InputError(f"the check {name!r} must give a sentence for each fault, and none if all is well")
        yield from (Fault(f"{file.source.name}: {fault}") for fault in faults)
