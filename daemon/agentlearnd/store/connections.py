"""The ways in which a database file is opened, and what SQLite's errors mean."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

Db = sqlite3.Connection

# Another program may hold a lock. The event loop cannot wait for it, and the writer can.
_WAIT_S = {False: 0.05, True: 5.0}


def connect(path: Path | str, *, writes: bool, options: str = "", tolerant: bool = False) -> Db:
    uri = f"{path.as_uri()}?{options}" if isinstance(path, Path) else path
    db = sqlite3.connect(uri, timeout=_WAIT_S[writes], isolation_level=None, check_same_thread=False, uri=True)
    db.row_factory = sqlite3.Row
    db.text_factory = partial(str, errors="replace")  # One damaged byte must not fail a whole query.
    try:
        if tolerant:  # It then reads a file that was cut short, and skips what it cannot parse of the schema.
            db.execute("PRAGMA writable_schema = ON")
        if "unix-none" in options:  # It must come before anything that reads the file.
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;"
            f"PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 4194304; PRAGMA query_only = {not writes};"
        )
    except (sqlite3.Error, UnicodeDecodeError):
        db.close()
        raise
    return db


def connect_untouched(path: Path, *, tolerant: bool = False) -> Db:
    """Reads a database that no one is writing to, and creates or changes no file.

    `mode=ro` alone would make a `-shm` and a `-wal`. An exclusive connection keeps the WAL's index in memory.
    """
    has_wal = Path(f"{path}-wal").exists()
    return connect(path, writes=False, options="mode=ro&vfs=unix-none" if has_wal else "immutable=1", tolerant=tolerant)


@contextmanager
def savepoint(db: Db) -> Iterator[None]:
    """An error undoes only what was done within it."""
    db.execute("SAVEPOINT part")
    try:
        yield
    except Exception:
        if db.in_transaction:  # A fault of the disk rolls back the whole.
            db.execute("ROLLBACK TO part")
        raise
    finally:
        if db.in_transaction:
            db.execute("RELEASE part")


def is_corruption(error: BaseException) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_outage(error: BaseException) -> bool:
    """Whether the fault lies with the disk or another program, and so may pass."""
    return _code(error) in (
        sqlite3.SQLITE_FULL,
        sqlite3.SQLITE_IOERR,
        sqlite3.SQLITE_READONLY,
        sqlite3.SQLITE_CANTOPEN,
        sqlite3.SQLITE_PERM,
        sqlite3.SQLITE_BUSY,
        sqlite3.SQLITE_PROTOCOL,
        sqlite3.SQLITE_NOMEM,
    )


def _code(error: BaseException) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
