"""Reads the transcript of a hooked session after its turns, for the corrections that no single hook can show."""

import asyncio
import time

from agentlearnd.services.app import App
from agentlearnd.services.history.following import MAX_REST_SECONDS, REST_PER_SECOND_OF_WORK, run_miner
from agentlearnd.services.recent import MAX_SESSIONS

SETTLE_SECONDS = 5  # An agent writes the end of a turn after the turn's last hook.
MIN_REST_SECONDS = 60


class HookedSessions:
    def __init__(self, app: App) -> None:
        self._app = app
        self._due: set[str] = set()
        self._task: asyncio.Task[None] | None = None

    def turn_ended(self, session: str) -> None:
        history = self._app.settings.history
        if not history.hooked or history.follow or len(self._due) >= MAX_SESSIONS:
            return
        self._due.add(session)
        if self._task is None or self._task.done():
            self._task = self._app.spawn(self._read())

    async def _read(self) -> None:
        await asyncio.sleep(SETTLE_SECONDS)
        while self._due:
            sessions, self._due, began = self._due, set(), time.monotonic()
            await run_miner(self._app, *sessions)
            rest = (time.monotonic() - began) * REST_PER_SECOND_OF_WORK
            await asyncio.sleep(min(max(rest, MIN_REST_SECONDS), MAX_REST_SECONDS))
