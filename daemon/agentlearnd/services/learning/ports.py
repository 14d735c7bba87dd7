"""Sees a server that is stopped in another terminal as what freed its port."""

from agentlearnd.core.commands import Effect, parse_line
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.diagnosis.cause import Fault, Thing
from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.fixes.steps import NoteStep
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.learning.journal import Change
from agentlearnd.core.learning.pending import Pending
from agentlearnd.core.learning.round_signs import asks_to_serve, may_stay_up, ports_in
from agentlearnd.core.text.terminal import one_line, plain_text
from agentlearnd.services.app import App
from agentlearnd.services.learning.checkout import Checkout
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.services.learning.running import Running

MAX_NAME_CHARS = 120
OPENING_CHARS = 8192


def note_stop(app: App, stopped: Running, output: str) -> None:
    """The port may be wanted in any checkout."""
    checkouts = app.part(Checkouts)

    async def note(checkout: Checkout) -> list[Closure]:
        is_here = checkout.project.root == stopped.project.root
        if any(_held(stopped, output, pending, is_here) for pending in checkout.tracker.pending):
            checkout.tracker.state.journal.add_change(_change(stopped, is_here))
        return []

    for checkout in checkouts.all():
        if checkout.backlog or any(pending.cause.fault is Fault.IN_USE for pending in checkout.tracker.pending):
            checkouts.queue(checkout.project, note)


def _held(stopped: Running, output: str, pending: Pending, is_here: bool) -> bool:
    cause, call = pending.cause, stopped.line.main
    if cause.fault is not Fault.IN_USE or cause.thing not in (Thing.PORT, Thing.OTHER) or not may_stay_up(call):
        return False
    if stopped.start.at > pending.last_failed_at or pending.sessions == [stopped.start.session]:
        return False
    wanted = {cause.subject} if cause.thing is Thing.PORT else ports_in(cause.evidence)
    if wanted & {*call.words}:
        return True
    had = ports_in(f"{call.text}\n{plain_text(output[:OPENING_CHARS])}")
    if wanted and had:
        return not wanted.isdisjoint(had)
    return is_here and (asks_to_serve(call) or any(goal.program == stopped.goal.program for goal in pending.goals))


def _change(stopped: Running, is_here: bool) -> Change:
    """It is weighed like any command that ends a process."""
    name = f"`{clip(one_line(stopped.line.main.text), MAX_NAME_CHARS)}`"
    whose = name if is_here else f"another project's {name}"
    return Change(
        session=stopped.start.session,
        goal=Goal(parse_line("kill").main, "."),
        step=NoteStep(text=f"stop {whose}, which was still running in another terminal"),
        effect=Effect.SETUP,
        silent=True,
    )
