"""Rows set aside in a temporary file, so that a large data set takes little memory."""

import os
import pickle
import weakref
from tempfile import TemporaryFile
from threading import Lock

from jurat.artifact.dataset.read import DataRow


class RowFile:
    def __init__(self) -> None:
        self._file, self._lock = TemporaryFile(), Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, row: DataRow) -> int:
        """The offset at which it can be found again."""
        with self._lock:
            offset = self._file.seek(0, os.SEEK_END)
            pickle.dump(row, self._file)
        return offset

    def at(self, offset: int) -> DataRow:
        with self._lock:
            self._file.seek(offset)
            row: DataRow = pickle.load(self._file)
        return row
