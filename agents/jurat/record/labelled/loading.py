"""From the paths that a user names to people's verdicts, each with the text that it is about."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from jurat.artifact.dataset import SUFFIXES
from jurat.artifact.inputs import name_of
from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.common.tables import listed, spelling
from jurat.record.labelled.label_sheet import LABELS
from jurat.record.labelled.model import Labelled, Work, pooled
from jurat.record.labelled.records import Archive, said_of, work_of
from jurat.record.labelled.rows import RowsOf, RowText, has_outputs, headings_of, rows_in
from jurat.record.labelled.sheets import SPANS, Said, marked, read_sheet, said_in, spans_beside
from jurat.record.model import Record

_SAME_SAVE_SECONDS = 1
"""A checkout writes its files within about this long."""
_Found = dict[str, list[RowText | Record]]
"""What each of a sheet's ids could mean."""


@dataclass(frozen=True)
class Loaded:
    entries: tuple[Labelled, ...]
    notes: tuple[str, ...]
    rows: tuple[str, ...]
    """The data sets under review in which a sheet's ids were found."""


def load_labelled(paths: Sequence[Path], under_review: RowsOf | None = None, reviews: Path = REVIEWS) -> Loaded:
    """Each path is a labelled data set, a sheet of verdicts, a folder of records, or rows that a sheet names."""
    loader = _VerdictLoader(paths, under_review or RowsOf(), reviews)
    entries = tuple(entry for entry in pooled(loader.entries()) if entry.work.text_key)
    if not entries and not loader.archives:
        raise InputError(f"{', '.join(map(str, paths))}: found no verdicts. Add a column `verdict`, with pass or fail.")
    if not entries:
        loader.notes.append(f"No person has decided or labelled anything in {paths[0]} yet, so there is no precedent.")
    return Loaded(entries, tuple(loader.notes), tuple(sorted(loader.used)))


class _VerdictLoader:
    def __init__(self, paths: Sequence[Path], under_review: RowsOf, reviews: Path) -> None:
        if missing := [path for path in paths if not path.exists() and path not in (REVIEWS, REVIEWS.parent)]:
            raise InputError(f"{missing[0]}: no such file or folder of precedents")
        self._columns = dict(under_review.columns)
        self._under_review, self._reviews = under_review.files, Archive(reviews)
        self.archives = [Archive(path) for path in paths if not path.is_file()]
        files = [path for path in paths if path.is_file()]
        self._data_sets = [file for file in files if has_outputs(file, self._columns)]
        self._sheets = [file for file in files if file not in self._data_sets and file.name != SPANS]
        self._rows: dict[Path, list[RowText]] = {}
        self.notes: list[str] = []
        self.used: set[str] = set()

    def entries(self) -> Iterator[Labelled]:
        for archive in self.archives:
            yield from archive.decisions()
            for sheet in _label_sheets(archive.folder):
                yield from archive.labels(sheet)
        for file in self._data_sets:
            spans = spans_beside(file)
            for text in self._rows_of(file):
                if said := said_in(text.row.columns, text.id, file, text.row.line):
                    yield _entry(replace(said, rubric=None), text, spans)
        for sheet in self._sheets:
            if {"record", "text_hash"} <= headings_of(sheet, {}):
                yield from self._own_labels(sheet)
            else:
                yield from self._from_sheet(sheet)

    def _own_labels(self, sheet: Path) -> Iterator[Labelled]:
        """Jurat's own sheet names each record, and the version of its text."""
        if not any(sheet.resolve() in _label_sheets(archive.folder) for archive in self.archives):
            beside = Archive(sheet.parent) if sheet.parent.name == REVIEWS.parent.name else self._reviews
            for archive in self.archives or [beside]:
                yield from archive.labels(sheet)

    def _from_sheet(self, sheet: Path) -> Iterator[Labelled]:
        verdicts, spans = read_sheet(sheet), spans_beside(sheet)
        ids, found = {spelling(said.id) for said in verdicts}, _Found()
        saved = datetime.fromtimestamp(sheet.stat().st_mtime, UTC).isoformat(timespec="seconds")
        searches: tuple[Callable[[], _Found], ...] = (
            lambda: self._in_rows(self._data_sets, ids),
            lambda: _in_records(self.archives, ids, saved),
            lambda: self._in_rows(self._beside(sheet), ids),
            lambda: self._in_rows(self._under_review, ids),
            lambda: _in_records([self._reviews], ids, saved),
        )
        for search in searches:
            found |= search() if ids else {}
            ids -= found.keys()
        if not found:
            raise InputError(
                f"{sheet}: no row or record has any of its ids, such as {verdicts[0].id!r}. "
                "Name the data set or the folder of records that they are in with another --precedents."
            )
        if ids:
            self.notes.append(f"{sheet}: left out {len(ids):,} ids that name no row or record: {listed(sorted(ids))}.")
        for said in verdicts:
            if meant := found.get(spelling(said.id)):
                yield _entry(said, self._as_it_was_judged(_only(meant, said), sheet, saved), spans)

    def _as_it_was_judged(self, text: RowText | Record, sheet: Path, saved: str) -> RowText | Record:
        """A regression suite keeps its ids and writes new outputs, of which an older sheet knows nothing."""
        if isinstance(text, Record) or text.file.stat().st_mtime <= sheet.stat().st_mtime + _SAME_SAVE_SECONDS:
            return text
        if not (earlier := self._reviews.replaced_since(text, saved)):
            return text
        note = (
            f"{text.file} has changed since {sheet} was saved, so its verdicts are taken to be on the earlier outputs."
        )
        self.notes += [note] * (note not in self.notes)
        return earlier

    def _beside(self, sheet: Path) -> list[Path]:
        """The data sets in the sheet's folder. Other files there are none of Jurat's business."""
        found = []
        for file in sorted(sheet.parent.iterdir()):
            if file.suffix.lower() in (*SUFFIXES, ".json") and not file.name.startswith((".", "~$")):
                with suppress(InputError):
                    if not file.is_symlink() and has_outputs(file, self._columns) and self._rows_of(file):
                        found.append(file)
        return found

    def _in_rows(self, files: Sequence[Path], ids: set[str]) -> _Found:
        found: _Found = defaultdict(list)
        for file in files:
            for text in (text for text in self._rows_of(file) if spelling(text.id) in ids):
                found[spelling(text.id)].append(text)
                self.used |= {name_of(file)} if files is self._under_review else set()
        return found

    def _rows_of(self, file: Path) -> list[RowText]:
        if (key := file.resolve()) not in self._rows:
            self._rows[key] = list(rows_in(file, self._columns))
        return self._rows[key]


def _label_sheets(folder: Path) -> set[Path]:
    """Where `jurat label` may have kept the labels of these records."""
    places = (folder / LABELS.name, folder.resolve().parent / LABELS.name, LABELS)
    return {path.resolve() for path in places if path.is_file() and b"text_hash" in path.read_bytes()[:1000]}


def _in_records(archives: Iterable[Archive], ids: set[str], moment: str) -> _Found:
    """A sheet is about the texts as they were when it was saved."""
    found = {name: [record for archive in archives for record in archive.named(name, moment)] for name in ids}
    return {name: [*records] for name, records in found.items() if records}


def _work(text: RowText | Record) -> Work:
    return text.work if isinstance(text, RowText) else work_of(text)


def _only(meant: list[RowText | Record], said: Said) -> RowText | Record:
    if len({_work(text).key for text in meant}) > 1:
        places = (f"{text.file}:{text.row.line}" if isinstance(text, RowText) else text.id for text in meant)
        raise InputError(
            f"{said.origin}: {said.id!r} could be any of {', '.join(places)}, which differ. "
            "Name the data set or the records that people judged with another --precedents."
        )
    scored = (text for text in meant if isinstance(text, Record) and said.criterion in text.rubric.criteria)
    return next(scored, meant[0])


def _entry(said: Said, text: RowText | Record, spans: dict[str, list[tuple[int, int]]]) -> Labelled:
    if isinstance(text, Record):
        entry = said_of(text, said.criterion, said.verdict, said.comment, said.origin)
    else:
        entry = Labelled(text.id, text.work, (said.verdict,), said.origin, None, said.criterion, said.comment)
    marks = (*said.marks, *marked(entry.work.text, spans.get(spelling(said.id), [])))
    return replace(entry, rubric=said.rubric, marks=marks)
