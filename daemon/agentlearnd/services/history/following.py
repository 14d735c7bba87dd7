"""Mines the agents' transcripts as they grow, while `[history] follow` is on. Off, nothing here runs."""

import asyncio
import logging
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

import watchfiles

from agentlearnd.services.app import App
from agentlearnd.services.privacy import Privacy

log = logging.getLogger(__name__)

WATCH_STEP_MS = 1000
# A round rereads each session that grew, so the rest after it is in proportion.
REST_PER_SECOND_OF_WORK = 9
MAX_REST_SECONDS = 600
LOOK_FOR_FOLDERS_SECONDS = 600
_MINER = (sys.executable, "-E", "-P", "-m", "agentlearnd.services.history.mining.miner")


class Follower:
    def __init__(self, app: App) -> None:
        self._app = app
        self._task: asyncio.Task[None] | None = None

    def apply_settings(self) -> None:
        if self._app.settings.history.follow and self._task is None:
            self._task = self._app.spawn(self._follow())
        elif not self._app.settings.history.follow and self._task is not None:
            self._task.cancel()
            self._task = None
            self._app.problems.pop("follow", None)

    async def _follow(self) -> None:
        from agentlearnd.harnesses.transcripts import agent_folders

        changed, stop, watched = asyncio.Event(), threading.Event(), set[Path]()
        loop = asyncio.get_running_loop()
        try:
            while True:
                for place in {place for place in agent_folders() if place.exists()} - watched:
                    watched.add(place)
                    changed.set()
                    threading.Thread(target=_watch, args=(place, loop, changed, stop), daemon=True).start()
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), LOOK_FOR_FOLDERS_SECONDS)
                if changed.is_set():
                    changed.clear()
                    before = os.times().children_user
                    await self._mine()
                    work = os.times().children_user - before
                    await asyncio.sleep(min(work * REST_PER_SECOND_OF_WORK, MAX_REST_SECONDS))
        finally:
            stop.set()

    async def _mine(self) -> None:
        if self._app.part(Privacy).paused or self._app.rules_are_unknown:
            return
        silent = asyncio.subprocess.DEVNULL  # A traceback could quote a transcript.
        miner = await asyncio.create_subprocess_exec(*_MINER, stdin=silent, stdout=silent, stderr=silent)
        try:
            status = await miner.wait()
        finally:
            if miner.returncode is None:
                miner.kill()
                await miner.wait()
        self._app.problems.pop("follow", None)
        if status:
            self._app.problems["follow"] = "following transcripts failed; run `agentlearnd learn --mine` to see why"


def _watch(place: Path, loop: asyncio.AbstractEventLoop, changed: asyncio.Event, stop: threading.Event) -> None:
    # A database is watched through its folder, where its WAL comes and goes. Reading it touches only the -shm file.
    is_folder = place.is_dir()
    endings = (".jsonl", ".json") if is_folder else (place.name, f"{place.name}-wal")
    try:
        for _ in watchfiles.watch(
            place if is_folder else place.parent,
            watch_filter=lambda _, path: path.endswith(endings),
            recursive=is_folder,
            step=WATCH_STEP_MS,
            rust_timeout=0,
            stop_event=stop,
        ):
            loop.call_soon_threadsafe(changed.set)
    except (OSError, RuntimeError) as error:
        log.warning("cannot watch %s (%s)", place, error)
