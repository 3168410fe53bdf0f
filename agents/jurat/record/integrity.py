"""Is a record still what it was, and still about what is there? No model is called."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from jurat.artifact.inputs import gather
from jurat.artifact.model import Artifact
from jurat.artifact.read import read_artifact
from jurat.common.config import STATE_FOLDER
from jurat.common.errors import InputError
from jurat.common.files import blob_hash, read_bytes
from jurat.record.document import document_of
from jurat.record.formats import seal_of
from jurat.record.model import Record
from jurat.record.signing import signature_fault
from jurat.rubric.compose import select
from jurat.rubric.load import load_rubric
from jurat.rubric.locate import built_ins
from jurat.rubric.rules import faults
from jurat.verdict.decide import decide
from jurat.verdict.model import Verdict

_BESIDE = ("input", "context", "reference", "manifest")
"""The roles of files that are no part of the artifact."""


def alterations(record: Record, data: dict[str, Any]) -> Iterator[str]:
    """How the record contradicts itself."""
    if data.get("seal") != (seal := seal_of(data)):
        yield "its content does not match its seal"
    elif fault := signature_fault(data, seal):
        yield fault
    if record.rubric.hash != record.stamp.rubric.hash:
        yield "its rubric is not the one in its stamp"
    if unsound := list(faults(record.rubric)):
        yield f"its rubric is not valid: {unsound[0]}"
        return
    stated, computed = _decisions(record), _decisions(decide(record.rubric, record.findings))
    for name in computed | stated:
        if stated.get(name) != computed.get(name):
            yield f"{name} is stated as {stated.get(name)}, but its judgements give {computed.get(name)}"


def _decisions(verdict: Verdict) -> dict[str, object]:
    """All that was decided, without the wording, which a later release may improve."""
    data = verdict.model_dump(mode="json", include=set(Verdict.model_fields))
    return {
        **{name: data[name] for name in ("outcome", "status", "overall", "coverage", "status_before_challenges")},
        "human_review.required": data["human_review"]["required"],
        **{f"the {key} of {c['id']}": c[key] for c in data["criteria"] for key in ("state", "score", "range")},
        **{f"the calibrated score of {c['id']}": c["calibrated"] for c in data["criteria"]},
        "the raw verdict": data["raw"] and {key: data["raw"][key] for key in ("status", "overall")},
        **{f"the score of dimension {d['id']}": d["score"] for d in data["dimensions"]},
        **{f"the {g['severity']} gate of {g['criterion']}": g["result"] for g in data["gates"]},
    }


def working_folder(record: Record, path: Path) -> Path:
    """The folder that the stamp's paths start from."""
    above = path.resolve().parents
    if state := next((folder for folder in above if folder.name == STATE_FOLDER), None):
        return state.parent
    return next((folder for folder in (Path(), *above) if (folder / record.stamp.files[0].name).exists()), Path())


def rubric_changes(
    record: Record, base: Path, rubric: str | Path | None, overlays: Sequence[str | Path]
) -> Iterator[str]:
    stamp = record.stamp.rubric
    if not stamp.sources and not rubric:
        return  # it was given in memory, so there is no file that could change
    named = [name if name in built_ins() else base / name for name in stamp.sources]
    try:
        current = select(load_rubric(rubric or named[0], overlays or named[1:]), stamp.only, stamp.skip)
    except InputError as error:
        yield f"its rubric can't be loaded, so give it with --rubric ({error})"
        return
    if current.hash != stamp.hash:
        then, now = (f"{each.id}@{each.version}" for each in (record.rubric, current))
        yield f"the rubric has changed since the review (then {then}, now {now})"


def file_changes(record: Record, base: Path, artifact: Artifact | None) -> Iterator[str]:
    """With `artifact`, that is compared in place of the stamped files, wherever it now lies."""
    stamped = record.stamp.files
    if artifact:
        blobs = [*(source.blob for source in artifact.sources), *artifact.attachments.values()]
        if set(blobs) != {file.blob for file in stamped if file.role not in _BESIDE}:
            names = ", ".join(source.name for source in artifact.sources)
            yield f"{names} has changed since the review, or is another artifact"
    for file in stamped:
        if artifact and file.role not in _BESIDE:
            continue
        if file.inline:
            if file.role == "artifact":
                yield f"{file.name} was reviewed as text in memory, so give it with --artifact"
        elif not (base / file.name).is_file():
            yield f"{file.name} is gone; if it has moved, give it with --artifact"
        elif blob_hash(read_bytes(base / file.name)) != file.blob:
            yield f"{file.name} has changed since the review"
    if (fit := record.stamp.calibration) and _calibration_blob(record, base) not in (None, fit.blob):
        yield f"the calibration {fit.name} has changed since the review"
    if not artifact:
        known = {
            (base / name).resolve() for name in [*(f.name for f in stamped), *(u.file for u in record.findings.unread)]
        }
        with suppress(InputError):  # an input that is gone has been reported already
            added = [
                file.name
                for file in gather([base / name for name in record.stamp.inputs])
                if Path(file.name).resolve() not in known
            ]
            yield from (f"{name} has been added since the review" for name in added)


def changes_on_disk(record: Record, base: Path) -> Iterator[str]:
    """Text that was given in memory has no file that could change."""
    stamp = record.stamp.model_copy(update={"files": tuple(file for file in record.stamp.files if not file.inline)})
    return file_changes(record.model_copy(update={"stamp": stamp}), base, None)


def _calibration_blob(record: Record, base: Path) -> str | None:
    """None if the file is not at hand. The record holds its estimates, so it is not needed."""
    fit = record.stamp.calibration
    return blob_hash(read_bytes(base / fit.name)) if fit and (base / fit.name).is_file() else None


def misquotations(record: Record, base: Path, artifact: Artifact | None) -> Iterator[str]:
    """For a record that is not stale: each quotation, and each copy of a file, that is not the artifact's own text."""
    blobs = {file.name: file.blob for file in record.stamp.artifact_files}
    artifact = artifact or read_artifact([base / name for name in blobs])
    texts = {source.blob: "".join(source.text.split()) for source in artifact.sources}
    for criterion in record.criteria:
        for quote in criterion.evidence:
            if "".join(quote.text.split()) not in texts.get(blobs.get(quote.file, ""), ""):
                yield f"a quotation for {criterion.id} is not in {quote.file}: {quote.text[:60]!r}"
    # By content, since a file given with --artifact may have another name.
    names = {source.name: source.blob for source in artifact.sources}
    kept = {(blobs.get(file.name), "".join(file.text.split())) for file in record.document}
    if kept != {(names[file.name], texts[names[file.name]]) for file in document_of(artifact)}:
        yield "its copy of the document is not the artifact's text"
