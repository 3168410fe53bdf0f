"""The fixture format: what to review, how, and what is expected."""

import glob
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from jurat.artifact.inputs import name_of
from jurat.artifact.metadata import front_matter
from jurat.artifact.model import Inline
from jurat.base import Model
from jurat.errors import InputError, check_version
from jurat.files import build, parse_yaml, read_text
from jurat.rubric.locate import built_ins
from jurat.suite.discovery import MARKDOWN, recording_of
from jurat.suite.expectation import Expectation, Words
from jurat.verdict.findings import Risk

MAX_REPEATS = 100


def _listed(value: object) -> list[object]:
    items = list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
    return [item.as_posix() if isinstance(item, Path) else item for item in items]


Paths = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Documents = Annotated[tuple[str | Inline, ...], BeforeValidator(_listed)]
"""Files, folders and globs, or `{text: ..., name: ...}`."""
Label = Annotated[str | None, BeforeValidator(lambda value: str(value) if isinstance(value, int) else value)]


class SubjectUnderTest(Model):
    """What turns the input into the artifact."""

    command: Annotated[
        tuple[str, ...], BeforeValidator(lambda v: shlex.split(v) if isinstance(v, str) else [*map(str, _listed(v))])
    ] = ()
    """Reads the input on standard input and prints the artifact. No shell is involved."""
    python: Annotated[str, Field(pattern=r"^.+:[\w.]+$")] | None = None
    """`module:function` or `file.py:function`, from text to text."""
    model: str | None = None
    system: str = ""
    """A model's system prompt."""
    system_file: str | None = None
    recorded: bool = False
    """Replay a command's or function's output instead of running it. A model's always is replayed."""
    format: Annotated[str, Field(pattern=r"^[A-Za-z0-9]{1,10}$")] = "md"
    """The suffix of a file that would hold the output."""
    timeout: Annotated[float, Field(gt=0)] = 300
    """Seconds, for a command or a function."""

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if sum(map(bool, (self.command, self.python, self.model))) != 1:
            raise ValueError("give exactly one of command, python and model")
        if sum(map(bool, (self.system, self.system_file))) > bool(self.model):
            raise ValueError("only a model takes system or system_file, and only one of them")
        return self


class FixtureFile(Model):
    format_version: Literal[1] = 1
    description: str = ""
    rubric: Annotated[str, BeforeValidator(lambda value: value.as_posix() if isinstance(value, Path) else value)]
    expect: Expectation
    artifact: Documents = ()
    subject: SubjectUnderTest | None = None
    input: Label = None
    """What the subject is given. Judges read it as context."""
    input_file: str | None = None
    context: Documents = ()
    sources: Annotated[Paths, Field(max_length=1)] = ()
    overlays: Paths = ()
    only: Words = ()
    skip: Words = ()
    author: Words = ()
    judges: Words = ()
    extractor: str | None = None
    challenger: str | None = None
    base_url: str | None = None
    id: Label = None
    title: Label = None
    owner: Label = None
    type: Label = None
    risk: Risk | None = None
    repeats: Annotated[int, Field(ge=1, le=MAX_REPEATS)] = 1

    @model_validator(mode="after")
    def _has_one_artifact(self) -> Self:
        if bool(self.artifact) == bool(self.subject):
            raise ValueError("give either `artifact`, or `subject` with its `input`")
        if self.input is not None and self.input_file:
            raise ValueError("give `input` or `input_file`, not both")
        if self.subject and self.subject.model and not (self.input or self.input_file):
            raise ValueError("a subject model needs `input` or `input_file`")
        return self


@dataclass(frozen=True)
class Fixture:
    name: str
    spec: FixtureFile
    folder: Path
    """Where its paths start."""
    recording: Path

    def path(self, given: str) -> Path:
        return self.folder / given.replace("\\", "/")

    def documents(self, given: tuple[str | Inline, ...]) -> list[str | Path | Inline]:
        def located(item: str) -> str | Path:
            if os.path.exists(self.path(item)) or not glob.has_magic(item):  # noqa: PTH110 (Path's can raise)
                return self.path(item)
            return Path(glob.escape(str(self.folder)), item)  # the folder's own name is no pattern

        return [item if isinstance(item, Inline) else located(item) for item in given]

    def rubric(self, given: str) -> str | Path:
        """A built-in name as it is, and a file by its name from the working folder, which is how records state it."""
        is_name = given.strip().lower() in built_ins()
        return given if is_name else Path(name_of(self.path(given)))

    @property
    def input(self) -> str:
        return read_text(self.path(self.spec.input_file)) if self.spec.input_file else self.spec.input or ""


def load_fixture(path: Path) -> Fixture:
    text, name = read_text(path), name_of(path)
    body = ""
    if path.suffix.lower() in MARKDOWN:
        _, start = front_matter(text, name)
        if not start:
            raise InputError(f"{name}: a Markdown fixture starts with YAML front matter between two lines of ---")
        # Blank lines stand in for the front matter, so that evidence keeps its line numbers in this file.
        text, body = text[:start].rstrip().rpartition("\n")[0], "\n" * text.count("\n", 0, start) + text[start:]
    data = parse_yaml(text, name, as_text=True)  # so that the id or argument 1.10 is not 1.1
    if not isinstance(data, dict):
        raise InputError(f"{name}: not a fixture: expected keys such as `rubric`, `artifact` and `expect`")
    check_version(data, name)
    data = _tidied(data, FixtureFile, f"{name}: ")
    if body.strip() and "artifact" not in data:
        if "subject" not in data:
            data["artifact"] = Inline(body, name)
        elif not data.keys() & {"input", "input_file"}:
            data["input"] = body.strip()
    return Fixture(name, parse_fixture(data, name), path.parent, recording_of(path))


def parse_fixture(data: Mapping[str, Any], name: str) -> FixtureFile:
    tidy = _tidied(data, FixtureFile, f"{name}: ")
    check_version({"format_version": tidy.pop("format_version", 1)}, name)  # which YAML gave as text
    if isinstance(tidy.get("expect"), str):
        tidy["expect"] = {"outcome": tidy["expect"]}
    for key, model in (("expect", Expectation), ("subject", SubjectUnderTest)):
        if isinstance(tidy.get(key), dict):
            tidy[key] = _tidied(tidy[key], model, f"{name}: {key}.")
    return build(FixtureFile, tidy, name)


def _tidied(data: Mapping[Any, Any], model: type[Model], place: str) -> dict[str, Any]:
    """Keys in any letter case and with any separator. One that is unknown, or left blank in `expect`, is refused."""
    tidy: dict[str, Any] = {}
    for given, value in data.items():
        key = "_".join(str(given).lower().replace("-", " ").split())
        if key not in model.model_fields:
            close = get_close_matches(key, model.model_fields, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(model.model_fields)}"
            raise InputError(f"{place}{given}: unknown key; {hint}")
        if key in tidy or (value is None and model is Expectation):
            raise InputError(f"{place}{given}: {'is given twice' if key in tidy else 'is blank'}")
        tidy[key] = value
    return {key: value for key, value in tidy.items() if value is not None}
