"""Tells a terminal, in one line, of the lessons that its failures have just taught."""

import asyncio
from dataclasses import dataclass

from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.fixes.slots import general_steps
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.text.terminal import one_line
from agentlearnd.services.app import App
from agentlearnd.services.recent import MAX_SESSIONS, Recent
from agentlearnd.store import gotchas

MAX_FIX_CHARS = 80
MAX_KEPT = 10
FRESH_S = 300
# A connection is served in order, so the terminal's next report may be waiting behind its question.
WAIT_S = 0.02


@dataclass(frozen=True, slots=True)
class _Learned:
    gotcha_id: str
    command: str
    at: float


@dataclass(frozen=True, slots=True)
class Announcement:
    message: list[str]
    command: str = ""  # The one that had failed. By now the terminal may have run others.


class News:
    def __init__(self, app: App) -> None:
        self._app = app
        self._untold: Recent[str, list[_Learned]] = Recent(MAX_SESSIONS)

    def learned(self, gotcha: Gotcha, closure: Closure) -> None:
        """A fix that was hinted, or was known before, is no news."""
        is_new = gotcha.created_at == closure.closed_at and not closure.hint_ids
        if is_new and gotcha.is_listed and closure.source == "shell":
            untold = self._untold.get(closure.session, [])
            learned = _Learned(gotcha.id, closure.command, self._app.clock())
            self._untold[closure.session] = [*untold, learned][-MAX_KEPT:]

    async def take(self, session: str, learning: list[asyncio.Task[None]]) -> Announcement | None:
        """The line, if there is one. Returns None while the session's last command is still being learned from."""
        if learning and (await asyncio.wait(learning, timeout=WAIT_S))[1]:
            return None
        fresh = [each for each in self._untold.pop(session, []) if self._app.clock() - each.at < FRESH_S]
        found = (gotchas.get(self._app.db.reader, each.gotcha_id) for each in fresh)
        lessons = [gotcha for gotcha in found if gotcha and not gotcha.hinted]  # A hint has told of the others.
        if not lessons:
            return Announcement([])
        if len(lessons) > 1:
            return Announcement([f"learned {len(lessons)} fixes · `agentlearnd list` shows them"], fresh[-1].command)
        fix = one_line(render_fix(general_steps(lessons[0]), limit=MAX_FIX_CHARS))
        return Announcement([f"learned: {fix} · id {lessons[0].id}"], fresh[-1].command)
