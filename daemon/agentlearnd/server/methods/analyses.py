"""The record of the token analyst, which itself runs in the caller's process."""

from typing import Annotated, Any, Literal

from pydantic import Field

from agentlearnd.core.history.analysis import MAX_HINT_CHARS, MAX_HINTS
from agentlearnd.server.rpc import InProject, Params, method
from agentlearnd.services.app import App
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import analyses, projects

GRACE_SECONDS = 30


class StartParams(InProject):
    session: Annotated[str, Field(max_length=200)]


class FinishParams(Params):
    id: Annotated[int, Field(ge=1, lt=1 << 63)]
    state: Literal["done", "failed"]
    source: Literal["model", "rules"]
    hints: Annotated[list[Annotated[str, Field(max_length=MAX_HINT_CHARS)]], Field(max_length=MAX_HINTS)]
    limits: dict[Literal["max_context", "max_session_runs", "cache_window"], Annotated[int, Field(ge=0, lt=1 << 63)]]
    cost_usd: float | None
    error: Annotated[str, Field(max_length=1000)] | None


class ListParams(InProject):
    limit: Annotated[int, Field(ge=1, le=200)] = 20


@method("analysis.start")
async def start_analysis(app: App, params: StartParams) -> dict[str, int]:
    app.part(Privacy).require_rules()
    project, seconds = await app.project(params.cwd), app.settings.analyst.timeout_seconds + GRACE_SECONDS
    await app.db.write(projects.remember, project, app.clock())
    return {"id": await app.db.write(analyses.start, project.id, params.session, app.clock(), seconds)}


@method("analysis.finish")
async def finish_analysis(app: App, params: FinishParams) -> None:
    await app.db.write(analyses.finish, params.id, params.model_dump(exclude={"id"}))


@method("analyses")
async def list_analyses(app: App, params: ListParams) -> list[dict[str, Any]]:
    return analyses.latest(app.db.reader, (await app.project(params.cwd)).id, params.limit, app.clock())
