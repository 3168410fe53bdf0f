"""Each finished call, kept in SQLite as it arrives, so that no work is paid for twice."""

import asyncio
import json
import secrets
import sqlite3
import threading
import time
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from jurat.common.base import digest
from jurat.common.errors import InputError, check_version
from jurat.common.files import make_folder
from jurat.providers.base import Reply, Request
from jurat.providers.cache import Cache, Digest, call_key
from jurat.providers.targets import Target

_SETUP = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS claims (key TEXT PRIMARY KEY, owner TEXT NOT NULL);
"""
POLL_SECONDS = (0.01, 0.25)
"""The first pause between looks at another's claim, and the longest."""
PATIENCE_SECONDS = 1_800
"""A claim that lasts longer belongs to a process that is suspended."""


class Store(Cache):
    """Safe to share between threads, and its file between processes. Failures are never put in it."""

    def __init__(self, folder: Path, *, refresh: bool = False) -> None:
        """With `refresh` it recalls nothing, so every answer is asked for again and replaced."""
        self.folder, self.refresh = folder, refresh
        self._path, self._lock = folder / "calls.sqlite", threading.Lock()
        self._owner = f"run-{secrets.token_hex(8)}"
        self._alive = self._sign_of_life(self._owner)
        try:
            make_folder(folder)
            self._db = sqlite3.connect(self._path, timeout=30, isolation_level=None, check_same_thread=False)
            # SQLite's 0, for a version that was never set, stands for 1.
            check_version({"format_version": self._db.execute("PRAGMA user_version").fetchone()[0] or 1}, self._path)
            self._db.executescript(_SETUP)
        except (OSError, sqlite3.Error) as error:
            raise self._unusable(error) from None

    def get(self, request: object) -> Any:
        """A damaged row counts as none."""
        if self.refresh:
            return None
        rows = self.run("SELECT CAST(value AS BLOB) FROM results WHERE key = ?", _key(request))
        return unpack(rows[0][0]) if rows else None

    def put(self, request: object, result: object) -> None:
        self.run("INSERT OR REPLACE INTO results VALUES (?, ?)", _key(request), pack(json.dumps(result)))

    @asynccontextmanager
    async def claim(self, target: Target, request: Request) -> AsyncIterator[Reply | None]:
        """Whoever else wants this answer, in any process, waits for it and does not pay for it too."""
        key = call_key(target, request)
        if not (kept := self.get(key)) and not self.refresh:
            async with self.exclusive(key):
                if not (kept := self.get(key)):
                    yield None
                    return
        yield Reply(**kept) if kept else None

    @asynccontextmanager
    async def exclusive(self, key: str) -> AsyncIterator[None]:
        """A lock among all who use this folder. It ends with its holder's process, however that ends."""
        pause, give_up = POLL_SECONDS[0], time.monotonic() + PATIENCE_SECONDS
        while not self._take(key) and time.monotonic() < give_up:
            await asyncio.sleep(pause)
            pause = min(2 * pause, POLL_SECONDS[1])
        try:
            yield
        finally:
            self.run("DELETE FROM claims WHERE key = ? AND owner = ?", key, self._owner)

    def _take(self, key: str) -> bool:
        if not self._alive.is_locked:
            self._alive.acquire()
        if self.run("INSERT OR IGNORE INTO claims VALUES (?, ?) RETURNING key", key, self._owner):
            return True
        for (owner,) in self.run("SELECT owner FROM claims WHERE key = ? AND owner != ?", key, self._owner):
            sign = self._sign_of_life(owner)
            with suppress(Timeout):
                sign.acquire(blocking=False)
                self.run("DELETE FROM claims WHERE owner = ?", owner)
                _remove(sign)
        return False

    def _sign_of_life(self, owner: str) -> BaseFileLock:
        """One lock file for all of an owner's claims, since a file for each would run into the limit on open files."""
        return FileLock(self.folder / f"{Path(owner).name}.lock", thread_local=False)

    def next_number(self, name: str) -> int:
        sql = "INSERT INTO counters VALUES (?, 1) ON CONFLICT (name) DO UPDATE SET value = value + 1 RETURNING value"
        return int(self.run(sql, name)[0][0])

    def close(self) -> None:
        with self._lock:
            self._db.close()
        _remove(self._alive)

    def run(self, sql: str, *values: str) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._unusable(error) from None

    def _unusable(self, error: Exception) -> InputError:
        name = getattr(error, "sqlite_errorname", "")
        if isinstance(error, OSError) or any(word in name for word in ("FULL", "IOERR", "CANTOPEN", "READONLY")):
            return InputError(f"{self._path} can't be used: {error}. Is the disk full, or the folder read-only?")
        return InputError(f"{self._path} can't be used: {error}. If it is damaged, delete it: it holds no record.")


def _remove(lock: BaseFileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()


def pack(text: str) -> str:
    """JSON with a checksum. SQLite does not notice a changed byte, which could be a score."""
    return f"{text}\n{zlib.crc32(text.encode())}"


def unpack(value: bytes | None) -> Any:
    """The data that was packed, or None if it is damaged."""
    text, _, checksum = (value or b"").rpartition(b"\n")
    return json.loads(text) if text and checksum == b"%d" % zlib.crc32(text) else None


def _key(request: object) -> str:
    return request if isinstance(request, Digest) else digest(request)
