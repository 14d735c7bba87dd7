"""What people ask of agents: `agent.*`."""

from typing import Annotated, Any, Literal

from pydantic import Field

from agentlearnd.core.errors import UserError
from agentlearnd.core.project import Project, digest
from agentlearnd.core.steering.runs import Limits, Run
from agentlearnd.core.steering.sessions import Session
from agentlearnd.server.rpc import AbsolutePath, InProject, Params, method
from agentlearnd.services.app import App
from agentlearnd.services.steering import delivery, lifecycle, runs, views
from agentlearnd.services.steering.service import Control
from agentlearnd.store import agent_runs, agent_sessions, projects

Wait = Annotated[float, Field(ge=0, le=3600)]
Count = Annotated[int, Field(ge=0, le=10**12)]
RUNS_SHOWN = 20


async def start(app: App) -> None:
    if agent_sessions.hooked_and_busy(app.db.reader):
        app.spawn(app.part(Control).write(lifecycle.daemon_restarted, app.clock()))


class Address(Params):
    """A session if one is named, else the project of `cwd`."""

    session: str | None = None
    cwd: AbsolutePath | None = None


async def _addressee(app: App, params: Address) -> Session | Project:
    if params.session is not None:
        return await app.part(Control).find(params.session)
    if params.cwd is None:
        raise UserError('give a "session" or a "cwd"')
    await app.part(Control).reap()
    return await app.project(params.cwd)


def _ids(to: Session | Project) -> tuple[str, str | None]:
    return (to.project, to.id) if isinstance(to, Session) else (to.id, None)


class ListParams(Params):
    cwd: AbsolutePath | None = None
    project: str | None = None


@method("agent.list")
async def list_sessions(app: App, params: ListParams) -> list[dict[str, Any]]:
    await app.part(Control).reap()
    project = (await app.project(params.cwd)).id if params.cwd else params.project
    return await app.db.query(views.sessions_of, project)


class OneSession(Params):
    session: str


@method("agent.session")
async def show_session(app: App, params: OneSession) -> dict[str, Any]:
    return views.session_view(app.db.reader, await app.part(Control).find(params.session))


class Message(Params):
    text: str = ""
    redact: bool = False


class SendParams(Address, Message):
    kind: Literal["follow-up", "steer", "interrupt", "resume", "stop", "abandon"]


@method("agent.send")
async def send(app: App, params: SendParams) -> dict[str, Any]:
    to = await _addressee(app, params)
    if params.kind == "stop" and isinstance(to, Project):
        raise UserError("`stop` needs a session")
    command = await app.part(Control).send(params.kind, to, params.text, redact=params.redact)
    return views.receipt_view(app.db.reader, command)


@method("agent.check")
async def check(app: App, params: Message) -> str:
    """The text as it would be stored and sent, or the refusal: worth knowing before an agent is started for it."""
    return app.part(Control).texts.message(params.text, params.redact)


class DecideParams(Message):
    id: str
    choice: str
    session: str | None = None


@method("agent.decide")
async def decide(app: App, params: DecideParams) -> dict[str, Any]:
    control = app.part(Control)
    decision = agent_sessions.decision(app.db.reader, params.id)
    if decision and params.session and decision.session != (await control.find(params.session)).id:
        raise UserError(f"decision {decision.id} belongs to session {decision.session}")
    return views.receipt_view(app.db.reader, await control.decide(params.id, params.choice, params.text, params.redact))


class ReceiptParams(Params):
    id: str
    wait_s: Wait = 0
    seen: int = 0  # the events that the caller has


@method("agent.receipt")
async def receipt(app: App, params: ReceiptParams) -> dict[str, Any]:
    def view() -> dict[str, Any]:
        return views.receipt_view(app.db.reader, delivery.receipt(app.db.reader, params.id))

    await app.part(Control).until(lambda: len(view()["events"]) > params.seen, params.wait_s)
    return view()


class CancelParams(Params):
    id: str
    reason: str = "cancelled by the user"


@method("agent.cancel")
async def cancel(app: App, params: CancelParams) -> dict[str, Any]:
    return views.receipt_view(app.db.reader, await app.part(Control).cancel(params.id, params.reason))


@method("agent.receipts")
async def receipts(app: App, params: Address) -> list[dict[str, Any]]:
    return await app.db.query(views.receipts_of, *_ids(await _addressee(app, params)))


class OutputParams(OneSession):
    after: Count = 0
    seen: str = ""
    wait_s: Wait = 0


@method("agent.output")
async def output(app: App, params: OutputParams) -> dict[str, Any]:
    """Waits for output after `after`, or for the session to differ from the `stamp` given as `seen`."""
    control, db = app.part(Control), app.db.reader
    session = await control.find(params.session)
    found: dict[str, Any] = {}

    def news() -> bool:
        # The session is read first, so that the entries are never older than its state.
        view = views.session_view(db, agent_sessions.get(db, session.id) or session)
        found.update(session=view, stamp=digest(repr(view)), entries=agent_runs.output(db, session.id, params.after))
        return bool(found["entries"] or found["stamp"] != params.seen)

    await control.until(news, params.wait_s)
    return found


@method("agent.runs")
async def list_runs(app: App, params: Address) -> list[Run]:
    return agent_runs.latest(app.db.reader, *_ids(await _addressee(app, params)), RUNS_SHOWN)


class LimitsParams(InProject):
    max_context: Count | None = None
    max_session_runs: Count | None = None
    cache_window: Annotated[float, Field(ge=0)] | None = None


@method("agent.limits")
async def limits(app: App, params: LimitsParams) -> Limits:
    project = await app.project(params.cwd)
    if changes := params.model_dump(exclude={"cwd"}, exclude_unset=True):
        await app.db.write(projects.remember, project, app.clock())
        await app.db.write(agent_runs.set_limits, project.id, changes)
    return runs.limits_of(app.db.reader, project.id, app.settings.control)
