"""Gotchas that a team shares through its repository."""

from typing import Annotated, Any

from pydantic import Field

from agentlearnd.core.fixes.rendering import render_step
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.text.terminal import one_line
from agentlearnd.server.rpc import AbsolutePath, InProject, method
from agentlearnd.services.app import App
from agentlearnd.services.gotchas.catalog import view
from agentlearnd.services.learning.learner import Learner
from agentlearnd.services.sharing import team_files
from agentlearnd.services.sharing.team import Team
from agentlearnd.store import team

Id = Annotated[str, Field(max_length=128)]


class ShareParams(InProject):
    ids: Annotated[list[str], Field(max_length=1000)] = Field(default_factory=list)
    home: AbsolutePath
    names: Annotated[list[str], Field(max_length=20)] = Field(default_factory=list)


class TrustParams(InProject):
    trusted: bool | None = None  # None only looks
    declined: Annotated[list[Id], Field(max_length=1000)] = Field(default_factory=list)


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
        await shared.set_trust(project, params.trusted, params.declined)
    trusted = bool(team.trust(app.db.reader, project.id))
    reading = await (shared.sync if trusted else shared.read)(project)
    views = [_view(app, gotcha) for gotcha in reading.gotchas]
    return {"project": project.name, "trusted": trusted, "gotchas": views, "skipped": reading.skipped}


def _view(app: App, gotcha: Gotcha) -> dict[str, Any]:
    also = [one_line(render_step(step)) for step in (*gotcha.groundwork, gotcha.purpose) if step]
    return {**view(gotcha, app.clock()), "also": also, "declined": team.is_declined(app.db.reader, gotcha.id)}
