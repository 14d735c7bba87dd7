"""The reads and writes of `export` and `import`."""

from collections.abc import Iterator
from dataclasses import astuple
from typing import Any

import orjson

from agentlearnd.store import gotchas
from agentlearnd.store.database import Db
from agentlearnd.store.hints import HintRecord

PAGE_ROWS = 500
PAGE_BYTES = 2 << 20

# Each query gives a page after a key. A gotcha's rowid changes whenever it is saved, so its id is the key.
# The `+` keeps SQLite on the key's index, in place of sorting the whole project for each page.
_PAGES = {
    "project": "SELECT id AS key, id, name, root, seen_at FROM projects WHERE ?1 = '' AND id > ?2",
    "gotcha": """SELECT id AS key, CAST(body AS BLOB) AS body, origin AS claimed
        FROM gotchas LEFT JOIN claimed_origins USING (id)
        WHERE ?1 IN (+project, '') AND id > ?2 AND id NOT IN (SELECT id FROM team_gotchas)""",
    "diagnosis": "SELECT id AS key, * FROM diagnoses WHERE ?1 IN (+project, '') AND id > ?2",
    "hint": "SELECT id AS key, * FROM hints WHERE ?1 IN (+project, '') AND (?2 = '' OR id > ?2)",
}
KINDS = tuple(_PAGES)


def page(db: Db, kind: str, project: str, after: str | int) -> Iterator[tuple[str | int, dict[str, Any] | None]]:
    """Keys and records of one project, or of all for "". A damaged gotcha has None for its record."""
    size = 0
    for row in db.execute(f"{_PAGES[kind]} ORDER BY key LIMIT {PAGE_ROWS}", (project, after)).fetchall():
        record = dict(row)
        key = record.pop("key")
        if kind == "gotcha":
            if (gotcha := gotchas.parse(row["body"])) is None:
                yield key, None
                continue
            record = orjson.loads(orjson.dumps(gotcha))
            if record["origin"] == "imported":
                record["origin"] = row["claimed"] or "imported"
            size += len(row["body"])
        elif kind == "diagnosis":
            record["hinted"] = bool(record["hinted"])
        elif kind == "hint":
            del record["id"]
        yield key, record
        if size > PAGE_BYTES:
            return


def add_project(db: Db, project_id: str, name: str, root: str, seen_at: float) -> bool:
    return (
        db.execute("INSERT OR IGNORE INTO projects VALUES (?, ?, ?, ?)", (project_id, name, root, seen_at)).rowcount > 0
    )


def owner(db: Db, kind: str, record_id: str) -> str | None:
    """The project that has a gotcha or diagnosis with this id."""
    table = "gotchas" if kind == "gotcha" else "diagnoses"
    row = db.execute(f"SELECT project FROM {table} WHERE id = ?", (record_id,)).fetchone()
    return None if row is None else str(row[0])


def claim_origin(db: Db, gotcha_id: str, origin: str) -> None:
    db.execute("INSERT OR REPLACE INTO claimed_origins VALUES (?, ?)", (gotcha_id, origin))


def drop_stale_claims(db: Db) -> None:
    db.execute("DELETE FROM claimed_origins WHERE id NOT IN (SELECT id FROM gotchas)")


def add_hint(db: Db, hint: HintRecord) -> bool:
    """Imported hints count down from -1, clear of the ids that this daemon gives out."""
    same = (
        "SELECT 1 FROM hints INDEXED BY hints_by_gotcha WHERE gotcha_id = ? AND project = ? AND at = ? AND session = ?"
    )
    if db.execute(same, (hint.gotcha_id, hint.project, hint.at, hint.session)).fetchone():
        return False
    next_id = "(SELECT min(coalesce(min(id), 0), 0) - 1 FROM hints)"
    db.execute(f"INSERT INTO hints VALUES ({next_id}, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(hint)[1:])
    return True
