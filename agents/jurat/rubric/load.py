"""From a name or path to a composed, validated rubric. A bad rubric stops here, before any call."""

import json
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

from jsonschema import Draft202012Validator, ValidationError

from jurat.errors import InputError
from jurat.files import build, field_path, parse_yaml, read_text
from jurat.rubric import earos
from jurat.rubric.compose import apply_overlay, complete, inherit
from jurat.rubric.locate import locate, locate_parent
from jurat.rubric.model import Rubric, RubricFile
from jurat.rubric.rules import faults, repeated_ids


def load_rubric(rubric: str | Path, overlays: Sequence[str | Path] = ()) -> Rubric:
    """Load a built-in name or a file, with all that it inherits and these overlays."""
    path = locate(rubric)
    composed = complete(_resolve(path), path)
    if composed.kind == "overlay":
        raise InputError(f"{rubric} is an overlay. Add it to a rubric: --rubric architecture-core --overlay {rubric}")
    _refuse(faults(composed), path)
    for path in dict.fromkeys(map(locate, overlays)):
        overlay = complete(_resolve(path), path)
        if overlay.kind != "overlay":
            raise InputError(f"{path}: kind: is not `overlay`, so it can't be added to another rubric")
        composed = apply_overlay(composed, overlay, path)
        _refuse(faults(composed), path)
    return composed


def check_rubric(rubric: str | Path) -> Rubric:
    """Validate a rubric or overlay alone. What an overlay needs of a base's statuses is checked when it is applied."""
    path = locate(rubric)
    loaded = complete(_resolve(path), path)
    _refuse((fault for fault in faults(loaded) if loaded.kind != "overlay" or "status" not in fault), path)
    return loaded


def _resolve(path: Path, heirs: tuple[Path, ...] = ()) -> RubricFile:
    if path.resolve() in heirs:
        raise InputError(f"{path}: inherits: the rubric ends up inheriting itself")
    rubric = _parse(read_text(path), path)
    for reference in reversed(rubric.inherits):
        rubric = inherit(_resolve(locate_parent(reference, path), (*heirs, path.resolve())), rubric, path)
    return rubric


@lru_cache(maxsize=64)
def _parse(text: str, path: Path) -> RubricFile:
    data = parse_yaml(text, path)
    if not isinstance(data, dict):
        raise InputError(f"{path}: not a rubric: expected keys such as `id`, `version` and `dimensions`")
    if earos.is_earos(data):
        data = earos.translate(data, path)
    _refuse((fault for error in _validator().iter_errors(data) for fault in _explain(error)), path)
    rubric = build(RubricFile, data, path)
    _refuse(repeated_ids(rubric), path)
    return rubric


@cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(json.loads(files("jurat.schemas").joinpath("rubric.schema.json").read_text("utf-8")))


def _explain(error: ValidationError) -> Iterator[str]:
    field = field_path(error.absolute_path)
    if error.context:  # an optional field: what matters is why its first form failed, not that it isn't null
        for cause in error.context:
            if cause.relative_schema_path[0] == 0:
                yield from _explain(cause)
    elif error.validator == "additionalProperties" and isinstance(error.schema, dict):
        known = error.schema["properties"]
        for key in (key for key in error.instance if key not in known):  # type: ignore[union-attr]
            close = get_close_matches(str(key).lower(), known, n=1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            yield f"{field_path([*error.absolute_path, str(key)])}: unknown key{hint}"
    elif field == "version":
        yield "version: must have three parts, like 1.0.0"
    else:
        yield ": ".join(filter(None, [field, error.message[:200]]))


def _refuse(found: Iterable[str], path: Path) -> None:
    if lines := [f"{path}: {fault}" for fault in found]:
        raise InputError("\n".join(lines[:10]))
