"""Looks after hooked sessions between their hooks: notices an agent's exit, and delivers what needs no hook."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from agentlearnd.core.errors import UserError
from agentlearnd.core.gotchas.gotcha import DAY
from agentlearnd.core.steering.receipts import Command, Effect
from agentlearnd.core.steering.sessions import Session, SessionState
from agentlearnd.harnesses.codex.shared_server import Refused, Thread, open_thread
from agentlearnd.services.agents.handovers import Handovers
from agentlearnd.services.agents.nudges import Nudger
from agentlearnd.services.app import App
from agentlearnd.services.recent import MAX_SESSIONS, Recent
from agentlearnd.services.steering import lifecycle
from agentlearnd.services.steering.service import Control
from agentlearnd.store import agent_processes, agent_sessions
from agentlearnd.workspace.agent_process import Process, agent_above, exited
from agentlearnd_client.agents import AGENTS

# A session without a turn has nothing to stop. Its hooks refuse whatever follows an abandon.
DONE_WHEN_IDLE: tuple[Effect, ...] = ("interruption", "end")
THROUGH_THE_SERVER: tuple[Effect, ...] = ("next_turn", "replacement", "interruption", "end")
LAST_CONFIRMATION_S = 5.0
NO_SERVER = "only a terminal session of Codex can be interrupted; `interrupt TEXT` and `steer` work for this one"


@dataclass(slots=True)
class _Attendance:
    generation: int
    task: asyncio.Task[None]


class Attendant:
    def __init__(self, app: App) -> None:
        self._app = app
        self._control = app.part(Control)
        self._attended: Recent[str, _Attendance] = Recent(MAX_SESSIONS, lambda dropped: dropped.task.cancel())

    def take_up_again(self) -> None:
        """After a restart of the daemon."""
        for session_id, process, server in agent_processes.of_live_sessions(self._app.db.reader):
            if session := agent_sessions.get(self._app.db.reader, session_id):
                self._start(session, process, server)

    async def attend(self, session: Session, hook_pid: int, server: str) -> None:
        known = self._attended.get(session.id)
        if known and known.generation == session.generation and not known.task.done():
            self._attended.move_to_end(session.id)
            return
        process = agent_above(hook_pid, AGENTS[session.harness].program)
        self._start(session, process, server)
        await self._app.db.write(agent_processes.save, session.id, process, server)

    def _start(self, session: Session, process: Process | None, server: str) -> None:
        if known := self._attended.get(session.id):
            known.task.cancel()
        self._attended[session.id] = _Attendance(
            session.generation, self._app.spawn(self._run(session, process, server))
        )

    async def _run(self, session: Session, process: Process | None, server: str) -> None:
        watcher = process and self._app.spawn(self._stop_at_exit(session, process))
        try:
            with suppress(UserError):  # The session has changed hands, or the disk is full: its next hook tries again.
                await self._serve(session, server)
        finally:
            if watcher:
                watcher.cancel()

    async def _stop_at_exit(self, session: Session, process: Process) -> None:
        await exited(process)
        await asyncio.sleep(0.2)  # What its last hook sent may be yet to be read.
        await self._app.part(Handovers).settled(session.id, LAST_CONFIRMATION_S)
        with suppress(UserError):
            await self._app.part(Nudger).turn_ended(session.id)
            now = self._app.clock()
            await self._control.write(lifecycle.set_state, session.id, session.generation, "stopped", now, "it exited")

    def _current(self, session: Session) -> Session | None:
        now = agent_sessions.get(self._app.db.reader, session.id)
        return now if now and now.live and now.generation == session.generation else None

    async def _serve(self, session: Session, server: str) -> None:
        while current := self._current(session):
            effects = _effects(current, server)
            if not self._control.waiting(current, effects):
                await self._until_due(session, server)
            elif current.state == "idle" and (command := await self._control.take(current, DONE_WHEN_IDLE)):
                await self._control.settle(command.id, session.generation, "accepted")
            elif server:
                async with open_thread(server, session.id) as thread:
                    if thread and (command := await self._control.take(current, effects)):
                        await self._send(thread, command, current)
                server = server if thread else ""
            elif command := await self._control.take(current, effects):
                await self._control.settle(command.id, session.generation, "failed", NO_SERVER)

    async def _until_due(self, session: Session, server: str) -> None:
        def due() -> bool:
            current = self._current(session)
            return current is None or bool(self._control.waiting(current, _effects(current, server)))

        await self._control.until(due, DAY, None)

    async def _send(self, thread: Thread, command: Command, session: Session) -> None:
        try:
            if command.effect != "next_turn":
                await thread.interrupt()
            if command.effect in ("next_turn", "replacement"):
                await thread.start_turn(command.text)
        except Refused as error:
            await self._control.settle(command.id, session.generation, "failed", str(error))
        except (OSError, EOFError, LookupError, ValueError):
            await self._control.settle(command.id, session.generation, "uncertain", "Codex's server did not answer")
        else:
            state: SessionState = "idle" if command.effect == "interruption" else "running"
            await self._control.write(lifecycle.set_state, session.id, session.generation, state, self._app.clock())
            await self._control.settle(command.id, session.generation, "accepted")


def _effects(session: Session, server: str) -> Collection[Effect]:
    if server:
        return THROUGH_THE_SERVER
    if session.state == "idle":
        return DONE_WHEN_IDLE
    return ["interruption"] if session.harness == "codex" else []
