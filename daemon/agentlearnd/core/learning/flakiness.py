"""When a test is said to be flaky."""

from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.diagnosis.cause import Cause, Fault, Thing
from agentlearnd.core.learning.journal import Journal
from agentlearnd.core.learning.pending import Pending

MIN_FLUKES = 2
# In a longer time, something may well have been put right out of sight.
MAX_RETRY_S = 900


def may_be_flaky(cause: Cause) -> bool:
    """Any other failure that goes by itself, such as a refused connection, was mended somewhere else."""
    is_test_or_timeout = cause.fault in (Fault.ASSERTION, Fault.TRANSIENT) or cause.thing is Thing.TEST
    return is_test_or_timeout and not cause.vague


def is_fluke(pending: Pending, journal: Journal, passed: Goal, now: float) -> bool:
    """Whether the very call that failed has passed, with nothing at all done in between."""
    if not may_be_flaky(pending.cause) or now - pending.last_failed_at > MAX_RETRY_S:
        return False
    orders = [*(change.order for change in journal.changes), *(edit.order for edit in journal.edits)]
    is_same_call = any(goal.call.text == passed.call.text and goal.key == passed.key for goal in pending.goals)
    return is_same_call and all(order <= pending.repeated for order in orders)


def notice(flukes: int) -> str:
    return f"this failure is flaky: it passed {flukes} times with nothing changed, so try it again first"
