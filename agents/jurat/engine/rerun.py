"""From a record back to a job, for reviewing the same thing again."""

from pathlib import Path
from typing import Any

from jurat.artifact.declarations import read_manifest
from jurat.artifact.model import Inline, Input
from jurat.artifact.read import read_artifact
from jurat.artifact.sending import withheld
from jurat.common.base import several
from jurat.common.errors import InputError
from jurat.common.files import blob_hash, read_bytes
from jurat.engine.allowed_paths import check_downloads
from jurat.engine.job import Job, JobBuilder
from jurat.engine.options import Options
from jurat.record.labelled.rows import DatasetsUnderReview
from jurat.record.model import FileStamp, Record
from jurat.verdict.findings import Part


def current_job(record: Record, changes: Options, builder: JobBuilder) -> Job:
    """The record's files as they are now. Of the `changes`, authors are added and the rest replace what was stamped."""
    authors = [*_general_authors(record), *several(changes.get("author"))]
    job = _build(record, _options(record, changes) | {"author": authors}, builder)
    check_downloads(job.panel, changes, builder.config)
    return job


def _build(record: Record, options: Options, builder: JobBuilder) -> Job:
    if change := record.stamp.given.diff:
        return builder.build(change.paths, options | {"diff": change})
    return builder.build(record.stamp.inputs, options)


def same_job(record: Record, changes: Options, builder: JobBuilder) -> Job | None:
    """Exactly what was reviewed, from its files or from the record's copy. None if it can no longer be had."""
    record = _without_barred_precedents(record)
    job = _same_change(record, changes, builder) if record.stamp.is_change else _same_files(record, changes, builder)
    if job:
        check_downloads(job.panel, changes, builder.config)
    return job


def _same_files(record: Record, changes: Options, builder: JobBuilder) -> Job | None:
    files, copies = record.stamp.files, {file.name: file.text for file in record.document}
    inputs: list[Input] = []
    for file in files:
        if _is_unchanged(file):
            inputs += [file.name] if file.role == "artifact" else []
        elif file.role == "artifact" and file.name in copies:
            inputs.append(Inline(copies[file.name], file.name))
        elif not (file.inline and record.context):
            return None
    job = builder.build(inputs, _options(record, changes) | {"author": record.artifact.authors})
    same = {(f.role, f.blob, f.tier) for f in job.files} == {(f.role, f.blob, f.tier) for f in files}
    return job if same else None


def _without_barred_precedents(record: Record) -> Record:
    """No hash vouches for them, so a record reaches only those that naming the working folder would."""
    used = record.stamp.precedents
    if not used or not withheld(map(Path, (*used.sources, *used.rows))):
        return record
    return record.model_copy(update={"stamp": record.stamp.model_copy(update={"precedents": None})})


def _same_change(record: Record, changes: Options, builder: JobBuilder) -> Job | None:
    try:
        job = _build(record, _options(record, changes) | {"author": record.artifact.authors}, builder)
    except InputError:
        return None
    return job if job.files == record.stamp.files else None


def _is_unchanged(file: FileStamp) -> bool:
    return not file.inline and Path(file.name).is_file() and blob_hash(read_bytes(Path(file.name))) == file.blob


def _options(record: Record, changes: Options) -> Options:
    stamp, given = record.stamp, record.stamp.given
    stamped = Options(
        sources=stamp.manifest,
        quick=record.findings.quick,
        id=given.id,
        title=given.title,
        owner=given.owner,
        type=given.type,
        risk=None if record.artifact.risk == "normal" else record.artifact.risk,
        calibration=given.calibration,
    )
    stamped |= _context(record) | _precedents(record)
    if not changes.get("rubric"):
        stamped |= _rubric(record)
    if not changes.get("judges"):
        stamped |= _panel(record)
    named: Any = {name: value for name, value in changes.items() if value}
    options: Options = stamped | named
    # One address serves a folder of records, of which only some need it.
    models = [*several(options.get("judges")), options.get("extractor"), options.get("challenger")]
    if not any(name.strip().lower().startswith("compat/") for name in models if name):
        options["base_url"] = None
    return options


def _rubric(record: Record) -> Options:
    stamp = record.stamp.rubric
    if not stamp.sources:
        return Options(rubric=record.rubric)
    count = len(record.rubric.parts) or 1
    rubrics: Any = stamp.sources[:count] if count > 1 else stamp.sources[0]
    return Options(rubric=rubrics, overlays=stamp.sources[count:], only=stamp.only, skip=stamp.skip)


def _precedents(record: Record) -> Options:
    if not (stamp := record.stamp.precedents):
        return Options()
    named: list[Any] = [*stamp.sources, DatasetsUnderReview(tuple(map(Path, stamp.rows)), tuple(stamp.columns.items()))]
    return Options(precedents=named)


def _panel(record: Record) -> Options:
    others = {model.role: model.requested for model in record.stamp.models}
    judges = [model.requested for model in record.stamp.models if model.role == "judge"]
    return Options(judges=judges, extractor=others.get("extractor"), challenger=others.get("challenger"))


def _context(record: Record) -> Options:
    """Files by their names, and what was given as text from the record's copy."""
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


def _general_authors(record: Record) -> list[str]:
    """No author is ever dropped. One whom a file names stays that file's alone, which bears on the others' tiers."""
    if record.stamp.is_change:
        return list(record.artifact.authors)
    artifact, sources = read_artifact(record.stamp.inputs), record.stamp.manifest
    manifest = read_manifest(Path(sources), artifact) if sources else {}
    of_files = {author for source in artifact.sources for author in source.authors}
    of_files |= {name.strip() for declared in manifest.values() for name in declared.author.split(",")}
    return [*record.stamp.given.author, *(name for name in record.artifact.authors if name not in of_files)]
