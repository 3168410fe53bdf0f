"""Which text a verdict is about, where its id has had several. A file's date can't say: a checkout resets it."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from jurat.artifact.git import git
from jurat.common.errors import InputError
from jurat.common.tables import spelling
from jurat.record.labelled.label_sheet import text_hash
from jurat.record.labelled.model import Work, fingerprint
from jurat.record.labelled.records import work_of
from jurat.record.labelled.rows import RowText, has_outputs, rows_in
from jurat.record.model import Record
from jurat.record.naming import file_stem, history_of
from jurat.record.store.history import History

Version = Record | RowText
"""A text as it was reviewed, or as a data set now has it."""

_OWN_FOLDER = "Review the judged texts into a folder of their own, with --out, and name that folder."
NONE_REVIEWED = f"every label is about another text than the one last reviewed under its id. {_OWN_FOLDER}"
_BY_DATE = "add a column `date`, in UTC, as in 2026-03-31 14:00: a verdict is about the text last reviewed by then"


def work_at(version: Version) -> Work:
    return version.work if isinstance(version, RowText) else work_of(version)


def which_text(origin: str, name: str, advice: str) -> InputError:
    return InputError(f"{origin}: {name!r} has had different texts, and nothing says which one people judged. {advice}")


def labelled_version(versions: Sequence[Version], date: str, origin: str, name: str, advice: str) -> Version:
    """`versions` are oldest first. Without a `date` that tells them apart, it raises, with `advice`."""
    meant = versions
    if date and not _one_text(versions):
        start, end = span_of(date, origin)
        standing = [version for version in versions if _seen(version) <= start][-1:]
        meant = standing + [version for version in versions if start < _seen(version) < end] or versions[:1]
    if not _one_text(meant):
        raise which_text(origin, name, f"{advice} Or {_BY_DATE}.")
    return meant[-1]


def span_of(date: str, origin: str) -> tuple[datetime, datetime]:
    """A date with no time is a whole day. It is read only where it decides something, so others may be in any form."""
    try:
        start = datetime.fromisoformat(date.replace("/", "-"))
        start = start if start.tzinfo else start.replace(tzinfo=UTC)
        return start, start + timedelta(days=len(date) <= len("2000-01-01"))
    except (ValueError, OverflowError):
        raise InputError(
            f"{origin}: the date decides whether this label counts, and {date[:30]!r} is unclear. "
            "Write dates as 2026-03-31."
        ) from None


def _one_text(versions: Sequence[Version]) -> bool:
    return (
        all(version is versions[0] for version in versions)
        or len({work_at(version).text_key for version in versions}) == 1
    )


def _seen(version: Version) -> datetime:
    return datetime.now(UTC) if isinstance(version, RowText) else datetime.fromisoformat(version.stamp.date)


def oldest_first(records: Iterable[Record]) -> list[Record]:
    """Those of one second are told apart by their numbers."""
    return sorted(records, key=lambda record: (record.stamp.date, len(record.id), record.id))


def committed_with(sheet: Path, data: Path, columns: Mapping[str, str]) -> dict[str, set[str]]:
    """By id, the outputs that the data set had when the sheet was first and last committed, if it has changed since.

    A fresh checkout has no earlier records, so only git knows of them.
    """
    found: dict[str, set[str]] = defaultdict(set)
    of_sheet, of_data = _commits(sheet), _commits(data)
    first_of_both = of_sheet[-1:]
    if of_sheet and of_data and of_data[-1] in _commits(data, f"{of_sheet[-1]}..HEAD"):
        first_of_both = of_data[-1:]
    for commit in {*first_of_both, *of_sheet[:1]}:
        with suppress(InputError), TemporaryDirectory() as folder:
            # A partial clone would otherwise fetch what it lacks.
            blob = git("-c", "protocol.allow=never", "cat-file", "blob", f"{commit}:./{data.name}", folder=data.parent)
            if os.fsencode(blob) != data.read_bytes():
                Path(folder, data.name).write_bytes(os.fsencode(blob))
                for text in rows_in(Path(folder, data.name), columns):
                    found[spelling(text.id)] |= {key} if (key := output_key(text)) else set()
    return found


def _commits(file: Path, within: str = "HEAD") -> list[str]:
    """Those that changed it, newest first. There are none outside a repository."""
    with suppress(InputError):
        return git("rev-list", within, "--", f":(literal){file.name}", folder=file.parent).split()
    return []


def output_key(text: RowText) -> str:
    """The fingerprint of the output that the row itself holds, if it holds one."""
    row = text.row
    return "" if row.problem or row.paths or row.is_empty else fingerprint(" ".join(part.text for part in row.artifact))


class LabelVersionCheck:
    """Whether each label in a sheet is about the text that a record holds, or about another under the same id."""

    def __init__(self, sheet: Path, records: Iterable[Record], folders: Sequence[Path]) -> None:
        self._sheet, self._folders = sheet, folders
        self._latest: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for record in records:
            self._latest[record.artifact.id, record.artifact.uri].append(record)
        self._versions: dict[tuple[str, str], list[Record]] = {}
        self._held: dict[int, set[str]] = {}
        with suppress(InputError):  # its other columns need not make a data set
            self._held = dict(_held_in(sheet)) if has_outputs(sheet, {}) else {}

    def is_about(self, record: Record, line: int, cells: Mapping[str, str]) -> bool:
        """`cells` may have the label's `text_hash` and `date`. It raises if nothing tells."""
        if line in self._held:
            return work_of(record).text_key in self._held[line]
        versions = self._versions_of(record)
        if stated := cells.get("text_hash"):
            return any(_one_text([version, record]) for version in versions if text_hash(version) == stated)
        origin = f"{self._sheet}: line {line}"
        meant = labelled_version(versions, cells.get("date", ""), origin, record.artifact.id, _OWN_FOLDER)
        return _one_text([meant, record])

    def _versions_of(self, record: Record) -> list[Record]:
        if (name := (record.artifact.id, record.artifact.uri)) not in self._versions:
            earlier = (
                review
                for latest in self._latest[name]
                for folder in self._folders
                if any(history_of(latest, folder).glob("*.json"))
                for review in History(folder, file_stem(latest)).reviews()
            )
            self._versions[name] = oldest_first([*earlier, *self._latest[name]])
        return self._versions[name]


def _held_in(sheet: Path) -> Iterable[tuple[int, set[str]]]:
    """By line, the output that stands beside the verdict. A table of results may have put an apostrophe before it."""
    for text in filter(output_key, rows_in(sheet, {})):
        yield text.row.line, {text.work.text_key, fingerprint(text.work.text.removeprefix("'"))}
