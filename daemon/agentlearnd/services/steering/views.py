"""Sessions and receipts as the socket shows them."""

from dataclasses import asdict
from typing import Any

from agentlearnd.core.steering.receipts import Command
from agentlearnd.core.steering.sessions import Session
from agentlearnd.store import agent_commands, agent_sessions
from agentlearnd.store.database import Db


def session_view(db: Db, session: Session) -> dict[str, Any]:
    fields = {name: value for name, value in asdict(session).items() if name != "runner"}
    return fields | {
        "driver": "runner" if session.runner else "hooks",
        "decisions": agent_sessions.decisions(db, session.id),
        "queued": len(agent_commands.unsettled(db, session.id)),
    }


def receipt_view(db: Db, command: Command) -> dict[str, Any]:
    fields = {name: value for name, value in asdict(command).items() if name != "number"}
    events = agent_commands.events(db, command.id)
    # `command` may be older than its log, and a caller would then wait for an event that it has already.
    latest = {name: event[name] for event in events[-1:] for name in ("state", "effect", "error")}
    return fields | latest | {"events": events}


def sessions_of(db: Db, project: str | None) -> list[dict[str, Any]]:
    return [session_view(db, session) for session in agent_sessions.listing(db, project)]


def receipts_of(db: Db, project: str, session_id: str | None) -> list[dict[str, Any]]:
    commands = agent_commands.of_session(db, session_id) if session_id else agent_commands.of_project(db, project)
    return [receipt_view(db, command) for command in commands]
