"""A record as JSON or YAML, sealed with a hash of its content.

Anyone can recompute a seal, but only a holder of the key can sign one.
"""

import hmac
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pydantic_core

from jurat.common.base import Json, digest
from jurat.common.errors import InputError, check_version
from jurat.common.files import build, read_data
from jurat.record.model import Record

KEY_VARIABLE = "JURAT_SIGNING_KEY"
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


def signing_key() -> bytes | None:
    key = os.environ.get(KEY_VARIABLE)
    if key is not None and not key.strip():  # how CI passes a secret that is misspelt or withheld
        raise InputError(f"{KEY_VARIABLE} is set but empty. Give it the key, or unset it to work without signatures.")
    return None if key is None else os.fsencode(key.strip())


def sign(seal: str) -> dict[str, str]:
    """The field that signs this seal, or nothing if there is no key."""
    key = signing_key()
    if key is None:
        return {}
    return {"signature": "hmac-sha256:" + hmac.new(key, f"jurat record {seal}".encode(), "sha256").hexdigest()}


def signature_fault(data: Mapping[str, object], seal: str) -> str | None:
    """Why a holder of the key can't trust a record whose content has this seal."""
    if not (expected := sign(seal)):
        return None
    if "signature" not in data:
        return f"it is not signed, and {KEY_VARIABLE} is set"
    if not hmac.compare_digest(ascii(data["signature"]), ascii(expected["signature"])):
        return f"its signature does not match: it was edited, or signed with a key other than {KEY_VARIABLE}"
    return None


def signature_notes(data: Mapping[str, object]) -> tuple[str, ...]:
    """What to say of a record that has no `signature_fault`."""
    if "signature" not in data:
        return ()
    return (
        ("its signature matches",) if signing_key() else (f"its signature was not checked: {KEY_VARIABLE} is not set",)
    )
