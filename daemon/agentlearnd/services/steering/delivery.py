"""Transactions that carry a command to its session: claim, begin, settle.

A runner may repeat any of them, since a daemon that restarts can have committed one without answering.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from agentlearnd.core.errors import UserError
from agentlearnd.core.steering.receipts import NO_LONGER_ASKED, UNDELIVERED, Command, Effect, Outcome
from agentlearnd.core.steering.sessions import Session, effect_of, next_command
from agentlearnd.store import agent_commands, agent_runs, agent_sessions
from agentlearnd.store.database import Db

_NOT_INPUT = ("decide", "stop", "abandon")


class StaleGeneration(UserError):
    """The writer no longer drives the session."""


def driven(db: Db, session_id: str, generation: int) -> Session:
    session = agent_sessions.get(db, session_id)
    if session is None or session.generation != generation:
        raise StaleGeneration(f"generation {generation} no longer drives session {session_id}")
    return session


def receipt(db: Db, command_id: str) -> Command:
    if (command := agent_commands.get(db, command_id)) is None:
        raise UserError(f"no receipt {command_id[:80]!r}")
    return command


def peek(
    db: Db, session_id: str, generation: int, effects: Collection[Effect] | None = None, decision: str | None = None
) -> Command | None:
    """What `claim` would take. It only reads."""
    session = driven(db, session_id, generation)
    waiting = [command for command in agent_commands.unsettled(db, session.id) if command.state in UNDELIVERED]
    waiting += agent_commands.unclaimed(db, session.project)
    return next_command((c for c in waiting if not decision or c.decision in (None, decision)), session, effects)


def claim(
    db: Db,
    session_id: str,
    generation: int,
    now: float,
    effects: Collection[Effect] | None = None,
    decision: str | None = None,
) -> Command | None:
    command = peek(db, session_id, generation, effects, decision)
    if command is None or command.state == "claimed":
        return command
    session = driven(db, session_id, generation)
    return agent_commands.move(db, command, "claimed", now, session, session=session.id)


def begin(db: Db, session_id: str, generation: int, command_id: str, now: float) -> Command | None:
    """The last check before any I/O. Returns the command, now `delivering`, if it is still current."""
    session = driven(db, session_id, generation)
    command = receipt(db, command_id)
    if command.session != session.id or command.state not in ("claimed", "delivering"):
        return None
    if command.state == "delivering":
        return command
    if effect := effect_of(command, session):
        if command.to_project:  # Only now is it certain which session's input it supersedes.
            supersede(db, agent_commands.unsettled(db, session.id), command, now)
        return agent_commands.move(db, command, "delivering", now, session, effect=effect)
    release(db, command, now)
    return None


def take(
    db: Db, session_id: str, generation: int, now: float, effects: Collection[Effect], decision: str | None
) -> Command | None:
    """Claim and begin at once. Hooks run in parallel, and two of them must never hold the same command."""
    command = claim(db, session_id, generation, now, effects, decision)
    return command and begin(db, session_id, generation, command.id, now)


def settle(
    db: Db,
    command_id: str,
    generation: int,
    outcome: Outcome,
    now: float,
    error: str | None = None,
    effect: Effect | None = None,
) -> Command:
    command = receipt(db, command_id)
    if command.settled:
        return command
    if command.state != "delivering" or not command.session:
        raise UserError(f"receipt {command.id} is {command.state}: its delivery has not begun")
    session = driven(db, command.session, generation)
    command = agent_commands.move(db, command, outcome, now, session, error=error, effect=effect or command.effect)
    if outcome == "accepted" and command.kind == "abandon":
        _abandon(db, session, command, now)
    elif outcome == "accepted" and command.kind == "stop" and session.live:
        stop(db, session, now, "stopped by the user")
    return command


def stop(db: Db, session: Session, now: float, reason: str) -> None:
    for command in agent_commands.unsettled(db, session.id):
        if (command.state, command.effect) == ("delivering", "end"):  # It has what it asked for, and must not be lost.
            settle(db, command.id, session.generation, "accepted", now)
            return
    recover(db, session, now, f"the session stopped during the delivery: {reason or 'it ended'}")
    session = replace(session, state="stopped", reason=reason, generation=session.generation + 1, changed_at=now)
    agent_sessions.save(db, session)
    drop_nudges(db, session.id, now)
    finish_without_agent(db, session, now)


def drop_nudges(db: Db, session_id: str, now: float) -> None:
    """They are about the turn that has ended, and must not start another."""
    for command in agent_commands.unsettled(db, session_id):
        if command.origin == "daemon" and command.state in UNDELIVERED:
            agent_commands.move(db, command, "superseded", now, error="the turn ended first")


def finish_without_agent(db: Db, session: Session, now: float) -> None:
    """A stopped session has nothing left to end, and such a command must not lie in wait for its next start."""
    for waiting in agent_commands.unsettled(db, session.id):
        if waiting.kind in ("stop", "abandon") or (waiting.kind == "interrupt" and not waiting.text):
            effect = "interruption" if waiting.kind == "interrupt" else "end"
            claimed = agent_commands.move(db, waiting, "claimed", now, session)
            agent_commands.move(db, claimed, "delivering", now, session, effect=effect)
            settle(db, waiting.id, session.generation, "accepted", now)
            if waiting.kind == "abandon":
                return


def _abandon(db: Db, session: Session, command: Command, now: float) -> None:
    recover(db, session, now, "the session was abandoned during the delivery")
    for waiting in agent_commands.unsettled(db, session.id):
        agent_commands.move(db, waiting, "superseded", now, error=f"superseded by abandon {command.id}")
    ended = replace(session, state="abandoned", reason=command.text, generation=session.generation + 1, changed_at=now)
    agent_sessions.save(db, ended)


def supersede(db: Db, waiting: Iterable[Command], by: Command, now: float) -> None:
    """A user's interrupt or abandon discards earlier input. The daemon's own never discards what a person wrote."""
    if by.kind not in ("interrupt", "abandon") or by.origin != "user":
        return
    for command in waiting:
        if command.state in UNDELIVERED and command.number < by.number and command.kind not in _NOT_INPUT:
            agent_commands.move(db, command, "superseded", now, error=f"superseded by {by.kind} {by.id}")


def release(db: Db, command: Command, now: float) -> None:
    agent_commands.move(db, command, "persisted", now, session=None if command.to_project else command.session)


def withdraw(db: Db, session_id: str, decision_id: str, now: float) -> None:
    """The agent no longer waits for this decision."""
    agent_sessions.close_decision(db, decision_id, "withdrawn")
    for command in agent_commands.unsettled(db, session_id):
        if command.decision == decision_id and command.state in UNDELIVERED:
            agent_commands.move(db, command, "failed", now, error=NO_LONGER_ASKED)


def recover(db: Db, session: Session, now: float, reason: str) -> None:
    """Whatever drove the session is gone, and with it all knowledge of deliveries under way."""
    asked = [decision.id for decision in agent_sessions.decisions(db, session.id)]
    answered = [command.decision for command in agent_commands.unsettled(db, session.id) if command.decision]
    for decision_id in asked + answered:
        withdraw(db, session.id, decision_id, now)
    for command in agent_commands.unsettled(db, session.id):
        if command.state == "claimed":
            release(db, command, now)
        elif command.state == "delivering":
            agent_commands.move(db, command, "uncertain", now, error=reason)
    agent_runs.end(db, session.id, "interrupted", None, now)
