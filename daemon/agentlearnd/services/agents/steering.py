"""Keeps a hooked session's state, and puts its commands into the replies of its hooks."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass

from agentlearnd.core.hints import agent_texts
from agentlearnd.core.steering.receipts import UNDELIVERED, Command, Effect
from agentlearnd.core.steering.sessions import Session, SessionState
from agentlearnd.harnesses.hooking import Hook, Moment, Reply
from agentlearnd.services.agents.decisions import Decisions
from agentlearnd.services.agents.handovers import Handovers
from agentlearnd.services.agents.upkeep import Attendant
from agentlearnd.services.app import App
from agentlearnd.services.recent import MAX_SESSIONS, Recent
from agentlearnd.services.steering.service import Control
from agentlearnd.store import agent_commands, agent_sessions
from agentlearnd_client.agent_hook import LONGEST_IDLE

STATES: dict[Moment, SessionState] = {
    "before": "running",
    "after": "running",
    "stop": "idle",
    "aborted": "idle",
    "end": "stopped",
}
_STOPPING: tuple[Effect, ...] = ("interruption", "replacement", "end")


@dataclass(frozen=True, slots=True, kw_only=True)
class Wait:
    """What a hook should wait for before it asks again."""

    session: str
    effects: tuple[Effect, ...]
    seconds: float
    decision: str | None = None
    listener: int | None = None


class Steering:
    def __init__(self, app: App) -> None:
        self._app = app
        self._control, self._decisions = app.part(Control), app.part(Decisions)
        self._listeners: Recent[str, int] = Recent(MAX_SESSIONS)  # the pid of each session's latest
        self._continuations: Recent[str, int] = Recent(MAX_SESSIONS)  # since each session's last prompt
        self._listening: dict[str, asyncio.Task[bool]] = {}

    async def enter(self, harness: str, hook: Hook, hook_pid: int) -> Session:
        known = agent_sessions.get(self._app.db.reader, hook.session)
        # These may arrive after the session has ended, and must not revive it.
        if known and (hook.moment == "listen" or (not known.live and hook.moment in ("aborted", "answered"))):
            return known
        if known and not known.runner:
            await self._decisions.close_past(hook, known)
        state = None if hook.subagent else STATES.get(hook.moment)
        session = await self._control.see(hook.session, harness, hook.cwd, state, hook.capabilities)
        if session.live and not session.runner:
            await self._app.part(Attendant).attend(session, hook_pid, hook.server)
        return session

    async def deliver(self, hook: Hook, session: Session, reply: Reply, nudge: Command | None = None) -> None:
        if session.state == "abandoned" and hook.moment in ("prompt", "before"):
            reply.refusal, reply.halt = agent_texts.ending(session.reason), True
        elif hook.moment == "before" and self._is_being_stopped(session):
            reply.refusal = agent_texts.ending(None)
        elif hook.subagent:
            await self._deliver_to_subagent(hook, session, reply, nudge)
        elif hook.moment == "prompt":
            self._continuations.pop(session.id, None)
            await self._drop_stale_interrupts(session)
            await self._take_all(hook, session, hook.effects, reply)
            await self._set_state(hook, session, "running")
        elif hook.moment == "stop":
            await self._continue(hook, session, reply)
        else:
            await self._take_all(hook, session, hook.effects, reply)
            if reply.halt and "interruption" in hook.effects:
                await self._set_state(hook, session, "idle")  # No hook fires for a turn that was cut short.

    async def listen(self, hook: Hook, session: Session, reply: Reply, pid: int, again: bool) -> Wait | None:
        if not again:
            self._listeners[session.id] = pid
            if earlier := self._listening.get(session.id):
                earlier.cancel()
        if not session.live or session.runner or self._listeners.get(session.id, pid) != pid:
            return None
        await self._take_all(hook, session, hook.effects, reply)
        wait = Wait(session=session.id, effects=tuple(hook.effects), seconds=LONGEST_IDLE, listener=pid)
        return None if reply.receipts else wait

    async def ask(self, hook: Hook, session: Session, reply: Reply, again: bool) -> Wait | None:
        """With an id, the listener delivers the answer. Without one, this hook must wait for it."""
        seconds = self._app.settings.agents.decision_seconds
        if not (question := hook.question) or not session.live or session.runner or not (question.id or seconds):
            return None
        if not again:
            asked = await self._decisions.open(hook, question, session)
            wait = Wait(session=session.id, effects=("decision",), seconds=seconds, decision=asked.decision)
            return None if question.id else wait
        if held := self._decisions.of_hook(hook):
            if command := await self._control.take(session, ["decision"], held.decision):
                self._put(command, hook, session, reply)
            await self._control.withdraw(session.id, session.generation, held.decision)
        return None

    async def wait(self, wait: Wait) -> None:
        db = self._app.db.reader

        def over() -> bool:
            session = agent_sessions.get(db, wait.session)
            if session is None or not session.live or session.runner:
                return True
            if wait.decision and (found := agent_sessions.decision(db, wait.decision)) and found.state != "open":
                return True
            replaced = wait.listener and self._listeners.get(session.id, wait.listener) != wait.listener
            return bool(replaced or self._control.waiting(session, wait.effects, wait.decision))

        waiting = self._app.spawn(self._control.until(over, wait.seconds, None))
        if wait.listener:
            self._listening[wait.session] = waiting
        await asyncio.wait([waiting])
        if self._listening.get(wait.session) is waiting:
            del self._listening[wait.session]

    async def _continue(self, hook: Hook, session: Session, reply: Reply) -> None:
        if (so_far := self._continuations.get(session.id, 0)) != hook.max_continuations:
            await self._take_all(hook, session, hook.effects, reply)
        if reply.messages:
            self._continuations[session.id] = so_far + 1
            await self._set_state(hook, session, "running")

    def _is_being_stopped(self, session: Session) -> bool:
        """By a parallel hook, or by a way that takes a moment."""
        under_way = agent_commands.unsettled(self._app.db.reader, session.id)
        return any(command.effect in ("interruption", "end") for command in under_way)

    async def _set_state(self, hook: Hook, session: Session, state: SessionState) -> None:
        await self._control.see(session.id, session.harness, hook.cwd, state, hook.capabilities)

    async def _deliver_to_subagent(self, hook: Hook, session: Session, reply: Reply, nudge: Command | None) -> None:
        """The user's words are for the main agent. A sub-agent gets its own nudge, and is told when to give way."""
        due = self._control.waiting(session, ("live_steer", *_STOPPING))
        if due and nudge and due.id == nudge.id:
            await self._take(hook, session, ["live_steer"], reply)
        elif hook.moment == "before" and self._control.waiting(session, _STOPPING):
            reply.refusal = agent_texts.ending(None)

    async def _drop_stale_interrupts(self, session: Session) -> None:
        """A turn that the user cuts short fires no hook, and an interrupt meant for it must not end the next."""
        if session.state != "running" or session.runner:
            return
        for command in agent_commands.unsettled(self._app.db.reader, session.id):
            if command.kind == "interrupt" and not command.text and command.state in UNDELIVERED:
                await self._control.cancel(command.id, "a new prompt came first")

    async def _take_all(self, hook: Hook, session: Session, effects: Collection[Effect], reply: Reply) -> None:
        """Messages go together, as far as they fit; any other command ends the reply."""
        room = session.capabilities.max_chars
        while (due := self._control.waiting(session, effects)) and (len(due.text) <= room or not reply.receipts):
            command = await self._take(hook, session, effects, reply)
            if command is None or command.effect not in ("live_steer", "next_turn"):
                return
            room -= len(agent_texts.message(command))
            effects = (command.effect,)

    async def _take(self, hook: Hook, session: Session, effects: Collection[Effect], reply: Reply) -> Command | None:
        if command := await self._control.take(session, effects):
            self._put(command, hook, session, reply)
        return command

    def _put(self, command: Command, hook: Hook, session: Session, reply: Reply) -> None:
        proof = None
        match command.effect:
            case "decision" if asked := self._decisions.answered_by(command):
                reply.decision, reply.question = command, asked.question
                if hook.moment == "ask" and command.choice == "deny":
                    proof = asked.denial = asyncio.get_running_loop().create_future()
            case "interruption" | "end":
                reply.refusal, reply.halt = agent_texts.ending(command.text if command.effect == "end" else None), True
            case "replacement" if hook.moment == "before":
                reply.refusal = agent_texts.message(command)
            case "replacement" | "next_turn" if hook.moment != "prompt":
                reply.messages.append(command.text if hook.moment == "listen" else agent_texts.message(command))
                reply.halt = command.effect == "replacement"
            case "live_steer" | "next_turn":
                reply.context.append(agent_texts.message(command))
            case _:
                return
        reply.receipts.append(command.id)
        self._app.part(Handovers).begin(command, session, proof)
