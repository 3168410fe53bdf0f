"""From the paths that a user names to people's verdicts, each with the text that it is about."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from jurat.artifact.dataset.read import SUFFIXES
from jurat.artifact.inputs import name_of
from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.common.tables import listed, spelling
from jurat.record.labelled.label_sheet import LABELS
from jurat.record.labelled.model import Labelled, pooled
from jurat.record.labelled.records import RecordFolder, label_on, work_of
from jurat.record.labelled.rows import DatasetsUnderReview, RowText, has_outputs, headings_of, rows_in
from jurat.record.labelled.sheets import SPANS, SheetVerdict, marked, read_sheet, spans_beside, verdicts_on
from jurat.record.labelled.versions import (
    Version,
    committed_with,
    labelled_version,
    oldest_first,
    output_key,
    which_text,
    work_at,
)
from jurat.record.model import Record

_Found = dict[str, list[RowText | list[Record]]]
"""What each of a sheet's ids could mean: a row, or the reviews of an artifact."""
_NAME_THEM = "Keep the judged outputs in a file of their own, and name it with another --precedents."


@dataclass(frozen=True)
class LoadedLabels:
    entries: tuple[Labelled, ...]
    notes: tuple[str, ...]
    rows: tuple[str, ...]
    """The data sets under review in which a sheet's ids were found."""


def load_labelled(
    paths: Sequence[Path], under_review: DatasetsUnderReview | None = None, reviews: Path = REVIEWS
) -> LoadedLabels:
    """Each path is a labelled data set, a sheet of verdicts, a folder of records, or rows that a sheet names."""
    loader = _VerdictLoader(paths, under_review or DatasetsUnderReview(), reviews)
    entries = tuple(entry for entry in pooled(loader.entries()) if entry.work.text_key)
    if not entries and not loader.folders:
        raise InputError(f"{', '.join(map(str, paths))}: found no verdicts. Add a column `verdict`, with pass or fail.")
    if not entries:
        loader.notes.append(f"No person has decided or labelled anything in {paths[0]} yet, so there is no precedent.")
    return LoadedLabels(entries, tuple(loader.notes), tuple(sorted(loader.used)))


def precedent_changes(record: Record, base: Path) -> Iterator[str]:
    """Whether those that a review was shown are still what people say. Any other leaves the review as it is."""
    if not (stamp := record.stamp.precedents) or not stamp.shown:
        return
    paths = tuple(base / name for name in stamp.sources)
    rows, columns = tuple(base / name for name in stamp.rows), tuple(stamp.columns.items())
    try:
        current = _hashes(paths, DatasetsUnderReview(rows, columns), base, _state([*paths, *rows]))
    except InputError as error:
        yield f"its precedents can't be read ({error})"
        return
    if changed := [shown.id for shown in stamp.shown if shown.hash not in current]:
        yield f"a precedent that it was shown has changed or gone: {', '.join(dict.fromkeys(changed))}"


@lru_cache(maxsize=4)
def _hashes(paths: tuple[Path, ...], rows: DatasetsUnderReview, base: Path, _files: object) -> frozenset[str]:
    """Kept, since a batch's records all name the same files."""
    return frozenset(entry.hash for entry in load_labelled(paths, rows, base / REVIEWS).entries)


def _state(paths: list[Path]) -> tuple[object, ...]:
    """Changes whenever one of the paths does, or a table beside it. Saving a record touches its folder."""
    tables = (file for path in paths for ending in ("*sv", "*.jsonl", "*.xlsx") for file in path.parent.glob(ending))
    found = ((path.resolve(), path.stat()) for path in sorted({*paths, *tables}) if path.exists())
    return tuple((path, stat.st_mtime_ns, stat.st_size) for path, stat in found)


class _VerdictLoader:
    def __init__(self, paths: Sequence[Path], under_review: DatasetsUnderReview, reviews: Path) -> None:
        if missing := [path for path in paths if not path.exists() and path not in (REVIEWS, REVIEWS.parent)]:
            raise InputError(f"{missing[0]}: no such file or folder of precedents")
        self._columns = dict(under_review.columns)
        self._under_review, self._reviews = under_review.files, RecordFolder(reviews)
        self.folders = [RecordFolder(path) for path in paths if not path.is_file()]
        files = [path for path in paths if path.is_file()]
        self._data_sets = [file for file in files if has_outputs(file, self._columns)]
        self._sheets = [file for file in files if file not in self._data_sets and file.name != SPANS]
        self._rows: dict[Path, list[RowText]] = {}
        self._committed: dict[tuple[Path, Path], dict[str, set[str]]] = {}
        self.notes: list[str] = []
        self.used: set[str] = set()

    def entries(self) -> Iterator[Labelled]:
        for records in self.folders:
            yield from records.decisions()
            for sheet in _label_sheets(records.folder):
                yield from records.labels(sheet)
        for file in self._data_sets:
            spans = spans_beside(file)
            for said, text in verdicts_on(self._rows_of(file), file):
                yield _entry(said, text, spans)
        for sheet in self._sheets:
            if {"record", "text_hash"} <= headings_of(sheet, {}):
                yield from self._own_labels(sheet)
            else:
                yield from self._from_sheet(sheet)

    def _own_labels(self, sheet: Path) -> Iterator[Labelled]:
        """Jurat's own sheet names each record, and the version of its text."""
        if not any(sheet.resolve() in _label_sheets(records.folder) for records in self.folders):
            beside = RecordFolder(sheet.parent) if sheet.parent.name == REVIEWS.parent.name else self._reviews
            for records in self.folders or [beside]:
                yield from records.labels(sheet)

    def _from_sheet(self, sheet: Path) -> Iterator[Labelled]:
        verdicts, spans = read_sheet(sheet), spans_beside(sheet)
        ids, found = {spelling(said.id) for said in verdicts}, _Found()
        searches: tuple[Callable[[], _Found], ...] = (
            lambda: self._in_rows(self._data_sets, ids),
            lambda: _in_records(self.folders, ids),
            lambda: self._in_rows(self._beside(sheet), ids),
            lambda: self._in_rows(self._under_review, ids),
            lambda: _in_records([self._reviews], ids),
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
                texts = [self._as_it_was_judged(each, said, sheet) for each in meant]
                yield _entry(said, _only(texts, said), spans)

    def _as_it_was_judged(self, meant: RowText | list[Record], said: SheetVerdict, sheet: Path) -> Version:
        """A regression suite keeps its ids and writes new outputs, of which an older sheet knows nothing."""
        if isinstance(meant, list):
            return labelled_version(oldest_first(meant), said.date, said.origin, said.id, _NAME_THEM)
        judged = labelled_version([*self._earlier(meant), meant], said.date, said.origin, said.id, _NAME_THEM)
        if work_at(judged).text_key != meant.work.text_key:
            note = f"By their dates, some verdicts in {sheet} are about earlier outputs than those in {meant.file}."
            self.notes += [note] * (note not in self.notes)
            return judged
        if (sheet, meant.file) not in self._committed:
            self._committed[sheet, meant.file] = committed_with(sheet, meant.file, self._columns)
        if self._committed[sheet, meant.file].get(spelling(meant.id), set()) - {output_key(meant)}:
            raise which_text(
                said.origin, said.id, f"{meant.file} has changed since it was committed with the sheet. {_NAME_THEM}"
            )
        return meant

    def _earlier(self, row: RowText) -> list[Record]:
        """The reviews of this row. If it is under review, those from other files too that share its id and its task."""
        reviews = [record for found in self._reviews.named(row.id) for record in found]
        if not reviews:
            return []
        here = name_of(row.file)
        is_new = here in map(name_of, self._under_review) and here not in map(name_of, self._data_sets)

        def is_of_the_row(record: Record) -> bool:
            same_task = is_new and bool(row.work.input_key) and work_of(record).input_key == row.work.input_key
            return same_task or bool(record.stamp.row and record.stamp.row.dataset == here)

        return oldest_first(filter(is_of_the_row, reviews))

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


def _in_records(folders: Sequence[RecordFolder], ids: set[str]) -> _Found:
    found = {name: [reviews for records in folders for reviews in records.named(name)] for name in ids}
    return {name: [*artifacts] for name, artifacts in found.items() if artifacts}


def _only(meant: list[Version], said: SheetVerdict) -> Version:
    if len({work_at(text).key for text in meant}) > 1:
        places = (f"{text.file}:{text.row.line}" if isinstance(text, RowText) else text.id for text in meant)
        raise InputError(
            f"{said.origin}: {said.id!r} could be any of {', '.join(places)}, which differ. "
            "Name the data set or the records that people judged with another --precedents."
        )
    scored = (text for text in meant if isinstance(text, Record) and said.criterion in text.rubric.criteria)
    return next(scored, meant[0])


def _entry(said: SheetVerdict, text: Version, spans: dict[str, list[tuple[int, int]]]) -> Labelled:
    if isinstance(text, Record):
        entry = label_on(text, said.criterion, said.verdict, said.comment, said.origin)
    else:
        entry = Labelled(text.id, text.work, (said.verdict,), said.origin, None, said.criterion, said.comment)
    marks = (*said.marks, *marked(entry.work.text, spans.get(spelling(said.id), [])))
    return replace(entry, rubric=said.rubric, marks=marks)
