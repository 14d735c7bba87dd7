"""Which projects' shared gotchas are trusted, and which of those are in the gotchas table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import orjson

from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.store import gotchas
from agentlearnd.store.database import Db

MAX_REMEMBERED = 2000  # for each project, of those whose file is gone


def trust(db: Db, project: str) -> bool | None:
    """None until the user has been told or has chosen."""
    row = db.execute("SELECT trusted FROM team_trust WHERE project = ?", (project,)).fetchone()
    return None if row is None else bool(row[0])


def mark_told(db: Db, project: str) -> bool:
    """Whether this is the first time."""
    return db.execute("INSERT OR IGNORE INTO team_trust VALUES (?, 0)", (project,)).rowcount == 1


def set_trust(db: Db, project: str, trusted: bool) -> None:
    db.execute("INSERT OR REPLACE INTO team_trust VALUES (?, ?)", (project, trusted))
    if not trusted:
        for (gotcha_id,) in db.execute("SELECT id FROM team_gotchas WHERE project = ?", (project,)).fetchall():
            gotchas.delete(db, gotcha_id)
        db.execute("DELETE FROM team_gotchas WHERE project = ?", (project,))


def decline(db: Db, project: str, gotcha_ids: Iterable[str], now: float) -> None:
    """They are then as if they had been taken in and forgotten."""
    rows = [(gotcha_id, project, now) for gotcha_id in gotcha_ids]
    db.executemany("INSERT OR IGNORE INTO team_gotchas VALUES (?, ?, NULL, ?)", rows)


def is_declined(db: Db, gotcha_id: str) -> bool:
    query = "SELECT 1 FROM team_gotchas WHERE id = ?1 AND parked IS NULL AND ?1 NOT IN (SELECT id FROM gotchas)"
    return db.execute(query, (gotcha_id,)).fetchone() is not None


def mirror(db: Db, project: str, wanted: Mapping[str, Gotcha], now: float) -> None:
    """Make the project's team gotchas those in `wanted`.

    One that leaves is parked with its counts, as a branch switch or another worktree may bring it back.
    """
    if not trust(db, project):
        return
    known = dict(db.execute("SELECT id, parked FROM team_gotchas WHERE project = ?", (project,)).fetchall())
    record = "INSERT OR REPLACE INTO team_gotchas VALUES (?, ?, ?, ?)"
    for gotcha_id, parked in known.items():
        if gotcha_id not in wanted and not parked and (leaving := gotchas.get(db, gotcha_id)):
            gotchas.delete(db, gotcha_id)
            db.execute(record, (gotcha_id, project, orjson.dumps(leaving).decode(), now))
    for gotcha_id, gotcha in wanted.items():
        if parked := known.get(gotcha_id):
            gotchas.save(db, replace(gotchas.parse(parked) or gotcha, project=project))
        elif gotcha_id not in known:
            gotchas.save(db, gotcha)
        else:
            continue
        db.execute(record, (gotcha_id, project, None, now))
    oldest = """SELECT id FROM team_gotchas WHERE project = ? AND id NOT IN (SELECT id FROM gotchas)
        ORDER BY changed_at DESC LIMIT -1 OFFSET ?"""
    db.execute(f"DELETE FROM team_gotchas WHERE id IN ({oldest})", (project, MAX_REMEMBERED))
