"""What was learned, and whether it helped."""

from typing import Annotated, Any

from pydantic import Field

from agentlearnd.server.methods.gotchas import OfProject, project_of
from agentlearnd.server.rpc import method
from agentlearnd.services.app import App
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.store import weekly


class StatsParams(OfProject):
    all: bool = False
    weeks: Annotated[int, Field(ge=1, le=1000)] = 12


@method("stats")
async def stats(app: App, params: StatsParams) -> dict[str, Any]:
    project = await project_of(app, params)
    checkouts = app.part(Checkouts).all(None if params.all else project)
    open_since = [pending.failed_at for checkout in checkouts for pending in checkout.tracker.pending]
    return await app.db.query(weekly.summary, "" if params.all else project.id, app.clock(), params.weeks, open_since)
