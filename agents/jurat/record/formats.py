"""A record as JSON or YAML, sealed with a hash of its content."""

from pathlib import Path
from typing import Any

import pydantic_core

from jurat.common.base import Json, digest
from jurat.common.errors import InputError, check_version
from jurat.common.files import build, read_data
from jurat.record.model import Record
from jurat.record.signing import sign

_ABOUT = ("seal", "signature")
"""Fields that vouch for the content, and are no part of it."""
_AS_IT_IS = frozenset({str, int, bool, type(None)})


def seal_of(data: Json) -> str:
    """Shows an edit, not who made the record. Key order, layout and `3.0` for `3` are no edits."""
    return digest(_canonical({key: value for key, value in data.items() if key not in _ABOUT}))


def _canonical(value: Any) -> object:
    if isinstance(value, dict):
        return {str(key): item if type(item) in _AS_IT_IS else _canonical(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if type(item) in _AS_IT_IS else _canonical(item) for item in value]
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    return repr(value)  # only a YAML tag gives anything else


def to_data(record: Record) -> Json:
    data = record.model_dump(mode="json", include=Record.model_fields.keys() - {"rubric"})
    data["rubric"] = record.rubric.model_dump(mode="json", exclude_defaults=True)
    seal = seal_of(data)
    return data | {"seal": seal} | sign(seal)


def to_json(data: Json) -> str:
    return pydantic_core.to_json(data, indent=2).decode() + "\n"


def is_record(data: object) -> bool:
    return isinstance(data, dict) and bool({"stamp", "seal", "outcome"} & data.keys())


def from_data(data: Any, path: Path) -> Record:
    check_version(data, path)
    if not is_record(data):
        raise InputError(f"{path}: not a Jurat record")
    return build(Record, {key: value for key, value in data.items() if key not in _ABOUT}, path)


def load_record(path: str | Path) -> Record:
    """Open a saved record. One that has been edited is refused; `validate` also says whether it is stale."""
    data = read_data(Path(path))
    record = from_data(data, Path(path))
    if data.get("seal") != seal_of(data):
        raise InputError(f"{path}: the record has been altered. `jurat validate` says how.")
    return record
