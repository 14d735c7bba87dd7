"""What mining stored: sessions' digests, and corrections."""

from typing import Annotated, Any

import orjson
from pydantic import Field

from agentlearnd.core.errors import UserError
from agentlearnd.server.methods.gotchas import OfProject, project_of
from agentlearnd.server.rpc import AbsolutePath, Params, method
from agentlearnd.services.app import App
from agentlearnd.store import corrections, sessions


class SessionsParams(Params):
    cwd: AbsolutePath | None = None
    project: str | None = None
    limit: Annotated[int, Field(ge=1, le=200)] = 20


class SessionParams(Params):
    id: Annotated[str, Field(min_length=1, max_length=200)]


@method("sessions")
async def list_sessions(app: App, params: SessionsParams) -> list[orjson.Fragment]:
    project = (await app.project(params.cwd)).id if params.cwd else params.project
    if project is None:
        raise UserError('give "cwd" or "project"')
    return [orjson.Fragment(digest) for digest in await app.db.query(sessions.latest, project, params.limit)]


@method("session")
async def one_session(app: App, params: SessionParams) -> orjson.Fragment:
    found = sessions.with_prefix(app.db.reader, params.id)
    if params.id not in found and len(found) != 1:
        raise UserError(f"{'several mined sessions start' if found else 'no mined session starts'} with {params.id!r}")
    return orjson.Fragment(found[min(found)])


@method("corrections")
async def list_corrections(app: App, params: OfProject) -> dict[str, Any]:
    return await app.db.query(corrections.overview, (await project_of(app, params)).id)
