"""What the hooks of coding agents ask: `hook`, `hook.*` and `briefing`."""

from typing import Annotated, Any

from pydantic import Field

from agentlearnd.core.steering.receipts import Effect
from agentlearnd.harnesses import NAMES
from agentlearnd.server.rpc import InProject, Params, method
from agentlearnd.services.agents import briefing, dispatch
from agentlearnd.services.agents.handovers import Handovers
from agentlearnd.services.agents.steering import Steering, Wait
from agentlearnd.services.agents.upkeep import Attendant
from agentlearnd.services.app import App
from agentlearnd_client.agent_hook import LONGEST_IDLE


async def start(app: App) -> None:
    app.part(Attendant).take_up_again()


class HandedParams(Params):
    receipts: list[str]
    error: str | None = None


@method("hook.handed")
async def handed(app: App, params: HandedParams) -> None:
    app.part(Handovers).confirm(params.receipts, params.error)


class HookParams(Params):
    harness: Annotated[str, Field(pattern=f"^({'|'.join(NAMES)})$")]
    payload: dict[str, Any]
    pid: int = 0
    env: dict[str, str] = Field(default_factory=dict)
    listening: bool = False
    again: bool = False
    gives_up_at: float | None = None
    confirms: bool = False
    deferred: bool = False


@method("hook")
async def hook(app: App, params: HookParams) -> dict[str, Any]:
    if params.payload.get("hook") == "handed":  # A plugin can reach us only through the hook client.
        await handed(app, HandedParams.model_validate(params.payload))
        return {"output": ""}
    return await dispatch.answer(app, dispatch.Caller(**params.model_dump(exclude={"payload"})), params.payload)


class WaitParams(Params):
    session: str
    effects: tuple[Effect, ...]
    seconds: Annotated[float, Field(ge=0, le=LONGEST_IDLE)]
    decision: str | None = None
    listener: int | None = None


@method("hook.wait")
async def wait(app: App, params: WaitParams) -> None:
    await app.part(Steering).wait(Wait(**params.model_dump()))


class BriefingParams(InProject):
    prompt: str = ""


@method("briefing")
async def brief(app: App, params: BriefingParams) -> dict[str, Any]:
    return await briefing.briefing(app, params.cwd, params.prompt)
