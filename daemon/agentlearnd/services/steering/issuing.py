"""Transactions that take a command in, or take it back."""

from agentlearnd.core.errors import UserError
from agentlearnd.core.steering.receipts import UNDELIVERED, Command
from agentlearnd.core.steering.sessions import Session
from agentlearnd.services.steering import delivery
from agentlearnd.store import agent_commands, agent_sessions
from agentlearnd.store.database import Db

MAX_WAITING = 100  # for one session or project


def issue(db: Db, command: Command) -> Command:
    now = command.created_at
    session = agent_sessions.get(db, command.session) if command.session else None
    earlier = agent_commands.unsettled(db, session.id) if session else agent_commands.unclaimed(db, command.project)
    if len(earlier) >= MAX_WAITING and command.kind not in ("interrupt", "abandon", "stop", "decide", "resume"):
        raise UserError(f"{MAX_WAITING} commands are waiting already, which is the limit; `interrupt` discards them")
    command = agent_commands.add(db, command)
    if session and (objection := _objection(command, session, earlier)):
        return agent_commands.move(db, command, "failed", now, error=objection)
    delivery.supersede(db, earlier, command, now)
    if session and session.state == "stopped":
        delivery.finish_without_agent(db, session, now)
    return delivery.receipt(db, command.id)


def answer(db: Db, reply: Command, remark: Command | None) -> Command:
    decision = agent_sessions.decision(db, reply.decision or "")
    if decision is None or decision.state != "open":
        raise UserError(f"decision {reply.decision} was {decision.state if decision else 'closed'} already")
    agent_sessions.close_decision(db, decision.id, "answered")
    reply = issue(db, reply)
    if remark:
        issue(db, remark)
    return reply


def cancel(db: Db, command_id: str, now: float, reason: str) -> Command:
    command = delivery.receipt(db, command_id)
    if command.state not in UNDELIVERED:
        raise UserError(f"receipt {command.id} is {command.state} already, and cannot be taken back")
    if command.decision:
        raise UserError("a decision is answered once, and the answer cannot be taken back")
    return agent_commands.move(db, command, "superseded", now, error=reason)


def _objection(command: Command, session: Session, earlier: list[Command]) -> str | None:
    if session.state == "abandoned" or any(other.kind == "abandon" for other in earlier):
        return "the session was abandoned"
    if command.origin == "daemon" and session.state != "running":
        return "the turn has ended"
    if session.state == "stopped":
        # Whatever drove it, `resume` gives it a runner, and a runner can do everything.
        return None
    if command.kind == "stop" and not session.runner:
        return "agentlearnd did not start this session; end it in its own terminal"
    if command.kind == "resume" and session.state == "running":
        return "the session is running; use `steer` or `follow-up`"
    return session.capabilities.objection(command)
