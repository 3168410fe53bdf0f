"""Checks a public function's arguments against its annotations, so that a wrong type is bad input and no crash."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin

from pydantic import BaseModel

from jurat.common.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])

_ON_BY_DEFAULT = ("cache", "wait")
_WORDS: dict[object, str] = {str: "text", Literal: "text", Path: "a path", os.PathLike: "a path", bool: "True or False"}
_WORDS |= {int: "a whole number", float: "a number", Mapping: "a dict"}


def takes(options: Any, without: Iterable[str] = ()) -> Callable[[Function], Function]:
    """For a function with `**options`, which this `TypedDict` lists. `help` then shows each, and each is checked."""
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=_default(name, hint), annotation=hint)
        for name, hint in options.__annotations__.items()
        if name not in without
    ]

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [parameter for parameter in signature.parameters.values() if parameter.kind != parameter.VAR_KEYWORD]
        return checked(function, signature.replace(parameters=[*own, *added]))

    return decorate


def checked(function: Function, signature: inspect.Signature | None = None) -> Function:
    """None stands for any argument that may be left out, and one value for a list of one."""
    stated = signature or inspect.signature(function)

    def check(args: Sequence[object], keywords: Mapping[str, object]) -> None:
        if unknown := keywords.keys() - stated.parameters.keys():
            raise TypeError(f"unknown option {min(unknown)!r}; the options are {', '.join(stated.parameters)}")
        for name, value in stated.bind(*args, **keywords).arguments.items():
            parameter = stated.parameters[name]
            left_out = value is None and parameter.default is not parameter.empty
            if not left_out and parameter.kind != parameter.VAR_POSITIONAL and not _fits(value, parameter.annotation):
                raise InputError(f"{name} can't be {repr(value)[:60]}. It takes {_describe(parameter.annotation)}.")

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        check(args, keywords)
        return function(*args, **keywords)

    @wraps(function)
    async def call_async(*args: Any, **keywords: Any) -> Any:
        check(args, keywords)
        return await function(*args, **keywords)

    wrapper: Any = call_async if inspect.iscoroutinefunction(function) else call
    wrapper.__signature__ = stated
    return cast(Function, wrapper)


def _default(name: str, hint: object) -> bool | None:
    return name in _ON_BY_DEFAULT if hint is bool else None


def _fits(value: object, hint: Any) -> bool:
    kind, inner = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        return any(_fits(value, each) for each in inner)
    if kind is Literal:
        return isinstance(value, type(inner[0]))  # whoever reads it names the choices
    if kind in (Sequence, Iterable):
        if isinstance(value, list | tuple | set | frozenset):
            return all(_fits(item, inner[0]) for item in value)
        # Looking into any other collection, such as a generator, might use it up.
        is_collection = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | BaseModel)
        return is_collection or _fits(value, inner[0])
    if kind in (Path, str) and isinstance(value, os.PathLike):
        return kind is Path
    if kind in (int, float):
        return hasattr(value, "__index__" if kind is int else "__float__")
    can_tell = isinstance(kind, type) and kind is not Any and not getattr(kind, "_is_protocol", False)
    return not can_tell or isinstance(value, kind)


def _describe(hint: Any) -> str:
    kind = get_origin(hint) or hint
    if kind in (Union, UnionType):
        return " or ".join(dict.fromkeys(_describe(each) for each in get_args(hint) if each is not NoneType))
    if kind in (Sequence, Iterable):
        return f"a list (each {_describe(get_args(hint)[0])})"
    return _WORDS.get(kind) or f"a {kind.__name__}"
