"""Keeps reports in order while a large one is read away from the event loop, and holds up only those who must wait."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agentlearnd.core.project import Project
from agentlearnd.workspace.identity import identify


class Arrivals:
    def __init__(self) -> None:
        self._latest: dict[str, tuple[asyncio.Event, str]] = {}  # by session, with its directory

    @asynccontextmanager
    async def turn(self, session: str, cwd: str) -> AsyncIterator[None]:
        """Enters after the session's earlier reports have left."""
        earlier, mine = self._latest.get(session), (asyncio.Event(), cwd)
        self._latest[session] = mine
        try:
            if earlier:
                await earlier[0].wait()
            yield
        finally:
            mine[0].set()
            if self._latest.get(session) is mine:
                del self._latest[session]

    async def passed(self, project: Project) -> None:
        for left, cwd in list(self._latest.values()):
            if identify(cwd).id == project.id:
                await left.wait()
