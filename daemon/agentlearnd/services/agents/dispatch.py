"""Takes one hook from its payload to its reply."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from agentlearnd.core.steering.receipts import Command
from agentlearnd.core.steering.sessions import Session
from agentlearnd.harnesses.hooking import MALFORMED, Hook, Reply, hook_format
from agentlearnd.services.agents.hints import Adviser
from agentlearnd.services.agents.nudges import Nudger
from agentlearnd.services.agents.steering import Steering, Wait
from agentlearnd.services.agents.unreported import Unreported
from agentlearnd.services.app import App
from agentlearnd.services.history.hooked import HookedSessions
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import agent_sessions
from agentlearnd_client.agents import AGENTS

# A command is taken only while the client will wait long enough to print it.
TIME_TO_DELIVER = 0.25


@dataclass(frozen=True, slots=True, kw_only=True)
class Caller:
    harness: str
    pid: int
    env: Mapping[str, str]
    listening: bool
    again: bool  # it has waited, as the last reply asked
    gives_up_at: float | None
    confirms: bool  # it sends `shown` for the hints that it has printed
    deferred: bool  # the hook has exited, and left its payload with a process that waited for the daemon

    @property
    def under_runner(self) -> bool:
        return "AGENTLEARND_RUNNER" in self.env

    @property
    def will_wait(self) -> bool:
        return self.gives_up_at is None or time.time() + TIME_TO_DELIVER < self.gives_up_at


async def answer(app: App, caller: Caller, payload: dict[str, Any]) -> dict[str, Any]:
    agent = hook_format(caller.harness)
    try:
        hook = agent.read(payload, caller.env, caller.listening)
    except MALFORMED:
        hook = None
    # Deferred payloads come in any order, and only a finished call means the same in any.
    if hook is None or (caller.deferred and hook.moment != "after"):
        return {"output": ""}
    reply = Reply()
    wait = await _fill(app, caller, hook, reply)
    return {
        "output": agent.write(hook, reply),
        "receipts": [] if agent.CONFIRMS else reply.receipts,
        "wait": wait,
        "hints": [{"session": hook.subagent or hook.session, "hint_id": hint_id} for hint_id in reply.hint_ids],
    }


async def _fill(app: App, caller: Caller, hook: Hook, reply: Reply) -> Wait | None:
    steering = app.part(Steering)
    learns = app.part(Privacy).allows(hook.cwd, hook.call.command if hook.call else "")
    session = None if caller.deferred else await _session(app, caller, hook, learns)
    steered = session if not caller.under_runner else None
    if learns and hook.moment in ("stop", "aborted", "end"):
        app.part(HookedSessions).turn_ended(hook.session)
    if hook.moment == "listen":
        return await steering.listen(hook, steered, reply, caller.pid, caller.again) if steered else None
    if hook.moment == "ask":
        if not caller.again:
            await app.part(Adviser).held_up(hook)
        return await steering.ask(hook, steered, reply, caller.again) if steered else None
    nudge = await _catch_up(app, caller, hook, session, reply)
    # A call that is refused must not reach the learner, while a nudge needs what the learner knows.
    steers_first = hook.moment in ("prompt", "before")
    if steered and steers_first and caller.will_wait:
        await steering.deliver(hook, steered, reply, nudge)
    if learns:
        nudge = await _observe(app, caller, hook, session, reply) or nudge
    if steered and not steers_first and caller.will_wait:
        await steering.deliver(hook, steered, reply, nudge)
    return None


async def _observe(app: App, caller: Caller, hook: Hook, session: Session | None, reply: Reply) -> Command | None:
    """Learns from the hook, puts what is known into the reply, and returns the nudge if it causes one."""
    adviser, confirms_by = app.part(Adviser), caller.gives_up_at if caller.confirms else None
    outcome = await adviser.advise(caller.harness, hook, reply, not caller.under_runner, confirms_by)
    if confirms_by is not None:
        adviser.add_missed_hints(hook, reply, confirms_by)
    return await app.part(Nudger).observe(hook, session, outcome) if session else None


async def _catch_up(app: App, caller: Caller, hook: Hook, session: Session | None, reply: Reply) -> Command | None:
    """Each call that ended without a hook is taken as if it had had one."""
    nudge = None
    for ended in app.part(Unreported).shown_by(hook):
        # Mining must know it again by the same means as any other call of that agent.
        call = ended if AGENTS[caller.harness].call_ids else replace(ended, id=None)
        if app.part(Privacy).allows(call.cwd, call.command):
            nudge = await _observe(app, caller, replace(hook, moment="after", call=call), session, reply) or nudge
    return nudge


async def _session(app: App, caller: Caller, hook: Hook, learns: bool) -> Session | None:
    """A runner registers its own session. Nothing new is registered while paused, or in an ignored directory."""
    if caller.under_runner:
        return agent_sessions.get(app.db.reader, hook.session)
    if learns or agent_sessions.get(app.db.reader, hook.session):
        return await app.part(Steering).enter(caller.harness, hook, caller.pid)
    return None
