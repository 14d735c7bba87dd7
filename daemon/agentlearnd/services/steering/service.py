"""The daemon's side of agent control: runs the transactions, redacts what they store, and wakes whoever waits."""

import asyncio
import os
import secrets
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Concatenate, Literal, ParamSpec, TypeVar

from agentlearnd.core.errors import UserError
from agentlearnd.core.project import Project
from agentlearnd.core.steering.receipts import CONTINUE, MAX_TEXT_CHARS, Command, Effect, Kind, Origin, Outcome
from agentlearnd.core.steering.sessions import OTHER, Capabilities, Decision, Session, SessionState
from agentlearnd.services.app import App
from agentlearnd.services.steering import delivery, issuing, lifecycle
from agentlearnd.services.steering.texts import Texts
from agentlearnd.store import agent_commands, agent_sessions, projects
from agentlearnd.store.database import Db
from agentlearnd.workspace import runner_locks

P = ParamSpec("P")
T = TypeVar("T")

# A killed runner says nothing, so while a person waits on one its lock is tested this often.
RECHECK_S = 1.0


class Control:
    def __init__(self, app: App) -> None:
        self.app = app
        self.texts = Texts(app)
        self._changed = asyncio.Event()

    async def write(self, job: Callable[Concatenate[Db, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await self.app.db.write(job, *args, **kwargs)
        finally:
            self._changed.set()
            self._changed = asyncio.Event()

    async def until(self, look: Callable[[], T], wait_s: float, recheck_s: float | None = RECHECK_S) -> T:
        """What `look` returns, once that is true or the time is up. It looks again after each change."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + wait_s
        while True:
            changed = self._changed
            if recheck_s:
                await self.reap()
            if (found := look()) or (left := deadline - loop.time()) <= 0:
                return found
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), min(left, recheck_s or left))

    async def reap(self) -> None:
        """Stop the sessions whose runners have died."""
        for session in agent_sessions.with_runner(self.app.db.reader):
            if session.runner and not runner_locks.is_held(self.app.places.data, session.runner):
                await self.write(lifecycle.runner_lost, session, self.app.clock())
                runner_locks.remove(self.app.places.data, session.runner)

    async def find(self, name: str) -> Session:
        """By id or unique prefix."""
        await self.reap()
        if session := agent_sessions.get(self.app.db.reader, name):
            return session
        found = agent_sessions.starting_with(self.app.db.reader, name) if name else []
        if len(found) > 1:
            raise UserError(f"{name!r} starts several sessions: {', '.join(session.id for session in found[:5])}")
        if not found:
            raise UserError(f"no session {name[:80]!r}; `agentlearnd agent list --all` shows them")
        return found[0]

    async def see(
        self, session_id: str, harness: str, cwd: str, state: SessionState | None, capabilities: Capabilities
    ) -> Session:
        """Register or update a hooked session, writing only what is news. A `state` of None leaves a live one as it is.

        Hooks deliver nothing to a session that comes back with a `runner`.
        """
        known = agent_sessions.get(self.app.db.reader, session_id)
        if known and known.runner and known.live:
            known = await self.find(session_id)
        state = state or (known.state if known and known.live else "idle")
        if known and (known.state, known.capabilities, known.runner) == (state, capabilities, None):
            return known
        if known and lifecycle.leave_to_others(known, state):
            return known
        project = await self.app.project(cwd)
        return await self.write(
            lifecycle.see, self.new_session(session_id, harness, cwd, project, state, capabilities), project
        )

    def new_session(
        self, session_id: str, harness: str, cwd: str, project: Project, state: SessionState, capabilities: Capabilities
    ) -> Session:
        now = self.app.clock()
        return Session(
            id=session_id,
            conversation=session_id,
            harness=harness,
            project=project.id,
            cwd=cwd,
            state=state,
            capabilities=capabilities,
            started_at=now,
            changed_at=now,
        )

    def new_command(self, kind: Kind, to: Session | Project, text: str, origin: Origin = "user") -> Command:
        if len(text) > MAX_TEXT_CHARS:
            raise UserError(f"the text is longer than the limit of {MAX_TEXT_CHARS} characters")
        if not text.strip():
            if kind in ("start", "follow-up", "steer", "abandon"):
                raise UserError(f"`{kind}` needs {'a reason' if kind == 'abandon' else 'some text'}")
            text = CONTINUE if kind == "resume" else ""
        session = to if isinstance(to, Session) else None
        return Command(
            id=f"r-{secrets.token_hex(5)}",
            kind=kind,
            text=text,
            project=session.project if session else to.id,
            session=session.id if session else None,
            to_project=session is None,
            origin=origin,
            created_at=self.app.clock(),
        )

    async def send(
        self, kind: Kind, to: Session | Project, text: str = "", *, origin: Origin = "user", redact: bool = False
    ) -> Command:
        """Any command but `decide`. What the session cannot do comes back as a failed receipt."""
        text = self.texts.message(text, redact or origin == "daemon" or kind == "abandon")
        command = self.new_command(kind, to, text, origin)
        if isinstance(to, Project):
            await self.app.db.write(projects.remember, to, command.created_at)
        return await self._durably(issuing.issue, command)

    async def decide(self, decision_id: str, answer: str, text: str = "", redact: bool = False) -> Command:
        await self.reap()
        if (decision := agent_sessions.decision(self.app.db.reader, decision_id)) is None:
            raise UserError(f"no decision {decision_id[:80]!r}; `agentlearnd agent list` shows the open ones")
        choice = decision.pick(answer)
        if choice == OTHER and not text.strip():
            raise UserError(f"`{OTHER}` needs your answer as text")
        session, text = await self.find(decision.session), self.texts.message(text, redact)
        carried = choice in decision.text_with or not text.strip()
        reply = replace(
            self.new_command("decide", session, text if carried else ""), decision=decision.id, choice=choice
        )
        if objection := session.capabilities.objection(reply):  # A failed receipt would use up the one answer.
            raise UserError(objection)
        # Where the reply has no room for the text, it follows as a message with a receipt of its own.
        kind: Kind = "steer" if session.capabilities.live_steer else "follow-up"
        return await self._durably(issuing.answer, reply, None if carried else self.new_command(kind, session, text))

    async def cancel(self, command_id: str, reason: str) -> Command:
        return await self._durably(issuing.cancel, command_id, self.app.clock(), self.texts.error(reason))

    async def claim(self, session_id: str, generation: int, wait_s: float) -> Command | None:
        """For runners, which then call `begin`."""
        if await self.until(lambda: delivery.peek(self.app.db.reader, session_id, generation), wait_s, None):
            await self.reap()  # The poll of a runner that was killed is still open.
            return await self.write(delivery.claim, session_id, generation, self.app.clock())
        return None

    async def begin(self, session_id: str, generation: int, command_id: str) -> Command | None:
        return await self._durably(delivery.begin, session_id, generation, command_id, self.app.clock())

    def waiting(self, session: Session, effects: Collection[Effect], decision: str | None = None) -> Command | None:
        """What `take` would return. It only reads."""
        with suppress(delivery.StaleGeneration):
            if not session.runner:
                return delivery.peek(self.app.db.reader, session.id, session.generation, effects, decision)
        return None

    async def take(self, session: Session, effects: Collection[Effect], decision: str | None = None) -> Command | None:
        """For hooks: claim the next command with one of these effects, check it, and mark it `delivering`."""
        with suppress(delivery.StaleGeneration):
            if self.waiting(session, effects, decision):
                now = self.app.clock()
                return await self._durably(delivery.take, session.id, session.generation, now, effects, decision)
        return None

    async def settle(
        self, command_id: str, generation: int, outcome: Outcome, error: str | None = None, effect: Effect | None = None
    ) -> Command:
        """Only the first word on a delivery counts. `effect` corrects the planned one."""
        error = error and self.texts.error(error)
        return await self.write(delivery.settle, command_id, generation, outcome, self.app.clock(), error, effect)

    async def ask(
        self,
        session_id: str,
        generation: int,
        kind: Literal["permission", "question"],
        prompt: str,
        choices: Sequence[str] = ("allow", "deny"),
        decision_id: str | None = None,
        text_with: Sequence[str] = ("deny",),
    ) -> Decision:
        decision = Decision(
            id=decision_id or f"d-{secrets.token_hex(4)}",
            session=session_id,
            kind=kind,
            prompt=self.texts.prompt(prompt),
            choices=tuple(map(self.texts.error, choices)),
            text_with=tuple(map(self.texts.error, text_with)),
            asked_at=self.app.clock(),
        )
        await self.write(lifecycle.ask, generation, decision)
        return decision

    async def withdraw(self, session_id: str, generation: int, decision_id: str) -> None:
        await self.write(lifecycle.withdraw, session_id, generation, decision_id, self.app.clock())

    async def note_loop(self, command_id: str, ended: bool) -> None:
        await self.write(agent_commands.note_loop, command_id, ended)

    async def _durably(self, job: Callable[Concatenate[Db, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """A commit alone outlives the daemon, but not a power cut."""
        result = await self.write(job, *args, **kwargs)
        await asyncio.to_thread(_sync_file, f"{self.app.db.path}-wal")
        return result


def _sync_file(path: str) -> None:
    with open(path, "rb") as file:
        os.fsync(file.fileno())
