"""The options of a review, and what puts them in a function's signature and checks their types."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypedDict, TypeVar, Union, cast, get_args, get_origin

from jurat.artifact.model import GitChange, Inline, Inputs
from jurat.common.errors import InputError, check_options
from jurat.rubric.load import Rubrics
from jurat.rubric.model import Rubric
from jurat.verdict.findings import Risk

Function = TypeVar("Function", bound=Callable[..., Any])


class PanelOptions(TypedDict, total=False):
    """Judges that are named replace the whole panel of `jurat.toml`, or of a record."""

    judges: Sequence[str]
    extractor: str | None
    challenger: str | None
    base_url: str | None


class Options(PanelOptions, total=False):
    """The keyword arguments of `review`, named after the command's options."""

    rubric: Rubrics | None
    overlays: Sequence[str | Path]
    only: Sequence[str]
    skip: Sequence[str]
    diff: str | Path | Inline | GitChange | None
    author: str | Sequence[str] | None
    input: str | Path | Inline | None
    context: Inputs | None
    reference: str | Path | Inline | None
    sources: str | Path | None
    quick: bool
    precedents: Sequence[str | Path] | None
    calibration: str | Path | None
    id: str | None
    title: str | None
    owner: str | None
    type: str | None
    risk: Risk | None
    out: str | Path | None
    cache: bool
    refresh: bool


_ON_BY_DEFAULT = ("cache", "wait")


def takes(options: Any, without: Iterable[str] = ()) -> Callable[[Function], Function]:
    """For a function with `**options`: `help` and editors list each of them, and a wrong type is bad input."""
    hints = {name: hint for name, hint in options.__annotations__.items() if name not in without}

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        own = {name: p for name, p in signature.parameters.items() if p.kind != p.VAR_KEYWORD}

        def check(given: Mapping[str, object]) -> None:
            check_options(given.keys() - own.keys(), hints)
            for name in given.keys() - own.keys():
                check_type(name, given[name], hints[name])

        @wraps(function)
        def checked(*args: Any, **given: Any) -> Any:
            check(given)
            return function(*args, **given)

        @wraps(function)
        async def checked_async(*args: Any, **given: Any) -> Any:
            check(given)
            return await function(*args, **given)

        wrapper: Any = checked_async if inspect.iscoroutinefunction(function) else checked
        wrapper.__signature__ = signature.replace(parameters=[*own.values(), *map(_parameter, hints.items())])
        return cast(Function, wrapper)

    return decorate


def check_type(name: str, value: object, hint: Any) -> None:
    """None stands for any option that is left out, and one value for a list of one."""
    if value is not None and not _fits(value, hint):
        raise InputError(f"{name} can't be {type(value).__name__} {repr(value)[:60]}. It takes {_describe(hint)}.")


def _parameter(option: tuple[str, Any]) -> inspect.Parameter:
    name, hint = option
    default = name in _ON_BY_DEFAULT if hint is bool else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)


def _fits(value: object, hint: Any) -> bool:
    kind, inner = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        return any(_fits(value, each) for each in inner)
    if kind is Literal:
        return isinstance(value, str)  # whoever reads it names the choices
    if kind is Sequence and isinstance(value, list | tuple | set | frozenset):
        return all(_fits(item, inner[0]) for item in value)
    if kind is Sequence:
        return _fits(value, inner[0]) or _is_other_collection(value)
    accepted: Any = {Path: os.PathLike, float: int | float}.get(kind, kind)
    return kind is Any or isinstance(value, accepted)


def _is_other_collection(value: object) -> bool:
    """Such as a generator, which looking into would use up."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Rubric)


_WORDS: dict[object, str] = {str: "text", Path: "a path", os.PathLike: "a path", bool: "True or False"}
_WORDS |= {int: "a whole number", float: "a number", Sequence: "a list", Mapping: "a dict", Literal: "text"}


def _describe(hint: Any) -> str:
    kind = get_origin(hint) or hint
    if kind in (Union, UnionType):
        return " or ".join(dict.fromkeys(_describe(each) for each in get_args(hint) if each is not type(None)))
    return _WORDS.get(kind) or f"jurat.{kind.__name__}"
