"""What a command prints while it is still running."""

from typing import Annotated, Any

from pydantic import StringConstraints

from agentlearnd.core.events import CommandStarted
from agentlearnd.server.methods.reports import Started, believed_time
from agentlearnd.server.rpc import method
from agentlearnd.services.app import App
from agentlearnd.services.learning.watchers import Stretch, Watchers

MAX_STRETCH_CHARS = 65536


class Output(Started):
    text: Annotated[str, StringConstraints(max_length=MAX_STRETCH_CHARS)]
    began_at: float | None = None
    at: float | None = None
    whole: bool = True
    confirms: bool = False


@method("output")
async def output(app: App, params: Output) -> dict[str, Any]:
    at = believed_time(app, params.at)
    began_at = min(believed_time(app, params.began_at), at)
    started_at = min(params.started_at or began_at, began_at)
    start = CommandStarted(
        session=params.session, cwd=params.cwd, at=started_at, source=params.source, command=params.command
    )
    stretch = Stretch(text=params.text, began_at=began_at, at=at, is_whole=params.whole)
    watchers = app.part(Watchers)
    answer = await watchers.output(start, stretch, confirms=params.confirms)
    if answer is None:
        return {"hint": None, "message": [], "hint_id": None, "follow": False, "stop": True}
    follow = watchers.follows(params.session)
    return {"hint": answer.hint, "message": answer.message, "hint_id": answer.hint_id, "follow": follow, "stop": False}
