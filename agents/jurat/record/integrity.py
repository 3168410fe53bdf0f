"""Has a record been altered? Its seal, its verdict and its quotations are checked, and no model is called."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from jurat.artifact.model import Artifact
from jurat.artifact.read import read_artifact
from jurat.artifact.under_review import read_change_again
from jurat.common.base import plain, plain_or_none
from jurat.common.files import blob_hash
from jurat.common.text import squeezed
from jurat.record.document import DocumentFile
from jurat.record.formats import seal_of, signature_fault
from jurat.record.model import Record, this_release
from jurat.record.staleness import current_row, is_from_a_file
from jurat.rubric.model import Rubric
from jurat.rubric.rules import faults
from jurat.verdict.candidates import candidates_of
from jurat.verdict.decide import decide
from jurat.verdict.findings import Place
from jurat.verdict.model import Defect, Verdict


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
    stated, computed = _conclusions(record), _conclusions(verdict)
    for name in computed | stated:
        if stated.get(name) != computed.get(name):
            yield f"{name} is stated as {stated.get(name)}, but its judgements give {computed.get(name)}"
    if "defects" in data or record.saved_as:
        yield from _defect_faults(record, verdict.defects)


@dataclass(frozen=True)
class _ByHash:
    hash: str
    rubric: Rubric = field(compare=False)


@lru_cache(maxsize=32)  # a folder's records mostly share one rubric
def _first_fault(given: _ByHash) -> str | None:
    return next(iter(faults(given.rubric)), None)


def _conclusions(verdict: Verdict) -> dict[str, object]:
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


def _defect_faults(record: Record, computed: Sequence[Defect]) -> Iterator[str]:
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
    first, last = file.lines_of(place.start, place.start + len(place.text.rstrip()))
    return place.lines[0] <= first and last <= place.lines[1]
