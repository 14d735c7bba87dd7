"""The one line that may follow a hint: who holds the busy port, or that the checkout needs more than this fix."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress

from agentlearnd.core.diagnosis.cause import Cause, Fault, Thing
from agentlearnd.core.fixes.rendering import render_step
from agentlearnd.core.fixes.steps import RerunStep, RunStep, Step
from agentlearnd.core.hints.occasion import Offer
from agentlearnd.core.learning.runs import Run
from agentlearnd.core.project import Project
from agentlearnd.core.text.quoting import quoted
from agentlearnd.processes import listener_on
from agentlearnd.services.app import App
from agentlearnd.services.recipe.recipes import has_more_to_do

# Past this the hint goes without a name. Finding one reads every process's open files.
LOOK_UP_S = 1.0
MAX_NAME_CHARS = 40
MORE_TO_SET_UP = "this checkout needs more set-up than that: `agentlearnd recipe` lists the steps in order"
_ABOUT_A_PORT = re.compile(r"address|\bport\b|\bbind\b|EADDRINUSE", re.I)
_PORT = re.compile(r"(?<![\w.])\d{2,5}(?![\w.])")


async def note_for(app: App, project: Project, run: Run, offer: Offer) -> str:
    """Returns "" if there is none. Captured text in it is quoted, so that an agent may read it too."""
    if run.cause and run.cause.fault is Fault.IN_USE:
        return await _holder(app, _ports_meant(run.cause, run.focus.goal.call.text, offer.steps))
    return MORE_TO_SET_UP if has_more_to_do(app, project, offer) else ""


def _ports_meant(cause: Cause, line: str, steps: Sequence[Step]) -> list[int]:
    """Where the error names no port, the failing line may, or the step that freed it."""
    if cause.thing is Thing.PORT:
        text = cause.subject
    elif _ABOUT_A_PORT.search(cause.error):
        freeing = [render_step(step) for step in steps if isinstance(step, RunStep)]
        text = " ".join([line, *freeing] if not any(isinstance(step, RerunStep) for step in steps) else [line])
    else:
        return []
    return [int(number) for number in _PORT.findall(text)]


async def _holder(app: App, ports: list[int]) -> str:
    if not ports:
        return ""
    with suppress(TimeoutError):
        if found := await asyncio.wait_for(app.compute(True, listener_on, ports), LOOK_UP_S):
            port, process = found
            return f"port {port} is held by {quoted(process.name, MAX_NAME_CHARS)}, pid {process.pid}"
    return ""
