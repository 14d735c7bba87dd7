"""What one running daemon holds."""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar, cast

from agentlearnd.config.places import Places
from agentlearnd.config.settings import Settings, asks_no_more_than, load_settings
from agentlearnd.core.errors import UserError
from agentlearnd.core.project import Project
from agentlearnd.services.timekeeping import Timekeeper
from agentlearnd.store import projects
from agentlearnd.store.database import Database, StorageError
from agentlearnd.workspace.identity import identify

log = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")

HEAVY_AT_ONCE = 3
# Text that is made to be hard to read takes some milliseconds at this length. Reading more is heavy work.
LIGHT_CHARS = 4096


class App:
    def __init__(self, places: Places, clock: Callable[[], float] = time.time) -> None:
        self.places = places
        self.clock = clock
        self.db = Database(places.database)
        self.timekeeper = Timekeeper(lambda: self.clock(), projects.last_seen(self.db.reader))  # noqa: PLW0108
        self.settings = Settings()
        self.rules_are_unknown = True  # The privacy rules could not be read, so nothing may be recorded.
        self.started = time.monotonic()
        self.stop_requested = asyncio.Event()
        # What is degraded, by topic, for `status`. Whoever sets an entry removes it on recovery.
        self.problems: dict[str, str] = {}
        self.on_settings_change: list[Callable[[], None]] = []
        # Run before a failure is looked up, to bring outside gotchas up to date. Each may return a one-line notice.
        self.before_recall: list[Callable[[Project, str], Awaitable[str | None]]] = []
        self._parts: dict[object, object] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._worker = ThreadPoolExecutor(HEAVY_AT_ONCE, "heavy")
        self._config_file = str(places.config_file)
        self._config_stamp: object = "not yet read"
        self._has_settings = False
        self.refresh_settings()

    def part(self, make: Callable[["App"], T]) -> T:
        """This daemon's one instance of a service that holds state, made on first use."""
        if make not in self._parts:
            self._parts[make] = make(self)
        return cast(T, self._parts[make])

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Run `work` in the background. Its failure is logged, and it is cancelled at shutdown."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._task_ended)
        return task

    async def compute(self, is_heavy: bool, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Heavy work goes to a thread, so that others are answered meanwhile. Light work never yields."""
        if is_heavy:
            return await asyncio.wrap_future(self._worker.submit(work, *args, **kwargs))
        return work(*args, **kwargs)

    async def project(self, cwd: str) -> Project:
        """The project of `cwd`, holding whatever was stored under an earlier id."""
        project = identify(cwd)
        if any(projects.exists(self.db.reader, former) for former in project.former_ids):
            with suppress(StorageError):  # The next request tries again.
                await self.db.write(projects.remember, project, self.clock())
        return project

    def refresh(self) -> None:
        """Catch up with the settings, the clock and the disk. It costs one stat, and comes before each request."""
        self.refresh_settings()
        self.timekeeper.check()
        self.db.recover()

    def refresh_settings(self) -> None:
        """Reread `config.toml` if it changed."""
        try:
            info = os.stat(self._config_file)
            stamp: object = (info.st_ino, info.st_size, info.st_ctime_ns)
        except OSError as error:
            stamp = (error.errno, os.path.islink(self._config_file))
        if stamp == self._config_stamp:
            return
        self._config_stamp = stamp
        try:
            self.settings = load_settings(self.places.config_file)
        except UserError as error:
            self._reject_settings(error)
            return
        self._has_settings, self.rules_are_unknown = True, False
        self.problems.pop("config", None)
        for listener in self.on_settings_change:
            listener()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._worker.shutdown(wait=False, cancel_futures=True)
        self.db.close()

    def _reject_settings(self, error: UserError) -> None:
        """The last good settings stay in force, unless there are none or the file may hold new privacy rules."""
        goes_on = self._has_settings and asks_no_more_than(self.places.config_file, self.settings.privacy)
        self.rules_are_unknown = not goes_on
        outcome = "the last good settings stay in force" if goes_on else "nothing is recorded until it is corrected"
        self.problems["config"] = f"{error}; {outcome}"
        log.warning("%s", self.problems["config"])

    def _task_ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, StorageError) and not self.db.explain(error):  # `status` shows those.
            log.error("background work failed", exc_info=error)
