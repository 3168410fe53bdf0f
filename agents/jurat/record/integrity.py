"""Is a record still what it was, and still about what is there? No model is called."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from jurat.artifact.inputs import gather
from jurat.artifact.model import Artifact
from jurat.artifact.read import read_artifact
from jurat.artifact.under_review import read_change_again
from jurat.common.base import plain, plain_or_none
from jurat.common.errors import InputError
from jurat.common.files import STATE_FOLDER, blob_hash, read_bytes
from jurat.record.document import DocumentFile
from jurat.record.formats import seal_of
from jurat.record.matching import squeezed
from jurat.record.model import Record, this_release
from jurat.record.rows import current_row, is_from_a_file, row_changes
from jurat.record.signing import signature_fault
from jurat.rubric.compose import select
from jurat.rubric.load import Rubrics, load_rubric, rubrics_in
from jurat.rubric.locate import built_ins
from jurat.rubric.model import Rubric
from jurat.rubric.rules import faults
from jurat.verdict.candidates import candidates_of
from jurat.verdict.decide import decide
from jurat.verdict.findings import Place
from jurat.verdict.model import Defect, Verdict

_IF_GONE = ". If it has moved, review it there. If not, `jurat dismiss` takes its review out of the queue"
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
    if unsound := _first_fault(_ByHash(record.rubric.hash, record.rubric)):
        yield f"its rubric is not valid: {unsound}"
        return
    verdict = decide(record.rubric, record.findings)
    stated, computed = _decisions(record), _decisions(verdict)
    for name in computed | stated:
        if stated.get(name) != computed.get(name):
            yield f"{name} is stated as {stated.get(name)}, but its judgements give {computed.get(name)}"
    if "defects" in data or record.saved_as:
        yield from defect_faults(record, verdict.defects)


@dataclass(frozen=True)
class _ByHash:
    hash: str
    rubric: Rubric = field(compare=False)


@lru_cache(maxsize=32)  # a folder's records mostly share one rubric
def _first_fault(given: _ByHash) -> str | None:
    return next(iter(faults(given.rubric)), None)


def _decisions(verdict: Verdict) -> dict[str, object]:
    """All that was decided, without the wording, which a later release may improve."""
    raw = verdict.raw and {"status": verdict.raw.status, "overall": plain_or_none(verdict.raw.overall)}
    found: dict[str, object] = {
        "outcome": verdict.outcome,
        "status": verdict.status,
        "overall": plain_or_none(verdict.overall),
        "coverage": plain(verdict.coverage),
        "status_before_challenges": verdict.status_before_challenges,
        "human_review.required": verdict.human_review.required,
        "the raw verdict": raw,
    }
    for result in verdict.criteria:
        found[f"the state of {result.id}"] = result.state
        found[f"the score of {result.id}"] = plain_or_none(result.score)
        found[f"the range of {result.id}"] = result.range and list(map(plain, result.range))
        found[f"the calibrated score of {result.id}"] = plain_or_none(result.calibrated)
    found |= {f"the score of dimension {each.id}": plain_or_none(each.score) for each in verdict.dimensions}
    return found | {f"the {gate.severity} gate of {gate.criterion}": gate.result for gate in verdict.gates}


def working_folder(record: Record, path: Path) -> Path:
    """The folder that the stamp's paths start from."""
    above = path.resolve().parents
    if state := next((folder for folder in above if folder.name == STATE_FOLDER), None):
        return state.parent
    landmarks = (record.stamp.inputs or [".git"]) if record.stamp.is_change else [record.stamp.files[0].name]
    if record.stamp.row and is_from_a_file(record):
        landmarks = [record.stamp.row.dataset]
    return next((folder for folder in (Path(), *above) if (folder / landmarks[0]).exists()), Path())


def rubric_changes(
    record: Record,
    base: Path,
    rubric: Rubrics | None,
    overlays: Sequence[str | Path],
    load: Callable[..., Rubric] | None = None,
) -> Iterator[str]:
    """`load` may be `selected_rubric` with a cache, since loading one takes longer than all the other checks."""
    stamp = (record.stamp.row and record.stamp.row.rubric) or record.stamp.rubric
    if not stamp.sources and not rubric:
        return  # it was given in memory, so there is no file that could change
    named = [name if name in built_ins() else base / name for name in stamp.sources]
    count = len(record.rubric.parts) or 1
    rubrics, overlays = tuple(rubrics_in(rubric) if rubric else named[:count]), tuple(overlays or named[count:])
    if any(isinstance(each, Rubric) for each in rubrics):  # it has no hash that a cache could use
        load = None
    elif all(name in built_ins() for name in (*rubrics, *overlays)):
        load = _built_in_rubric
    try:
        current = (load or selected_rubric)(rubrics, overlays, stamp.only, stamp.skip)
    except InputError as error:
        yield f"its rubric can't be loaded ({error}). If it has moved, `jurat validate` takes it as --rubric"
        return
    if current.hash != stamp.hash:
        then, now = (f"{each.id}@{each.version}" for each in (record.rubric, current))
        yield f"the rubric has changed since the review (then {then}, now {now})"


def selected_rubric(
    rubrics: Rubrics, overlays: Sequence[str | Path], only: Sequence[str], skip: Sequence[str]
) -> Rubric:
    return select(load_rubric(rubrics, overlays), only, skip)


_built_in_rubric = lru_cache(maxsize=32)(selected_rubric)


def file_changes(record: Record, base: Path, artifact: Artifact | None) -> Iterator[str]:
    """With `artifact`, that is compared in place of the stamped files, wherever it now lies."""
    stamped = record.stamp.files
    if artifact:
        blobs = [*(source.blob for source in artifact.sources), *artifact.attachments.values()]
        if set(blobs) != {file.blob for file in stamped if file.role not in _BESIDE}:
            names = ", ".join(source.name for source in artifact.sources)
            yield f"{names} has changed since the review, or is another artifact"
    elif record.stamp.given.diff or (record.stamp.is_change and record.stamp.inputs):
        yield from _edits_since(record, base)
    elif is_from_a_file(record):
        yield from row_changes(record, base)
    for file in stamped:
        if (artifact and file.role not in _BESIDE) or (file.in_change and not file.inline):
            continue
        if file.inline:
            if file.role == "artifact" and not is_from_a_file(record):
                yield f"{file.name} was reviewed as text in memory, so give it with --artifact"
        elif not (base / file.name).is_file():
            yield f"{file.name} is gone{_IF_GONE if file.role == 'artifact' else ''}"
        elif blob_hash(read_bytes(base / file.name)) != file.blob:
            yield f"{file.name} has changed since the review"
    if (fit := record.stamp.calibration) and _calibration_blob(record, base) not in (None, fit.blob):
        yield f"the calibration {fit.name} has changed since the review"
    folders = dict.fromkeys(file.found_in for file in stamped if file.found_in)
    for inputs in ([] if artifact or record.stamp.is_change else record.stamp.inputs, list(folders)):
        with suppress(InputError):  # an input that is gone has been reported already
            yield from _additions(record, base, [base / name for name in inputs]) if inputs else ()


def _edits_since(record: Record, base: Path) -> Iterator[str]:
    """How a change differs from the one reviewed. Committing the same work makes no difference."""
    try:
        change = read_change_again(record.stamp.given.diff, record.stamp.inputs, base)
    except InputError as error:
        yield f"the change can't be read as it was ({error})"
        return
    then = {file.name: file.blob for file in record.stamp.artifact_files}
    now = {source.name: source.blob for source in change.sources}
    yield from (f"{name} has changed since the review" for name in then | now if then.get(name) != now.get(name))
    unsent = (unread for unread in change.unread if unread.text and unread.file not in now)
    yield from (f"{each.file} has been added since the review" for each in unsent if each not in record.findings.unread)


def _additions(record: Record, base: Path, inputs: list[Path]) -> Iterator[str]:
    """What a review of these paths would now read, or fail to read, that this one knew nothing of."""
    stamped = {file.name for file in record.stamp.files}
    if not record.findings.unread and set(inputs) <= {base / name for name in stamped}:
        return
    read = {(base / name).resolve() for name in stamped}
    passed_over = {(base / unread.file).resolve(): unread.text for unread in record.findings.unread}
    for file in gather(inputs):
        if (path := Path(file.name).resolve()) not in read and path not in passed_over:
            yield f"{file.name} has been added since the review"
            read.add(path)
    if not passed_over:
        return
    now = read_artifact(inputs)
    for name in (*(source.name for source in now.sources), *now.attachments):
        if Path(name).resolve() not in read:
            yield f"{name} was blank or could not be read, and now holds something that no judge has seen"
    for unread in now.unread:
        if unread.text and (path := Path(unread.file).resolve()) not in read and passed_over.get(path) is False:
            yield f"{unread.file} held no text, and now may: {unread.what}"


def changes_on_disk(record: Record, base: Path) -> Iterator[str]:
    """Text that was given in memory has no file that could change."""
    if is_from_a_file(record):
        return file_changes(record, base, None)
    stamp = record.stamp.model_copy(update={"files": tuple(file for file in record.stamp.files if not file.inline)})
    return file_changes(record.model_copy(update={"stamp": stamp}), base, None)


def _calibration_blob(record: Record, base: Path) -> str | None:
    """None if the file is not at hand. The record holds its estimates, so it is not needed."""
    fit = record.stamp.calibration
    return blob_hash(read_bytes(base / fit.name)) if fit and (base / fit.name).is_file() else None


def misquotations(record: Record, base: Path, artifact: Artifact | None) -> Iterator[str]:
    """For a record that is not stale: each quotation, and each copy of a file, that is not the artifact's own text."""
    blobs = {file.name: file.blob for file in record.stamp.artifact_files}
    kept = {(blobs.get(file.name), squeezed(file.text)) for file in record.document}
    # By content, since a file given with --artifact may have another name.
    read = kept if _holds_the_files(record, blobs) else _texts(artifact or _read_again(record, base))
    texts = dict(read)
    quotes = {(quote.file, quote.text): criterion.id for criterion in record.criteria for quote in criterion.evidence}
    for (name, text), criterion in quotes.items():
        if squeezed(text) not in texts.get(blobs.get(name, ""), ""):
            yield f"a quotation for {criterion} is not in {name}: {text[:60]!r}"
    if kept != read:
        yield "its copy of the document is not the artifact's text"


def _holds_the_files(record: Record, blobs: dict[str, str]) -> bool:
    """Whether this release made it, and its copy is the files byte for byte. They then need not be read again."""
    if not record.saved_as or record.stamp.jurat != this_release() or record.stamp.is_change:
        return False
    return {file.name: blob_hash(file.text.encode()) for file in record.document} == blobs


def _read_again(record: Record, base: Path) -> Artifact:
    if record.stamp.is_change:
        return read_change_again(record.stamp.given.diff, record.stamp.inputs, base)
    if is_from_a_file(record):
        return read_artifact(current_row(record, base).artifact)
    return read_artifact([base / file.name for file in record.stamp.artifact_files])


def _texts(artifact: Artifact) -> set[tuple[str | None, str]]:
    """Each file's blob hash, with its text less the white space."""
    shown = {passage.source.name for passage in artifact.passages}
    return {(source.blob, squeezed(source.text)) for source in artifact.sources if source.name in shown}


def defect_faults(record: Record, computed: Sequence[Defect]) -> Iterator[str]:
    """Where a record's defects are not those that its findings and its text give."""
    stated = {defect.id: defect for defect in record.defects}
    for defect in computed:
        if (found := stated.pop(defect.id, None)) is None:
            yield f"the defect {defect.id} is left out, but its findings give it"
        # The note is wording, which a later release may improve.
        elif differing := [name for name, value in defect if name != "note" and getattr(found, name) != value]:
            yield f"the defect {defect.id} differs from its findings in: {', '.join(differing)}"
    yield from (f"the defect {name} is stated, but its findings give none" for name in stated)
    files = {(file.part, file.name): file for file in (*record.document, *record.context)}
    places = (place for each in candidates_of(record.findings) for place in (*each.places, *each.conflicts_with))
    for place in dict.fromkeys(places):
        if not ((file := files.get((place.part, place.file))) and _is_there(place, file)):
            yield f"a defect's words are not at their place in {place.file}: {place.text[:60]!r}"


def _is_there(place: Place, file: DocumentFile) -> bool:
    if place.start < 0 or file.text[place.start : place.end] != place.text:
        return False
    if not place.lines or any(layout.line for layout in file.layout.values()):
        return True  # the text's own lines are not the file's, as in a diff
    first = file.text.count("\n", 0, place.start) + 1
    return place.lines[0] <= first and first + place.text.rstrip().count("\n") <= place.lines[1]
