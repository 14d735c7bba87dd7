"""What a terminal asks after a pass, without keeping its prompt waiting."""

from typing import Any

from agentlearnd.server.methods.reports import Name
from agentlearnd.server.rpc import Params, method
from agentlearnd.services.app import App
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.services.learning.news import News


class OfSession(Params):
    session: Name


@method("news")
async def news(app: App, params: OfSession) -> dict[str, Any]:
    """`again`: ask again at once. `expects`: ask after the next pass too, as a failure of the session is open."""
    if not app.settings.learning.announce:
        return {"message": [], "again": False, "expects": False}
    checkouts = app.part(Checkouts)
    learning = [each.latest for each in checkouts.all() if each.backlog and each.latest]
    told = await app.part(News).take(params.session, learning)
    expects = any(params.session in pending.sessions for each in checkouts.all() for pending in each.tracker.pending)
    if told is None:
        return {"message": [], "again": True, "expects": True}
    return {"message": told.message, "failed_command": told.command, "again": False, "expects": expects}
