"""Transactions that register a session, and change its state or what drives it."""

from dataclasses import replace

from agentlearnd.core.errors import UserError
from agentlearnd.core.project import Project
from agentlearnd.core.steering.receipts import UNDELIVERED, Command
from agentlearnd.core.steering.sessions import Decision, Session, SessionState
from agentlearnd.services.steering import delivery
from agentlearnd.store import agent_commands, agent_sessions, projects
from agentlearnd.store.database import Db


def attach(db: Db, new: Session, project: Project, first: Command | None) -> Session:
    """Put a runner in charge. It takes over from the hooks, which may have seen the session first."""
    now = new.changed_at
    known = agent_sessions.get(db, new.id)
    if known is None:
        session = _add(db, new, project)
    elif known.runner == new.runner:
        return known
    elif known.state == "abandoned":
        raise UserError(f"session {known.id} was abandoned")
    elif known.runner and known.live:
        raise UserError(f"session {known.id} has a runner already")
    else:
        session = _change_driver(db, known, new)
    if first:
        agent_commands.add(db, replace(first, session=session.id, created_at=now))
    return session


def leave_to_others(known: Session, state: SessionState) -> bool:
    """Whether a hook that reports `state` has no say over this session."""
    return known.state == "abandoned" or (known.runner is not None and (known.live or state == "stopped"))


def see(db: Db, new: Session, project: Project) -> Session:
    """Record what a hook says of a session."""
    known = agent_sessions.get(db, new.id)
    if known is None:
        return _add(db, new, project)
    if leave_to_others(known, new.state):
        return known
    if known.runner:  # The user has reopened it in a terminal.
        known = _change_driver(db, known, new)
    known = replace(known, capabilities=new.capabilities)
    agent_sessions.save(db, known)
    known = set_state(db, known.id, known.generation, new.state, new.changed_at)
    for command in agent_commands.unsettled(db, known.id) if known.live else ():
        if command.state in UNDELIVERED and (objection := known.capabilities.objection(command)):
            agent_commands.move(db, command, "failed", new.changed_at, error=objection)
    return known


def set_state(db: Db, session_id: str, generation: int, state: SessionState, now: float, reason: str = "") -> Session:
    session = delivery.driven(db, session_id, generation)
    if session.state in (state, "abandoned"):
        return session
    if state == "stopped":
        delivery.stop(db, session, now, reason)
    else:
        agent_sessions.save(db, replace(session, state=state, reason="", changed_at=now))
    if state == "idle":
        delivery.drop_nudges(db, session.id, now)
    return agent_sessions.get(db, session.id) or session


def runner_lost(db: Db, lost: Session, now: float) -> None:
    session = agent_sessions.get(db, lost.id)
    if session and session.generation == lost.generation:
        set_state(db, session.id, session.generation, "stopped", now, "its runner is gone")


def daemon_restarted(db: Db, now: float) -> None:
    """Deliveries through hooks ran inside the last daemon. A runner that still lives reports on its own."""
    for session in agent_sessions.hooked_and_busy(db):
        delivery.recover(db, session, now, "the daemon stopped during the delivery")


def change_conversation(db: Db, session: Session, conversation: str, now: float) -> Session:
    stray = agent_sessions.get(db, conversation)
    if stray and stray.id != session.id:  # Hooks met the new conversation first, and took it for a session.
        delivery.recover(db, stray, now, "a runner took the session over during the delivery")
        agent_commands.hand_over(db, stray.id, session.id)
        agent_sessions.delete(db, stray.id)
    session = replace(session, conversation=conversation)
    agent_sessions.save(db, session)
    return session


def ask(db: Db, generation: int, decision: Decision) -> None:
    delivery.driven(db, decision.session, generation)
    agent_sessions.add_decision(db, decision)


def withdraw(db: Db, session_id: str, generation: int, decision_id: str, now: float) -> None:
    delivery.withdraw(db, delivery.driven(db, session_id, generation).id, decision_id, now)


def _add(db: Db, session: Session, project: Project) -> Session:
    projects.remember(db, project, session.started_at)
    agent_sessions.save(db, session)
    agent_sessions.prune(db)
    return session


def _change_driver(db: Db, known: Session, new: Session) -> Session:
    delivery.recover(db, known, new.changed_at, "the session changed hands during the delivery")
    session = replace(
        known,
        runner=new.runner,
        capabilities=new.capabilities,
        state=new.state,
        task=known.task or new.task,
        reason="",
        generation=known.generation + 1,
        changed_at=new.changed_at,
    )
    agent_sessions.save(db, session)
    return session
