"""The gotchas that have earned a place in a memory file."""

from typing import Any

from agentlearnd.core.sharing.memory import learnings
from agentlearnd.server.methods.gotchas import OfProject, project_of
from agentlearnd.server.rpc import method
from agentlearnd.services.app import App
from agentlearnd.services.gotchas.catalog import view
from agentlearnd.services.hints.recall import universal_gotchas
from agentlearnd.store import gotchas

BEST_CONSIDERED = 2000


@method("learnings")
async def proven(app: App, params: OfProject) -> list[dict[str, Any]]:
    project, now = await project_of(app, params), app.clock()
    own = await app.db.query(gotchas.of_project, project.id, now, limit=BEST_CONSIDERED)
    chosen = learnings(own, now) + learnings(await universal_gotchas(app, project), now)
    return [view(gotcha, now, universal=gotcha.project != project.id) for gotcha in chosen]
