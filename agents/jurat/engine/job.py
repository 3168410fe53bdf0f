"""A job is one review, ready to run. Building it finds every fault in the input before any call."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar, cast

from jurat.artifact.declarations import declare, read_manifest
from jurat.artifact.inputs import name_of
from jurat.artifact.model import Artifact, Inline, Inputs
from jurat.artifact.under_review import read_under_review, with_whole_files
from jurat.common.base import several
from jurat.common.config import load_config
from jurat.common.errors import InputError, MissingInput
from jurat.common.files import blob_hash, read_bytes
from jurat.engine.calibrated import ChosenCalibration, choose_fit
from jurat.engine.context import Context, inline_names, read_context
from jurat.engine.options import Options, serving_paths
from jurat.engine.panel import Panel, check_writes, choose_panel
from jurat.engine.passes.case import Case
from jurat.engine.precedents.attaching import PrecedentChooser, PrecedentsUsed
from jurat.engine.subject import describe
from jurat.record.model import FileStamp, Given, RowStamp, RubricStamp, Subject
from jurat.rubric.compose import select
from jurat.rubric.load import load_rubric, rubrics_in
from jurat.rubric.locate import built_ins, suggest
from jurat.rubric.model import Rubric
from jurat.verdict.findings import Role

T = TypeVar("T")
MOST_KEPT = 500
"""Each row of a data set may bring a rubric of its own."""


@dataclass(frozen=True)
class Job:
    case: Case
    panel: Panel
    subject: Subject
    inputs: tuple[str, ...]
    """The paths, folders and globs as given."""
    files: tuple[FileStamp, ...]
    rubric: RubricStamp
    rubric_was_suggested: bool
    given: Given = field(default_factory=Given)
    fit: ChosenCalibration | None = None
    row: RowStamp | None = None
    precedents: PrecedentsUsed | None = None

    def passes(self) -> tuple[Role, ...]:
        """The judges need no others in a quick review, nor where code counts every criterion."""
        if self.case.quick or not self.case.rubric.judged.criteria:
            return ("judge",)
        check_writes(self.panel.extractor)
        return ("extractor", "judge", "challenger")

    def case_for_models(self) -> Case:
        """Counted criteria are scored by code, so the three passes never see them."""
        blind, rereaders = not self.panel.extractor.takes_images, self.panel.rereaders
        return replace(self.case, rubric=self.case.rubric.judged, extractor_is_blind=blind, rereaders=rereaders)

    def with_case(self, **changes: Any) -> "Job":
        return replace(self, case=replace(self.case, **changes))


def make_job(inputs: Inputs, options: Options) -> Job:
    return JobBuilder().build(inputs, options)


class JobBuilder:
    """Loads the settings, rubrics, panels and calibrations that jobs share only once. Keep one for a single run."""

    def __init__(self) -> None:
        self.config = load_config()
        self._precedents = PrecedentChooser(self.config)
        self._loaded: dict[Hashable, Any] = {}

    def build(self, inputs: Inputs, options: Options) -> Job:
        items = several(inputs)
        diff = options.get("diff")
        artifact, items = read_under_review(items, diff, serving_paths(options) if diff else ())
        context = read_context(options.get("input"), options.get("context"), options.get("reference"))
        subject = describe(artifact, options)
        rubric, rubric_stamp = self._rubric(options, subject, context)
        artifact, authors = self._authors(artifact, items, rubric, options)
        panel = self._panel(authors, rubric, options)
        calibration = os.fspath(options.get("calibration") or "") or None
        fit = self._once(
            (calibration, rubric.hash, *(member.name for member in panel.members)),
            lambda: choose_fit(calibration, self.config, rubric, panel),
        )
        quick = bool(options.get("quick"))
        sources = with_whole_files(context.sources, artifact)
        case = Case(rubric, artifact, sources, input=context.input, reference=context.reference, quick=quick)
        case, precedents = self._precedents.attach(case, options.get("precedents"), options.get("out"))
        if fit:
            fit.check_settings(quick=quick, precedents=precedents is not None)
        return Job(
            case,
            panel,
            subject.model_copy(update={"authors": authors}),
            inputs=tuple(name_of(Path(item)) for item in items if not isinstance(item, Inline)),
            files=tuple(_files(artifact, context, inline_names(items), options.get("sources"))),
            rubric=rubric_stamp,
            rubric_was_suggested=not (options.get("rubric") or self.config.rubric),
            given=Given(
                author=_names(several(options.get("author"))),
                id=options.get("id"),
                title=options.get("title"),
                owner=options.get("owner"),
                type=options.get("type"),
                diff=artifact.change,
                no_sources=context.sources is not None and not context.sources.passages,
                calibration=calibration and name_of(Path(calibration)),
            ),
            fit=fit,
            precedents=precedents,
        )

    def _rubric(self, options: Options, subject: Subject, context: Context) -> tuple[Rubric, RubricStamp]:
        named = options.get("rubric") or self.config.rubric or (subject.type and suggest(subject.type))
        if not named:
            kind = f"No built-in rubric is for the type {subject.type!r}" if subject.type else "No rubric is given"
            raise MissingInput("rubric", f"{kind}. Name one with --rubric: a file, or one of {', '.join(built_ins())}.")
        overlays = [*(() if options.get("rubric") else self.config.overlays), *several(options.get("overlays"))]
        only, skip = tuple(several(options.get("only"))), tuple(several(options.get("skip")))
        rubrics = rubrics_in(named)
        key = (tuple(each.hash if isinstance(each, Rubric) else each for each in rubrics), *overlays)
        whole = self._once(key, lambda: load_rubric(rubrics, overlays))
        rubric = self._once((key, only, skip), lambda: select(whole, only, skip))
        if not context.reference and (unanswerable := _needing_a_reference(rubric)):
            skip = (*skip, *unanswerable)
            rubric = self._once((key, only, skip), lambda: select(whole, only, skip))
        if rubric.needs_context and not context.sources:
            raise InputError(f"{rubric.id} needs {rubric.needs_context}. Give it with --context FILE.")
        if options.get("quick") and rubric.pass_needs_every_judge:
            raise InputError(f"{rubric.id} has a veto or high stakes, so it needs the full review. Leave out --quick.")
        files = [each for each in rubrics if not isinstance(each, Rubric)]
        sources = tuple(map(_as_named, (*files, *overlays))) if files == rubrics else ()
        stamp = RubricStamp(
            id=rubric.id, version=rubric.version, hash=rubric.hash, sources=sources, only=only, skip=skip
        )
        return rubric, stamp

    def _authors(
        self, artifact: Artifact, items: list[Any], rubric: Rubric, options: Options
    ) -> tuple[Artifact, tuple[str, ...]]:
        """The artifact with each file's tier and subject, and everyone who is declared anywhere to have written it."""
        sources = options.get("sources")
        manifest = read_manifest(Path(sources), artifact) if sources else {}
        general = _names([*several(options.get("author")), *self.config.author])
        artifact = declare(artifact, rubric, manifest, items, general)
        of_files = [author for source in artifact.sources for author in source.authors]
        authors = _names([*general, *of_files, *(declared.author for declared in manifest.values())])
        if not authors:
            raise MissingInput(
                "author",
                "The author is not declared, and the model that wrote an artifact must not judge it. "
                "Give --author MODEL or --author human, or `author_model` in the front matter, "
                "or `author` in jurat.toml.",
            )
        return artifact, authors

    def _panel(self, authors: tuple[str, ...], rubric: Rubric, options: Options) -> Panel:
        seats: dict[str, Any] = {name: options.get(name) for name in ("extractor", "challenger", "base_url")}
        seats |= {"judges": tuple(several(options.get("judges"))), "quick": bool(options.get("quick"))}
        seats["min_judges"] = rubric.min_judges
        return self._once((authors, *seats.values()), lambda: choose_panel(self.config, authors, **seats))

    def _once(self, key: Hashable, load: Callable[[], T]) -> T:
        loaded = self._loaded
        if key not in loaded:
            if len(loaded) >= MOST_KEPT:
                self._loaded = loaded = {}
            loaded.setdefault(key, load())  # of two threads' results, both use the first
        return cast(T, loaded[key])


def _as_named(rubric: str | Path) -> str:
    return rubric if isinstance(rubric, str) else Path(rubric).as_posix()


def _needing_a_reference(rubric: Rubric) -> list[str]:
    """The criteria to leave out of a review that has no reference. One that can't be left out makes it bad input."""
    needing = [criterion for criterion in rubric.criteria.values() if criterion.uses_reference]
    all_needed = len(needing) == len(rubric.criteria) or rubric.aggregation == "sum"
    for criterion in needing:
        if all_needed or not rubric.offers_na(criterion) or (criterion.gate and criterion.gate.severity != "advisory"):
            raise InputError(
                f"{rubric.id} judges {criterion.id} against a reference answer. Give it with --reference FILE."
            )
    return [criterion.id for criterion in needing]


def _names(lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.strip() for names in lists for name in names.split(",") if name.strip()))


def _files(artifact: Artifact, context: Context, inline: set[str], manifest: str | Path | None) -> Iterator[FileStamp]:
    for source in artifact.sources:
        yield FileStamp(
            name=source.name,
            role="artifact",
            blob=source.blob,
            inline=bool(inline) if source.in_change else source.name in inline,
            in_change=source.in_change,
            version=source.metadata.get("version"),
            tier=source.tier,
            subject=source.subject,
        )
    yield from (FileStamp(name=name, role="image", blob=blob) for name, blob in artifact.attachments.items())
    yield from context.stamps
    if manifest:
        yield FileStamp(name=name_of(Path(manifest)), role="manifest", blob=blob_hash(read_bytes(Path(manifest))))
