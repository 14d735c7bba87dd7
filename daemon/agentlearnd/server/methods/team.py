"""Gotchas that a team shares through its repository."""

from typing import Annotated, Any

from pydantic import Field

from agentlearnd.server.rpc import AbsolutePath, InProject, method
from agentlearnd.services.app import App
from agentlearnd.services.gotchas.catalog import view
from agentlearnd.services.learning.learner import Learner
from agentlearnd.services.sharing import team_files
from agentlearnd.services.sharing.team import Team
from agentlearnd.store import team


class ShareParams(InProject):
    ids: Annotated[list[str], Field(max_length=1000)] = Field(default_factory=list)
    home: AbsolutePath
    names: Annotated[list[str], Field(max_length=20)] = Field(default_factory=list)


class TrustParams(InProject):
    trusted: bool | None = None  # None only looks


async def start(app: App) -> None:
    app.before_recall.append(app.part(Team).before_recall)


@method("share_plan")
async def share_plan(app: App, params: ShareParams) -> dict[str, Any]:
    project = await app.project(params.cwd)
    await app.part(Learner).settled(project)
    return await team_files.plan(app, project, params.ids, params.home, params.names)


@method("trust")
async def trust(app: App, params: TrustParams) -> dict[str, Any]:
    project, shared = await app.project(params.cwd), app.part(Team)
    if params.trusted is not None:
        await shared.set_trust(project, params.trusted)
    trusted = bool(team.trust(app.db.reader, project.id))
    reading = await (shared.sync if trusted else shared.read)(project)
    views = [view(gotcha, app.clock()) for gotcha in reading.gotchas]
    return {"project": project.name, "trusted": trusted, "gotchas": views, "skipped": reading.skipped}
