"""Gathers a review's inputs from the options, the artifact and `jurat.toml`, finding their faults before any call."""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, TypedDict, TypeVar, cast, get_args

from jurat.artifact.declarations import declare, read_manifest
from jurat.artifact.inputs import name_of
from jurat.artifact.model import Artifact, Inline, Inputs
from jurat.artifact.read import read_artifact
from jurat.common.base import several
from jurat.common.config import load_config
from jurat.common.errors import InputError, MissingInput, check_options
from jurat.common.files import blob_hash, read_bytes
from jurat.engine.calibrated import Fit, choose_fit
from jurat.engine.context import Context, inline_names, read_context
from jurat.engine.panel import Panel, choose_panel
from jurat.engine.passes.reviewer import Case
from jurat.record.model import FileStamp, Given, Record, RubricStamp, Subject
from jurat.rubric.compose import select
from jurat.rubric.load import load_rubric
from jurat.rubric.locate import built_ins, suggest
from jurat.rubric.model import Rubric
from jurat.verdict.findings import Part, Risk

T = TypeVar("T")

_PART_OF_A_DECISION = re.compile(
    r"[\W\d]*(context|decision)(?: and problem(?: statement)?| outcome)?\W*", re.IGNORECASE
)


class Options(TypedDict, total=False):
    """The keyword arguments of `review`, named after the command's options."""

    rubric: str | Path | Rubric | None
    overlays: Sequence[str | Path]
    only: Sequence[str]
    skip: Sequence[str]
    sources: str | Path | None
    author: str | Sequence[str] | None
    input: str | Path | Inline | None
    context: Inputs | None
    reference: str | Path | Inline | None
    quick: bool
    judges: Sequence[str]
    extractor: str | None
    challenger: str | None
    base_url: str | None
    calibration: str | Path | None
    id: str | None
    title: str | None
    owner: str | None
    type: str | None
    risk: Risk | None
    out: str | Path | None
    cache: bool
    refresh: bool


@dataclass(frozen=True)
class Intake:
    case: Case
    panel: Panel
    subject: Subject
    inputs: tuple[str, ...]
    """The paths, folders and globs as given."""
    files: tuple[FileStamp, ...]
    rubric: RubricStamp
    rubric_was_suggested: bool
    given: Given = field(default_factory=Given)
    fit: Fit | None = None


class Known:
    """What many intakes share, loaded once. Keep one for a single run: it never looks at a file again."""

    def __init__(self) -> None:
        self._loaded: dict[Hashable, object] = {}

    def once(self, key: Hashable, load: Callable[[], T]) -> T:
        if key not in self._loaded:
            self._loaded.setdefault(key, load())  # of two threads' results, both use the first
        return cast(T, self._loaded[key])


def take_in(inputs: Inputs, options: Options, known: Known | None = None) -> Intake:
    check_options(options, Options.__annotations__)
    once = (known or Known()).once
    config = once("config", load_config)
    items = several(inputs)
    artifact = read_artifact(items)
    context = read_context(options.get("input"), options.get("context"), options.get("reference"))
    subject = _subject(artifact, options)

    named = options.get("rubric") or config.rubric
    reference = named or (subject.type and suggest(subject.type))
    if not reference:
        kind = f"No built-in rubric is for the type {subject.type!r}" if subject.type else "No rubric is given"
        raise MissingInput("rubric", f"{kind}. Name one with --rubric: a file, or one of {', '.join(built_ins())}.")
    overlays = [*(() if options.get("rubric") else config.overlays), *several(options.get("overlays"))]
    only, skip = tuple(several(options.get("only"))), tuple(several(options.get("skip")))
    key = reference.hash if isinstance(reference, Rubric) else reference
    whole = once((key, *overlays), lambda: load_rubric(reference, overlays))
    rubric = once((key, *overlays, only, skip), lambda: select(whole, only, skip))
    if not context.reference and (unanswerable := _needing_a_reference(rubric)):
        skip = (*skip, *unanswerable)
        rubric = once((key, *overlays, only, skip), lambda: select(whole, only, skip))
    if rubric.needs_context and not context.sources:
        raise InputError(f"{rubric.id} needs {rubric.needs_context}. Give it with --context FILE.")
    if (quick := bool(options.get("quick"))) and rubric.pass_needs_every_judge:
        raise InputError(f"{rubric.id} has a veto or high stakes, so it needs the full review. Leave out --quick.")

    sources = options.get("sources")
    manifest = read_manifest(Path(sources), artifact) if sources else {}
    general = _names([*several(options.get("author")), *config.author])
    artifact = declare(artifact, rubric, manifest, items, general)
    of_files = [*(author for s in artifact.sources for author in s.authors), *(d.author for d in manifest.values())]
    authors = _names([*general, *of_files])
    if not authors:
        raise MissingInput(
            "author",
            "The author is not declared, and the model that wrote an artifact must not judge it. "
            "Give --author MODEL or --author human, or `author_model` in the front matter, or `author` in jurat.toml.",
        )
    seats: dict[str, Any] = {name: options.get(name) for name in ("extractor", "challenger", "base_url")}
    seats |= {"judges": tuple(several(options.get("judges"))), "min_judges": rubric.min_judges}
    panel = once((authors, *seats.values()), lambda: choose_panel(config, authors, **seats))
    calibration = os.fspath(options.get("calibration") or "") or None
    fit = once((calibration, id(rubric), id(panel)), lambda: choose_fit(calibration, config, rubric, panel))
    return Intake(
        Case(rubric, artifact, context.sources, input=context.input, reference=context.reference, quick=quick),
        panel,
        subject.model_copy(update={"authors": authors}),
        tuple(name_of(Path(item)) for item in items if not isinstance(item, Inline)),
        tuple(_files(artifact, context, inline_names(items), sources)),
        RubricStamp(
            id=rubric.id,
            version=rubric.version,
            hash=rubric.hash,
            sources=() if isinstance(reference, Rubric) else tuple(map(_as_named, (reference, *overlays))),
            only=only,
            skip=skip,
        ),
        rubric_was_suggested=not named,
        given=Given(
            author=_names(several(options.get("author"))),
            id=options.get("id"),
            title=options.get("title"),
            owner=options.get("owner"),
            type=options.get("type"),
            no_sources=context.sources is not None and not context.sources.passages,
            calibration=calibration and name_of(Path(calibration)),
        ),
        fit=fit,
    )


def context_options(record: Record) -> Options:
    """The input, sources and reference of a record: their files, or its copy of what was given as text."""
    copies = {(file.part, file.name): file.text for file in record.context}

    def given(role: str, part: Part) -> Any:
        files = (file for file in record.stamp.files if file.role == role)
        return [Inline(copies[part, f.name], f.name) if f.inline and copies else Path(f.name) for f in files]

    sources = given("context", "source")
    return Options(
        input=given("input", "input"),
        context=sources if sources or record.stamp.given.no_sources else None,
        reference=given("reference", "reference"),
    )


def _as_named(rubric: str | Path) -> str:
    return rubric if isinstance(rubric, str) else rubric.as_posix()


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
            inline=source.name in inline,
            version=source.metadata.get("version"),
            tier=source.tier,
            subject=source.subject,
        )
    yield from (FileStamp(name=name, role="image", blob=blob) for name, blob in artifact.attachments.items())
    yield from context.stamps
    if manifest:
        yield FileStamp(name=name_of(Path(manifest)), role="manifest", blob=blob_hash(read_bytes(Path(manifest))))


def _subject(artifact: Artifact, options: Options) -> Subject:
    first = artifact.sources[0]
    stated = {key: value for source in reversed(artifact.sources) for key, value in source.metadata.items()}
    stem = PurePosixPath(first.name).stem
    risk = options.get("risk") or _risk(" ".join(source.metadata.get("risk", "") for source in artifact.sources))
    if risk not in get_args(Risk):
        raise InputError(f"risk must be one of {', '.join(get_args(Risk))}")
    return Subject(
        id=options.get("id") or stated.get("id") or stem,
        title=options.get("title") or stated.get("title") or stem,
        type=options.get("type") or stated.get("type") or _evident_type(artifact),
        version=stated.get("version"),
        owner=options.get("owner") or stated.get("owner"),
        risk=risk,
        uri=first.name,
        authors=(),
    )


def _risk(stated: str) -> Risk:
    if re.search(r"high|critical|severe", stated, re.IGNORECASE):
        return "high"
    return "customer-facing" if "customer" in stated.lower() else "normal"


def _evident_type(artifact: Artifact) -> str | None:
    """Decision records seldom state their type, but their name or their headings give it away."""
    headings = (passage.text for passage in artifact.passages if passage.is_heading)
    parts = {match[1].lower() for heading in headings if (match := _PART_OF_A_DECISION.fullmatch(heading))}
    named = re.search(r"(?<![a-z])(m?adrs?|decisions)(?![a-z])", artifact.sources[0].name.lower())
    return "adr" if named or parts == {"context", "decision"} else None
