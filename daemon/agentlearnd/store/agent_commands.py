"""Commands to agents, and the append-only log of what became of each."""

from dataclasses import asdict, replace
from sqlite3 import Row
from typing import Any

from agentlearnd.core.steering.receipts import TRANSITIONS, Command, State
from agentlearnd.core.steering.sessions import Session
from agentlearnd.store.database import Db

MAX_SETTLED = 2000  # of one project
_UNSETTLED = "state IN ('persisted', 'claimed', 'delivering')"


def get(db: Db, command_id: str) -> Command | None:
    row = db.execute("SELECT * FROM agent_commands WHERE id = ?", (command_id,)).fetchone()
    return row and _command(row)


def of_session(db: Db, session_id: str) -> list[Command]:
    return _select(db, "session = ?", session_id)


def of_project(db: Db, project: str) -> list[Command]:
    return _select(db, "project = ?", project)


def unsettled(db: Db, session_id: str) -> list[Command]:
    return _select(db, f"session = ? AND {_UNSETTLED}", session_id)


def unclaimed(db: Db, project: str) -> list[Command]:
    """Those that wait for any session of the project."""
    return _select(db, "session IS NULL AND state = 'persisted' AND +project = ?", project)


def events(db: Db, command_id: str) -> list[dict[str, Any]]:
    query = "SELECT state, effect, error, session, generation, at FROM agent_events WHERE command = ? ORDER BY number"
    return [dict(row) for row in db.execute(query, (command_id,))]


def add(db: Db, command: Command) -> Command:
    row = asdict(command) | {"number": None}
    insert = f"INSERT INTO agent_commands ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    command = replace(command, number=db.execute(insert, tuple(row.values())).lastrowid or 0)
    _log(db, command, command.created_at, None)
    old = f"SELECT id FROM agent_commands WHERE project = ? AND NOT {_UNSETTLED} ORDER BY number DESC LIMIT -1 OFFSET ?"
    db.execute(f"DELETE FROM agent_commands WHERE id IN ({old})", (command.project, MAX_SETTLED))
    return command


def move(db: Db, command: Command, state: State, now: float, by: Session | None = None, **changes: Any) -> Command:
    """The only way in which a receipt's state changes."""
    moved = replace(command, state=state, **changes)
    update = "UPDATE agent_commands SET (state, session, effect, error) = (?, ?, ?, ?) WHERE id = ? AND state = ?"
    values = (state, moved.session, moved.effect, moved.error, command.id, command.state)
    if state not in TRANSITIONS[command.state] or not db.execute(update, values).rowcount:
        raise ValueError(f"receipt {command.id} cannot go from {command.state} to {state}")
    _log(db, moved, now, by)
    return moved


def hand_over(db: Db, old_session: str, new_session: str) -> None:
    db.execute("UPDATE agent_commands SET session = ? WHERE session = ?", (new_session, old_session))


def note_loop(db: Db, command_id: str, ended: bool) -> None:
    db.execute("UPDATE agent_commands SET loop_ended = ? WHERE id = ?", (ended, command_id))


def _log(db: Db, command: Command, now: float, by: Session | None) -> None:
    values = (
        command.id,
        command.state,
        command.effect,
        command.error,
        command.session,
        by.generation if by else None,
        now,
    )
    db.execute("INSERT INTO agent_events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values)


def _select(db: Db, condition: str, value: str) -> list[Command]:
    rows = db.execute(f"SELECT * FROM agent_commands WHERE {condition} ORDER BY number", (value,))
    return [_command(row) for row in rows]


def _command(row: Row) -> Command:
    flags: dict[str, Any] = {name: bool(row[name]) for name in ("to_project", "loop_ended") if row[name] is not None}
    return Command(**dict(row) | flags)
