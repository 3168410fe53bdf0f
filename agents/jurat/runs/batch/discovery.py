"""What a batch reviews: a file at a time from folders and globs, or a row at a time from a data set."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from jurat.artifact.dataset.cells import Data, is_frame, rows_within
from jurat.artifact.dataset.columns import DatasetColumns
from jurat.artifact.diff.changed_files import changed_among, changed_files, deleted_files
from jurat.artifact.inputs import File, LeftOut, files_in, name_of
from jurat.artifact.model import Inline, Input
from jurat.artifact.readers.formats import is_image
from jurat.common.base import digest, several
from jurat.common.config import FILE_NAME, SETTINGS_FROM, SUMMARIES, Config, project_folders
from jurat.common.errors import InputError
from jurat.common.files import blob_hash, read_bytes
from jurat.common.tables import listed
from jurat.common.text import first_few
from jurat.engine.options import Options, serving_paths
from jurat.runs.batch.item import Item, SpooledDataSet, check_count, is_dataset
from jurat.runs.batch.options import BatchOptions

Inputs = Data | Mapping[str, Any] | Sequence[str | os.PathLike[str]]
"""Folders, globs and files, or rows in memory."""

_SAVED = re.compile(
    r"\.[0-9a-f]{12}\.(json|yaml|md)$|/(events|scoring)\.jsonl$"
    rf"|/history/[^/]+\.[0-9a-f]{{12}}/[^/]+$|/{SUMMARIES}/[^/]+\.[0-9a-f]{{8}}(\.shard-[^/]+)?\.(json|html)$"
)
"""Records, logs, history and portfolios, as they are named within a folder of records."""


@dataclass(frozen=True)
class Shard:
    index: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        match = re.fullmatch(r"\s*([0-9]{1,5})\s*/\s*([0-9]{1,5})\s*", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise InputError(f"{text!r} is not a shard. Write i/n, from 1/n to n/n.")
        return cls(int(match[1]), int(match[2]))

    def holds(self, item: Item) -> bool:
        """By name, so that a new artifact moves no other to a shard whose store has not seen it."""
        return int(digest(item.name), 16) % self.count == self.index - 1


def find_items(
    given: Inputs, options: BatchOptions, config: Config, notes: list[str]
) -> tuple[tuple[str, ...], list[Item]]:
    """The inputs' names, and their items."""
    columns = options.get("columns") or {}
    if isinstance(given, Mapping):
        given = rows_within(given, DatasetColumns(columns).rate) or [given]
    inputs: list[Any] = [] if is_frame(given) else several(given)
    if is_frame(given) or any(isinstance(each, Mapping) for each in inputs):
        spool = SpooledDataSet(inputs or cast(Data, given), columns, notes)
        names, items = [spool.stamp.dataset], spool.items
    elif wrong := [each for each in inputs if not isinstance(each, str | os.PathLike)]:
        raise InputError(f"A batch takes paths, dicts or a DataFrame, and not {type(wrong[0]).__name__}")
    else:
        names = [os.fspath(each) for each in inputs]
        items = _on_disk(names, options, config, notes)
    _refuse_repeats((item.name, item) for item in items)
    _refuse_repeats((key, item) for item in items if (key := _record_key(item)))
    return tuple(names), items


def _on_disk(inputs: Sequence[str], options: BatchOptions, config: Config, notes: list[str]) -> list[Item]:
    if not inputs:
        raise InputError("Nothing to review: no folder, file or row was given.")
    since, columns = options.get("changed_since"), options.get("columns") or {}
    alone = len(inputs) == 1 and since is None
    datasets = [Path(name) for name in dict.fromkeys(inputs) if is_dataset(Path(name), columns, alone=alone)]
    others = [name for name in inputs if Path(name) not in datasets]
    if since is not None and datasets:
        raise InputError("--changed-since chooses among files, so it can't be used with a data set")
    items = [item for dataset in datasets for item in SpooledDataSet(dataset, columns, notes).items]
    unsent: LeftOut = {}
    if since is None:
        files = [file for name in others for file in files_in(name, unsent)]
    else:
        if causes := changed_among(since, _bearing_on_all(options, config)):
            notes.append(f"Every file is reviewed, because of the change to {listed(causes)}.")
        files = list(map(File, changed_files(since, others, unsent, unchanged_too=bool(causes))))
    serving = [*serving_paths(options), *serving_paths(_configured(config))]
    items += _files(files, set(map(os.path.realpath, serving)), notes)
    for name in sorted(unsent.keys() - {file.name for file in files}):
        if unsent[name].is_link:
            items.append(Item(name, problem=unsent[name].cause))
        else:
            notes.append(f"{name} is left out, as it is {unsent[name].cause}")
    if since is not None and (deleted := deleted_files(since, others)):
        command = f"jurat review --diff {since}"
        gone = f"Deleted, and so not reviewed: {listed(deleted)}. To judge deletions, use `{command}`."
        if not items:
            raise InputError(f"Nothing to review. {gone}")
        notes.append(gone)
    check_count(len(items))
    if not items and since is None:
        raise InputError("\n".join(["Nothing to review.", *notes]))
    return items


def _refuse_repeats(keyed: Iterable[tuple[str, Item]]) -> None:
    first: dict[str, Item] = {}
    for key, item in keyed:
        if (earlier := first.setdefault(key, item)) is not item:
            places = " and ".join(each.where for each in (earlier, item))
            raise InputError(f"{key} is in the batch twice ({places}), and one record would replace the other")


def content_of(given: Input) -> object:
    """What tells one version of an artifact or a context from another."""
    if isinstance(given, Inline):
        return given.text
    try:
        return [blob_hash(read_bytes(Path(file.name))) for file in files_in(os.fspath(given))]
    except InputError:
        return None


def _record_key(item: Item) -> str:
    """Records of files are named after the files, the rubric and the context, whatever the row's id."""
    if not (item.dataset and (row := item.row)):
        return item.name
    if not row.paths or row.input or row.sources or row.reference:
        return ""
    paths, context = (
        [name_of(item.dataset.folder / name) for name in names] for names in (row.paths, row.context_files)
    )
    return " with ".join(filter(None, [*paths, row.details.get("rubric"), *context]))


def _is_output(path: Path) -> bool:
    """Known by name and place, since `--out` may hold artifacts too."""
    saved = _SAVED.search(path.as_posix())
    return saved is not None and (path.parents[max(saved[0].count("/") - 1, 0)] / "history").is_dir()


def _files(files: list[File], serving: set[str], notes: list[str]) -> Iterator[Item]:
    left_out = []
    for file in {file.name: file for file in files}.values():
        path = Path(os.path.realpath(file.name))
        if is_image(file.name) or path.name == FILE_NAME or str(path) in serving or _is_output(path):
            left_out.append(file.name)
        elif file.folder and not path.is_file():
            yield Item(file.name, problem="not a regular file")
        else:
            yield Item(file.name)
    if left_out:
        notes.append(f"Left out as images, or as files that serve the review: {first_few(left_out, 5)}")


def _configured(config: Config) -> Options:
    return Options(
        rubric=config.rubric, overlays=config.overlays, calibration=config.calibration, precedents=config.precedents
    )


def _bearing_on_all(options: Options, config: Config) -> list[Path]:
    """What serves every review. What `jurat.toml` names counts only where no option replaces it."""
    in_force: Any = _configured(config) | {name: value for name, value in options.items() if value}
    in_force["overlays"] = [*(() if options.get("rubric") else config.overlays), *several(options.get("overlays"))]
    paths = serving_paths(in_force, strict=True)
    for folder in project_folders(Path(os.environ.get(SETTINGS_FROM) or ".")):  # the change may have deleted one
        paths.append(folder / FILE_NAME)
        if paths[-1].is_file():
            break
    return paths
