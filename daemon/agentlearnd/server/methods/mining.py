"""What a miner, which runs in a process of its own, asks of the daemon."""

from typing import Annotated, Any

from pydantic import Field

from agentlearnd.core.errors import UserError
from agentlearnd.server.rpc import Params, method
from agentlearnd.services.app import App
from agentlearnd.services.history import batches
from agentlearnd.services.history.following import Follower
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import pauses, sessions


async def start(app: App) -> None:
    follower = app.part(Follower)
    app.on_settings_change.append(follower.apply_settings)
    follower.apply_settings()


class RecordParams(Params):
    batch: str  # a `history.Batch` as JSON
    settings: Annotated[str, Field(max_length=64)]
    last: bool = False


@method("history.mined")
async def mined(app: App, params: Params) -> dict[str, Any]:
    _refuse_if_paused(app)
    settings = batches.settings_stamp(app.settings)
    stamps = await app.db.query(sessions.stamps, settings)
    return {"settings": settings, "stamps": stamps, "pauses": pauses.past(app.db.reader)}


@method("history.record")
async def record(app: App, params: RecordParams) -> list[dict[str, Any]]:
    _refuse_if_paused(app)
    return await app.db.write(batches.record_batch, params.batch, params.settings, params.last)


def _refuse_if_paused(app: App) -> None:
    app.part(Privacy).require_rules()
    if app.part(Privacy).paused:
        raise UserError("learning is paused; run `agentlearnd unpause` first")
