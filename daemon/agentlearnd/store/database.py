"""One database file, with a connection for each of the three ways it is used.

When the file cannot be opened for writing it is still read, if it can be, and `recover` tries again. When it turns
out to be corrupt, `recover` sets it aside and begins another. When it is deleted or replaced, `recover` opens what is
there now.
"""

import asyncio
import errno
import os
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from agentlearnd.core.errors import UserError
from agentlearnd.store import schema
from agentlearnd.store.connections import Db, connect, connect_untouched, is_corruption, is_outage
from agentlearnd.store.salvage import salvage, set_aside

__all__ = ["Database", "Db", "StorageError"]

P = ParamSpec("P")
T = TypeVar("T")

REOPEN_S = 1.0
# Checking a larger file would hold up the start. Damage in it is dealt with when it is met.
MAX_CHECKED_BYTES = 32 << 20


class StorageError(UserError):
    """The database could not be read or written. Nothing of a failed write is kept."""


class Database:
    """Store modules are plain functions of a connection.

    Call them with `reader` for an indexed read on the event loop, through `query` for a longer read, and through
    `write` for a change. Writes run in the order of the calls, one transaction each.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.write_problem: str | None = None  # why the latest write failed
        self.writes = 0  # that were committed, so that a reader can tell when what it read may be stale
        self.on_reopen: list[Callable[[], None]] = []
        self._set_aside: tuple[Path, int] | None = None  # a corrupt predecessor, and the gotchas saved from it
        self._is_corrupt = False
        self._inodes: dict[str, int] = {}  # of the files that the writer has open
        self._was_deleted = False
        self._writer: Db | None = None
        self._read_thread = ThreadPoolExecutor(1, "sqlite-read")
        self._write_thread = ThreadPoolExecutor(1, "sqlite-write")
        self._open()

    def query(self, job: Callable[Concatenate[Db, P], T], *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
        return asyncio.wrap_future(self._read_thread.submit(self._read, lambda db: job(db, *args, **kwargs)))

    def write(self, job: Callable[Concatenate[Db, P], T], *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
        self.recover()
        return asyncio.wrap_future(self._write_thread.submit(self._commit, lambda db: job(db, *args, **kwargs)))

    async def scrub(self) -> None:
        """Remove the other copies of deleted rows: those in the WAL, and in the backups that migrations made."""
        await asyncio.wrap_future(self._write_thread.submit(self._scrub))

    def explain(self, error: BaseException, doing: str = "read") -> StorageError | None:
        """Takes note of an error that `reader` raised. None when it is no fault of the storage."""
        if is_corruption(error) and self._writer:
            self._is_corrupt = True
            return StorageError(f"{self.path} is corrupt and is being set aside; try again")
        return (
            StorageError(f"cannot {doing} {self.path}: {error}") if is_outage(error) or is_corruption(error) else None
        )

    def recover(self) -> None:
        """Costs two stats while all is well."""
        is_gone = any(_inode(name) != inode for name, inode in self._inodes.items())
        if is_gone or self._is_corrupt or (self._writer is None and time.monotonic() - self._opened_at > REOPEN_S):
            for thread in (self._read_thread, self._write_thread):
                thread.submit(lambda: None).result()
            if is_gone:
                self._let_go()
            elif self._is_corrupt:  # First, or closing would fold the WAL into the damaged file.
                with suppress(OSError):
                    self._set_aside = set_aside(self.path), -1
            self._is_corrupt = False
            self._disconnect()
            try:
                self._open()
            except UserError as error:
                self._open_for_reading(str(error))
            for listener in self.on_reopen:
                listener()

    def problems(self) -> list[str]:
        found = []
        if self.write_problem:
            found.append(f"{self.write_problem}; known fixes are still offered, and new ones wait in memory")
        if self._was_deleted:
            found.append(f"{self.path} was deleted or moved while the daemon ran, so an empty one was begun")
        if self._set_aside and self._set_aside[0].exists():
            aside, saved = self._set_aside
            found.append(
                f"the database was corrupt and is set aside as {aside}; gotchas saved from it: {max(saved, 0)}"
            )
        return found

    def close(self) -> None:
        self._read_thread.shutdown()
        self._write_thread.shutdown()
        self._disconnect()

    def _read(self, job: Callable[[Db], T]) -> T:
        try:
            return job(self._slow_reader)
        except sqlite3.Error as error:
            raise self.explain(error) or error from None

    def _commit(self, job: Callable[[Db], T]) -> T:
        if (writer := self._writer) is None:
            raise StorageError(self.write_problem)
        changes = writer.total_changes
        try:
            with writer:
                writer.execute("BEGIN IMMEDIATE")
                result = job(writer)
        except sqlite3.Error as error:
            if failure := self.explain(error, "write to"):
                self.write_problem = str(failure)
            raise failure or error from None
        if writer.total_changes != changes:
            self.write_problem = None
        self.writes += 1
        return result

    def _scrub(self) -> None:
        for backup in self.path.parent.glob(f"{self.path.name}.v*.backup*"):
            backup.unlink()
        if self._writer and self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise StorageError(f"it is deleted, but a copy stays in {self.path}-wal while another program reads that")

    def _let_go(self) -> None:
        """The old file gets what its WAL holds, wherever it is now. That WAL must not be read as another file's."""
        self._was_deleted |= not self.path.exists()
        with suppress(sqlite3.Error):
            if self._writer:
                self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        wal = f"{self.path}-wal"
        is_ours = _inode(wal) == self._inodes.get(wal)  # A backup may have been put back with its own.
        for suffix in ("-shm", "-wal") if is_ours else ("-shm",):
            with suppress(OSError):
                os.unlink(f"{self.path}{suffix}")

    def _open(self) -> None:
        self._opened_at = time.monotonic()
        try:
            if not self._prepare():
                self._set_aside = set_aside(self.path), -1
                self._prepare()
            self._writer = connect(self.path, writes=True)
            self.reader, self._slow_reader = (connect(self.path, writes=False) for _ in range(2))
            self.write_problem = None
            self._inodes = {name: inode for name in (str(self.path), f"{self.path}-wal") if (inode := _inode(name))}
        except (OSError, sqlite3.Error) as error:
            if self._writer:
                self._writer.close()
            self._open_for_reading(f"cannot write to {self.path}: {getattr(error, 'strerror', error)}")
        if self._set_aside and self._set_aside[1] < 0:
            aside = self._set_aside[0]
            with suppress(StorageError):
                self._set_aside = aside, self._commit(lambda db: salvage(db, aside))

    def _prepare(self) -> bool:
        """Whether the file is sound."""
        if not self.path.exists():
            self.path.touch(mode=0o600)
        if not os.access(self.path, os.W_OK):  # SQLite would quietly open it read-only, and for good.
            raise PermissionError(errno.EACCES, "it is read-only")
        try:
            schema.migrate(self.path)
            with closing(connect_untouched(self.path)) as db:
                is_small = self.path.stat().st_size <= MAX_CHECKED_BYTES
                return schema.is_whole(db) and (
                    not is_small or db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
                )
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # SQLite's message may quote a damaged byte.
            if is_outage(error):
                raise
            return False

    def _open_for_reading(self, problem: str) -> None:
        self._writer, self.write_problem = None, problem
        self.reader, self._slow_reader = (_stand_in(self.path) for _ in range(2))

    def _disconnect(self) -> None:
        for connection in filter(None, (self.reader, self._slow_reader, self._writer)):
            connection.close()
        self._writer, self._inodes = None, {}


def _inode(name: str) -> int | None:
    try:
        return os.stat(name).st_ino
    except OSError:
        return None


def _stand_in(path: Path) -> Db:
    """The file as it is, or else an empty database."""
    with suppress(OSError, sqlite3.Error, UnicodeDecodeError):
        db = connect_untouched(path)
        if schema.format_of(db) == schema.latest_format():
            return db
        db.close()
    db = connect(":memory:", writes=True)
    schema.upgrade(db, 0)
    return db
