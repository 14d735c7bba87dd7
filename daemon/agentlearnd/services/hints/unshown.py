"""Keeps the hints of clients that may exit before the reply (`run`, an agent's hook) for the session's next one."""

import time
from dataclasses import dataclass

from agentlearnd.services.app import LIGHT_CHARS, App
from agentlearnd.services.hints.repeats import IN_SIGHT_S, MAX_OFFERS, MAX_SESSIONS, Repeats
from agentlearnd.services.privacy import Privacy
from agentlearnd.services.recent import Recent


@dataclass(frozen=True, slots=True)
class Kept:
    hint_id: int
    command: str
    message: list[str]
    due_at: float  # Until then, the client that asked may still show it.


class Unshown:
    def __init__(self, app: App) -> None:
        self._repeats, self._privacy = app.part(Repeats), app.part(Privacy)
        self._kept: Recent[str, list[Kept]] = Recent(MAX_SESSIONS)

    def keep(self, session: str, hint_id: int, command: str, message: list[str], due_at: float) -> None:
        """A retry's hint replaces the first one."""
        name = self._privacy.redactor.text(command) if len(command) <= LIGHT_CHARS else "a long command"
        others = [kept for kept in self._kept.get(session, []) if kept.message != message]
        self._kept[session] = [*others, Kept(hint_id, name, message, due_at)][-MAX_OFFERS:]

    def due(self, session: str) -> list[Kept]:
        """Those that were never confirmed, and whose failure is still open."""
        now = time.time()
        return [
            kept
            for kept in self._kept.get(session, [])
            if 0 <= now - kept.due_at < IN_SIGHT_S and self._repeats.is_offered(session, kept.hint_id)
        ]
