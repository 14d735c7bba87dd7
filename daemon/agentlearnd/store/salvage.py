"""Sets a corrupt database aside, and takes from it what is intact."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from agentlearnd.store import gotchas
from agentlearnd.store.carving import rows_in
from agentlearnd.store.connections import Db, connect_untouched
from agentlearnd.store.schema import columns_by_table

# Those of gotchas are made anew from each body. A team's gotchas come back from its repository, once it is trusted
# again. Half of a steering record could deliver a message twice, and a transcript's stamp would keep it unread.
_NOT_COPIED = ("gotcha", "team_", "agent_", "transcripts", "sqlite_")


def set_aside(path: Path) -> Path:
    aside = path.with_name(f"{path.name}.corrupt-{time.time_ns()}")
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{path}{suffix}").rename(f"{aside}{suffix}")
    return aside


def salvage(db: Db, corrupt: Path) -> int:
    """Returns the number of gotchas saved."""
    _copy_tables(corrupt, db)
    for row in rows_in(corrupt):
        match row:
            case [bytes(project_id), bytes(name), bytes(root), int() | float() as seen_at] if root.startswith(b"/"):
                texts = [text.decode(errors="replace") for text in (project_id, name, root)]
                db.execute("INSERT OR IGNORE INTO projects VALUES (?, ?, ?, ?)", (*texts, seen_at))
            case [None, _, _, _, _, _, _, bytes(body), *_]:
                if (gotcha := gotchas.parse(body)) and gotcha.origin != "team":
                    gotchas.save(db, gotcha)
    return gotchas.count(db)


def _copy_tables(corrupt: Path, db: Db) -> None:
    try:
        source = connect_untouched(corrupt, tolerant=True)
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        return
    with closing(source):
        for table, columns in columns_by_table(db).items():
            if not table.startswith(_NOT_COPIED):
                _copy(source, db, table, columns)


def _copy(source: Db, db: Db, table: str, columns: list[str]) -> None:
    names = ", ".join(columns)
    for row in _readable(source, f"SELECT {names} FROM {table} NOT INDEXED", columns[0]):
        with suppress(sqlite3.IntegrityError):  # What it refers to is lost.
            db.execute(f"INSERT OR IGNORE INTO {table} ({names}) VALUES ({', '.join('?' * len(row))})", tuple(row))


def _readable(source: Db, query: str, key: str) -> Iterator[sqlite3.Row]:
    """The rows before the first damaged page, and those after the last."""
    for order in ("", "ORDER BY rowid DESC", f"ORDER BY {key} DESC"):
        with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
            yield from source.execute(f"{query} {order}")
            return
