"""Remembers finished reviews, so that a batch which is run again goes straight to what is left."""

from contextlib import suppress
from pathlib import Path

from jurat.common.base import digest
from jurat.common.errors import InputError
from jurat.engine.job import Job
from jurat.providers.prompts import prompts_hash
from jurat.providers.store import Store
from jurat.record.formats import load_record, sign
from jurat.record.model import Record, this_release


class FinishedReviews:
    """Which reviews are finished, under a hash of all that went into them. Without a store, none is."""

    def __init__(self, store: Store | None, folder: Path) -> None:
        self._store, self._common = store, ["finished", this_release(), prompts_hash(), sign(""), str(folder)]

    def key(self, job: Job) -> str:
        """A check may look outside the artifact, as one on links does, so its result is part of the key."""
        described = {name: value for name, value in vars(job).items() if name != "case"}  # the stamps cover it
        addresses = [member.base_url for member in job.panel.members]
        return digest([*self._common, repr(described), repr(job.case.checks), job.case.quick, addresses])

    def has(self, key: str) -> bool:
        return bool(self._store and self._store.get(key))

    def find(self, key: str) -> tuple[Record, Path] | None:
        """With whatever people have since decided on it."""
        if self._store and (mark := self._store.get(key)):
            with suppress(InputError):
                record = load_record(mark["path"])
                if _identity(record) == mark["identity"]:
                    return record, Path(mark["path"])
        return None

    def add(self, key: str, record: Record, path: Path) -> None:
        if self._store and record.outcome != "unverified" and not record.stamp.reassess:
            self._store.put(key, {"path": str(path), "identity": _identity(record)})


def _identity(record: Record) -> str:
    return digest([record.id, record.stamp.model_dump(mode="json")])
