"""What people decided on the reviews in a folder. Only their words and the artifact's are taken, never a model's."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath

import jiter

from jurat.common.config import SUMMARIES
from jurat.common.errors import InputError
from jurat.common.files import read_bytes
from jurat.common.tables import spelling
from jurat.record.labelled.label_sheet import OVERALL, as_typed, label_rows, text_hash
from jurat.record.labelled.model import DEFECT, NO_DEFECT, Labelled, Work
from jurat.record.labelled.words import verdict_word
from jurat.record.model import Record
from jurat.record.store.history import History
from jurat.verdict.findings import Decision, Place

SHORT_TEXT = 2_000
"""In characters. A longer text is shown as the passages that the criterion turned on."""
GAP = "\n[…]\n"

_DECIDED = re.compile(rb'"decisions":\s*\[\s*\{')
_HEAD_BYTES = 4096


class RecordFolder:
    """The records in and under a folder, earlier versions too. One is opened only when it is needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        """The latest record of each artifact and rubric, by the name that it is saved under."""
        found = defaultdict(list)
        for folder, below, names in os.walk(self.folder):
            below[:] = sorted(name for name in below if name not in ("history", SUMMARIES))
            for name in sorted(name for name in names if name.endswith(".json") and not name.startswith(".")):
                found[name.removesuffix(".json")].append(Path(folder, name))
        return found

    @cached_property
    def _stems(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for stem, files in self._files.items():
            for name in _names_in(files[0]):
                found[name].append(stem)
        return found

    def _reviews(self, stem: str) -> Iterator[Record]:
        """Newest first."""
        return (record for file in self._files.get(stem, ()) for record in History(file.parent, stem).reviews())

    def named(self, name: str) -> Iterator[list[Record]]:
        """For each artifact that an id, path or file name could mean, its reviews. A review's own id means just it."""
        for stem in self._stems.get(spelling(name), ()):
            if reviews := list(self._reviews(stem)):
                yield [record for record in reviews if spelling(record.id) == spelling(name)] or reviews

    def decisions(self) -> Iterator[Labelled]:
        """For each version of each text, what stands in its last record."""
        for stem, file in ((stem, file) for stem, files in self._files.items() for file in files):
            versions = (file, *(file.parent / "history" / stem).glob("*.json"))
            if any(_DECIDED.search(read_bytes(path)) for path in versions):
                history = History(file.parent, stem)
                if history.latest_lost_decisions:
                    raise InputError(f"{file}: the record has been altered. `jurat validate` says how.")
                oldest_first = (kept.record for kept in reversed(history.decided()))
                for record in {text_hash(record): record for record in oldest_first}.values():
                    yield from _decided(record, str(file))

    def labels(self, sheet: Path) -> Iterator[Labelled]:
        """Those of the sheet that are about a record here. A person's later label replaces their earlier one."""
        rows = (row for row in label_rows(sheet) if row["score"] and row.get("record") in self._files)
        latest = {(row["record"], row.get("text_hash"), row["criterion"], spelling(row["rater"])): row for row in rows}
        labelled: dict[tuple[str, str | None], Record | None] = {}
        for (stem, version, criterion, _), row in latest.items():
            if (stem, version) not in labelled:
                labelled[stem, version] = next((r for r in self._reviews(stem) if text_hash(r) == version), None)
            if record := labelled[stem, version]:
                about = None if criterion == OVERALL else criterion
                yield label_on(record, about, row["score"], as_typed(row.get("comment", "")), str(sheet))


def work_of(record: Record) -> Work:
    return Work(
        "\n\n".join(file.text for file in record.document),
        "\n\n".join(file.text for file in record.context if file.part == "input"),
        tuple(file.text for file in record.context if file.part == "source"),
    )


def label_on(record: Record, criterion: str | None, verdict: str, comment: str, origin: str) -> Labelled:
    work = work_of(record)
    quotes = (quote.text for result in record.criteria if result.id == criterion for quote in result.evidence)
    excerpt = GAP.join(dict.fromkeys(quotes)) if len(work.text) > SHORT_TEXT else ""
    return Labelled(record.artifact.id, work, (verdict,), origin, record.rubric.id, criterion, comment, (), excerpt)


def _decided(record: Record, origin: str) -> Iterator[Labelled]:
    decisions = record.findings.decisions
    for decision in {each.defect or each.criterion: each for each in decisions if each.kind != "sign_off"}.values():
        if decision.defect:
            yield from _on_a_defect(record, decision, origin)
        elif decision.score is not None:
            score = decision.score if isinstance(decision.score, str) else f"{float(decision.score):g}"
            yield label_on(record, decision.criterion, score, decision.reason, origin)
    if decisions[-1].kind == "sign_off" and record.outcome in ("pass", "conditional", "fail"):
        yield label_on(record, None, verdict_word(record.outcome == "pass"), decisions[-1].reason, origin)


def _on_a_defect(record: Record, decision: Decision, origin: str) -> Iterator[Labelled]:
    for defect in (defect for defect in record.defects if defect.id == decision.defect):
        confirmed = decision.kind == "confirm"
        entry = label_on(record, defect.criterion, DEFECT if confirmed else NO_DEFECT, decision.reason, origin)
        places = [place for place in (*defect.places, *defect.conflicts_with) if place.part == "artifact"]
        if confirmed:
            around = GAP.join(dict.fromkeys(_passage_at(record, place) for place in places))
            marks = tuple(place.text for place in defect.places)
            yield replace(entry, marks=marks, excerpt=around or entry.excerpt)
        else:
            yield replace(entry, excerpt=GAP.join(place.text for place in places) or entry.excerpt)


def _passage_at(record: Record, place: Place) -> str:
    for file in (file for file in record.document if file.name == place.file):
        touched = [(start, end) for start, end in file.passages if start < place.end and place.start < end]
        if touched:
            return file.text[touched[0][0] : touched[-1][1]]
    return place.text


def _names_in(file: Path) -> set[str]:
    """What people may call the record in this file, from its first lines. Empty if it is no record."""
    with suppress(OSError, ValueError, LookupError, TypeError), file.open("rb") as opened:
        head = jiter.from_json(opened.read(_HEAD_BYTES), partial_mode=True)
        about = head["artifact"]
        return set(map(spelling, (head["id"], about["id"], about["uri"], PurePosixPath(about["uri"]).name)))
    return set()
