"""Closed failures on their way to the database. What cannot be written now, as on a full disk, waits its turn."""

import asyncio
import logging
from contextlib import suppress

from agentlearnd.core.gotchas.gotcha import DAY, Gotcha
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.learning.mends import Mend
from agentlearnd.core.project import Project
from agentlearnd.services.app import App
from agentlearnd.services.learning import lessons
from agentlearnd.services.learning.news import News
from agentlearnd.services.recipe.groundwork import Groundwork
from agentlearnd.store import retention
from agentlearnd.store.connections import is_corruption, is_outage, savepoint
from agentlearnd.store.database import Db, StorageError

log = logging.getLogger(__name__)

MAX_WAITING = 500
PRUNE_EVERY = 500


class Outbox:
    def __init__(self, app: App) -> None:
        self._app = app
        self.waiting: list[tuple[Project, Closure | Mend]] = []
        self._flushing = asyncio.Lock()
        self._stored = 0
        self._pruned: tuple[int, float] | None = None
        self._catching_up: asyncio.Task[None] | None = None
        app.db.on_reopen.append(self._catch_up)
        app.before_recall.append(self._caught_up)

    def add(self, project: Project, closure: Closure | Mend) -> None:
        self.waiting.append((project, closure))

    def _catch_up(self) -> None:
        if (self.waiting or self._flushing.locked()) and not self._app.db.write_problem:
            self._catching_up = self._app.spawn(self.flush())

    async def _caught_up(self, project: Project, session: str) -> None:
        """The request that finds the database writable again may need a lesson that waited for it."""
        if self._catching_up and not self._catching_up.done():
            await asyncio.wait([self._catching_up])

    async def flush(self) -> None:
        """Whatever gathers during one write shares the next transaction."""
        async with self._flushing:
            batch, self.waiting = self.waiting, []
            if not batch:
                return
            try:
                learned = await self._app.db.write(_record, batch)
            except StorageError:
                self.waiting = _most_valuable(batch + self.waiting)
                return
            self._stored += len(batch)
            for project, closure, gotcha in learned:
                self._app.part(News).learned(gotcha, closure)
                await self._app.part(Groundwork).learned(project, gotcha, closure.session)
            now, keep = self._app.clock(), self._app.settings.retention
            if self._pruned != (due := (self._stored // PRUNE_EVERY, now // DAY)) and not self._app.rules_are_unknown:
                self._pruned = due
                with suppress(StorageError):
                    await self._app.db.write(retention.prune, now, keep.history_days, keep.history_rows)


def _record(db: Db, batch: list[tuple[Project, Closure | Mend]]) -> list[tuple[Project, Closure, Gotcha]]:
    """Returns the closures that taught a gotcha, or strengthened one."""
    learned = []
    for project, closure in batch:
        try:
            with savepoint(db):
                if (gotcha := lessons.record(db, project, closure)) and isinstance(closure, Closure):
                    learned.append((project, closure, gotcha))
        except Exception as error:
            if is_outage(error) or is_corruption(error):
                raise
            log.exception("a closed failure could not be stored")  # It must not take the others with it.
    return learned


def _most_valuable(closed: list[tuple[Project, Closure | Mend]]) -> list[tuple[Project, Closure | Mend]]:
    """Lessons outlast mere diagnoses."""
    if len(closed) <= MAX_WAITING:
        return closed
    return sorted(closed, key=lambda item: isinstance(item[1], Mend) or bool(item[1].steps))[-MAX_WAITING:]
