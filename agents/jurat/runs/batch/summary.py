"""The portfolio: a result for each artifact of a batch, with the figures that follow from them."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import jiter
from pydantic import Field, TypeAdapter

from jurat.common.base import Json, Model, brief
from jurat.common.errors import InputError, check_version
from jurat.common.files import build, decode, write_whole
from jurat.record.formats import load_record, to_json
from jurat.record.model import Record
from jurat.runs.batch import counts, export
from jurat.runs.batch.counts import CommonDefect, CriterionGap, Rate
from jurat.runs.batch.gates import RunGate, gated_exit_code
from jurat.runs.batch.pairing import BatchComparison, compare_results
from jurat.runs.batch.result import ItemResult, text_hash
from jurat.verdict.model import worst_exit_code

_DERIVED = ("exit_code", "outcomes", "pass_rate", "mean_score", "criteria", "groups", "common_defects")
"""Keys that the JSON has for its readers. They are computed again on loading."""


class Batch(Model):
    """The results of a batch, and the figures that follow from them."""

    format_version: Literal[1] = 1
    date: str
    inputs: tuple[str, ...]
    selection: str
    """A hash of the names of all the artifacts, in every shard."""
    basis: str | None = None
    """For a shard, a hash of the text of all the artifacts, and of the panel and the options."""
    shard: tuple[int, int] = (1, 1)
    usd: float | None
    """What this run spent. None where a price is unknown."""
    requests: int
    resumed: int = 0
    """Artifacts whose records an earlier run had finished."""
    pending_jobs: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    gates: tuple[RunGate, ...] = ()
    by: tuple[str, ...] = ()
    """The columns by which the pass rate is broken down."""
    folder: str | None = None
    """Where the summary was first saved, so that a copy of it still finds the records."""
    items: tuple[ItemResult, ...] = Field(repr=False)
    saved: Path | None = Field(None, exclude=True)

    @property
    def exit_code(self) -> int:
        if self.gates:
            return gated_exit_code(self.gates, self.items)
        return worst_exit_code(result.exit_code for result in self.items) if self.items else 0

    @property
    def worst_first(self) -> list[ItemResult]:
        return sorted(self.items, key=lambda result: result.sort_key)

    @property
    def outcomes(self) -> dict[str, int]:
        return dict(Counter(result.outcome for result in self.worst_first))

    @property
    def pass_rate(self) -> Rate:
        return Rate.of(result.exit_code for result in self.items)

    @property
    def floor(self) -> float | None:
        return next((gate.floor for gate in self.gates if gate.name == "pass rate"), None)

    @property
    def mean_score(self) -> float | None:
        return counts.mean_score(self.items)

    @property
    def gaps(self) -> list[CriterionGap]:
        """Each criterion. Those on which most artifacts fall short come first."""
        return counts.gaps(self.items)

    @property
    def groups(self) -> dict[str, dict[str, Rate]]:
        """For each column in `by`, the pass rate for each of its values."""
        return {column: counts.rates_by(column, self.items) for column in self.by}

    @property
    def common_defects(self) -> list[CommonDefect]:
        return counts.common_defects(self.items)

    def compare(self, later: "Batch | str | os.PathLike[str]") -> BatchComparison:
        """With this batch as A, and `later`, or the summary at that path, as B."""
        if not isinstance(later, Batch | str | os.PathLike):
            raise InputError(f"compare takes a Batch or the path of its summary, not {type(later).__name__}")
        later = later if isinstance(later, Batch) else load_batch(later)
        return compare_results(self.items, later.items, (", ".join(self.inputs), ", ".join(later.inputs)))

    def record_path(self, result: ItemResult) -> Path | None:
        """Where the result's latest record is, which may be of a later run."""
        folders = [*([self.saved.parent] if self.saved else []), *([Path(self.folder)] if self.folder else [])]
        paths = (Path(os.path.normpath(folder / result.record)) for folder in folders if result.record)
        return next((path for path in paths if path.is_file()), None)

    def record_of(self, result: ItemResult) -> Record | None:
        """From the history, if a later run has replaced it. None if it has none, or if that is gone or altered."""
        if not (path := self.record_path(result)):
            return None
        for file in _with_history(path, result):
            with suppress(InputError):
                record = load_record(file)
                if result.record_id is None or (record.id, text_hash(record)) == (result.record_id, result.text):
                    return record
        return None

    def to_dicts(self) -> list[dict[str, Any]]:
        """A row for each artifact, in the order given, with its other columns, the rationales and the defects."""
        return list(export.rows(self.items, self.record_of))

    def to_pandas(self) -> Any:
        try:
            return import_module("pandas").DataFrame(self.to_dicts())
        except ImportError:
            raise InputError("A DataFrame needs pandas: pip install pandas. `to_dicts()` needs nothing.") from None

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        write_whole(Path(path), export.as_csv(export.rows(self.items, self.record_of)))

    def to_json(self) -> str:
        return "".join(self.json_parts())

    def json_parts(self) -> Iterator[str]:
        """A line of text for each artifact: as one tree of dicts, a large batch would take several times the memory."""
        head = to_json(self.model_dump(mode="json", exclude={"items"}) | self._derived())
        yield head.rstrip().removesuffix("}").rstrip() + ',\n  "items": ['
        for index, result in enumerate(self.items):
            yield ("," if index else "") + "\n" + "    " + _result_adapter().dump_json(result).decode()
        yield "\n  ]\n}\n"

    def _derived(self) -> Json:
        return {
            "exit_code": self.exit_code,
            "outcomes": self.outcomes,
            "pass_rate": asdict(self.pass_rate),
            "mean_score": self.mean_score,
            "criteria": [asdict(gap) for gap in self.gaps],
            "groups": {name: {value: asdict(it) for value, it in rates.items()} for name, rates in self.groups.items()},
            "common_defects": [asdict(defect) for defect in self.common_defects],
        }

    __repr__ = __str__ = brief


@cache
def _result_adapter() -> TypeAdapter[ItemResult]:
    return TypeAdapter(ItemResult)


def _with_history(path: Path, result: ItemResult) -> Iterator[Path]:
    yield path
    yield from sorted((path.parent / "history" / path.stem).glob(f"*-{result.record_id}-*.json"), reverse=True)


def is_summary(path: Path) -> bool:
    with suppress(InputError):
        return path.is_file() and path.suffix.lower() not in (".yaml", ".yml") and "selection" in _read(path)
    return False


def _read(path: Path) -> Json:
    """Past the limit on users' files, since a large batch writes more than that itself."""
    try:
        data = jiter.from_json(decode(path.read_bytes(), path).encode())
    except ValueError:
        return {}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return data if isinstance(data, dict) else {}


def load_batch(path: str | os.PathLike[str]) -> Batch:
    """Open a batch's saved summary."""
    data = _read(Path(path))
    check_version(data, path)
    if "selection" not in data:
        raise InputError(f"{path}: not the summary of a batch. `jurat batch --json` prints one.")
    stored = {key: value for key, value in data.items() if key not in _DERIVED}
    return build(Batch, stored | {"saved": Path(path)}, path)
