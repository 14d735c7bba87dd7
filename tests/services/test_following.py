import asyncio
import errno
import threading
from pathlib import Path

from agentlearnd.services.history import following


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


async def test_a_watch_that_fails_is_reported_and_tried_again(app, monkeypatch):
    (Path.home() / ".claude/projects").mkdir(parents=True)
    has_watches, is_watching, rounds = threading.Event(), threading.Event(), []

    def watch(*_, stop_event, **__):
        if not has_watches.is_set():
            raise OSError(errno.ENOSPC, "OS file watch limit reached")
        is_watching.set()
        stop_event.wait()
        return ()

    async def mine(_):
        rounds.append(None)

    monkeypatch.setattr(following.watchfiles, "watch", watch)
    monkeypatch.setattr(following, "RETRY_SECONDS", 0.1)
    monkeypatch.setattr(following.Follower, "_mine", mine)
    app.places.config_file.write_text("[history]\nfollow = true\n")
    app.refresh_settings()
    app.part(following.Follower).apply_settings()
    await until(lambda: len(rounds) > 1 and "watch limit reached" in "".join(app.problems.values()))
    has_watches.set()
    await until(is_watching.is_set)
    assert app.problems == {}
