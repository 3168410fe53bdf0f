"""From a fixture to the intake of its review, with a panel that a replay can seat anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from jurat.artifact.model import Inline
from jurat.config import (
    FILE_NAME,
    Config,
    EndpointSettings,
    ModelSettings,
    PanelSettings,
    load_config,
    project_folders,
    read_config,
)
from jurat.errors import InputError, MissingInput
from jurat.fitting import NONE
from jurat.intake import Intake, Options, take_in
from jurat.panel import EMBEDDED, Panel, choose_panel
from jurat.providers.prices import context_size
from jurat.providers.targets import Target, resolve
from jurat.rubric.compose import select
from jurat.rubric.load import load_rubric
from jurat.suite.discovery import RECORDING, is_fixture
from jurat.suite.fixture import Fixture
from jurat.suite.recording import Output, Recording

Mode = Literal["replay", "record", "record-stale", "live"]


@dataclass(frozen=True)
class Settings:
    """What the command line or pytest adds to every fixture."""

    mode: Mode = "replay"
    repeats: int | None = None
    judges: Sequence[str] = ()
    extractor: str | None = None
    challenger: str | None = None
    base_url: str | None = None


class Preparation:
    """Given a recording, it prepares a replay of it."""

    def __init__(self, fixture: Fixture, settings: Settings, recording: Recording | None = None) -> None:
        self.fixture, self._settings, self._recording = fixture, settings, recording
        spec = fixture.spec
        self._rubric, self._overlays = fixture.rubric(spec.rubric), [*map(fixture.rubric, spec.overlays)]
        self.rubric = select(load_rubric(self._rubric, self._overlays), spec.only, spec.skip)
        spec.expect.check_against(self.rubric)
        self._declared = (*spec.author, *([spec.subject.model] if spec.subject and spec.subject.model else []))
        others = settings if settings.judges else spec  # naming judges replaces the whole panel, as in `review`
        self._named = PanelSettings(
            judges=tuple(settings.judges or spec.judges),
            extractor=settings.extractor or others.extractor,
            challenger=settings.challenger or others.challenger,
        )

    @cached_property
    def _project(self) -> Config:
        """The `jurat.toml` nearest to the fixture, else the working folder's."""
        files = (folder / FILE_NAME for folder in project_folders(self.fixture.folder))
        nearest = next((file for file in files if file.is_file()), None)
        config = read_config(nearest) if nearest else load_config()
        if not (address := self._settings.base_url or self.fixture.spec.base_url):
            return config
        compat = (config.endpoint("compat") or EndpointSettings()).model_copy(update={"base_url": address})
        others = {name: endpoint for name, endpoint in config.endpoints.items() if name.lower() != "compat"}
        return config.model_copy(update={"endpoints": others | {"compat": compat}})

    def subject_target(self, name: str) -> Target:
        return resolve(name, self._project)

    def panel(self, authors: Sequence[str] = ()) -> Panel:
        recording, named = self._recording, self._named
        if recording and named.judges:
            # Nothing is called, so all that counts is what the fixture and its files say.
            ambient = set(load_config().author) - set(self._declared)
            authors = [author for author in authors if author not in ambient]
            config = Config(models=recording.models)
        else:
            authors, config = [*authors, *self._project.author], self._project
        if recording:
            config = _for_replay(config, recording, named)
        panel = choose_panel(
            config,
            tuple(dict.fromkeys([*self._declared, *authors])),
            min_judges=self.rubric.min_judges,
            judges=named.judges,
            extractor=named.extractor,
            challenger=named.challenger,
        )
        if EMBEDDED in panel.members and self.rubric.cache == "never":
            raise InputError(f"{self.rubric.id} says `cache: never`, so the embedded models can't be recorded for it")
        return panel

    def intake(self, output: Output | None) -> Intake:
        fixture, spec = self.fixture, self.fixture.spec
        documents, context = fixture.documents(spec.artifact), fixture.documents(spec.context)
        if output and spec.subject:
            documents = [Inline(output.text, f"output.{spec.subject.format}")]
        if fixture.input.strip():
            context.insert(0, Inline(fixture.input, "input.txt"))
        reported = [output.reported] if output and output.reported else []
        options = Options(
            rubric=self._rubric,
            overlays=self._overlays,
            only=spec.only,
            skip=spec.skip,
            sources=fixture.path(spec.sources[0]) if spec.sources else None,
            author=[*self._declared, *reported] or self._project.author,
            context=context,
            judges=[EMBEDDED.name],  # a placeholder that needs no settings: the real panel is seated below
            id=spec.id,
            title=spec.title,
            owner=spec.owner,
            type=spec.type,
            risk=spec.risk,
            calibration=NONE,
        )
        try:
            intake = take_in(documents, options)
        except MissingInput:
            raise InputError("the author is not declared. Add `author: MODEL` or `author: human`.") from None
        for file in intake.files:
            if not file.inline and (file.name.endswith(RECORDING) or is_fixture(Path(file.name), among_fixtures=False)):
                raise InputError(f"judges would read {file.name}, a fixture or recording. Name the files one by one.")
        return replace(intake, panel=self.panel(intake.subject.authors))


def _for_replay(config: Config, recording: Recording, named: PanelSettings) -> Config:
    """With no address or key to be had, any provider's name will do. A panel named nowhere is the recorded one."""
    panel = config.panel if config.panel.judges else recording.panel
    names = [name for p in (named, panel) for name in (*p.judges, p.extractor, p.challenger) if name]
    models = dict(recording.models)
    for name, recorded in recording.models.items() if config.panel.judges else ():
        models[name] = config.model(name).model_copy(update={"context": config.model(name).context or recorded.context})
    endpoints = {name.partition("/")[0].strip().lower(): EndpointSettings() for name in names}
    return config.model_copy(update={"panel": panel, "endpoints": endpoints, "models": models})


def seating(panel: Panel) -> tuple[PanelSettings, dict[str, ModelSettings]]:
    """A panel as a recording states it."""
    names = tuple(judge.name for judge in panel.judges)
    return PanelSettings(judges=names, extractor=panel.extractor.name, challenger=panel.challenger.name), {
        member.name: member.settings.model_copy(update={"price": None, "context": context_size(member)})
        for member in sorted(panel.members, key=lambda member: member.name)
        if member != EMBEDDED
    }
