"""The permission requests and questions that hooked sessions are waiting on."""

import asyncio
from dataclasses import dataclass

from agentlearnd.core.history.loops import call_key
from agentlearnd.core.steering.receipts import Command
from agentlearnd.core.steering.sessions import Session
from agentlearnd.harnesses.hooking import Hook, Question
from agentlearnd.services.app import App
from agentlearnd.services.recent import MAX_SESSIONS, Recent
from agentlearnd.services.steering.service import Control


@dataclass(slots=True)
class Asked:
    decision: str
    question: Question
    # Claude Code shows its own prompt while the hook waits. If the user allows the call there, a denial comes too
    # late, and only the call's result shows it.
    denial: "asyncio.Future[str | None] | None" = None


class Decisions:
    def __init__(self, app: App) -> None:
        self._control = app.part(Control)
        self._asked: Recent[tuple[str, object], Asked] = Recent(MAX_SESSIONS)

    async def open(self, hook: Hook, question: Question, session: Session) -> Asked:
        kind, prompt, choices = question.kind, question.prompt, question.choices
        decision = await self._control.ask(session.id, session.generation, kind, prompt, choices)
        asked = self._asked[_key(hook)] = Asked(decision.id, question)
        return asked

    def of_hook(self, hook: Hook) -> Asked | None:
        return self._asked.get(_key(hook))

    def answered_by(self, command: Command) -> Asked | None:
        return next((asked for asked in self._asked.values() if asked.decision == command.decision), None)

    async def close_past(self, hook: Hook, session: Session) -> None:
        """Withdraw what this hook shows that the agent no longer waits for."""
        agent, turn_over = hook.subagent or hook.session, hook.moment in ("stop", "aborted", "end")
        for key, asked in [item for item in self._asked.items() if item[0][0] == agent]:
            over = hook.moment in ("after", "answered") and key == _key(hook)
            if asked.denial and not asked.denial.done():
                asked.denial.set_result("it was allowed in the agent's terminal first" if over else None)
            if over or turn_over:
                self._asked.pop(key, None)
                await self._control.withdraw(session.id, session.generation, asked.decision)


def _key(hook: Hook) -> tuple[str, object]:
    """A request for permission has no call id, so it is known by its call."""
    call = hook.call and call_key(hook.call.tool, hook.call.command or hook.call.arguments)
    return hook.subagent or hook.session, (hook.question and hook.question.id) or call
