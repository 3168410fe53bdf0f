"""Mechanical checks: what a rubric can ask of an artifact with no model."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, JsonValue, field_validator, model_validator

from jurat.common.base import Model
from jurat.rubric.rows import Where


def _compiles(pattern: str) -> str:
    import regex

    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"not a valid regular expression: {error}") from None
    return pattern


Pattern = Annotated[str, AfterValidator(_compiles)]
Name = Annotated[str, Field(pattern=r"[^\W_]")]
"""A heading or a column. Letter case, punctuation and a heading's number don't matter."""


class TableRule(Model):
    """There is a table under this heading, and every table there is like this."""

    under: Name
    columns: tuple[Name, ...] = ()
    where: Where = Field(default_factory=dict)
    """The rows to which `min_rows`, `filled` and `values` apply."""
    min_rows: Annotated[int, Field(ge=0)] = 1
    filled: tuple[Name, ...] = ()
    """The columns in which no cell may be blank."""
    values: Where = Field(default_factory=dict)
    """For each column, the values that it allows."""


class Patterns(Model):
    under: tuple[Name, ...] = ()
    """Each of these sections is checked by itself. With none, the whole artifact is."""
    required: tuple[Pattern, ...] = ()
    forbidden: tuple[Pattern, ...] = ()

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.required or self.forbidden):
            raise ValueError("needs `required` or `forbidden`")
        return self


class References(Model):
    """A column whose cells list ids, each of which must be defined."""

    under: Name
    column: Name
    where: Where = Field(default_factory=dict)
    """The rows whose references count."""
    required_for: Where | None = None
    """The defining rows that must be referred to from here. `{}` is all of them."""


class Ids(Model):
    """The rows under this heading each have an id of their own."""

    under: Name
    column: Name = "ID"
    format: Pattern | None = None
    references: tuple[References, ...] = ()
    mentions: bool = False
    """Every word of the artifact that has the format must be one of the ids."""

    @model_validator(mode="after")
    def _can_find_mentions(self) -> Self:
        if self.mentions and not self.format:
            raise ValueError("`mentions` needs a `format`")
        return self


class Check(Model):
    """It passes only if all that it asks for holds."""

    id: str
    description: str = ""
    blocking: bool = True
    """A blocking check that does not pass ends the review before any model call."""
    files: str = "*"
    """The check looks only at the files whose names match this glob."""
    headings: tuple[Name, ...] = ()
    """Each of these headings must be present."""
    front_matter: dict[Name, Pattern] = Field(default_factory=dict)
    """The keys that each file must state, and the form of each value. An empty form allows any."""
    tables: tuple[TableRule, ...] = ()
    patterns: tuple[Patterns, ...] = ()
    ids: tuple[Ids, ...] = ()
    links: bool = False
    """Every link to a local file or an anchor must lead somewhere."""
    json_schema: dict[str, JsonValue] = Field(default_factory=dict)
    """For each YAML or JSON file, and for the front matter of any other."""
    custom: tuple[Name, ...] = ()
    """Functions that were added with `jurat.add_check`, or installed. None may find a fault in any file."""

    @field_validator("json_schema")
    @classmethod
    def _is_a_schema(cls, schema: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if schema:
            from jsonschema import Draft202012Validator, SchemaError, validators

            draft = {"$schema": str(schema.get("$schema", ""))}
            try:
                validators.validator_for(draft, default=Draft202012Validator).check_schema(schema)
            except SchemaError as error:
                raise ValueError(f"not a valid JSON Schema: {error.json_path}: {error.message}") from None
        return schema

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not any(value for name, value in self if name not in ("id", "description", "blocking", "files")):
            raise ValueError("the check asks for nothing")
        return self
