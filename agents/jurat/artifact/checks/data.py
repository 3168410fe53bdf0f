"""Checks of what a file holds as data: its front matter, or all of a YAML or JSON file."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from jurat.artifact.checks.base import Fault, Matcher, quoted
from jurat.artifact.document import label
from jurat.artifact.metadata import fenced_opening, front_matter
from jurat.artifact.model import Source
from jurat.artifact.readers.formats import markup_of
from jurat.common.errors import InputError
from jurat.common.files import field_path, parse_data, parse_yaml
from jurat.rubric.rows import fold

_NO_DATA = object()


def _data(source: Source) -> object:
    """Raises `InputError` if it is there and can't be parsed."""
    text, name, markup = source.text, source.name, markup_of(source.name)
    if markup in ("json", "yaml"):
        return parse_data(text, Path(name))
    fenced = fenced_opening(text) if markup in ("markdown", "plain", "html") else None
    if not fenced or not front_matter(text, name)[1]:
        return _NO_DATA
    inside = fenced.text.removesuffix("\n")
    if not fenced.is_toml:
        return parse_yaml(inside, name)
    try:
        return json.loads(json.dumps(tomllib.loads(inside), default=str))  # JSON has no dates
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: can't be parsed: {error}") from None


def check_front_matter(wanted: Mapping[str, str], source: Source, matcher: Matcher) -> Iterator[Fault]:
    _data(source)  # a reader overlooks front matter that it can't parse, and a check must not
    stated = {fold(key): value for key, value in reversed(source.fields)}
    for key, pattern in wanted.items():
        value = stated.get(fold(key))
        items = value if isinstance(value, list) else [value]
        texts = [str(i).lower() if isinstance(i, bool) else str(i).strip() for i in items if i not in (None, {}, [])]
        if not any(texts):
            yield Fault(f"{source.name}: the front matter has no {key!r}")
        elif wrong := [text for text in texts if pattern and not matcher.fits(pattern, text)]:
            yield Fault(f"{source.name}: the {key} {quoted(wrong[0])} does not have the form `{pattern}`")


def check_schema(schema: Mapping[str, Any], source: Source, matcher: Matcher) -> Iterator[Fault]:
    from referencing.exceptions import Unresolvable

    if (data := _data(source)) is _NO_DATA:
        yield Fault(f"{source.name}: no front matter, and it is not a YAML or JSON file")
        return
    try:
        for error in _validator(schema, matcher).iter_errors(data):
            yield Fault(f"{source.name}, {field_path(error.absolute_path) or 'the top level'}: {_message(error)}")
    except Unresolvable as error:
        yield Fault(f"the schema's $ref {quoted(error.ref)} is not within it, and nothing is fetched", unverified=True)
    except (RecursionError, TypeError, OverflowError) as error:
        yield Fault(f"{source.name}: the schema can't be applied to it: {label(str(error))}", unverified=True)


def _message(error: Any) -> str:
    """The value comes first in it, and may be the whole file."""
    value = repr(error.instance)
    return label(error.message.replace(value, value[:40] + "…") if len(value) > 40 else error.message)


def _validator(schema: Mapping[str, Any], matcher: Matcher) -> Any:
    """One that fetches nothing, and whose patterns keep to the time limit."""
    from jsonschema import Draft202012Validator, ValidationError, validators
    from referencing import Registry

    base = validators.validator_for(schema, default=Draft202012Validator)

    def pattern(validator: Any, form: str, value: Any, _: Any) -> Iterator[ValidationError]:
        if isinstance(value, str) and not matcher.search(form, value):
            yield ValidationError(f"{value!r} does not match {form!r}")

    def by_pattern(validator: Any, forms: dict[str, Any], value: Any, _: Any) -> Iterator[ValidationError]:
        for key in value if isinstance(value, dict) else ():
            for form, inner in forms.items():
                if matcher.search(form, key):
                    yield from validator.descend(value[key], inner, path=key, schema_path=form)

    def others(validator: Any, inner: Any, value: Any, outer: dict[str, Any]) -> Iterator[ValidationError]:
        if isinstance(value, dict):
            forms = outer.get("patternProperties", ())
            left = {key: item for key, item in value.items() if not any(matcher.search(form, key) for form in forms)}
            named = {"properties": outer.get("properties", {})}
            yield from base.VALIDATORS["additionalProperties"](validator, inner, left, named)

    keywords = {"pattern": pattern, "patternProperties": by_pattern, "additionalProperties": others}
    # With `$schema` left in, a `$ref` to the root would switch back to the library's own keywords.
    own = {key: value for key, value in schema.items() if key != "$schema"}
    return validators.extend(base, keywords)(own, registry=Registry())  # type: ignore[no-untyped-call]
