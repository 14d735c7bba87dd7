"""The daemon's own state."""

import asyncio
import os
import shutil
import time
from typing import Any

from agentlearnd.server.rpc import Params, method
from agentlearnd.services.app import App
from agentlearnd.services.hints.hinter import Hinter
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import gotchas, projects, state
from agentlearnd_client import __version__


@method("status")
async def status(app: App, params: Params) -> dict[str, Any]:
    checkouts = app.part(Checkouts)
    await asyncio.wait([app.spawn(_catch_up(app))], timeout=0.5)  # The counts are worth a short wait, and no more.
    return {
        "pid": os.getpid(),
        "version": __version__,
        "uptime_s": round(time.monotonic() - app.started, 3),
        "projects": len(projects.ids(app.db.reader) | {checkout.project.id for checkout in checkouts.all()}),
        "pending": checkouts.pending,
        "gotchas": gotchas.count(app.db.reader),
        "hints": app.part(Hinter).given,
        "paused": app.part(Privacy).paused,
        "halted": app.part(Privacy).halt is not None,
        "problems": _problems(app),
    }


async def _catch_up(app: App) -> None:
    await app.part(Checkouts).settle()
    if app.db.write_problem:  # Only a write can tell whether it has passed.
        await app.db.write(state.put, "written_at", repr(app.clock()))


def _problems(app: App) -> list[str]:
    no_git = None if shutil.which("git") else "git is not on the daemon's PATH, so edits are found by a partial scan"
    found = (*app.problems.values(), *app.part(Privacy).problems(), *app.db.problems(), app.timekeeper.problem())
    return list(filter(None, (*found, no_git)))
