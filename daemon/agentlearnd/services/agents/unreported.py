"""Calls that ended without a hook of their own, and that a later hook shows."""

from agentlearnd.harnesses.hooking import Call, Hook
from agentlearnd.services.app import App
from agentlearnd.services.recent import MAX_SESSIONS, Recent

MAX_REMEMBERED_CALLS = 1024


class Unreported:
    def __init__(self, app: App) -> None:
        self._taken: Recent[tuple[str, str | None], None] = Recent(MAX_REMEMBERED_CALLS)
        self._awaited: Recent[str, Call] = Recent(MAX_SESSIONS)  # each agent's call that says nothing if it fails

    def shown_by(self, hook: Hook) -> list[Call]:
        """Each call is given once."""
        calls = [call for call in hook.unreported if (hook.session, call.id) not in self._taken]
        for call in calls:
            self._taken[hook.session, call.id] = None
        return [*self._failed_silently(hook), *calls]

    def _failed_silently(self, hook: Hook) -> list[Call]:
        """That shows when the next call begins."""
        agent = hook.subagent or hook.session
        awaited = self._awaited.pop(agent, None)
        if hook.moment != "before" or not hook.call:
            return []
        if hook.call.fails_silently:
            self._awaited[agent] = hook.call
        return [awaited.ended("failed", None, "")] if awaited else []
