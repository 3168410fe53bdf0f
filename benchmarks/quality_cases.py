"""The benchmark's cases: rows of three public sets, and long documents with planted contradictions.

The sets and the documents are not part of this repository. Rows are chosen by a seed, and the two splits share none.
"""

import csv
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from jurat import Inline
from jurat.artifact.dataset.read import read_dataset

DATA = Path(__file__).resolve().parent / "quality"
SPLITS = ("tuning", "held-out")
ROW_SETS = {"faithbench": "faithfulness", "ragtruth": "faithfulness", "airline": "agent-run"}
COLUMNS = {"airline": {"input": "goal"}}
SETS = (*ROW_SETS, "planted", "unedited")
ROWS = {"faithbench": 60, "ragtruth": 60, "airline": 40}
"""In each split, each on an input of its own, so that no request shows the label of another row that is judged."""
OTHER_VERDICTS = 30

Lines = tuple[int, int]


@dataclass(frozen=True)
class Sample:
    set: str
    id: str
    rubric: str
    artifact: list[Inline]
    options: dict[str, Any] = field(default_factory=dict)
    passes: bool | None = None
    marks: tuple[tuple[int, int], ...] = ()
    """The characters that people marked."""
    planted: tuple[tuple[int, tuple[Lines, ...]], ...] = ()
    """Each edited line, and the lines that it now contradicts."""


def samples(shared: Path, name: str, split: str) -> list[Sample]:
    return list(_rows(shared / "data" / name, split) if name in ROW_SETS else _documents(shared, name, split))


def verdicts(folder: Path) -> dict[str, dict[str, str]]:
    with (folder / "verdicts.csv").open(encoding="utf-8", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def groups(folder: Path) -> dict[str, str]:
    """The input that each row answers."""
    rows = map(json.loads, (folder / "items.jsonl").read_text("utf-8").splitlines())
    return {row["id"]: row["group"] for row in rows}


def chosen(folder: Path, split: str) -> list[str]:
    """Half passes and half fails, as far as the set allows."""
    labels, group_of, taken = verdicts(folder), groups(folder), list[str]()
    for each in reversed(SPLITS):
        ids = sorted(labels.keys() - set(taken))
        random.Random(f"{folder.name} {each}").shuffle(ids)
        by_group: dict[str, str] = {}
        for wanted, up_to in (
            ("pass", ROWS[folder.name] // 2),
            ("fail", ROWS[folder.name]),
            ("pass", ROWS[folder.name]),
        ):
            for name in (name for name in ids if labels[name]["verdict"] == wanted):
                if len(by_group) < up_to:
                    by_group.setdefault(group_of[name], name)
        if each == split:
            return sorted(by_group.values())
        taken += by_group.values()
    raise ValueError(split)


def precedent_ids(folder: Path, split: str, kind: str) -> list[str]:
    """`same`: every row that is not judged. `other`: thirty of them, half passes, on inputs that no judged row has."""
    labels, group_of, judged = verdicts(folder), groups(folder), set(chosen(folder, split))
    ids = sorted(labels.keys() - judged)
    if kind == "same":
        return ids
    inputs = {group_of[name] for name in judged}
    ids = [name for name in ids if group_of[name] not in inputs]
    random.Random(f"{folder.name} {split} other").shuffle(ids)
    passes = [name for name in ids if labels[name]["verdict"] == "pass"][: OTHER_VERDICTS // 2]
    return passes + [name for name in ids if labels[name]["verdict"] == "fail"][: OTHER_VERDICTS - len(passes)]


def write_precedents(folder: Path, split: str, kind: str, into: Path) -> Path:
    """A sheet of verdicts, with the rows and the marks beside it as the set has them."""
    into.mkdir(parents=True)
    ids = set(precedent_ids(folder, split, kind))
    (into / "items.jsonl").write_bytes((folder / "items.jsonl").read_bytes())
    for name in ("verdicts.csv", "spans.csv"):
        if (folder / name).exists():
            with (folder / name).open(encoding="utf-8", newline="") as file:
                header, *rows = csv.reader(file)
            with (into / name).open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([header, *(row for row in rows if row[0] in ids)])
    return into / "verdicts.csv"


def _rows(folder: Path, split: str) -> Iterator[Sample]:
    labels, wanted, marks = verdicts(folder), set(chosen(folder, split)), defaultdict(list)
    if (folder / "spans.csv").exists():
        with (folder / "spans.csv").open(encoding="utf-8", newline="") as file:
            for span in csv.DictReader(file):
                marks[span["id"]].append((int(span["start"]), int(span["end"])))
    for row in read_dataset(folder / "items.jsonl", COLUMNS.get(folder.name)):
        if (name := str(row.id)) in wanted:
            options = {"input": row.input, "context": row.context}
            passes = labels[name]["verdict"] == "pass"
            yield Sample(folder.name, name, ROW_SETS[folder.name], list(row.artifact), options, passes, (*marks[name],))


def _documents(shared: Path, name: str, split: str) -> Iterator[Sample]:
    for document in yaml.safe_load((DATA / "planted.yaml").read_text("utf-8")):
        if document["split"] != split:
            continue
        lines = (shared / "documents" / document["file"]).read_text("utf-8").split("\n")
        edits = document["edits"] if name == "planted" else []
        for edit in edits:
            line, (start, end) = lines[edit["line"] - 1], edit["columns"]
            lines[edit["line"] - 1] = line[:start] + edit["put"] + line[end:]
        planted = tuple((edit["line"], tuple((first, last) for first, last in edit["against"])) for edit in edits)
        text = Inline("\n".join(lines), "proposal.rst")
        yield Sample(name, document["file"], "architecture-core", [text], planted=planted)
