"""`jurat.toml`: a project's author, rubric, panel and model settings."""

import os
import re
import tomllib
from pathlib import Path
from string import Template
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from jurat.common.base import Model
from jurat.common.errors import InputError, check_version
from jurat.common.files import STATE_FOLDER, build, pasting_hint, read_text

FILE_NAME = "jurat.toml"
REVIEWS = Path(STATE_FOLDER, "reviews")
SUMMARIES = "batches"
"""Within a folder of records."""
SETTINGS_FROM = "JURAT_SETTINGS_FROM"
"""The variable that names a folder to take `jurat.toml` from, in place of the working folder."""

Names = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
ReplyFormat = Literal["schema", "json", "prompt"]
"""How a model is asked for JSON: by a strict schema, by JSON mode, or by the prompt alone."""


class Price(Model):
    """US dollars per million tokens."""

    input: Annotated[float, Field(ge=0)]
    output: Annotated[float, Field(ge=0)]
    cached_input: Annotated[float, Field(ge=0)] | None = None


class ModelSettings(Model):
    model: str | None = None
    """The model behind a deployment's name."""
    context: Annotated[int, Field(ge=1024)] | None = None
    max_output: Annotated[int, Field(ge=1)] | None = None
    max_questions: Annotated[int, Field(ge=1)] | None = None
    """In one request to a deciding model."""
    images: bool | None = None
    temperature: float | None = None
    effort: str | None = None
    price: Price | None = None
    reply_format: ReplyFormat | None = None
    prompt_cache: bool | None = None
    stream: bool | None = None

    def bearing_on_answers(self) -> dict[str, object]:
        """What a stored answer is kept under. A new price must not have everything asked again."""
        return self.model_dump(exclude={"price", "prompt_cache", "stream"}, exclude_defaults=True)


class EndpointSettings(Model):
    base_url: str | None = None
    api_key_env: Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")] | None = None
    """The name of the environment variable that holds the key."""
    concurrency: Annotated[int, Field(ge=1)] = 16
    timeout: Annotated[float, Field(gt=0)] = 600
    """Seconds for one attempt."""
    headers: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], str] = Field(default_factory=dict)
    """Sent with every request. `${NAME}` stands for an environment variable."""
    _file: str = PrivateAttr("")
    _trusted_urls: tuple[str | None, ...] = PrivateAttr(())

    @property
    def file(self) -> str:
        """Where these settings were read from, unless the user is known to have chosen them."""
        return "" if self.base_url in self._trusted_urls else self._file  # a fixture may have put in its own address

    @property
    def header_variables(self) -> list[str]:
        return [name for value in self.headers.values() for name in Template(value).get_identifiers()]


class PanelSettings(Model):
    judges: Names = ()
    extractor: str | None = None
    challenger: str | None = None


class Config(Model):
    format_version: Literal[1] = 1
    author: Names = ()
    rubric: str | None = None
    overlays: Names = ()
    calibration: str | None = None
    """A file saved by `jurat calibrate`, for the reviews with its rubric."""
    precedents: Names = ()
    """Files or folders with people's verdicts, for the reviews with `rubric`, or for all if none is set."""
    precedent_tokens: Annotated[int, Field(ge=200)] = 12_000
    """Roughly how much of a request the precedents may take."""
    panel: PanelSettings = PanelSettings()
    endpoints: dict[str, EndpointSettings] = Field(default_factory=dict)
    models: dict[str, ModelSettings] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        for table in (self.endpoints, self.models):
            if len({name.lower() for name in table}) < len(table):
                raise ValueError("two endpoints or two models differ only in letter case")
        return self

    def endpoint(self, name: str) -> EndpointSettings | None:
        return next((value for key, value in self.endpoints.items() if key.lower() == name.lower()), None)

    def model(self, name: str) -> ModelSettings:
        return next((value for key, value in self.models.items() if key.lower() == name.lower()), ModelSettings())


def project_folders(folder: Path) -> list[Path]:
    """A folder, and those above it within the same git repository."""
    folders = [folder.resolve(), *folder.resolve().parents]
    return folders[: next((index for index, above in enumerate(folders) if (above / ".git").exists()), 0) + 1]


def load_config(near: Path | None = None) -> Config:
    """The `jurat.toml` nearest to this folder, else to the working folder, within the same git repository."""
    if near and (found := _nearest(near)):
        return read_config(found)
    if given := os.environ.get(SETTINGS_FROM):
        return read_config(found, trusted=True) if (found := _nearest(Path(given))) else Config()
    return read_config(Path(os.path.relpath(found))) if (found := _nearest(Path.cwd())) else Config()


def _nearest(folder: Path) -> Path | None:
    return next((above / FILE_NAME for above in project_folders(folder) if (above / FILE_NAME).is_file()), None)


def read_config(path: Path, *, trusted: bool = False) -> Config:
    text = read_text(path)
    try:
        check_version(data := tomllib.loads(text), path)
        if astray := [key for key in data if key in PanelSettings.model_fields]:
            raise InputError(f"{path}: `{astray[0]}` belongs below a line [panel]")
        config = build(Config, data, path)
    except (ValueError, RecursionError) as error:
        hint = pasting_hint(text, int(line[1])) if (line := re.search(r"at line (\d+)", str(error))) else ""
        raise InputError(f"{path}: not valid TOML: {error}{hint}") from None

    for endpoint in config.endpoints.values():
        endpoint._file = str(path.parent.resolve() / path.name)
        endpoint._trusted_urls = (endpoint.base_url,) if trusted else ()

    def from_here(name: str) -> str:
        return (path.parent / name).as_posix() if os.path.isfile(path.parent / name) else name  # noqa: PTH113

    rubric = config.rubric and from_here(config.rubric)
    calibration = config.calibration and from_here(config.calibration)
    overlays = tuple(map(from_here, config.overlays))
    precedents = tuple((path.parent / name).as_posix() for name in config.precedents)
    paths = {"rubric": rubric, "overlays": overlays, "calibration": calibration, "precedents": precedents}
    return config.model_copy(update=paths)
