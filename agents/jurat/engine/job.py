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
from jurat.engine.panel import Panel, choose_panel
from jurat.engine.passes.reviewer import Case
from jurat.record.model import FileStamp, Given, RubricStamp, Subject
from jurat.rubric.compose import select
from jurat.rubric.load import load_rubric
from jurat.rubric.locate import built_ins, suggest
from jurat.verdict.findings import Risk

T = TypeVar("T")

_PART_OF_A_DECISION = re.compile(
    r"[\W\d]*(context|decision)(?: and problem(?: statement)?| outcome)?\W*", re.IGNORECASE
)


class Options(TypedDict, total=False):
    """The keyword arguments of `review`, named after the command's options."""

    rubric: str | Path | None
    overlays: Sequence[str | Path]
    only: Sequence[str]
    skip: Sequence[str]
    sources: str | Path | None
    author: str | Sequence[str] | None
    context: Inputs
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
    given = several(options.get("context"))
    context = read_artifact(given) if given else None
    subject = _subject(artifact, options)

    named = options.get("rubric") or config.rubric
    reference = named or (subject.type and suggest(subject.type))
    if not reference:
        kind = f"No built-in rubric is for the type {subject.type!r}" if subject.type else "No rubric is given"
        raise MissingInput("rubric", f"{kind}. Name one with --rubric: a file, or one of {', '.join(built_ins())}.")
    overlays = [*(() if options.get("rubric") else config.overlays), *several(options.get("overlays"))]
    only, skip = tuple(several(options.get("only"))), tuple(several(options.get("skip")))
    rubric = once((reference, *overlays, only, skip), lambda: select(load_rubric(reference, overlays), only, skip))
    if rubric.needs_context and not context:
        raise InputError(f"{rubric.id} needs {rubric.needs_context}. Give it with --context FILE.")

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
        Case(rubric, artifact, context),
        panel,
        subject.model_copy(update={"authors": authors}),
        tuple(name_of(Path(item)) for item in items if not isinstance(item, Inline)),
        tuple(_files(artifact, context, {item.name for item in (*items, *given) if isinstance(item, Inline)}, sources)),
        RubricStamp(
            id=rubric.id,
            version=rubric.version,
            hash=rubric.hash,
            sources=tuple(name if isinstance(name, str) else name.as_posix() for name in (reference, *overlays)),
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
            calibration=calibration and name_of(Path(calibration)),
        ),
        fit=fit,
    )


def _names(lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.strip() for names in lists for name in names.split(",") if name.strip()))


def _files(
    artifact: Artifact, context: Artifact | None, inline: set[str], manifest: str | Path | None
) -> Iterator[FileStamp]:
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
    for source in context.sources if context else ():
        yield FileStamp(name=source.name, role="context", blob=source.blob, inline=source.name in inline)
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
