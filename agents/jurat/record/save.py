"""Where records are kept. A file is whole or absent, and an earlier record is never lost."""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from jurat.common.errors import InputError
from jurat.common.files import dump_yaml, make_folder, write_whole
from jurat.record.events import append_event
from jurat.record.formats import to_data, to_json
from jurat.record.model import Record
from jurat.record.naming import file_stem, history_of


@dataclass(frozen=True)
class Saved:
    json: Path
    yaml: Path
    report: Path


def prepare_folder(folder: Path) -> None:
    """Find out that records can't be saved before anything is spent on them."""
    try:
        make_folder(folder / "history")
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"{folder}: records can't be saved here: {error.strerror}") from None


def save(record: Record, report: str, folder: Path) -> Saved:
    stem, data = file_stem(record), to_data(record)
    saved = Saved(*(folder / f"{stem}.{suffix}" for suffix in ("json", "yaml", "md")))
    text = to_json(data).encode()
    # History gets every record as it is made, so two reviews at once can't lose one between them.
    moment = re.sub(r"\D", "", record.stamp.date)[:14]
    copy = history_of(record, Path()) / f"{moment}-{record.id}-{data['seal'][:8]}.json"
    write_whole(folder / copy, text)
    write_whole(saved.yaml, dump_yaml(data).encode())
    write_whole(saved.report, report.encode())
    write_whole(saved.json, text)
    append_event(record, data["seal"], folder, copy)
    return saved
