"""The runs and output of the sessions that we started, and each project's limits."""

from dataclasses import astuple
from typing import Any

from agentlearnd.core.steering.runs import Run, RunOutcome
from agentlearnd.store.database import Db

MAX_RUNS = 200  # of one session
MAX_OUTPUT_ENTRIES = 500  # of one session
MAX_ALL_OUTPUT_ENTRIES = 10_000


def latest(db: Db, project: str, session_id: str | None, limit: int) -> list[Run]:
    """The oldest first."""
    query = """SELECT r.* FROM agent_runs r JOIN agent_sessions s ON s.id = r.session
        WHERE s.project = ? AND s.id = coalesce(?, s.id) ORDER BY r.rowid DESC LIMIT ?"""
    return [Run(**row) for row in db.execute(query, (project, session_id, limit))][::-1]


def add(db: Db, run: Run) -> None:
    db.execute("INSERT OR IGNORE INTO agent_runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(run))
    _keep(db, "agent_runs", run.session, MAX_RUNS)


def end(db: Db, session_id: str, outcome: RunOutcome, context_tokens: int | None, now: float) -> None:
    update = """UPDATE agent_runs SET (outcome, context_tokens, ended_at) = (?, coalesce(?, context_tokens), ?)
        WHERE session = ? AND ended_at IS NULL"""
    db.execute(update, (outcome, context_tokens, now, session_id))


def output(db: Db, session_id: str, after: int) -> list[dict[str, Any]]:
    query = "SELECT number, kind, text, at FROM agent_output WHERE session = ? AND number > ? ORDER BY number"
    return [dict(row) for row in db.execute(query, (session_id, after))]


def add_output(db: Db, entry_id: str, session_id: str, kind: str, text: str, now: float) -> None:
    db.execute(
        "INSERT OR IGNORE INTO agent_output VALUES (NULL, ?, ?, ?, ?, ?)", (entry_id, session_id, kind, text, now)
    )
    _keep(db, "agent_output", session_id, MAX_OUTPUT_ENTRIES)
    trim = "DELETE FROM agent_output WHERE number <= (SELECT max(number) FROM agent_output) - ?"
    db.execute(trim, (MAX_ALL_OUTPUT_ENTRIES,))


def limits(db: Db, project: str) -> dict[str, Any]:
    """Those that the project sets for itself."""
    row = db.execute("SELECT * FROM agent_limits WHERE project = ?", (project,)).fetchone()
    return {name: value for name, value in dict(row or {}).items() if name != "project" and value is not None}


def set_limits(db: Db, project: str, changes: dict[str, Any]) -> None:
    values = limits(db, project) | changes
    row = (project, *(values.get(name) for name in ("max_context", "max_session_runs", "cache_window")))
    db.execute("INSERT OR REPLACE INTO agent_limits VALUES (?, ?, ?, ?)", row)


def _keep(db: Db, table: str, session_id: str, count: int) -> None:
    old = f"SELECT rowid FROM {table} WHERE session = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
    db.execute(f"DELETE FROM {table} WHERE rowid IN ({old})", (session_id, count))
