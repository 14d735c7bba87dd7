"""The projects in which something was stored."""

from dataclasses import replace
from typing import Any

from agentlearnd.core.project import Project
from agentlearnd.store import gotchas
from agentlearnd.store.database import Db


def exists(db: Db, project_id: str) -> bool:
    return db.execute("SELECT 1 FROM projects WHERE id = ?", (project_id,)).fetchone() is not None


def remember(db: Db, project: Project, now: float) -> None:
    """Call it before storing anything under `project.id`."""
    # A mined failure is older news than what is stored, unless that was stored by a clock that ran ahead.
    later = "SELECT 1 FROM projects WHERE id = ? AND seen_at > ? AND seen_at < strftime('%s') + 1"
    if not db.execute(later, (project.id, now)).fetchone():
        db.execute("INSERT OR REPLACE INTO projects VALUES (?, ?, ?, ?)", (project.id, project.name, project.root, now))
    for former in project.former_ids:
        if exists(db, former):
            _move(db, former, project.id)


def listing(db: Db) -> list[dict[str, Any]]:
    """The most recently seen first."""
    query = """SELECT id, name, root, seen_at, coalesce(total, 0) AS gotchas
        FROM projects LEFT JOIN gotcha_counts ON project = id ORDER BY seen_at DESC"""
    return [dict(row) for row in db.execute(query)]


def ids(db: Db) -> set[str]:
    return {row[0] for row in db.execute("SELECT id FROM projects")}


def last_seen(db: Db) -> float:
    """The time of the latest change to any of them. `remember` gives it the highest rowid."""
    row = db.execute("SELECT seen_at FROM projects ORDER BY rowid DESC LIMIT 1").fetchone()
    return float(row[0]) if row else 0.0


def drop_empty(db: Db, keep: int) -> None:
    """Any folder in which a command failed is a project. Past the latest `keep`, those that hold nothing go."""
    if edge := db.execute("SELECT rowid FROM projects ORDER BY rowid DESC LIMIT 1 OFFSET ?", (keep,)).fetchone():
        unused = " AND ".join(f"id NOT IN (SELECT project FROM {table})" for table in ("gotchas", *_tables(db)))
        db.execute(f"DELETE FROM projects WHERE rowid <= ? AND {unused}", (edge[0],))


def _move(db: Db, old: str, new: str) -> None:
    for gotcha in gotchas.of_project(db, old, 0, archived=True):
        gotchas.save(db, replace(gotcha, project=new))
    db.execute("DELETE FROM projects WHERE id = ?", (old,))
    for table in _tables(db):
        db.execute(f"UPDATE OR IGNORE {table} SET project = ? WHERE project = ?", (new, old))


def _tables(db: Db) -> list[str]:
    """Every table that belongs to a project names it in a column called `project`. The gotchas' are left out."""
    tables = """SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND c.name = 'project' AND t.name NOT LIKE 'gotcha%'"""
    return [table for (table,) in db.execute(tables)]
