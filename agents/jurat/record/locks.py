"""`jurat lock`: keeps a fresh pass beside what passed.

A lock is the passing record itself. So it needs no other file to be verified, and an edit to the artifact, the rubric
or the lock breaks it by the rules that make any record stale or altered.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from jurat.artifact.inputs import gather, name_of
from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.common.files import read_bytes, read_data, read_text, write_whole
from jurat.record.formats import from_data, is_record, signature_notes
from jurat.record.model import Record
from jurat.record.validation import validate
from jurat.rubric.load import Rubrics, load_rubric
from jurat.rubric.model import Rubric


@dataclass(frozen=True)
class Lock:
    path: str
    locked: bool
    details: tuple[str, ...]
    """What is locked, or why nothing is."""


def lock(
    artifact: str | Path, *, rubric: Rubrics, overlays: Sequence[str | Path] = (), reviews: str | Path | None = None
) -> Lock:
    """Lock a file or folder if its latest review under this rubric is a fresh pass that needs no person."""
    loaded = load_rubric(rubric, overlays)
    path, folder = _lock_path(Path(artifact), loaded), Path(reviews or REVIEWS)
    found = max(_reviews(Path(artifact), loaded, folder), default=None)
    if found is None:
        cause = f"{folder} has no review of it under {_title(loaded)}. Run `jurat review` first."
        return Lock(str(path), False, (cause,))
    data = read_bytes(found[-1])
    locked, details = _verify(found[-1], artifact, loaded, rubric, overlays)
    if locked:
        if read_bytes(found[-1]) != data:
            raise InputError(f"{found[-1]}: another review replaced it just now. Run the command again.")
        write_whole(path, data)
    return Lock(str(path), locked, details)


def verify_lock(artifact: str | Path, *, rubric: Rubrics, overlays: Sequence[str | Path] = ()) -> Lock:
    """Whether the lock still holds. Needs no model, and nothing from the state folder."""
    loaded = load_rubric(rubric, overlays)
    path = _lock_path(Path(artifact), loaded)
    if not path.is_file():
        return Lock(str(path), False, (f"there is no {path}",))
    return Lock(str(path), *_verify(path, artifact, loaded, rubric, overlays))


def _title(rubric: Rubric) -> str:
    return "+".join([rubric.id, *sorted(rubric.overlay_ids)])


def _lock_path(artifact: Path, rubric: Rubric) -> Path:
    """Hidden, so that a review of the folder never shows judges an earlier verdict."""
    gather([artifact])
    if not artifact.exists():
        raise InputError(f"{artifact}: a lock is for one file or one folder")
    name = re.sub(r"[^\w+.-]", "-", _title(rubric)) + ".lock.json"
    return artifact / f".{name}" if artifact.is_dir() else artifact.with_name(f".{artifact.name}.{name}")


def _reviews(artifact: Path, rubric: Rubric, folder: Path) -> Iterator[tuple[str, int, Path]]:
    """The records about this artifact and rubric, each after its date and the time that it was written."""
    name = name_of(artifact.resolve() if artifact.is_dir() else artifact)
    for path in folder.glob("*.json"):
        if json.dumps(name, ensure_ascii=False) in read_text(path) and is_record(data := read_data(path)):
            record = from_data(data, path)
            files = [file.name for file in record.stamp.artifact_files]
            if [name] in (files, list(record.stamp.inputs)) and _title(record.rubric) == _title(rubric):
                yield record.stamp.date, path.stat().st_mtime_ns, path


def _verify(
    path: Path, artifact: str | Path, loaded: Rubric, rubric: Rubrics, overlays: Sequence[str | Path]
) -> tuple[bool, tuple[str, ...]]:
    validation = validate(path, rubric=rubric, overlays=overlays, artifact=artifact)
    if validation.valid and Path(artifact).is_dir():  # that compared contents, and a folder's names count too
        validation = validate(path, rubric=rubric, overlays=overlays)
    if not validation.valid:
        return False, tuple(f"the record is {validation.state}: {detail}" for detail in validation.details)
    record = from_data(data := read_data(path), path)
    if objections := tuple(_objections(record, loaded)):
        return False, objections
    version = f"version {record.artifact.version}, " if record.artifact.version else ""
    blobs = ", ".join(file.blob[:7] for file in record.stamp.artifact_files)
    review = f"{record.status} under {loaded.id}@{loaded.version} in {record.id} on {record.stamp.date[:10]}"
    return True, (f"{version}blob {blobs}: {review}", *signature_notes(data))


def _objections(record: Record, rubric: Rubric) -> Iterator[str]:
    if record.outcome != "pass":
        yield f"the review's status is {record.status}, and only a pass can be locked"
    if record.human_review.required:
        yield f"a person is required: {'; '.join(record.human_review.reasons)}"
    if record.stamp.rubric.hash != rubric.hash:
        yield "the review was not under exactly this rubric, with all of its criteria"
    if rubric.cache == "never":
        yield "the rubric says `cache: never`, so its verdict describes one moment and can't be kept as a lock"
