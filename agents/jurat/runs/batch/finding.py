"""What a batch reviews: a file at a time from folders and globs, or a row at a time from a manifest."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from jurat.artifact.changed import changed_files, deleted_files
from jurat.artifact.formats import is_image
from jurat.artifact.inputs import File, LeftOut, files_in
from jurat.artifact.model import Inline, Input
from jurat.common.base import digest
from jurat.common.config import SUMMARIES
from jurat.common.errors import InputError
from jurat.common.files import blob_hash, read_bytes
from jurat.common.tables import listed
from jurat.runs.batch.item import Item, check_count
from jurat.runs.batch.manifests import is_manifest, read_manifest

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
    inputs: Sequence[str], since: str | None, columns: Mapping[str, str], apart: Sequence[Path], notes: list[str]
) -> list[Item]:
    """`apart` are the files that serve the review, and are no artifacts."""
    if not inputs:
        raise InputError("Nothing to review: no folder, file or manifest was given.")
    manifests = [
        Path(name)
        for name in dict.fromkeys(inputs)
        if is_manifest(Path(name), alone=len(inputs) == 1 and since is None)
    ]
    others = [name for name in inputs if Path(name) not in manifests]
    if since is not None and manifests:
        raise InputError("--changed-since chooses among files, so it can't be used with a manifest")
    items = [item for manifest in manifests for item in read_manifest(manifest, columns, notes)]
    unsent: LeftOut = {}
    if since is None:
        files = [file for name in others for file in files_in(name, unsent)]
    else:
        files = list(map(File, changed_files(since, others, unsent)))
    items += _files(files, [path.resolve() for path in apart], notes)
    for name in sorted(unsent.keys() - {file.name for file in files}):
        if unsent[name].is_link:
            items.append(Item(name, problem=unsent[name].cause))
        else:
            notes.append(f"{name} is left out, as it is {unsent[name].cause}")
    if since is not None and (deleted := deleted_files(since, others)):
        gone = (
            f"Deleted, and so not reviewed: {listed(deleted)}. To judge deletions, use `jurat review --diff {since}`."
        )
        if not items:
            raise InputError(f"Nothing to review. {gone}")
        notes.append(gone)
    check_count(len(items))
    if not items and since is None:
        raise InputError("\n".join(["Nothing to review.", *notes]))
    for keys in ([item.name for item in items], filter(None, map(_record_key, items))):
        if repeated := [key for key, times in Counter(keys).items() if times > 1]:
            raise InputError(f"{repeated[0]} is in the batch twice, and one record would replace the other")
    return items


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
    parts = (*item.artifact, item.options.get("rubric"), *item.options.get("context", ()))
    return "" if any(isinstance(part, Inline) for part in parts) else " with ".join(str(p) for p in parts if p)


def _is_output(path: Path) -> bool:
    """Known by name and place, since `--out` may hold artifacts too."""
    saved = _SAVED.search(path.as_posix())
    return saved is not None and (path.parents[max(saved[0].count("/") - 1, 0)] / "history").is_dir()


def _files(files: list[File], apart: list[Path], notes: list[str]) -> Iterator[Item]:
    left_out = []
    for file in {file.name: file for file in files}.values():
        path = Path(os.path.realpath(file.name))
        if is_image(file.name) or path.name == "jurat.toml" or path in apart or _is_output(path):
            left_out.append(file.name)
        elif file.folder and not path.is_file():
            yield Item(file.name, problem="not a regular file")
        else:
            yield Item(file.name, (file.name,))
    if left_out:
        more = f" and {len(left_out) - 5:,} more" if len(left_out) > 5 else ""
        notes.append(f"Left out as images, or as files that serve the review: {', '.join(left_out[:5])}{more}")
