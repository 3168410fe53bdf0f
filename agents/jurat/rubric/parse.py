"""From one file's text, in any of the formats that load, to a `RubricFile`."""

import json
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache, lru_cache, reduce
from importlib.resources import files
from operator import getitem
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from jurat.common.errors import InputError, check_version
from jurat.common.files import build, field_path, parse_data, restore_text
from jurat.rubric import earos
from jurat.rubric.locate import is_checklist
from jurat.rubric.model import RubricFile
from jurat.rubric.rules import check_count, check_length, repeated_ids

DRAFT_KEYS = ("human_reviewed", "approval", "lacks")

_FLAGS = {"yes": True, "on": True, "true": True, "no": False, "off": False, "false": False}
_NUMBER = re.compile(r"[-+]?(\d{1,15}\.?\d{0,15}|\.\d{1,15})([eE][-+]?\d{1,2})?")


@lru_cache(maxsize=64)
def parse(text: str, path: Path) -> RubricFile:
    check_length(text, path)
    if is_checklist(path):
        from jurat.rubric import checklist  # its Markdown parser is slow to import

        return from_data(checklist.translate(text, path), path)
    data = parse_data(text, path)
    if not isinstance(data, dict):
        hint = " A table loads after `jurat rubric import`." if path.suffix.lower() in (".csv", ".tsv") else ""
        raise InputError(f"{path}: not a rubric: expected keys such as `id`, `version` and `dimensions`.{hint}")
    as_yaml = None if path.suffix.lower() == ".json" else text
    if earos.is_earos(data):
        draft = {key: data[key] for key in DRAFT_KEYS if key in data}
        return from_data(earos.translate(data, path, as_yaml) | draft, path)
    return from_data(data, path, as_yaml)


def from_data(data: dict[str, Any], path: Path, text: str | None = None) -> RubricFile:
    """Validate rubric data. `text` is the YAML that it was parsed from."""
    check_count(sum(len(_listed(each, "criteria")) for each in _listed(data, "dimensions")), path)
    check_version(data, path)
    if errors := list(_errors(data)):
        typed = data if text is None else parse_data(text, path, as_text=True)
        for error in errors:
            _mend(error, data, typed)
        if text:
            restore_text(data, text, [list(e.absolute_path) for e in errors if _wants_text_for_a_collection(e)])
        refuse((fault for error in _errors(data) for fault in _explain(error)), path)
    rubric = build(RubricFile, data, path)
    refuse(repeated_ids(rubric), path)
    return rubric


def _listed(data: object, key: str) -> list[object]:
    return value if isinstance(data, dict) and isinstance(value := data.get(key), list) else []


def refuse(found: Iterable[str], path: Path) -> None:
    if lines := [f"{path}: {fault}" for fault in found]:
        raise InputError("\n".join(lines[:10]))


@cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(json.loads(files("jurat.schemas").joinpath("rubric.schema.json").read_text("utf-8")))


def _errors(data: object) -> Iterator[ValidationError]:
    return (cause for error in _validator().iter_errors(data) for cause in _causes(error))


def _causes(error: ValidationError) -> Iterator[ValidationError]:
    if not error.context:
        yield error
    # An optional field: what matters is why its first form failed, not that it isn't null.
    for cause in error.context or ():
        if cause.relative_schema_path[0] == 0:
            yield from _causes(cause)


def _wants_text_for_a_collection(error: ValidationError) -> bool:
    return error.validator_value == "string" and isinstance(error.instance, dict | list)


def _mend(error: ValidationError, data: Any, typed: Any) -> None:
    """YAML guesses a value's type from its looks. The schema knows it: `id: 1.10` is text, and `na: yes` is true."""
    if error.validator != "type" or not error.absolute_path:
        return
    *parents, key = error.absolute_path
    holder, value = reduce(getitem, parents, data), reduce(getitem, error.absolute_path, typed)
    if not isinstance(value, str | int | float):
        return
    wanted, word = error.validator_value, str(value).strip()
    if wanted == "string":
        holder[key] = word
    elif wanted == "array":
        holder[key] = [word]
    elif wanted == "boolean" and word.lower() in _FLAGS:
        holder[key] = _FLAGS[word.lower()]
    elif wanted in ("number", "integer") and _NUMBER.fullmatch(word):
        holder[key] = int(number) if (number := float(word)).is_integer() else number


def _explain(error: ValidationError) -> Iterator[str]:
    field = field_path(error.absolute_path)
    if error.validator == "additionalProperties" and isinstance(error.schema, dict):
        known = error.schema["properties"]
        for key in (key for key in error.instance if key not in known):  # type: ignore[union-attr]
            close = get_close_matches(str(key).lower(), known, n=1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            yield f"{field_path([*error.absolute_path, str(key)])}: unknown key{hint}"
    elif field == "version":
        yield "version: must have three parts, like 1.0.0"
    elif error.instance is None:
        yield f"{field}: has no value. Give it one, or remove it."
    else:
        yield ": ".join(filter(None, [field, error.message[:200]]))
