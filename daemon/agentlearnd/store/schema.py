"""Brings a database to this release's format. Format N is the `.sql` files of `migrations/vN`, in name order."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from agentlearnd.core.errors import UserError
from agentlearnd.store.connections import Db, connect, connect_untouched, is_corruption, is_outage

MIGRATIONS = Path(__file__).with_name("migrations")
# A released format never changes, but SQLite 3.34 cannot read this trigger of format 1. Format 2 replaces it.
_FORMAT_1_UPSERT = ("(new.project, 1) ON CONFLICT DO", "(new.project, 1) ON CONFLICT (project) DO")


def latest_format() -> int:
    return len(list(MIGRATIONS.glob("v*")))


def format_of(db: Db) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(path: Path) -> None:
    """All of it is done, or none."""
    if sqlite3.sqlite_version_info < (3, 34):
        raise UserError(f"this Python has SQLite {sqlite3.sqlite_version}, and agentlearnd needs 3.34 or later")
    latest = latest_format()
    with closing(connect_untouched(path)) as db:
        found = format_of(db)
        if found > latest:
            raise UserError(f"{path} has format {found}, and this release reads up to {latest}; upgrade agentlearnd")
        if found <= 0 and columns_by_table(db):
            raise sqlite3.DatabaseError("it has tables, and no format")
        if 0 < found < latest:
            _back_up(db, path.with_name(f"{path.name}.v{found}.backup"))
    if found == latest:
        return
    try:
        with closing(connect(path, writes=True)) as db:
            # With foreign keys on, rebuilding a table would cascade into the rows that refer to it.
            db.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF")
            upgrade(db, found)
    except sqlite3.Error as error:
        if is_outage(error) or is_corruption(error):
            raise
        raise UserError(
            f"{path} could not be brought from format {found} to {latest}, and is as it was: {error}"
        ) from error


def upgrade(db: Db, found: int) -> None:
    latest = latest_format()
    scripts = [file for n in range(found + 1, latest + 1) for file in sorted((MIGRATIONS / f"v{n}").glob("*.sql"))]
    body = "\n".join(file.read_text(encoding="utf-8") for file in scripts).replace(*_FORMAT_1_UPSERT)
    db.executescript(f"BEGIN;\n{body}\nPRAGMA user_version = {latest}; COMMIT;")


def columns_by_table(db: Db) -> dict[str, list[str]]:
    """In the order in which they were made, so that a table comes after those that it refers to."""
    tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid").fetchall()
    query = "SELECT name FROM pragma_table_info(?)"
    return {table: [row[0] for row in db.execute(query, (table,))] for (table,) in tables}


def _expected_columns() -> dict[str, list[str]]:
    with closing(connect(":memory:", writes=True)) as db:
        try:
            upgrade(db, 0)
        except sqlite3.Error as error:
            raise UserError(f"this Python's SQLite {sqlite3.sqlite_version} cannot be used: {error}") from error
        return columns_by_table(db)


def is_whole(db: Db) -> bool:
    """Whether it has each table and column of today's format. One damaged byte can rename one."""
    expected, found = _expected_columns(), columns_by_table(db)
    return all(set(columns) <= set(found.get(table, ())) for table, columns in expected.items())


def _back_up(db: Db, target: Path) -> None:
    """An earlier backup is replaced only by a whole one."""
    partial = target.with_name(f"{target.name}.partial")
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(partial)) as backup:
            db.backup(backup)
        os.replace(partial, target)
    finally:
        partial.unlink(missing_ok=True)
