"""What shells and `run` report, and what was made of it."""

import time
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field, NonNegativeFloat, StringConstraints

from agentlearnd.core.events import CommandFinished, CommandStarted
from agentlearnd.core.project import Project
from agentlearnd.server.heap import use_one_heap
from agentlearnd.server.methods.gotchas import OfProject, project_of
from agentlearnd.server.rpc import InProject, Params, method
from agentlearnd.services.app import App
from agentlearnd.services.gotchas.upgrading import upgrade_gotchas
from agentlearnd.services.hints.repeats import Repeats
from agentlearnd.services.hints.unshown import Unshown
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.services.learning.learner import Learner
from agentlearnd.services.learning.warming import warm_up
from agentlearnd.services.learning.watchers import Watchers
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import diagnoses
from agentlearnd.store.database import StorageError

Name = Annotated[str, StringConstraints(max_length=256)]
ExitCode = Annotated[int, Field(strict=True, ge=-(2**31), lt=2**32)]
# A client's clock is believed only this far back: reports wait in its queue while the daemon starts.
MAX_REPORT_AGE_S = 120


async def start(app: App) -> None:
    use_one_heap()
    with suppress(StorageError):  # The next start tries again.
        await app.db.write(upgrade_gotchas, app.clock())
    await app.part(Checkouts).restore()
    warm_up(app)


async def stop(app: App) -> None:
    await app.part(Checkouts).save()


class Started(InProject):
    command: str
    session: Name
    source: Name = "shell"
    started_at: float | None = None
    sends_output: bool = False


class Report(Started):
    exit_code: ExitCode | None
    output: str = ""
    output_seen: bool = True
    env: Annotated[dict[Name, str | None], Field(max_length=5000)] | None = None
    duration_ms: NonNegativeFloat | None = None
    finished_at: float | None = None
    pipestatus: Annotated[tuple[ExitCode, ...], Field(max_length=100)] | None = None
    call_id: Name | None = None
    confirms: bool = False
    collects: bool = False
    ctrl_c: bool = False


class Shown(Params):
    session: Name
    hint_id: int


def believed_time(app: App, claimed: float | None) -> float:
    now = app.clock()
    return claimed if claimed is not None and now - MAX_REPORT_AGE_S < claimed < now else now


@method("report")
async def report(app: App, params: Report) -> dict[str, Any]:
    event = CommandFinished(
        session=params.session,
        cwd=params.cwd,
        at=believed_time(app, params.finished_at),
        source=params.source,
        call_id=params.call_id,
        command=params.command,
        exit_code=params.exit_code,
        output=params.output,
        output_seen=params.output_seen,
        env=params.env or {},
        duration_ms=params.duration_ms,
        pipestatus=params.pipestatus or (),
    )
    if params.exit_code and (notice := app.part(Privacy).notice_for(params.session)):
        return {"hint": None, "message": notice, "hint_id": None}
    answer = await app.part(Watchers).finished(event, confirms=params.confirms, ctrl_c=params.ctrl_c)
    result = {"hint": answer.hint, "message": answer.message, "hint_id": answer.hint_id}
    if not params.collects:
        return result
    unshown = app.part(Unshown)
    if answer.hint_id:
        unshown.keep(params.session, answer.hint_id, params.command, answer.message, time.time())
    return result | {"unshown": [kept for kept in unshown.due(params.session) if kept.hint_id != answer.hint_id]}


@method("shown")
async def shown(app: App, params: Shown) -> None:
    app.part(Repeats).shown(params.session, params.hint_id)


@method("started")
async def started(app: App, params: Started) -> None:
    at = believed_time(app, params.started_at)
    event = CommandStarted(session=params.session, cwd=params.cwd, at=at, source=params.source, command=params.command)
    await app.part(Watchers).started(event, params.sends_output)


@method("pending")
async def pending(app: App, params: OfProject) -> list[dict[str, Any]]:
    return await _pending(app, await project_of(app, params))


async def _pending(app: App, project: Project) -> list[dict[str, Any]]:
    """Listing what was tried compares the edited files, which may be large."""
    return await app.compute(True, app.part(Learner).pending, project)


@method("unfixed")
async def unfixed(app: App, params: OfProject) -> list[dict[str, Any]]:
    return await app.db.query(diagnoses.unfixed, (await project_of(app, params)).id, params.limit or 50)


@method("pause")
async def pause(app: App, params: Params) -> None:
    await app.part(Privacy).pause(True)


@method("unpause")
async def unpause(app: App, params: Params) -> None:
    await app.part(Privacy).pause(False)
