"""One review can be saved several times, once more for each decision. This tells such versions from new reviews."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from jurat.common.errors import InputError
from jurat.common.files import make_folder, read_data
from jurat.record.build import revise
from jurat.record.collect import open_record
from jurat.record.model import Record
from jurat.record.naming import file_stem, history_of

LOCK_SECONDS = 60


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold this lock file against other threads and processes."""
    try:
        make_folder(path.parent)
        with FileLock(path, timeout=LOCK_SECONDS):
            yield
    except OSError as error:
        raise InputError(f"{path.parent} could not be written: {error.strerror or error}") from None


def lock_of(record: Record, folder: Path) -> Path:
    """Whoever reads an artifact's records in order to save the next one holds this."""
    return history_of(record, folder) / ".lock"


def inputs_of(record: Record) -> object:
    return record.stamp.files, record.stamp.rubric.hash


def basis(record: Record) -> object:
    """All that a person's decision rests on: the inputs, who was asked, and every answer to the letter."""
    answers = record.findings.model_dump(mode="json", exclude={"decisions", "earlier_rounds"})
    rounds = [(earlier.blob, earlier.status) for earlier in record.findings.earlier_rounds]
    return inputs_of(record), record.stamp.prompts, record.stamp.models, record.artifact.authors, answers, rounds


def with_earlier_decisions(record: Record, folder: Path) -> Record:
    """A new review, with what people decided on the same basis. A caveat names decisions that no longer hold."""
    latest, decided, caveat = folder / f"{file_stem(record)}.json", list[Record](), ""
    for path in [*sorted(history_of(record, folder).glob("*.json")), latest]:
        if not _has_decisions(path):
            continue
        try:
            earlier = open_record(path).record
        except InputError:
            if path == latest:
                caveat = "People's decisions in the last record were not kept, because it does not validate."
            continue
        if inputs_of(earlier) != inputs_of(record):
            caveat = _lapsed(earlier, "the files or the rubric have changed") if path == latest else caveat
        elif record.stamp.reassess:
            caveat = _lapsed(earlier, "the rubric asks for a new review each time")
        elif basis(earlier) != basis(record):
            caveat = _lapsed(earlier, "the panel, its answers or the review's settings differ")
        else:
            decided.append(earlier)
    if decided:  # decisions are only ever added, so the longest list is the last
        decisions = max((earlier.findings.decisions for earlier in decided), key=len)
        return revise(record, record.findings.model_copy(update={"decisions": decisions}))
    if not caveat:
        return record
    summary = record.summary.model_copy(update={"caveats": (*record.summary.caveats, caveat)})
    return record.model_copy(update={"summary": summary})


def _has_decisions(path: Path) -> bool:
    with suppress(InputError, LookupError, TypeError):
        return bool(read_data(path)["findings"]["decisions"])
    return False


def _lapsed(earlier: Record, why: str) -> str:
    people = ", ".join(dict.fromkeys(decision.by for decision in earlier.findings.decisions))
    return f"What {people} decided on {earlier.id} ({earlier.status}) does not apply to this review: {why}."
