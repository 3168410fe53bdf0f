"""Where records are kept. A file is whole or absent, and an earlier record is never lost."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile

from jurat.errors import InputError
from jurat.files import dump_yaml, write_whole
from jurat.record.formats import to_data, to_json
from jurat.record.model import Record


@dataclass(frozen=True)
class Saved:
    json: Path
    yaml: Path
    report: Path


def prepare_folder(folder: Path) -> None:
    """Find out that records can't be saved before anything is spent on them."""
    try:
        (folder / "history").mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"{folder}: records can't be saved here: {error.strerror}") from None


def file_stem(record: Record) -> str:
    """Readable, and different for any two artifacts or rubrics, so that one review never stands in for another."""
    overlays = sorted(overlay.partition("@")[0] for overlay in record.rubric.overlays)
    identity = [*(record.stamp.inputs or [record.artifact.id]), record.rubric.id, *overlays]
    if record.stamp.rubric.only or record.stamp.rubric.skip:
        identity += record.rubric.criteria
    if record.rubric.needs_context:  # the same profile against another target is another review
        identity += [file.name for file in record.stamp.files if file.role == "context"]
    label = PurePosixPath(identity[0]).stem
    readable = ".".join(re.sub(r"\W+", "-", part).strip("-")[:30] or "artifact" for part in (label, record.rubric.id))
    return f"{readable}.{hashlib.sha256(repr(identity).encode()).hexdigest()[:6]}"


def save(record: Record, report: str, folder: Path) -> Saved:
    stem, data = file_stem(record), to_data(record)
    saved = Saved(*(folder / f"{stem}.{suffix}" for suffix in ("json", "yaml", "md")))
    text = to_json(data).encode()
    # History gets every record as it is made, so two reviews at once can't lose one between them.
    moment = re.sub(r"\D", "", record.stamp.date)[:14]
    write_whole(folder / "history" / stem / f"{moment}-{record.id}-{data['seal'][:8]}.json", text)
    write_whole(saved.yaml, dump_yaml(data).encode())
    write_whole(saved.report, report.encode())
    write_whole(saved.json, text)
    return saved
