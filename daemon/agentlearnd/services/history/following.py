"""Mines the agents' transcripts as they grow, while `[history] follow` is on. Off, nothing here runs."""

import asyncio
import os
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import watchfiles

from agentlearnd.services.app import App
from agentlearnd.services.privacy import Privacy

WATCH_STEP_MS = 1000
# A round rereads each session that grew, so the rest after it is in proportion.
REST_PER_SECOND_OF_WORK = 9
MAX_REST_SECONDS = 600
LOOK_FOR_FOLDERS_SECONDS = 600
RETRY_SECONDS = 60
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

        watches = _Watches(self._app.problems)
        try:
            while True:
                watches.cover(place for place in agent_folders() if place.exists())
                with suppress(TimeoutError):
                    await asyncio.wait_for(watches.changed.wait(), LOOK_FOR_FOLDERS_SECONDS)
                if watches.changed.is_set():
                    watches.changed.clear()
                    before = os.times().children_user
                    await self._mine()
                    work = os.times().children_user - before
                    await asyncio.sleep(min(work * REST_PER_SECOND_OF_WORK, MAX_REST_SECONDS))
        finally:
            watches.close()

    async def _mine(self) -> None:
        await run_miner(self._app)


async def run_miner(app: App, *sessions: str) -> None:
    """One round over all transcripts, or over those of the given hooked sessions."""
    if app.part(Privacy).paused or app.rules_are_unknown:
        return
    silent = asyncio.subprocess.DEVNULL  # A traceback could quote a transcript.
    miner = await asyncio.create_subprocess_exec(*_MINER, *sessions, stdin=silent, stdout=silent, stderr=silent)
    try:
        status = await miner.wait()
    finally:
        if miner.returncode is None:
            miner.kill()
            await miner.wait()
    app.problems.pop("follow", None)
    if status:
        app.problems["follow"] = "following transcripts failed; run `agentlearnd learn --mine` to see why"


class _Watches:
    """One thread for each place. A watch that fails is reported, and tried again; each try counts as a change."""

    def __init__(self, problems: dict[str, str]) -> None:
        self.changed = asyncio.Event()
        self._problems, self._loop = problems, asyncio.get_running_loop()
        self._places: set[Path] = set()
        self._stop = threading.Event()

    def cover(self, places: Iterable[Path]) -> None:
        for place in set(places) - self._places:
            self._places.add(place)
            self._start(place)

    def close(self) -> None:
        self._stop.set()
        for place in self._places:
            self._problems.pop(f"watch {place}", None)

    def _start(self, place: Path) -> None:
        self._problems.pop(f"watch {place}", None)
        if self._stop.is_set() or not place.exists():
            self._places.discard(place)
            return
        self.changed.set()
        threading.Thread(target=self._watch, args=(place,), daemon=True).start()

    def _failed(self, place: Path, error: Exception) -> None:
        if not self._stop.is_set():
            self._problems[f"watch {place}"] = (
                f"cannot watch {place} ({error}), so it is read once a minute; "
                "if the inotify limits are reached, raise fs.inotify.max_user_watches or max_user_instances"
            )
            self._loop.call_later(RETRY_SECONDS, self._start, place)

    def _watch(self, place: Path) -> None:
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
                stop_event=self._stop,
            ):
                self._loop.call_soon_threadsafe(self.changed.set)
        except (OSError, RuntimeError) as error:
            with suppress(RuntimeError):  # The daemon's loop has closed.
                self._loop.call_soon_threadsafe(self._failed, place, error)
