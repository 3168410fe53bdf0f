"""Whether the precedents that a review was shown are still what people say."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from jurat.common.config import REVIEWS
from jurat.common.errors import InputError
from jurat.record.labelled.loading import load_labelled
from jurat.record.labelled.rows import RowsOf
from jurat.record.model import Record


def precedent_changes(record: Record, base: Path) -> Iterator[str]:
    """A precedent that was added, or that changed and was not shown, leaves the review as it is."""
    if not (stamp := record.stamp.precedents) or not stamp.shown:
        return
    paths = tuple(base / name for name in stamp.sources)
    rows, columns = tuple(base / name for name in stamp.rows), tuple(stamp.columns.items())
    try:
        current = _hashes(paths, RowsOf(rows, columns), base, _state([*paths, *rows]))
    except InputError as error:
        yield f"its precedents can't be read ({error})"
        return
    if changed := [shown.id for shown in stamp.shown if shown.hash not in current]:
        yield f"a precedent that it was shown has changed or gone: {', '.join(dict.fromkeys(changed))}"


@lru_cache(maxsize=4)
def _hashes(paths: tuple[Path, ...], rows: RowsOf, base: Path, _files: object) -> frozenset[str]:
    """Kept, since a batch's records all name the same files."""
    return frozenset(entry.hash for entry in load_labelled(paths, rows, base / REVIEWS).entries)


def _state(paths: list[Path]) -> tuple[object, ...]:
    """Changes whenever one of the paths does, or a table beside it. Saving a record touches its folder."""
    tables = (file for path in paths for ending in ("*sv", "*.jsonl", "*.xlsx") for file in path.parent.glob(ending))
    found = ((path.resolve(), path.stat()) for path in sorted({*paths, *tables}) if path.exists())
    return tuple((path, stat.st_mtime_ns, stat.st_size) for path, stat in found)
