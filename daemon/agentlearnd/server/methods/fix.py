"""What `fix` needs to know. It applies the steps itself, outside the daemon."""

from typing import Any

from agentlearnd.core.errors import UserError
from agentlearnd.server.methods.gotchas import OfProject, project_of
from agentlearnd.server.rpc import InProject, method
from agentlearnd.services.app import App
from agentlearnd.services.gotchas.catalog import find, view_of_offer
from agentlearnd.services.hints.outcomes import as_hinted
from agentlearnd.store import gotchas, hints


class FixParams(InProject):
    id: str | None = None


@method("fix_plan")
async def fix_plan(app: App, params: FixParams) -> dict[str, Any]:
    project = await project_of(app, OfProject(cwd=params.cwd))
    named = find(app, params.id) if params.id else None
    hint = hints.latest(app.db.reader, project.id, named.id if named else None)
    if hint and hint.id < 0:  # It was imported, so its command is not one that this user ran.
        hint = None
    if not named and not hint:
        raise UserError("no fix has been hinted in this project; pick one from `agentlearnd gotchas` and give its id")
    if not (gotcha := gotchas.get(app.db.reader, hint.gotcha_id) if hint else named):
        raise UserError("the fix that was last hinted here is gone; see `agentlearnd gotchas`")
    failed = hint or gotcha
    offer = as_hinted(app.db.reader, gotcha, hint)
    return {
        "gotcha": view_of_offer(offer, app.clock(), universal=gotcha.project != project.id),
        "is_filled": offer.is_filled,
        "root": project.root,
        "command": failed.command,
        "cwd": failed.cwd,
    }
