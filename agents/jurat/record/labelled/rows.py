"""The texts in a data set, as a review of each row would read them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from jurat.artifact.dataset.cells import HAS_OUTPUT, read_cells
from jurat.artifact.dataset.columns import DatasetColumns, plain_name
from jurat.artifact.dataset.read import SUFFIXES, read_dataset
from jurat.artifact.dataset.row import DataRow
from jurat.artifact.document import clean
from jurat.artifact.model import Artifact
from jurat.artifact.read import read_artifact
from jurat.artifact.sending import withheld
from jurat.common.errors import InputError
from jurat.record.labelled.model import Work


@dataclass(frozen=True)
class DatasetsUnderReview:
    """The data sets under review. A sheet's ids may name their rows, but their own columns give no precedent."""

    files: tuple[Path, ...] = ()
    columns: tuple[tuple[str, str], ...] = ()
    """The user's own column for each role."""


@dataclass(frozen=True)
class RowText:
    row: DataRow
    file: Path

    @property
    def id(self) -> str:
        return self.row.id or next(iter(self.row.paths), f"{self.file.stem}-{self.row.line}")

    @cached_property
    def work(self) -> Work:
        row, folder = self.row, self.file.parent
        if row.problem:
            raise InputError(row.problem)
        named = [folder / name for name in (*row.paths, *row.context_files)]
        # A checked-out jurat.toml may name this data set, so its rows reach no more than naming its folder would.
        for path, barred in withheld(named, folder).items() if named else ():
            raise InputError(f"{self.file}: line {row.line}: {path} can't be a precedent, since it is {barred.cause}")
        text = clean(row.output or "")
        if row.paths or row.conversation or "data:" in text:  # any other output is read as it stands
            text = text_of(read_artifact([folder / path for path in row.paths] or row.artifact))
        files = read_artifact([folder / name for name in row.context_files]).sources if row.context_files else ()
        return Work(text, clean(row.input or ""), (*(file.text for file in files), *map(clean, row.sources or ())))


def text_of(artifact: Artifact | None) -> str:
    return "\n\n".join(source.text for source in artifact.sources) if artifact else ""


def headings_of(file: Path, columns: Mapping[str, str]) -> set[str]:
    lines = islice(read_cells(file, DatasetColumns(columns).rate), 200)
    return {plain_name(name) for _, cells in lines if isinstance(cells, list) for name, _ in cells}


def rows_in(file: Path, columns: Mapping[str, str]) -> Iterator[RowText]:
    """`columns` are those of the batch, and apply where this file has them."""
    present = {"", *headings_of(file, columns)} if columns else set()
    mine = {role: column for role, column in columns.items() if plain_name(column) in present}
    return (RowText(row, file) for row in read_dataset(file, mine))


def has_outputs(file: Path, columns: Mapping[str, str]) -> bool:
    """Whether it is a data set, and not a sheet that only names rows."""
    if file.suffix.lower() not in (*SUFFIXES, ".json"):
        raise InputError(f"{file}: precedents are a data set, a sheet ({', '.join(SUFFIXES)}) or a folder of records")
    return DatasetColumns(columns).rate(sorted(headings_of(file, columns))) > HAS_OUTPUT
