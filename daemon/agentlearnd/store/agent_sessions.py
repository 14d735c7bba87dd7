"""Agents' sessions, and the decisions they wait for."""

from dataclasses import asdict, astuple, replace
from sqlite3 import Row

import orjson

from agentlearnd.core.steering.sessions import Capabilities, Decision, Session
from agentlearnd.store.database import Db

MAX_SESSIONS = 500
MAX_DECISIONS = 200  # closed ones, of one session
_LIVE = "state IN ('running', 'idle')"


def get(db: Db, name: str) -> Session | None:
    """By its own id, or by that of its present conversation."""
    query = "SELECT * FROM agent_sessions WHERE id = :name OR conversation = :name ORDER BY runner IS NULL"
    row = db.execute(query, {"name": name}).fetchone()
    return row and _session(row)


def starting_with(db: Db, prefix: str) -> list[Session]:
    query = "SELECT * FROM agent_sessions WHERE instr(id, :prefix) = 1 OR instr(conversation, :prefix) = 1"
    return [_session(row) for row in db.execute(query, {"prefix": prefix})]


def listing(db: Db, project: str | None) -> list[Session]:
    """The latest to change comes first."""
    query = "SELECT * FROM agent_sessions WHERE coalesce(?, project) = project ORDER BY changed_at DESC"
    return [_session(row) for row in db.execute(query, (project,))]


def with_runner(db: Db) -> list[Session]:
    return [_session(row) for row in db.execute(f"SELECT * FROM agent_sessions WHERE runner IS NOT NULL AND {_LIVE}")]


def hooked_and_busy(db: Db) -> list[Session]:
    """Hooked sessions with a delivery or a decision under way."""
    query = """SELECT * FROM agent_sessions WHERE runner IS NULL AND id IN (
        SELECT session FROM agent_commands WHERE state IN ('claimed', 'delivering')
            OR state = 'persisted' AND decision IS NOT NULL
        UNION SELECT session FROM agent_decisions WHERE state = 'open')"""
    return [_session(row) for row in db.execute(query)]


def save(db: Db, session: Session) -> None:
    row = asdict(session) | {"capabilities": orjson.dumps(session.capabilities).decode()}
    names, values = ", ".join(row), ", ".join(f":{name}" for name in row)
    insert = f"INSERT INTO agent_sessions ({names}) VALUES ({values})"
    db.execute(f"{insert} ON CONFLICT (id) DO UPDATE SET ({names}) = ({values})", row)


def delete(db: Db, session_id: str) -> None:
    db.execute("DELETE FROM agent_sessions WHERE id = ?", (session_id,))


def prune(db: Db) -> None:
    """Drop the sessions that have been quiet longest, with all that belongs to them."""
    oldest = "SELECT id FROM agent_sessions ORDER BY changed_at DESC LIMIT -1 OFFSET ?"
    db.execute(
        f"DELETE FROM agent_sessions WHERE id IN ({oldest}) AND (runner IS NULL OR NOT {_LIVE})", (MAX_SESSIONS,)
    )


def decision(db: Db, decision_id: str) -> Decision | None:
    row = db.execute("SELECT * FROM agent_decisions WHERE id = ?", (decision_id,)).fetchone()
    return row and _decision(row)


def decisions(db: Db, session_id: str, state: str = "open") -> list[Decision]:
    query = "SELECT * FROM agent_decisions WHERE session = ? AND state = ? ORDER BY rowid"
    return [_decision(row) for row in db.execute(query, (session_id, state))]


def add_decision(db: Db, new: Decision) -> None:
    row = [orjson.dumps(value).decode() if isinstance(value, tuple) else value for value in astuple(new)]
    db.execute("INSERT OR IGNORE INTO agent_decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
    old = "SELECT id FROM agent_decisions WHERE session = ? AND state != 'open' ORDER BY rowid DESC LIMIT -1 OFFSET ?"
    db.execute(f"DELETE FROM agent_decisions WHERE id IN ({old})", (new.session, MAX_DECISIONS))


def close_decision(db: Db, decision_id: str, state: str) -> None:
    db.execute("UPDATE agent_decisions SET state = ? WHERE id = ? AND state = 'open'", (state, decision_id))


def _session(row: Row) -> Session:
    return replace(Session(**row), capabilities=Capabilities(**orjson.loads(row["capabilities"])))


def _decision(row: Row) -> Decision:
    choices, text_with = (tuple(orjson.loads(row[name])) for name in ("choices", "text_with"))
    return replace(Decision(**row), choices=choices, text_with=text_with)
