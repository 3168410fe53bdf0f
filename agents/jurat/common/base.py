"""Building blocks of every layer: a strict model, an exact number, a content hash."""

import hashlib
import json
import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, WithJsonSchema

Json = dict[str, Any]


class Model(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, use_attribute_docstrings=True, hide_input_in_errors=True
    )


def exact(value: object) -> Fraction:
    """The decimal that was written: 0.85 is 17/20, not the nearest binary float."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, bool) or not isinstance(value, int | float) or not -math.inf < value < math.inf:
        raise ValueError("must be a number")
    return Fraction(repr(value))


def plain(value: Fraction) -> int | float:
    return value.numerator if value.denominator == 1 else float(value)


def plain_or_none(value: Fraction | None) -> int | float | None:
    return None if value is None else plain(value)


Number = Annotated[Fraction, PlainValidator(exact), PlainSerializer(plain), WithJsonSchema({"type": "number"})]


def show(value: Fraction) -> str:
    """A number for people, cut and never rounded, so that 3.199 is not shown as the 3.2 that it missed."""
    return f"{math.trunc(value * 100) / 100:g}"


def whole_percent(share: Fraction | float) -> str:
    """Cut and never rounded, so that 99.6% is not shown as the 100% that it missed."""
    return f"{int(exact(share) * 100)}%"


def digest(data: object) -> str:
    """SHA-256 of JSON data, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(data, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def brief(result: Any) -> str:
    """A `repr` that fits in a few lines, for a model or a dataclass: its plain fields, and the sizes of its lists."""
    names = type(result).model_fields if isinstance(result, BaseModel) else result.__dataclass_fields__
    shown = []
    for name in names:
        value = getattr(result, name)
        if isinstance(value, str):
            shown += [f"{name}={value!r}"] if len(value) <= 50 else []
        elif isinstance(value, int | float):
            shown.append(f"{name}={round(value, 4)}" if isinstance(value, float) else f"{name}={value}")
        elif isinstance(value, list | tuple | dict) and value:
            shown.append(f"{name}={value!r}" if len(value) < 5 and len(repr(value)) <= 50 else f"{name}=<{len(value)}>")
    return f"{type(result).__name__}({', '.join(shown)})"


def several(value: object) -> list[Any]:
    """One value where a list is expected is a list of one, never a list of its letters."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | BaseModel) else [value]


def without_none(**values: object) -> Json:
    return {key: value for key, value in values.items() if value is not None}
