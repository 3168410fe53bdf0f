"""`jurat validate`: rubrics, records, and EAROS evaluations made elsewhere."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from jurat.artifact.model import Inputs
from jurat.artifact.read import read_artifact
from jurat.artifact.under_review import read_under_review
from jurat.common.base import Json, brief, several
from jurat.common.errors import InputError
from jurat.common.files import build, dump_yaml, read_bytes, read_data
from jurat.record.earos import Evaluation, is_evaluation
from jurat.record.earos_audit import Audit, audit
from jurat.record.formats import from_data, is_record, seal_of, signature_fault, signature_notes
from jurat.record.integrity import alterations, misquotations
from jurat.record.labelled.loading import precedent_changes
from jurat.record.model import this_release
from jurat.record.staleness import file_changes, is_from_a_file, rubric_changes, selected_rubric, working_folder
from jurat.rubric.load import Rubrics, check_rubric, load_rubric
from jurat.rubric.locate import SUFFIXES, built_ins, is_checklist

Validity = Literal["valid", "invalid", "altered", "stale"]


@dataclass(frozen=True)
class Validation:
    path: str
    state: Validity
    details: tuple[str, ...]
    audit: Audit | None = None
    """For an EAROS evaluation: the figures and quotations behind the details."""

    @property
    def valid(self) -> bool:
        return self.state == "valid"

    __repr__ = brief


def validate(
    path: str | Path,
    *,
    rubric: Rubrics | None = None,
    overlays: Sequence[str | Path] = (),
    artifact: Inputs | None = None,
) -> Validation:
    """Check a rubric, or recompute a record or an evaluation and compare it with the artifact and rubric.

    For a folder, the result is that of its first file that is not valid.
    """
    validator, files = Validator(rubric, overlays, artifact), files_under(str(path))
    if files == [str(path)]:
        return validator.check(path)
    first_fault = next((each for each in validator.check_each(files) if not each.valid), None)
    return first_fault or Validation(str(path), "valid", tuple(f"{file}: valid" for file in files))


class Validator:
    """`validate` for many files, which loads each rubric once."""

    def __init__(self, rubric: Rubrics | None, overlays: Sequence[str | Path], artifact: Inputs | None) -> None:
        self._rubric, self._overlays, self._artifact = rubric, overlays, artifact
        self._load = cache(selected_rubric)

    def check_each(self, paths: Iterable[str]) -> Iterator[Validation]:
        last: Validation | None = None
        for path in paths:
            if last and last.valid and _is_same_in_yaml(Path(path), Path(last.path)):
                yield replace(last, path=path)
            else:
                yield (last := self.check(path))

    def check(self, path: str | Path) -> Validation:
        name, file = str(path), Path(path)
        try:
            data: Any = None if name in built_ins() or is_checklist(file) else read_data(file)
            if is_evaluation(data):
                found = self._audit(data, file)
                return Validation(name, "invalid" if found.faults else "valid", (*found.notes, *found.faults), found)
            if is_record(data):
                return Validation(name, *self._check_record(data, file))
            rubric = check_rubric(path)
        except InputError as error:
            lines = str(error).splitlines()
            return Validation(name, "invalid", tuple(line.removeprefix(f"{name}: ") for line in lines))
        described = f"{rubric.kind} {rubric.id}@{rubric.version}, {len(rubric.criteria)} criteria"
        return Validation(name, "valid", (described,))

    def _audit(self, data: Json, file: Path) -> Audit:
        if self._rubric is None:
            raise InputError("an EAROS evaluation does not hold its rubric, so give it with --rubric")
        current = read_artifact(several(self._artifact)) if self._artifact else None
        return audit(build(Evaluation, data, file), load_rubric(self._rubric, self._overlays), current)

    def _check_record(self, data: Json, file: Path) -> tuple[Validity, tuple[str, ...]]:
        """First against itself, then against its inputs, and only if those are unchanged against their text."""
        record = from_data(data, file)
        if altered := tuple(alterations(record, data)):
            only_unsigned = altered == (signature_fault(data, seal_of(data)),)
            return "invalid" if only_unsigned else "altered", altered
        base = working_folder(record, file)
        current = read_under_review(several(self._artifact))[0] if self._artifact else None
        in_memory = [] if current or is_from_a_file(record) else [f for f in record.stamp.artifact_files if f.inline]
        if stale := (
            *(f"{file.name} was reviewed as text in memory, so give it with --artifact" for file in in_memory),
            *file_changes(record, base, current),
            *rubric_changes(record, base, self._rubric, self._overlays, self._load),
            *precedent_changes(record, base),
        ):
            return "stale", stale
        if misquoted := tuple(misquotations(record, base, current)):
            if record.stamp.jurat == this_release():
                return "altered", misquoted
            # The files are the same, but a reader may have improved.
            why = f"Jurat {record.stamp.jurat} made it, and this release reads other text from the same files"
            return "stale", (why, *misquoted)
        return "valid", (f"record {record.id}, {record.status}, recomputed and up to date", *signature_notes(data))


def _is_same_in_yaml(twin: Path, file: Path) -> bool:
    """Writing a record as YAML is several times quicker than reading it."""
    if file.suffix == ".json" and twin == file.with_suffix(".yaml"):
        with suppress(InputError):
            return is_record(data := read_data(file)) and read_bytes(twin) == dump_yaml(data).encode()
    return False


def files_under(path: str) -> list[str]:
    """A folder stands for the rubrics and records directly in it."""
    if not Path(path).is_dir() or path in built_ins():
        return [path]
    found = [str(file) for file in sorted(Path(path).iterdir()) if file.suffix.lower() in SUFFIXES]
    if not found:
        raise InputError(f"{path}: the folder holds no rubric or record")
    return found
