"""Whether a hint worked, from how its failure closed."""

from collections.abc import Sequence

from agentlearnd.core.fixes.rendering import render_step
from agentlearnd.core.fixes.steps import NoteStep, Step
from agentlearnd.core.gotchas.gotcha import Outcome
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.learning.merging import includes, shared_steps


def outcome_of(hinted: Sequence[Step], closure: Closure) -> Outcome | None:
    """Returns None when it cannot be told."""
    if includes(closure.steps, hinted) or includes(hinted, closure.steps):
        return "worked"
    if all(isinstance(step, NoteStep) for step in hinted):
        advice = " ".join(map(render_step, hinted))
        return "worked" if any(render_step(step) in advice for step in closure.steps) else None
    if includes(closure.attempts, hinted):
        return "failed"
    if shared_steps(hinted, closure.steps):
        return None
    return "ignored" if closure.reason in ("fixed", "flaky") else None
