"""What a runner tells and asks the daemon: `agent.runner.*`. Each call may be repeated without harm."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from agentlearnd.core.steering.receipts import Command, Effect, Outcome
from agentlearnd.core.steering.runs import Run, RunOutcome
from agentlearnd.core.steering.sessions import Capabilities, Decision
from agentlearnd.server.rpc import InProject, Params, method
from agentlearnd.services.app import App
from agentlearnd.services.steering import delivery, lifecycle, runs, views
from agentlearnd.services.steering.service import Control

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:-]*$", max_length=128)]


class AttachParams(InProject):
    session: Name
    harness: Name
    runner: Name
    live_steer: bool
    task: str | None = None  # None when it resumes a session


@method("agent.runner.attach")
async def attach(app: App, params: AttachParams) -> dict[str, Any]:
    control, project = app.part(Control), await app.project(params.cwd)
    await control.reap()
    capabilities = Capabilities(live_steer=params.live_steer)
    task = control.texts.message(params.task or "", redact=False)
    new = control.new_session(params.session, params.harness, params.cwd, project, "idle", capabilities)
    first = None if params.task is None else control.new_command("start", new, task)
    session = await control.write(lifecycle.attach, replace(new, runner=params.runner, task=task), project, first)
    return views.session_view(app.db.reader, session)


class FromRunner(Params):
    session: str
    generation: int


class ClaimParams(FromRunner):
    wait_s: Annotated[float, Field(ge=0, le=3600)] = 0


@method("agent.runner.claim")
async def claim(app: App, params: ClaimParams) -> Command | None:
    return await app.part(Control).claim(params.session, params.generation, params.wait_s)


class About(FromRunner):
    id: Name


@method("agent.runner.begin")
async def begin(app: App, params: About) -> Command | None:
    return await app.part(Control).begin(params.session, params.generation, params.id)


class SettleParams(Params):
    id: str
    generation: int
    outcome: Outcome
    error: str | None = None
    effect: Effect | None = None


@method("agent.runner.settle")
async def settle(app: App, params: SettleParams) -> Command:
    return await app.part(Control).settle(params.id, params.generation, params.outcome, params.error, params.effect)


@method("agent.runner.next_run")
async def next_run(app: App, params: FromRunner) -> dict[str, str | None]:
    session = delivery.driven(app.db.reader, params.session, params.generation)
    return {"fresh": runs.fresh_reason(app.db.reader, session, app.settings.control, app.clock()), "task": session.task}


class RunStarted(About):
    conversation: Name
    fresh: Name | None = None


@method("agent.runner.run_started")
async def run_started(app: App, params: RunStarted) -> None:
    run = Run(**params.model_dump(exclude={"generation"}), position=1, started_at=app.clock())
    await app.part(Control).write(runs.start, params.generation, run)


class RunEnded(FromRunner):
    outcome: RunOutcome
    context_tokens: Annotated[int, Field(ge=0, le=10**12)] | None = None


@method("agent.runner.run_ended")
async def run_ended(app: App, params: RunEnded) -> None:
    ending = (params.outcome, params.context_tokens, app.clock())
    await app.part(Control).write(runs.end, params.session, params.generation, *ending)


class AskParams(About):
    kind: Literal["permission", "question"]
    prompt: str
    choices: Annotated[list[str], Field(min_length=1, max_length=100)]
    text_with: tuple[str, ...] = ()


@method("agent.runner.ask")
async def ask(app: App, params: AskParams) -> Decision:
    request = (params.kind, params.prompt, params.choices, params.id, params.text_with)
    return await app.part(Control).ask(params.session, params.generation, *request)


@method("agent.runner.withdraw")
async def withdraw(app: App, params: About) -> None:
    await app.part(Control).withdraw(params.session, params.generation, params.id)


class SayParams(About):
    kind: Literal["text", "tool", "result", "note"]
    text: str


@method("agent.runner.say")
async def say(app: App, params: SayParams) -> None:
    control = app.part(Control)
    if text := control.texts.output(params.kind, params.text):
        await control.write(runs.say, params.session, params.generation, params.id, params.kind, text, app.clock())


class StoppedParams(FromRunner):
    reason: str


@method("agent.runner.stopped")
async def stopped(app: App, params: StoppedParams) -> None:
    control = app.part(Control)
    reason = control.texts.error(params.reason)
    await control.write(lifecycle.set_state, params.session, params.generation, "stopped", app.clock(), reason)
