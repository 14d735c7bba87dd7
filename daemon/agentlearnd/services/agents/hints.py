"""Feeds an agent's calls to the learner, and tells the agent what is known."""

import os
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from agentlearnd.core.events import CommandFinished, CommandStarted, FileChanged, counted_call_id
from agentlearnd.core.hints import agent_texts
from agentlearnd.harnesses.hooking import Call, Hook, Reply
from agentlearnd.services.agents.briefing import briefing, warning_before
from agentlearnd.services.app import App
from agentlearnd.services.gotchas.catalog import view
from agentlearnd.services.hints.unshown import Unshown
from agentlearnd.services.learning.learner import Answer, Learner
from agentlearnd.services.learning.watchers import Watchers
from agentlearnd.services.recent import MAX_SESSIONS, Recent


@dataclass(slots=True)
class _Memory:
    briefed: bool = False
    running: Recent[str, CommandStarted] = field(default_factory=lambda: Recent(16))
    warned: Recent[str, None] = field(default_factory=lambda: Recent(32))
    failures: Recent[int, int] = field(default_factory=lambda: Recent(256))  # of each command, where calls have no ids


class Adviser:
    def __init__(self, app: App) -> None:
        self._app = app
        self._learner, self._unshown = app.part(Learner), app.part(Unshown)
        self._memories: Recent[str, _Memory] = Recent(MAX_SESSIONS)

    async def advise(
        self, harness: str, hook: Hook, reply: Reply, briefs: bool, confirms_by: float | None
    ) -> Answer | None:
        """Returns what the learner made of a finished command. `confirms_by` is None if the client confirms no hint."""
        session = hook.subagent or hook.session
        memory = self._memories.fetch(session, _Memory)
        # A session's start goes unanswered when it is what starts the daemon, and opencode has no hook for it.
        if briefs and (hook.moment == "start" or (hook.moment == "prompt" and not memory.briefed)):
            memory.briefed = True
            reply.briefing = (await briefing(self._app, hook.cwd, hook.prompt))["text"]
        if not (call := hook.call):
            return None
        call_id = call.id and f"{harness}:{call.id}"
        common: dict[str, Any] = {"session": session, "source": harness, "at": self._app.clock(), "call_id": call_id}
        if hook.moment == "before" and call.command and not reply.refusal:
            started = memory.running[call.id or ""] = CommandStarted(command=call.command, cwd=call.cwd, **common)
            await self._learner.started(started)
            await self._warn(call, memory, reply)
        elif hook.moment == "after":
            for edit in call.edits:
                await self._learner.changed(FileChanged(cwd=call.cwd, **asdict(edit), **common))
            if call.command:
                return await self._finish(hook, call, common, memory, reply, confirms_by)
        return None

    def add_missed_hints(self, hook: Hook, reply: Reply, confirms_by: float) -> None:
        """Those whose own hook gave up. Every agent takes context at these two moments."""
        if hook.moment not in ("after", "prompt") or reply.refusal:
            return
        session = hook.subagent or hook.session
        for kept in self._unshown.due(session):
            if kept.hint_id not in reply.hint_ids:
                reply.context.append(agent_texts.missed_hint(kept.command, kept.message[0]))
                reply.hint_ids.append(kept.hint_id)
                self._unshown.keep(session, kept.hint_id, kept.command, kept.message, confirms_by)

    async def held_up(self, hook: Hook) -> None:
        """A command that waits for permission is not running, and must not pass for a server that has come up."""
        memory = self._memories.get(hook.subagent or hook.session)
        if memory and (started := next(reversed(memory.running.values()), None)):
            await self._learner.finished(CommandFinished(**asdict(started), exit_code=None, interrupted=True))

    async def _warn(self, call: Call, memory: _Memory, reply: Reply) -> None:
        gotcha = self._app.settings.agents.warnings and await warning_before(self._app, call.cwd, call.command)
        if gotcha and gotcha.id not in memory.warned:
            memory.warned[gotcha.id] = None
            reply.context.append(agent_texts.warning(view(gotcha, self._app.clock())))

    async def _finish(
        self, hook: Hook, call: Call, common: dict[str, Any], memory: _Memory, reply: Reply, confirms_by: float | None
    ) -> Answer | None:
        started = memory.running.pop(call.id or "", None)
        event = CommandFinished(
            command=call.command.rstrip(" \n&") + " &" if call.detached else call.command,
            cwd=started.cwd if started and call.id else call.cwd,  # Claude Code gives the directory after a `cd`.
            exit_code=call.exit_code,
            output=call.output,
            duration_ms=call.duration_ms,
            interrupted=call.cut_short,
            **common,
        )
        if not call.id and call.outcome == "failed":
            failures = self._memories.fetch(hook.session, _Memory).failures  # With its sub-agents', as in mining.
            number = failures.get(hash(call.command), 0)
            failures[hash(call.command)] = number + 1
            event = replace(event, call_id=counted_call_id(event.source, hook.session, call.command, number))
        answer = await self._app.part(Watchers).finished(event, confirms=confirms_by is not None)
        # Never `answer.message`, which may quote a team file that the user has not trusted.
        if answer.flaky:
            reply.context.append(f"agentlearnd: {answer.flaky}.")
        if answer.hint and answer.hint_id:
            root = (await self._app.project(event.cwd)).root
            text = agent_texts.hint(answer.hint, None if root == os.path.realpath(event.cwd) else root)
            reply.context.append(text)
            if confirms_by is not None:
                reply.hint_ids.append(answer.hint_id)
                self._unshown.keep(event.session, answer.hint_id, call.command, [text], confirms_by)
        return answer
